// Builds the page of the snow benchmark, and runs it in Chromium. docs/snow.md lists the options.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { runPage } from '../cli/run-page.ts';
import { buildPages, RESULTS_DIRECTORY, resolveUserPath } from '../cli/site.ts';

const STRING_OPTIONS = ['parts', 'renderer', 'count', 'frames', 'width', 'height', 'detail', 'build'];

export async function runBenchmark(args: string[]): Promise<void> {
  const options = Object.fromEntries(STRING_OPTIONS.map((name) => [name, { type: 'string' } as const]));
  const { values } = parseArgs({ args, options: { ...options, dry: { type: 'boolean' } } });
  const { build, ...pageOptions } = values as Record<string, string>;
  if (build) return buildPages(resolveUserPath(build), import.meta.dirname, ['index.html']);

  const siteDirectory = join(RESULTS_DIRECTORY, 'snow-site');
  rmSync(siteDirectory, { recursive: true, force: true });
  await buildPages(siteDirectory, import.meta.dirname, ['index.html']);
  await runPage(siteDirectory, RESULTS_DIRECTORY, String(new URLSearchParams(pageOptions)));
}
