import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { bakeWardrobe } from '../wardrobe/bake-wardrobe.ts';
import type { WardrobeSource } from '../wardrobe/types.ts';
import { installBrowserGlobals } from './browser-globals.ts';
import { loadModel } from './load-model.ts';
import { readOptionsFile } from './options-file.ts';
import { prepareOutputPath, writeFileAtomically } from './output-file.ts';
import { createThreadWorker } from './thread-worker.ts';

const USAGE = `Usage: three-parka bake MODEL... --out FILE [--clips MODEL]... [--options FILE.json]

Writes a file for the \`baked\` option of bakeWardrobe. Pass the same sources and options as the application does.

  MODEL       A .glb, .gltf, .vrm or .fbx file, in the application's order
  --clips     A file of which only { animations } is used, after the models
  --options   The application's options (order, slots, disable), as JSON
  --out, -o   The output file. Missing directories are created.`;

/** The build names its output for worker.ts cli-worker.js. */
const WORKER_PATH = join(import.meta.dirname, import.meta.filename.endsWith('.ts') ? 'worker.ts' : 'cli-worker.js');

/** Runs the `three-parka` command, and returns the text for standard output. */
export async function runCommand(args: string[]): Promise<string> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      out: { type: 'string', short: 'o' },
      clips: { type: 'string', multiple: true },
      options: { type: 'string' },
      help: { type: 'boolean', short: 'h' },
    },
  });
  if (values.help) return USAGE;
  const [subcommand, ...modelPaths] = positionals;
  const { out, clips: clipPaths = [], options: optionsPath } = values;
  if (subcommand !== 'bake' || !modelPaths.length || !out) throw new Error(USAGE);

  const options = optionsPath === undefined ? {} : await readOptionsFile(optionsPath);
  const inputPaths = optionsPath === undefined ? [] : [optionsPath];
  const sources: WardrobeSource[] = [];
  installBrowserGlobals();
  for (const [i, path] of [...modelPaths, ...clipPaths].entries()) {
    const { source, resourcePaths } = await loadModel(path);
    sources.push(i < modelPaths.length ? source : { animations: source.animations ?? [] });
    inputPaths.push(path, ...resourcePaths);
  }
  const outputPath = await prepareOutputPath(out, inputPaths);

  const wardrobe = await bakeWardrobe(sources, { ...options, worker: () => createThreadWorker(WORKER_PATH) });
  const bytes = await wardrobe.saveBake();
  await writeFileAtomically(outputPath, bytes);

  const inferredCount = wardrobe.parts.filter((part) => part.layerSource === 'inferred').length;
  return (
    `Wrote ${out}: ${wardrobe.parts.length} parts, ${Math.ceil(bytes.length / 1000)} kB.\n` +
    `Layers, innermost first (${inferredCount} inferred): ${wardrobe.order.join(', ')}`
  );
}
