// Loading the demo takes seconds in software rendering, so the tests of one device share a page. To keep them
// independent of their order, each test sets up the state that it needs, and reverts the options that it changes. A
// test that needs the initial state calls `loadNewPage`, and one that cannot revert its changes calls `closePage`.
import { NodeIO } from '@gltf-transform/core';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { computePixelError, countPixels, isGreen, isRed } from '../support/pixels.js';
import { startDemoSite } from './site.js';

const DESKTOP = ['shadows=0&quality=invalid', { viewport: { width: 480, height: 300 } }];
const PHONE_VIEWPORT = { width: 360, height: 640 };
const PHONE = [
  'count=7&place=dunes&shadows=0&renderer=webgpu',
  { viewport: PHONE_VIEWPORT, hasTouch: true, isMobile: true },
];

let site;
let demo;

async function closePage() {
  await demo?.page.close();
  demo = undefined;
}

async function loadNewPage(device) {
  await closePage();
  demo = await site.openPage(...device);
}

async function ensurePage(device) {
  if (!demo) await loadNewPage(device);
  await demo.waitUntilLoaded();
}

beforeAll(async () => {
  site = await startDemoSite();
}, 300_000);
afterAll(() => site?.close());
afterEach(async ({ task }) => {
  const { errors } = demo;
  if (errors.length > 0 || task.result.state === 'fail') await closePage();
  expect(errors).toEqual([]);
});

const clickText = (text) => demo.page.getByText(text, { exact: true }).dispatchEvent('click');
const parseInteger = (text) => Number(text.match(/[\d,]+/)[0].replaceAll(',', ''));
const readTriangleCount = async (side) => parseInteger(await demo.page.textContent(`#${side}-detail`));
const isMagenta = (r, g, b) => r > 2 * g && b > 2 * g && b > 60 && r > 60;

/** Switches the desktop page to the view whose button has `label`, with one character and no notice. */
async function showView(label) {
  await ensurePage(DESKTOP);
  // The slider is hidden in some views, where Playwright cannot fill it.
  await demo.page.locator('#count').evaluate((slider) => {
    slider.value = '0';
    slider.dispatchEvent(new Event('input'));
  });
  await demo.page.locator('#notice').dispatchEvent('click');
  await clickText(label);
  await demo.waitUntilLoaded();
}

function dropFile(name, bytes) {
  const dispatchDrop = ([fileName, contents]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([contents], fileName));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  };
  return demo.page.evaluate(dispatchDrop, [name, new Uint8Array(bytes)]);
}

/** Returns a GLB of the demo's wardrobe with only `partNames`, untextured and green. */
async function createGreenModel(partNames) {
  const io = new NodeIO();
  const document = await io.read(`${import.meta.dirname}/../../demo/public/wardrobe.glb`);
  const root = document.getRoot();
  for (const node of root.listNodes()) if (node.getMesh() && !partNames.includes(node.getName())) node.dispose();
  for (const texture of root.listTextures()) texture.dispose();
  for (const material of root.listMaterials()) material.setBaseColorFactor([0, 0.6, 0, 1]);
  return io.writeBinary(document);
}

