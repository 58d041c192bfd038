// Runs `three-parka bake` to write public/wardrobe.bake, so that the page does not bake at load time.
import { execFileSync } from 'node:child_process';
import { isStale, resolveDemoPath } from './staleness.ts';

if (isStale('public/wardrobe.bake', ['public/wardrobe.glb', '../src/**/*.ts', '../package-lock.json'])) {
  console.log('Baking the wardrobe…');
  const args = ['scripts/cli.js', 'bake', 'demo/public/wardrobe.glb', '--out', 'demo/public/wardrobe.bake'];
  execFileSync(process.execPath, args, {
    cwd: resolveDemoPath('..'),
    stdio: ['ignore', 'ignore', 'inherit'],
  });
}
