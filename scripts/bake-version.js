import { hash } from 'node:crypto';
import { join } from 'node:path';
import { rolldown } from 'rolldown';

/** The global that src/wardrobe/store/version.ts reads. */
export const VERSION_IDENTIFIER = '__PARKA_BAKE_VERSION__';

const ROOT = join(import.meta.dirname, '..');

/**
 * Computes the version that a stored bake must match: a digest of the bake's code, bundled with its dependencies and
 * minified. Comments, types and local names do not affect it, but an update of meshoptimizer does.
 * @param {import('rolldown').Plugin[]} plugins Lets a test transform the code.
 * @returns {Promise<{ version: string, files: string[] }>} 16 hexadecimal digits, and the files that they depend on.
 */
export async function computeBakeVersion(plugins = []) {
  await using bundle = await rolldown({
    cwd: ROOT,
    input: 'src/wardrobe/store/versioned-code.ts',
    // The application chooses three's revision, and a bake is valid on all of them.
    external: ['three'],
    plugins,
  });
  const { output } = await bundle.generate({ minify: true, comments: false, codeSplitting: false });
  return { version: hash('sha256', output[0].code).slice(0, 16), files: await bundle.watchFiles };
}

/**
 * A Vite plugin that substitutes the bake version. Every configuration that runs the library's source needs it.
 * @returns {import('vite').Plugin}
 */
export const bakeVersion = () => ({
  name: 'parka-bake-version',
  transform: {
    filter: { id: /\.ts$/, code: VERSION_IDENTIFIER },
    async handler(code) {
      const { version, files } = await computeBakeVersion();
      for (const file of files) this.addWatchFile(file);
      return { code: code.replaceAll(VERSION_IDENTIFIER, `'${version}'`), map: null };
    },
  },
});
