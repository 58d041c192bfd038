// Usage: node scripts/cli.js bake model.glb --out people.bake
// Runs the `three-parka` command from the TypeScript source, without a build.
import { computeBakeVersion, VERSION_IDENTIFIER } from './bake-version.js';

globalThis[VERSION_IDENTIFIER] = (await computeBakeVersion()).version;
await import('../src/cli/main.ts');
