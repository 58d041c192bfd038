import { exec, execFile } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { chromium } from 'playwright';
import { publint } from 'publint';
import { build, preview } from 'vite';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { softwareLaunch } from '../../scripts/browser.js';
import { exportCharacter } from '../support/export-character.js';
import { computePixelError, countPixels, isRed } from '../support/pixels.js';
import { runExample } from '../support/run-example.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
/** An application's directory outside the checkout, with the examples as its pages and the packed library installed. */
const app = mkdtempSync(join(tmpdir(), 'parka-app-'));
const installed = join(app, 'node_modules/three-parka');
const runShell = (line, cwd = app) => promisify(exec)(line, { cwd });
const runNode = (...args) => promisify(execFile)(process.execPath, args, { cwd: app });
const runCli = (...args) => runNode(join(installed, 'dist/cli.js'), ...args);
const linkPackage = (name, directory) =>
  symlinkSync(join(root, 'node_modules', name), join(app, directory, name), 'junction');

const STRICT_SCRIPT = `
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { bakeWardrobe } from 'three-parka';
import workerUrl from 'three-parka/worker?url';

window.getBakeOrigin = async (options, useWorkerFile) => {
  const gltf = await new GLTFLoader().loadAsync('wardrobe.glb');
  const worker = useWorkerFile ? () => new Worker(workerUrl) : undefined;
  return (await bakeWardrobe(gltf, { cache: false, worker, ...options })).origin;
};`;
const STRICT_PAGE = `<meta http-equiv="Content-Security-Policy" content="script-src 'self' 'wasm-unsafe-eval'">
<script type="module" src="./main.js"></script>`;

let browser;

beforeAll(async () => {
  await runShell(`npm pack --silent --pack-destination "${app}"`, root);
  mkdirSync(installed, { recursive: true });
  await runShell(
    `tar xzf ${readdirSync(app).find((file) => file.endsWith('.tgz'))} --strip 1 -C node_modules/three-parka`,
  );
  for (const name of ['three', 'bitecs', 'react', 'react-dom', '@react-three', '@types'])
    linkPackage(name, 'node_modules');

  cpSync(join(root, 'examples'), app, { recursive: true });
  mkdirSync(join(app, 'public'));
  await exportCharacter(join(app, 'public'));
  cpSync(join(app, 'public/character.gltf'), join(app, 'public/wardrobe.glb'));
  writeFileSync(join(app, 'package.json'), '{ "type": "module" }');
  writeFileSync(join(app, 'strict.html'), STRICT_PAGE);
  writeFileSync(join(app, 'main.js'), STRICT_SCRIPT);
  browser = await chromium.launch(softwareLaunch());
});

afterAll(async () => {
  await browser?.close();
  rmSync(app, { recursive: true });
});

/** Builds a page with Vite and serves it under a sub-path. Returns its URL and the site's directory. */
async function buildAndServe(page, external = []) {
  const outDir = mkdtempSync(join(app, 'site-'));
  const config = {
    root: app,
    base: '/games/winter/',
    configFile: false,
    logLevel: 'error',
    build: { outDir, rolldownOptions: { input: join(app, page), external } },
  };
  await build(config);
  const server = await preview({ ...config, preview: { port: 0 } });
  onTestFinished(() => server.close());
  return { url: server.resolvedUrls.local[0] + page, outDir };
}