describe('on a desktop, with WebGL', () => {
  afterAll(closePage);

  test('loads its shipped bake under a sub-path, shows progress, and reports software rendering', async () => {
    await loadNewPage(DESKTOP);
    await demo.page.locator('progress').waitFor();
    expect(countPixels(await demo.stepFrames(), (r, g, b) => Math.min(r, g, b) > 150)).toBeGreaterThan(40_000);
    expect(await demo.page.textContent('#notice')).toMatch(/software.*120 people/);
    expect(await demo.page.textContent('#character-count')).toBe('120');
  });

  test('the slider sets the character count from 1 to 100,000 without a reload', async () => {
    await showView('Valley');
    const slider = demo.page.locator('#count');
    const expectOneCharacter = () =>
      expect.poll(() => demo.readStat('#character-count'), { timeout: 30_000 }).toBe('1');
    await expectOneCharacter();
    await slider.fill('5');
    expect(demo.getUrlParameter('count')).toBe('100000');
    // Spawning is spread over frames, with at least one batch of 64 in each.
    expect(parseInteger(await demo.readStat('#character-count'))).toBeGreaterThanOrEqual(64);
    await slider.fill('0');
    await expectOneCharacter();
  });

  test('clicking a character opens the outfit editor, whose changes show in the next frame', async () => {
    await showView('Valley');
    // The player is in the center column, below the horizon, and wears a red coat.
    const rows = [];
    countPixels(await demo.stepFrames(2), (r, g, b, x, y) => x === 240 && y > 150 && isRed(r, g, b) && rows.push(y));
    await demo.page.mouse.click(240, rows[rows.length >> 1]);
    const editor = demo.page.locator('#outfit-editor');
    await editor.getByLabel('Coat', { exact: true }).selectOption('Wool coat');
    expect(countPixels(await demo.stepFrames(12), isMagenta)).toBe(0);
    await editor.locator('.lil-color', { hasText: 'Coat tint' }).locator('[type=color]').fill('#ff00ff');
    const coatPixelCount = countPixels(await demo.stepFrames(), isMagenta);
    expect(coatPixelCount).toBeGreaterThan(1000);
    await editor.getByLabel('Heavy').fill('1');
    expect(countPixels(await demo.stepFrames(), isMagenta)).toBeGreaterThan(coatPixelCount * 1.04);
    await editor.getByLabel('Coat', { exact: true }).selectOption('None');
    expect(countPixels(await demo.stepFrames(), isMagenta)).toBe(0);
    await demo.page.keyboard.press('Escape');
    expect(await editor.count()).toBe(0);
  });

  test('the keyboard moves the player', async () => {
    await showView('Valley');
    // Opening the outfit editor stops the automatic walk and the initial camera transition.
    await clickText('Dress up');
    await demo.stepFrames();
    await demo.page.keyboard.press('Escape');
    const firstIdleImage = await demo.stepFrames(14);
    const secondIdleImage = await demo.stepFrames(3);
    await demo.page.keyboard.down('Shift');
    await demo.page.keyboard.down('KeyD');
    const runningImage = await demo.stepFrames(5);
    await demo.page.keyboard.up('KeyD');
    await demo.page.keyboard.up('Shift');
    const idleError = computePixelError(secondIdleImage, firstIdleImage);
    expect(computePixelError(runningImage, secondIdleImage)).toBeGreaterThan(2 * idleError);
    // Let the player and the camera come to rest.
    await demo.stepFrames(8);
  });

  test('the options toggle the snow debug view and the system times', async () => {
    await showView('Valley');
    const defaultImage = await demo.stepFrames();
    await clickText("Snow's debug view");
    expect(computePixelError(await demo.stepFrames(), defaultImage)).toBeGreaterThan(5);
    await clickText("Snow's debug view");
    await clickText("Each system's time");
    expect(await demo.readStat('#stats')).toMatch(/Select lod\d.*Press snow\d.*Source\d/s);
    expect(demo.getUrlParameter('stats')).toBe('1');
    await clickText("Each system's time");
  });

  test('the layers view disables bake steps individually, and freezes the offset camera', async () => {
    await showView('Layers');
    const renderAndCountTriangles = () => demo.stepFrames().then(() => readTriangleCount('right'));
    const culledCount = await renderAndCountTriangles();
    expect(await readTriangleCount('left')).toBeGreaterThan(100);
    await clickText('Hide what is covered');
    const unculledCount = await renderAndCountTriangles();
    expect(unculledCount).toBeGreaterThan(culledCount * 1.2);
    await clickText('One error for all parts');
    await expect.poll(renderAndCountTriangles, { timeout: 60_000 }).not.toBe(unculledCount);
    expect(demo.getUrlParameter('off')).toBe('cover,sharedError');
    const frontImage = await demo.stepFrames();
    await clickText('Freeze, and see the offset');
    expect(computePixelError(await demo.stepFrames(), frontImage)).toBeGreaterThan(1);
  });

  test('the zoom view draws fewer triangles at a distance, and can color by LOD', async () => {
    await showView('Zoom test');
    const defaultImage = await demo.stepFrames();
    const nearCount = await readTriangleCount('right');
    await clickText('Color by level');
    const coloredImage = await demo.stepFrames();
    await clickText('Color by level');
    const isCoat = (r, g, b, x) => x > defaultImage.width / 2 && r > 3 * g && r > 3 * b;
    expect(countPixels(coloredImage, isCoat)).toBeLessThan(countPixels(defaultImage, isCoat) / 2);
    await demo.stepFrames(60);
    expect(await readTriangleCount('right')).toBeLessThan(nearCount / 2);
  });

  test('an invalid file shows an error message, and the demo keeps running', async () => {
    await showView('Zoom test');
    const gltfWithExternalBuffer = {
      asset: { version: '2.0' },
      scenes: [{ nodes: [0] }],
      nodes: [{ mesh: 0 }],
      meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
      accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: 'VEC3', min: [0, 0, 0], max: [1, 1, 1] }],
      bufferViews: [{ buffer: 0, byteLength: 36 }],
      buffers: [{ uri: 'external.bin', byteLength: 36 }],
    };
    const cases = [
      ['<b>notes</b>.txt', Buffer.from('hello'), /Could not load <b>notes<\/b>.txt.*not a glTF file/],
      ['truncated.glb', (await createGreenModel(['Parka'])).slice(0, 5000), /truncated.glb.*corrupt/],
      ['external.gltf', Buffer.from(JSON.stringify(gltfWithExternalBuffer)), /external.gltf.*external files/],
      ['skeleton.glb', await createGreenModel([]), /skeleton.glb.*mesh/],
    ];
    for (const [name, bytes, expectedMessage] of cases) {
      await dropFile(name, bytes);
      await expect.poll(() => demo.page.textContent('#notice'), { timeout: 30_000 }).toMatch(expectedMessage);
    }
    await demo.stepFrames();
    expect(await readTriangleCount('right')).toBeGreaterThan(0);
  });

  test('a valid file replaces the characters, and gets a LOD report', async () => {
    onTestFinished(closePage);
    await showView('Zoom test');
    await dropFile('green.glb', await createGreenModel(['SkiJacket', 'Jeans', 'Beanie']));
    await demo.page.getByText('Loaded green.glb. Parts: 3. Clips: 3.').waitFor();
    await demo.page.locator('#show-lod-report:enabled').dispatchEvent('click');
    expect(await demo.page.locator('#lod-report[open] canvas').evaluate(({ height }) => height)).toBeGreaterThan(400);
    await clickText('Close');
    await clickText('Dunes');
    expect(countPixels(await demo.stepFrames(), (r, g, b) => isGreen(r, g, b) && g > 130)).toBeGreaterThan(150);
  });
});

