import { execSync } from 'node:child_process';
import { mkdtempDisposableSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { chromium } from 'playwright';
import { preview } from 'vite';
import { softwareLaunch } from '../../scripts/browser.js';

/**
 * Runs in the page. Software rendering is slow, so animation frames run only through `window.stepFrames`, and all but
 * the last frame of each call skip their draw calls to the canvas.
 */
function installFrameStepper() {
  const requestNativeFrame = window.requestAnimationFrame.bind(window);
  let pendingCallbacks = [];
  let time = 0;
  let isCapturedFrame = false;
  window.requestAnimationFrame = (callback) => pendingCallbacks.push(callback);
  window.cancelAnimationFrame = () => {};
  for (const name of ['drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced']) {
    const draw = WebGL2RenderingContext.prototype[name];
    WebGL2RenderingContext.prototype[name] = function (...args) {
      if (isCapturedFrame || this.getParameter(this.DRAW_FRAMEBUFFER_BINDING) || this.canvas.id !== 'view') {
        draw.apply(this, args);
      }
    };
  }
  const { beginRenderPass } = GPUCommandEncoder.prototype;
  GPUCommandEncoder.prototype.beginRenderPass = function (descriptor) {
    const pass = beginRenderPass.call(this, descriptor);
    const isSkipped = !isCapturedFrame && descriptor.colorAttachments[0]?.resolveTarget;
    return isSkipped ? Object.assign(pass, { draw() {}, drawIndexed() {} }) : pass;
  };
  window.stepFrames = async (frameCount) => {
    for (let frame = 1; frame <= frameCount; frame++) {
      await new Promise(requestNativeFrame);
      time = Math.max(time, performance.now()) + 100;
      const callbacks = pendingCallbacks;
      pendingCallbacks = [];
      isCapturedFrame = frame === frameCount;
      for (const callback of callbacks) callback(time);
      isCapturedFrame = false;
    }
    const canvas = document.getElementById('view');
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    context.drawImage(canvas, 0, 0);
    const { width, height, data } = context.getImageData(0, 0, canvas.width, canvas.height);
    return { width, height, data: new Uint8Array(data.buffer) };
  };
}

/** Builds the demo with `npm run build`, serves it under a sub-path, and launches a browser. */
export async function startDemoSite() {
  await using resources = new AsyncDisposableStack();
  const outDir = resources.use(mkdtempDisposableSync(join(tmpdir(), 'parka-demo-'))).path;
  execSync(`npm run build -- -- --outDir "${outDir}"`, {
    env: { ...process.env, NODE_ENV: 'production' },
    stdio: 'pipe',
  });
  const server = await preview({
    configFile: false,
    appType: 'mpa',
    base: '/sub/path/',
    build: { outDir },
    preview: { port: 0 },
  });
  resources.defer(() => server.close());
  const browser = resources.use(await chromium.launch(softwareLaunch()));

  async function openPage(query, pageOptions) {
    const page = await browser.newPage(pageOptions);
    page.setDefaultTimeout(100_000);
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('response', (response) => response.status() >= 400 && errors.push(response.url()));
    page.on('console', (message) => {
      if (message.type() === 'error' || message.text().startsWith('Parka')) errors.push(message.text());
    });
    await page.addInitScript(installFrameStepper);
    await page.goto(`${server.resolvedUrls.local[0]}?${query}`, { waitUntil: 'commit' });

    const waitUntilLoaded = () => page.locator('body.ready #loading[hidden]').waitFor({ state: 'attached' });

    /** Runs `frameCount` frames of 0.1 s each, and returns the image of the last. */
    async function stepFrames(frameCount = 1) {
      await waitUntilLoaded();
      return page.evaluate((count) => window.stepFrames(count), frameCount);
    }

    /** Returns the text of an element of the stats panel, after a refresh. */
    async function readStat(selector) {
      await page.waitForTimeout(500);
      await stepFrames();
      return page.textContent(selector);
    }

    const getUrlParameter = (name) => new URL(page.url()).searchParams.get(name);
    return { page, errors, waitUntilLoaded, stepFrames, readStat, getUrlParameter };
  }

  const ownedResources = resources.move();
  return { openPage, close: () => ownedResources.disposeAsync() };
}
