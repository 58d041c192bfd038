import { defineConfig } from 'vite';
import { bakeVersion } from '../scripts/bake-version.js';
import { sourceAliases } from '../scripts/source-aliases.js';

// Runs the examples from this checkout, with the demo's wardrobe. An application needs none of this configuration.
export default defineConfig({
  publicDir: '../demo/public',
  plugins: [bakeVersion()],
  resolve: { alias: sourceAliases },
});
