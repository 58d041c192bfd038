import { expect } from 'vitest';

/** In the page: replaces the frame clock, so that only `step` runs a frame. It returns the pixels. */
function installFrameClock() {
  let now = 0;
  let pendingCallbacks = [];
  let drawCount = 0;
  window.requestAnimationFrame = (callback) => pendingCallbacks.push(callback);
  const { drawElementsInstanced } = WebGL2RenderingContext.prototype;
  WebGL2RenderingContext.prototype.drawElementsInstanced = function (...args) {
    drawCount++;
    drawElementsInstanced.apply(this, args);
  };
  window.step = (milliseconds) => {
    const callbacks = pendingCallbacks;
    [pendingCallbacks, drawCount] = [[], 0];
    now += milliseconds;
    for (const callback of callbacks) callback(now);
    if (!drawCount) return null;
    const canvas = document.querySelector('canvas');
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    context.drawImage(canvas, 0, 0);
    return context.getImageData(0, 0, canvas.width, canvas.height).data;
  };
}

/** Runs a page for one simulated second and expects no error. Returns its first image with a crowd, and its last. */
export async function runExample(browser, url) {
  const size = { width: 240, height: 160 };
  const page = await browser.newPage({ viewport: size });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error.message));
  page.on(
    'console',
    (message) => message.type() === 'error' && !/favicon/.test(message.location().url) && errors.push(message.text()),
  );
  await page.addInitScript(installFrameClock);
  await page.goto(url);

  const step = async (milliseconds) => ({
    ...size,
    data: await page.evaluate((time) => window.step(time), milliseconds),
  });
  const images = [];
  while (images.length < 5) {
    const image = await step(images.length ? 250 : 0);
    expect(errors).toEqual([]);
    if (image.data) images.push(image);
    else await page.waitForTimeout(100);
  }
  await page.close();
  return [images[0], images.at(-1)];
}
