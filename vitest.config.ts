import { playwright } from '@vitest/browser-playwright';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import type { BrowserConfigOptions, BrowserInstanceOption } from 'vitest/node';
import { bakeVersion } from './scripts/bake-version.js';
import { mesaLaunch, softwareLaunch } from './scripts/browser.js';
import { sourceAliases } from './scripts/source-aliases.js';
import { systemBrowser } from './scripts/system-browser-provider.js';
import { glslAsTsl } from './scripts/tsl/plugin.js';
import { bundledWorker } from './test/support/bundled-worker-plugin.js';
import { traceCommands } from './test/support/trace-commands.js';

/** The Node tests that bake many wardrobes. `npm run test:quick` leaves them out. */
const BAKE_TESTS = 'test/node/{cli,lod,lod-{deformation,layers,poses},wardrobe-{baked-file,meshes,options}}.test.js';

const IMAGE_TESTS = ['atlas', 'crowd-image', 'snow-image'];
const CROSS_BROWSER_TESTS = [...IMAGE_TESTS, 'crowd-scene', 'gl-errors', 'snow-height-map', 'wardrobe-{cache,workers}'];
/** Their results do not depend on the driver, so Mesa skips them. */
const API_TESTS = ['crowd-{api,trace}', 'package-bitecs', 'wardrobe-{cache,workers}'];
const WEBGPU_TESTS = [...IMAGE_TESTS, '{shaders,snow}.webgpu'];
const EXTENDED_WEBGPU_TESTS = [
  'crowd-{limits,scenarios,scene,soak}',
  'crowd-*.webgpu',
  'snow-devices',
  'fidelity-{deform,surface}',
];

/** One browser, and the files of test/browser/ that it runs. test/support/renderer.js reads `provide`. */
function defineInstance(
  name: string,
  files: string[],
  { browser = 'chromium', renderer = 'webgl', ...provide }: Record<string, string> = {},
  excludedFiles: string[] = [],
) {
  const toPath = (file: string) => `test/browser/${file}.test.js`;
  return {
    name,
    browser,
    provide: { renderer, ...provide },
    include: files.map(toPath),
    exclude: excludedFiles.map(toPath),
  } as BrowserInstanceOption;
}

function defineBrowserProject(name: string, options: BrowserConfigOptions): TestProjectInlineConfiguration {
  const browser = { enabled: true, headless: true, screenshotFailures: false, commands: traceCommands, ...options };
  return {
    extends: true,
    test: { name, browser, fileParallelism: false, setupFiles: 'test/support/setup-gl-errors.js' },
  };
}

export default defineConfig({
  plugins: [bakeVersion(), glslAsTsl(), bundledWorker()],
  resolve: { alias: sourceAliases, dedupe: ['three', 'bitecs'] },
  // Served unbundled, so that no late discovery reloads a test run. Vitest's own CommonJS dependency needs bundling.
  optimizeDeps: { noDiscovery: true, include: ['expect-type'] },
  test: {
    // The default leaves one core idle, and each browser instance counts as a worker.
    maxWorkers: '100%',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'node', include: ['test/node/*.test.js'], exclude: [BAKE_TESTS] } },
      { extends: true, test: { name: 'bake', include: [BAKE_TESTS] } },
      { extends: true, test: { name: 'package', include: ['test/package/*.test.js'] } },
      { extends: true, test: { name: 'demo', include: ['test/demo/*.test.js'] } },
      defineBrowserProject('swiftshader', {
        provider: playwright({ launchOptions: softwareLaunch() }),
        instances: [
          defineInstance('webgl', [...IMAGE_TESTS, ...API_TESTS, 'gl-errors', 'webxr']),
          defineInstance('webgpu', WEBGPU_TESTS, { renderer: 'webgpu' }),
          defineInstance('webgpu-extended', EXTENDED_WEBGPU_TESTS, { renderer: 'webgpu' }),
        ],
      }),
      defineBrowserProject('opengl-es', {
        provider: playwright({ launchOptions: mesaLaunch() }),
        instances: [
          defineInstance('mesa', ['*'], { driver: 'mesa' }, [...API_TESTS, '*.webgpu']),
          defineInstance('webgpu-fallback', [...IMAGE_TESTS, '{crowd-renderer,shaders,snow}.webgpu', 'webxr'], {
            renderer: 'webgpu-fallback',
          }),
        ],
      }),
      defineBrowserProject('system', {
        provider: systemBrowser(),
        instances: ['firefox', 'webkit'].map((browser) => defineInstance(browser, CROSS_BROWSER_TESTS, { browser })),
      }),
    ],
  },
});
