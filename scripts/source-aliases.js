import { fileURLToPath } from 'node:url';

const resolveSource = (file) => fileURLToPath(new URL(`../src/${file}`, import.meta.url));

/** Vite aliases that point the package's public names at its source, for the tests, the demo and the benchmarks. */
export const sourceAliases = [
  { find: /^three-parka$/, replacement: resolveSource('index.ts') },
  { find: /^three-parka\/(\w+)$/, replacement: resolveSource('$1.ts') },
];
