// Times bakeWardrobe in Chromium.
import { cpSync, mkdtempDisposableSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { launchBrowser } from '../cli/browser.ts';
import { startServer } from '../cli/server.ts';
import { buildDemoWardrobe, buildPages, resolveUserPath } from '../cli/site.ts';
import type { BakeWindow } from './page.ts';

export async function runBenchmark(args: string[]): Promise<void> {
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: { copies: { type: 'string', default: '1,10' } },
  });

  using siteDirectory = mkdtempDisposableSync(join(tmpdir(), 'parka-bench-'));
  cpSync(positionals[0] ? resolveUserPath(positionals[0]) : buildDemoWardrobe(), join(siteDirectory.path, 'model.glb'));
  await buildPages(siteDirectory.path, import.meta.dirname, ['index.html']);

  await using server = await startServer(siteDirectory.path, siteDirectory.path);
  await using browser = await launchBrowser();
  console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Chromium ${browser.version()}`);
  const rows = [];
  for (const copyCount of values.copies.split(',').map(Number)) {
    // Each page has a new browser context, and therefore an empty cache.
    await using page = await browser.newPage();
    await page.goto(server.url);
    rows.push(
      await page.evaluate((count) => (window as unknown as BakeWindow).measureBake('model.glb', count), copyCount),
    );
  }
  console.table(rows);
}
