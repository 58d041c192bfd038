import { type Browser, chromium } from 'playwright';
import { findBrowser, softwareLaunch } from '../../scripts/browser.js';

const HEAP_FLAGS = ['--enable-precise-memory-info', '--js-flags=--expose-gc'];
const GPU_FLAGS = ['--enable-gpu', '--ignore-gpu-blocklist', '--enable-unsafe-webgpu'];
/** On Linux, headless Chromium can use a GPU only through Vulkan. */
const LINUX_FLAGS = ['--use-angle=vulkan', '--enable-features=Vulkan', '--disable-vulkan-surface'];

/** Launches Chromium with hardware acceleration, or with software rendering if there is no GPU. */
export async function launchBrowser(): Promise<Browser> {
  const args = [...HEAP_FLAGS, ...GPU_FLAGS, ...(process.platform === 'linux' ? LINUX_FLAGS : [])];
  const browser = await chromium.launch({ executablePath: findBrowser(), args });
  const page = await browser.newPage();
  const hasGpu = await page.evaluate(
    "!!new OffscreenCanvas(1, 1).getContext('webgl2', { failIfMajorPerformanceCaveat: true })",
  );
  await page.close();
  if (hasGpu) return browser;

  await browser.close();
  const softwareOptions = softwareLaunch();
  return chromium.launch({ ...softwareOptions, args: [...softwareOptions.args, ...HEAP_FLAGS] });
}
