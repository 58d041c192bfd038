import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig, type Plugin, type UserConfig } from 'vite';
import { bakeVersion } from './scripts/bake-version.js';
import { requireThreeRevision } from './scripts/require-three-revision.js';
import { glslAsTsl } from './scripts/tsl/plugin.js';
import { stripComments } from './src/render/shader/declarations.ts';

/** The oldest supported browsers: see docs/compatibility.md. */
const TARGET = ['chrome145', 'firefox144', 'safari26.2'];

const CLI_ENTRY_POINTS = { cli: 'src/cli/main.ts', 'cli-worker': 'src/cli/worker.ts' };

/** Each file at the top of src/ is an entry point. */
const ENTRY_POINTS = Object.fromEntries(
  readdirSync(new URL('src', import.meta.url))
    .filter((file) => file.endsWith('.ts'))
    .map((file) => [file.replace('.ts', ''), `src/${file}`]),
);

/** An application's minifier cannot remove comments from a string. */
const GLSL_WITHOUT_COMMENTS: Plugin = {
  name: 'parka:glsl-without-comments',
  enforce: 'pre',
  load: {
    filter: { id: /\.glsl\?raw$/ },
    handler: (id) =>
      `export default ${JSON.stringify(stripComments(readFileSync(id.slice(0, -'?raw'.length), 'utf8')))}`,
  },
};

/** Only the peer dependencies are external, so an import map needs no other entry. */
const MODULES: UserConfig = {
  plugins: [bakeVersion(), glslAsTsl(), GLSL_WITHOUT_COMMENTS, requireThreeRevision(188)],
  build: {
    target: TARGET,
    minify: false,
    license: { fileName: 'LICENSES.md' },
    lib: { entry: { ...ENTRY_POINTS, ...CLI_ENTRY_POINTS }, formats: ['es'] },
    rolldownOptions: {
      external: [/^three($|\/)/, /^bitecs($|\/)/, /^node:/],
      output: { entryFileNames: '[name].js', chunkFileNames: 'chunks/[name]-[hash].js' },
    },
  },
};

/** One script with no imports, for applications that serve the worker as a file. */
const WORKER: UserConfig = {
  build: {
    target: TARGET,
    emptyOutDir: false,
    lib: { entry: 'src/workers/worker.ts', formats: ['iife'], name: 'parka', fileName: () => 'worker.js' },
  },
};

export default defineConfig(({ mode }) => (mode === 'worker' ? WORKER : MODULES));
