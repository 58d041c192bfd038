import { access, mkdir, writeFile } from 'node:fs/promises';
import { dirname, parse, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { chromium } from 'playwright';
import { createServer } from 'vite';
import { bakeVersion } from '../bake-version.js';
import { softwareLaunch } from '../browser.js';
import { sourceAliases } from '../source-aliases.js';

const USAGE = `Usage: npm run inspect -- MODEL... [options]

Prints the measurements of each LOD, and writes an image that compares it with the source and with meshoptimizer.

  MODEL           A .glb, .gltf, .vrm or .fbx file. Additional files add garments
  --clips FILE    A file to read only clips from
  --clip NAME     The clip to pose the character in. Default: a walk
  --outfit A,B    The parts to wear. Default: the first of each slot
  --order A,B     Parts from the skin outward
  --zoom          Also measure a zoom from 480 pixels to 24, and each LOD switch
  --steps         Also measure the bake with each step disabled
  --out FILE.png  Default: MODEL-levels.png in the current directory`;

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** npm runs scripts in the package directory, and sets INIT_CWD to the user's working directory. */
const resolveUserPath = (path) => resolve(process.env.INIT_CWD ?? '.', path);

async function resolveInputFile(argument) {
  const path = resolveUserPath(argument);
  await access(path);
  return { path, url: `/@fs${pathToFileURL(path).pathname}` };
}

async function inspectInBrowser(job) {
  const directories = [...job.models, ...job.clips].map(({ path }) => dirname(path));
  const server = await createServer({
    configFile: false,
    root: ROOT,
    logLevel: 'error',
    plugins: [bakeVersion()],
    resolve: { alias: sourceAliases },
    optimizeDeps: { noDiscovery: true },
    server: { port: 0, hmr: false, watch: null, fs: { allow: [ROOT, ...directories] } },
  });
  let browser;
  try {
    await server.listen();
    browser = await chromium.launch(softwareLaunch());
    const page = await browser.newPage();
    page.on('console', (message) => message.type() === 'error' && console.error(message.text()));
    await page.goto(`${server.resolvedUrls.local[0]}scripts/inspect/index.html`);
    return await page.evaluate((pageJob) => window.inspectFiles(pageJob).catch(({ message }) => ({ message })), job);
  } finally {
    await browser?.close();
    await server.close();
  }
}

async function main() {
  const [stringOption, booleanOption] = [{ type: 'string' }, { type: 'boolean' }];
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      clips: { ...stringOption, multiple: true },
      clip: stringOption,
      outfit: stringOption,
      order: stringOption,
      out: stringOption,
      zoom: booleanOption,
      steps: booleanOption,
      help: booleanOption,
    },
  });
  if (values.help) return console.log(USAGE);
  if (!positionals.length) throw new Error(USAGE);
  const outputPath = resolveUserPath(values.out ?? `${parse(positionals[0]).name}-levels.png`);
  if (!/\.png$/i.test(outputPath)) throw new Error(`Parka: --out must be a .png file, but is ${values.out}.`);

  const result = await inspectInBrowser({
    models: await Promise.all(positionals.map(resolveInputFile)),
    clips: await Promise.all((values.clips ?? []).map(resolveInputFile)),
    clip: values.clip,
    outfit: values.outfit?.split(','),
    order: values.order?.split(','),
    zoom: values.zoom,
    steps: values.steps,
  });
  if (!result.png) throw new Error(result.message);
  await mkdir(dirname(outputPath), { recursive: true });
  await writeFile(outputPath, Buffer.from(result.png, 'base64'));
  console.log(`${result.text}\n\nWrote ${outputPath}`);
}

await main().catch(({ message }) => {
  console.error(message);
  process.exitCode = 1;
});
