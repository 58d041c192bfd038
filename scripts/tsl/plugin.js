import { readFileSync } from 'node:fs';
import { transpile } from './transpile.js';

const QUERY = '?tsl';

/** A Vite plugin that loads `file.glsl?tsl` as a module for `createTslLibrary`. */
export const glslAsTsl = () => ({
  name: 'parka:glsl-as-tsl',
  enforce: 'pre',
  load(id) {
    if (!id.endsWith(`.glsl${QUERY}`)) return null;
    const path = id.slice(0, -QUERY.length);
    this.addWatchFile(path);
    return { code: transpile(readFileSync(path, 'utf8')), moduleType: 'js' };
  },
});
