// Builds the page of the crowd benchmark, and runs it in Chromium.
import { existsSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { runPage } from './run-page.ts';
import { startServer } from './server.ts';
import { buildCrowdSite, buildDemoWardrobe, RESULTS_DIRECTORY, resolveUserPath } from './site.ts';

/** Options that are passed in the query string. The page validates them. */
const PAGE_OPTIONS = 'parts contenders renderer count view shadows match frames seconds width height quality profile';

export async function runBenchmark(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      ...Object.fromEntries(PAGE_OPTIONS.split(' ').map((name) => [name, { type: 'string' } as const])),
      dry: { type: 'boolean' },
      out: { type: 'string' },
      build: { type: 'string' },
      serve: { type: 'boolean' },
    },
  });
  const { out, build, serve, ...pageOptions } = values;
  const modelPaths = positionals.length > 0 ? positionals.map(resolveUserPath) : [buildDemoWardrobe()];
  const missingPath = modelPaths.find((path) => !existsSync(path));
  if (missingPath) throw new Error(`Model file not found: ${missingPath}`);
  const model = modelPaths.map((path) => basename(path)).join();
  const query = new URLSearchParams({ ...(pageOptions as Record<string, string>), model });

  if (build) {
    await buildCrowdSite(resolveUserPath(build), modelPaths);
    return console.log(`Serve ${resolveUserPath(build)}, and open index.html?${query}`);
  }
  const outputDirectory = out ? resolveUserPath(out) : RESULTS_DIRECTORY;
  const siteDirectory = join(outputDirectory, 'benchmark-site');
  rmSync(siteDirectory, { recursive: true, force: true });
  await buildCrowdSite(siteDirectory, modelPaths);
  if (serve) {
    const { url } = await startServer(siteDirectory, outputDirectory);
    return console.log(`Open ${url}?${query}&report`);
  }
  await runPage(siteDirectory, outputDirectory, `${query}&report`);
  console.log(`Wrote the results and screenshots to ${outputDirectory}`);
}