describe('on a phone, with WebGPU', () => {
  afterAll(closePage);

  test('releasing the joystick stops the automatic walk', async () => {
    await loadNewPage(PHONE);
    const measureMotion = async () => computePixelError(await demo.stepFrames(), await demo.stepFrames(2));
    const walkingMotion = await measureMotion();
    const { x, y, width } = await demo.page.locator('#joystick').boundingBox();
    const session = await demo.page.context().newCDPSession(demo.page);
    const dispatchTouch = (type, ...touchPoints) => session.send('Input.dispatchTouchEvent', { type, touchPoints });
    await dispatchTouch('touchStart', { x: x + width / 2, y: y + 10 });
    await demo.stepFrames();
    await dispatchTouch('touchEnd');
    // Touching the canvas cancels the initial camera transition.
    await dispatchTouch('touchStart', { x: 300, y: 200 });
    await demo.stepFrames(8);
    expect(await measureMotion()).toBeLessThan(walkingMotion / 2);
    await dispatchTouch('touchCancel');
  });

  test('the URL sets the character count and the environment', async () => {
    await ensurePage(PHONE);
    expect(countPixels(await demo.stepFrames(), (r, g, b) => r > g && g > 1.15 * b)).toBeGreaterThan(80_000);
    expect(await demo.page.textContent('#character-count')).toBe('7');
    expect(await demo.page.getByText('Dunes').getAttribute('aria-pressed')).toBe('true');
  });

  test('every control is within the viewport', async () => {
    await ensurePage(PHONE);
    async function expectWithinViewport(selector) {
      const controls = await demo.page.locator(selector).filter({ visible: true }).all();
      expect(controls.length).toBeGreaterThan(0);
      for (const { x, y, width, height } of await Promise.all(controls.map((control) => control.boundingBox()))) {
        const minMargin = Math.min(x, y, PHONE_VIEWPORT.width - x - width, PHONE_VIEWPORT.height - y - height);
        expect(minMargin).toBeGreaterThanOrEqual(0);
      }
    }
    await expectWithinViewport('header, summary, nav > *, #joystick, #notice');
    await clickText('Dress up');
    await expectWithinViewport('#outfit-editor');
    await demo.page.keyboard.press('Escape');
  });
});
