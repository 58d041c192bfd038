// Usage: npm run sizes
// Prints what each entry point of dist/ adds to an application's bundle, minified and gzipped, without the peers.
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { build } from 'vite';

const getGzippedKilobytes = (texts) => Math.round(texts.reduce((sum, text) => sum + gzipSync(text).length, 0) / 1000);

const rows = {};
for (const entry of ['index', 'snow', 'webgpu', 'inspect']) {
  const rolldownOptions = {
    input: `dist/${entry}.js`,
    external: [/^three($|\/)/, 'bitecs'],
    preserveEntrySignatures: 'allow-extension',
  };
  const { output } = await build({ configFile: false, logLevel: 'error', build: { write: false, rolldownOptions } });
  const initialChunks = new Set(output.filter((chunk) => chunk.isEntry));
  for (const { imports } of initialChunks)
    for (const chunk of output) if (imports.includes(chunk.fileName)) initialChunks.add(chunk);
  const measureChunks = (chunks) => getGzippedKilobytes(chunks.map(({ code }) => code));
  rows[entry] = {
    'initial, kB': measureChunks([...initialChunks]),
    'on demand, kB': measureChunks(output.filter((chunk) => !initialChunks.has(chunk))),
  };
}
rows.worker = { 'initial, kB': getGzippedKilobytes([readFileSync('dist/worker.js')]) };
console.table(rows);