/** The text of a built module and of all that it imports, statically or dynamically. */
function readModuleGraph(file, visited = new Set()) {
  if (visited.has(file)) return '';
  visited.add(file);
  const text = readFileSync(file, 'utf8');
  const imports = [...text.matchAll(/(?:from |import[ (])"(\.\.?\/[^"]+)"/g)];
  return text + imports.map(([, path]) => readModuleGraph(join(dirname(file), path), visited)).join('');
}

test('the package passes publint, and holds only the library', async () => {
  expect((await publint({ pkgDir: installed, pack: false })).messages).toEqual([]);
  for (const file of readdirSync(installed, { recursive: true, withFileTypes: true }))
    if (file.isFile()) expect(file.name).toMatch(/\.(js|d\.ts|md)$|^(LICENSE|package\.json)$/);
});

test("npm's install in the clone of a git dependency leaves out the packages of the demo and the benchmark", async () => {
  const clone = mkdtempSync(join(app, 'clone-'));
  const { workspaces } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  for (const file of ['.npmrc', 'package-lock.json', ...['.', ...workspaces].map((path) => `${path}/package.json`)])
    cpSync(join(root, file), join(clone, file));
  const { stdout } = await runShell('npm install --include=dev --dry-run --offline --ignore-scripts', clone);
  expect(stdout).toMatch(/^add vite /m);
  expect(stdout).not.toMatch(/makehuman|viverse|babylon/);
});

test('snow imports no crowd or bake code, and only three-parka/webgpu imports three/webgpu', () => {
  const [index, snow, webgpu] = ['index', 'snow', 'webgpu'].map((name) =>
    readModuleGraph(join(installed, `dist/${name}.js`)),
  );
  for (const name of [
    'createCrowd',
    'fillBatches',
    'parkaSkin',
    'bakeWardrobe',
    'computeNodeMatrices',
    'MeshoptSimplifier',
  ])
    expect([name, index.includes(name), snow.includes(name)]).toEqual([name, true, false]);
  expect([index, snow, webgpu].map((code) => /"three\/(webgpu|tsl)"/.test(code))).toEqual([false, false, true]);
});

test('every entry point imports in Node with only the peers installed', async () => {
  const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const names = Object.keys(exports)
    .filter((path) => !/worker|json/.test(path))
    .map((path) => `three-parka${path.slice(1)}`);
  const script = `for (const name of ${JSON.stringify(names)}) console.log(Object.keys(await import(name)).length > 0)`;
  expect((await runNode('--input-type=module', '-e', script)).stdout).toBe('true\n'.repeat(names.length));
});

test('three-parka/webgpu names the required and the actual revision of an older three', async () => {
  const oldApp = mkdtempSync(join(app, 'old-'));
  cpSync(installed, join(oldApp, 'node_modules/three-parka'), { recursive: true });
  symlinkSync(join(root, 'node_modules/three-oldest'), join(oldApp, 'node_modules/three'), 'junction');
  // three/webgpu r170 reads `self` on import.
  writeFileSync(join(oldApp, 'main.mjs'), "globalThis.self = globalThis; await import('three-parka/webgpu');");
  await expect(runNode(join(oldApp, 'main.mjs'))).rejects.toThrow('needs three r188 or later, but three is r170');
});

test('its type declarations compile on their own', async () => {
  const entries = ['', '/snow', '/webgpu', '/inspect'].map(
    (path, i) => `export * as entry${i} from 'three-parka${path}';`,
  );
  writeFileSync(join(app, 'types.ts'), entries.join('\n'));
  const tsc = `"${join(root, 'node_modules/.bin/tsc')}" --ignoreConfig --noEmit --strict --module nodenext types.ts`;
  const { stdout } = await runShell(tsc).catch((error) => error);
  expect(stdout.split('\n').filter((line) => line.includes('three-parka'))).toEqual([]);
});

/** Expects characters in red coats that have moved by the second image. */
function expectWalkers([first, last]) {
  expect(countPixels(last, isRed)).toBeGreaterThan(200);
  expect(computePixelError(first, last)).toBeGreaterThan(1);
}

test('the plain example renders the same from a Vite build, and through an import map on the oldest three', async () => {
  const built = await runExample(browser, (await buildAndServe('plain/index.html')).url);
  expectWalkers(built);

  const { url, outDir } = await buildAndServe('plain/index.html', [/^three/]);
  for (const name of ['three-oldest', 'bitecs']) linkPackage(name, outDir.slice(app.length));
  cpSync(installed, join(outDir, 'three-parka'), { recursive: true });
  const imports = {
    three: '../three-oldest/build/three.module.js',
    'three/addons/': '../three-oldest/examples/jsm/',
    bitecs: '../bitecs/dist/core/index.min.mjs',
    'three-parka': '../three-parka/dist/index.js',
    'three-parka/snow': '../three-parka/dist/snow.js',
  };
  const page = join(outDir, 'plain/index.html');
  const map = `<script type="importmap">${JSON.stringify({ imports })}</script>`;
  writeFileSync(page, readFileSync(page, 'utf8').replace('<script', `${map}$&`));
  const mapped = await runExample(browser, url);
  expect(computePixelError(mapped[1], built[1])).toBeLessThan(2);
});

test.each(['bitecs', 'react'])('the %s example runs', async (name) => {
  expectWalkers(await runExample(browser, (await buildAndServe(`${name}/index.html`)).url));
});

test("under a strict Content Security Policy, an application loads the CLI's bake or bakes with a worker file", async () => {
  writeFileSync(join(app, 'options.json'), '{ "order": ["body", "Coat"] }');
  const { stdout } = await runCli(
    ...'bake public/character.gltf --options options.json --out public/character.bake'.split(' '),
  );
  expect(stdout).toContain('body, Coat');

  const page = await browser.newPage();
  await page.goto((await buildAndServe('strict.html')).url);
  const getBakeOrigin = (...args) => page.evaluate((values) => window.getBakeOrigin(...values), args);
  expect(await getBakeOrigin({ baked: 'character.bake', order: ['body', 'Coat'] })).toBe('file');
  await expect(getBakeOrigin({})).rejects.toThrow('Content Security Policy');
  expect(await getBakeOrigin({}, true)).toBe('bake');
});
