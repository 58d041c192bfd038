import { WebGLRenderer } from 'three';
import { mrt, normalView, output, pass } from 'three/tsl';
import * as THREE from 'three/webgpu';
import { createCrowd as createWebGLCrowd } from 'three-parka';
import { createSnow as createWebGLSnow } from 'three-parka/snow';
import { createCrowd, createSnow } from 'three-parka/webgpu';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createPipelineDraw } from '../support/effects-webgpu.js';
import { bakeCharacter, FULL_OUTFIT, findLodIndex, LOW_POLY_OPTIONS } from '../support/fixtures.js';
import { computePixelError, countPixels, isRed } from '../support/pixels.js';
import { advanceFrame, RENDERER } from '../support/renderer.js';
import { addFloor } from '../support/scenarios.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { source, wardrobe } = await bakeCharacter();
const WALKER = { position: [0, 0, 0], outfit: FULL_OUTFIT, clip: 'walk', time: 0.1 };

test('each entry point rejects the other kind of renderer, and names the right import', () => {
  const options = { scene: new THREE.Scene(), wardrobe };
  const webgl = new WebGLRenderer();
  expect(() => createCrowd({ ...options, renderer: webgl })).toThrow("import from 'three-parka'");
  expect(() => createWebGLCrowd({ ...options, renderer: new THREE.WebGPURenderer() })).toThrow("'three-parka/webgpu'");
  const ground = new THREE.Mesh(new THREE.PlaneGeometry());
  const snow = { scene: options.scene, ground, follow: ground };
  expect(() => createSnow({ ...snow, renderer: webgl })).toThrow("import from 'three-parka/snow'");
  expect(() => createWebGLSnow({ ...snow, renderer: new THREE.WebGPURenderer() })).toThrow("'three-parka/webgpu'");
  expect(options.scene.children).toEqual([]);
  webgl.dispose();
});

test('a material that this renderer cannot draw throws an error that names it', async () => {
  const glsl = await bakeCharacter({ ...LOW_POLY_OPTIONS, material: ({ name }) => new THREE.ShaderMaterial({ name }) });
  const testScene = await createTestScene();
  expect(() => testScene.createCrowd(glsl.wardrobe)).toThrow(/ShaderMaterial "body"/);
});

test('a crowd can be created and updated before its renderer is initialized', async () => {
  const { scene, camera } = await createTestScene();
  const renderer = new THREE.WebGPURenderer({ forceWebGL: RENDERER === 'webgpu-fallback' });
  onTestFinished(() => renderer.dispose());
  renderer.setSize(128, 128);
  const crowd = createCrowd({ renderer, scene, wardrobe });
  crowd.spawn(WALKER);
  crowd.debug.level = findLodIndex(crowd, 64);
  crowd.update(0, camera);
  await renderer.init();
  renderer.render(scene, camera);
  const context = new OffscreenCanvas(128, 128).getContext('2d');
  context.drawImage(renderer.domElement, 0, 0);
  expect(countPixels(context.getImageData(0, 0, 128, 128), isRed)).toBeGreaterThan(400);
});

