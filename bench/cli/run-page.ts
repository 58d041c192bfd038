import { launchBrowser } from './browser.ts';
import { attachProfiler } from './profile.ts';
import { startServer } from './server.ts';

/** Runs a built benchmark page in Chromium until it posts to `/done`. Throws if it crashes or reports a failure. */
export async function runPage(siteDirectory: string, outputDirectory: string, query: string): Promise<void> {
  await using server = await startServer(siteDirectory, outputDirectory);
  await using browser = await launchBrowser();
  const page = await browser.newPage();
  page.on('console', (message) => message.type() === 'error' && console.error(message.text()));
  const pageFailure = new Promise<string>((resolve) => {
    page.on('crash', () => resolve('The page crashed.'));
    page.on('pageerror', (error) => resolve(error.stack ?? error.message));
  });
  await attachProfiler(page, siteDirectory);
  await page.goto(`${server.url}?${query}`, { waitUntil: 'commit' });
  const failures = await Promise.race([server.done, pageFailure]);
  if (failures) throw new Error(failures);
}
