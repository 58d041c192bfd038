import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { build } from 'vite';
import { bakeVersion } from '../../scripts/bake-version.js';
import { sourceAliases } from '../../scripts/source-aliases.js';
import { glslAsTsl } from '../../scripts/tsl/plugin.js';

const BENCH_DIRECTORY = dirname(import.meta.dirname);
export const REPOSITORY_DIRECTORY = dirname(BENCH_DIRECTORY);
export const RESULTS_DIRECTORY = join(BENCH_DIRECTORY, 'results');

/** Resolves a command-line path against the directory in which npm was started. */
export const resolveUserPath = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

/** Builds the demo's wardrobe if it is stale, and returns its path. */
export function buildDemoWardrobe(): string {
  execFileSync(process.execPath, ['demo/wardrobe/build.ts'], { cwd: REPOSITORY_DIRECTORY, stdio: 'inherit' });
  return join(REPOSITORY_DIRECTORY, 'demo/public/wardrobe.glb');
}

/** Returns the relative paths of the buffers and images that a glTF file references, in or below its directory. */
function listExternalFiles(modelPath: string): string[] {
  const bytes = readFileSync(modelPath);
  const json = bytes.toString('latin1', 0, 4) === 'glTF' ? bytes.subarray(20, 20 + bytes.readUInt32LE(12)) : bytes;
  const { buffers = [], images = [] } = JSON.parse(json.toString()) as Record<string, { uri?: string }[]>;
  return [...buffers, ...images].flatMap(({ uri }) =>
    uri && !/^(\w+:|\.\.)/.test(uri) ? decodeURIComponent(uri) : [],
  );
}

/** Builds the HTML files `pages`, which are relative to `root`, as a static site. */
export async function buildPages(siteDirectory: string, root: string, pages: string[]): Promise<void> {
  await build({
    configFile: false,
    root,
    base: './',
    logLevel: 'error',
    resolve: { alias: sourceAliases },
    plugins: [bakeVersion(), glslAsTsl()],
    worker: { format: 'es' },
    build: {
      outDir: siteDirectory,
      // Profiles need function names and source maps.
      minify: false,
      sourcemap: true,
      rolldownOptions: {
        input: pages.map((page) => join(root, page)),
        output: { sourcemapExcludeSources: true },
      },
    },
  });
}

/** Builds the crowd benchmark as a static site, and copies the models into it. */
export async function buildCrowdSite(siteDirectory: string, modelPaths: string[]): Promise<void> {
  const files = modelPaths.flatMap((path) =>
    [basename(path), ...listExternalFiles(path)].map((name) => ({ name, directory: dirname(path) })),
  );
  await buildPages(siteDirectory, BENCH_DIRECTORY, ['index.html', 'job.html']);
  for (const { name, directory } of files) cpSync(join(directory, name), join(siteDirectory, name));
}