test('after prewarm no LOD, outfit or shadow builds a shader, and the image is unchanged', async () => {
  const testScene = await createTestScene();
  addFloor(testScene);
  const crowd = testScene.createCrowd(wardrobe);
  const id = crowd.spawn(WALKER);
  const before = await testScene.updateAndCapture(crowd);
  testScene.sun.shadow.autoUpdate = false;
  await crowd.prewarm(testScene.camera);
  expect(computePixelError(await testScene.updateAndCapture(crowd), before)).toBe(0);

  testScene.sun.shadow.autoUpdate = true;
  const builtMeshNames = [];
  testScene.renderer.debug.onNodeBuilderCreated = (_builder, { object }) => builtMeshNames.push(object.name);
  const { backend } = testScene.renderer;
  const createPipeline = vi.spyOn(backend, 'createRenderPipeline');
  crowd.setOutfit(id, ['body', 'Shirt', 'Cap']);
  for (let i = 0; i < 17; i++) crowd.spawn({ ...WALKER, position: [0, 0, -i] });
  const renderEveryLod = async (draw) => {
    builtMeshNames.length = 0;
    createPipeline.mockClear();
    for (let lod = 0; lod < crowd.stats.levels.length; lod++) {
      crowd.debug.level = lod;
      await testScene.updateAndCapture(crowd, 0, draw);
    }
    expect(builtMeshNames).toEqual([]);
    expect(createPipeline.mock.calls.length).toBe(0);
  };
  await renderEveryLod();

  // A pass that prewarm did not see compiles for every LOD in its first frame.
  const draw = createPipelineDraw(
    testScene,
    pass(testScene.scene, testScene.camera).setMRT(mrt({ output, normal: normalView })),
  );
  await testScene.updateAndCapture(crowd, 0, draw);
  await renderEveryLod(draw);
});

test("buffers and textures may grow in a shadow pass after the camera's draws are recorded", async () => {
  const testScene = await createTestScene();
  addFloor(testScene).renderOrder = 1;
  const crowd = testScene.createCrowd(wardrobe);
  crowd.object.receiveShadow = false;
  crowd.pin(crowd.spawn(WALKER));
  const before = countPixels(await testScene.updateAndCapture(crowd), isRed);
  // These are outside the camera's frustum, so only the shadow pass evaluates their CPU poses.
  const sourceSkeleton = createReferenceCharacter(source).root.translateX(-4);
  for (let i = 0; i < 100; i++) crowd.drive(crowd.spawn(WALKER), sourceSkeleton);
  for (let i = 0; i < 20; i++) crowd.pin(crowd.spawn({ ...WALKER, position: [-4, 0, 0] }));
  expect(countPixels(await testScene.updateAndCapture(crowd), isRed)).toBe(before);
});

test("dispose frees all of the renderer's resources for the crowd", async () => {
  const testScene = await createTestScene();
  addFloor(testScene);
  const countResources = async () => {
    await testScene.capture();
    const { attributes, indexAttributes, geometries, textures, renderTargets, programs } =
      testScene.renderer.info.memory;
    return {
      attributes,
      indexAttributes,
      geometries,
      textures,
      renderTargets,
      programs,
      renderObjects: testScene.renderer._objects._renderObjects.size,
    };
  };
  const createAndDisposeCrowd = async () => {
    const crowd = testScene.createCrowd(wardrobe);
    for (let i = 0; i < 100; i++) {
      crowd.spawn({ ...WALKER, position: [0, 0, -i / 4] });
      if (i % 33 === 0) await testScene.updateAndCapture(crowd);
    }
    crowd.dispose();
  };
  const before = await countResources();
  await createAndDisposeCrowd();
  expect(await countResources()).toEqual(before);
});

test('stats.gpu is measured on request', async ({ skip }) => {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe);
  crowd.spawn(WALKER);
  await testScene.updateAndCapture(crowd);
  expect(crowd.stats.gpu).toBeNull();
  skip(!testScene.renderer.backend.hasTimestamp, 'the device has no timestamp queries');
  crowd.stats.measureGpu = true;
  await testScene.updateAndCapture(crowd);
  await expect.poll(() => advanceFrame(testScene.renderer) ?? crowd.stats.gpu, { timeout: 20_000 }).toBeGreaterThan(0);
});

test('update throws after the device is lost', async () => {
  const testScene = await createTestScene();
  testScene.renderer.onDeviceLost = () => {};
  const crowd = testScene.createCrowd(wardrobe);
  crowd.spawn(WALKER);
  await testScene.updateAndCapture(crowd);
  const { device, gl } = testScene.renderer.backend;
  device?.destroy();
  gl?.getExtension('WEBGL_lose_context').loseContext();
  await device?.lost;
  expect(() => crowd.update(0, testScene.camera)).toThrow(/Parka: the renderer has lost its GPU device/);
  crowd.dispose();
});
