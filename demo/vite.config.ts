import { defineConfig } from 'vite';
import { bakeVersion } from '../scripts/bake-version.js';
import { sourceAliases } from '../scripts/source-aliases.js';
import { glslAsTsl } from '../scripts/tsl/plugin.js';

export default defineConfig({
  root: import.meta.dirname,
  // Relative, so that the site works under any sub-path.
  base: './',
  plugins: [bakeVersion(), glslAsTsl()],
  resolve: { alias: sourceAliases },
  server: { fs: { allow: ['..'] } },
  worker: { format: 'es' },
  build: { chunkSizeWarningLimit: 2000 },
});
