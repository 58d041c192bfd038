import * as THREE from 'three';
import { color, mrt, normalView, output, pass, positionWorld, step, velocity } from 'three/tsl';
import { MeshBasicNodeMaterial, RenderPipeline, WebGPURenderer } from 'three/webgpu';
import { createSnow as createWebGLSnow } from 'three-parka/snow';
import { createSnow } from 'three-parka/webgpu';
import { expect, onTestFinished, test } from 'vitest';
import { limitParameters } from '../support/device-limits.js';
import { RENDERER } from '../support/renderer.js';
import { computeMean, createGround, createSnowTestScene } from '../support/snow.js';

const STAMP = { position: [0, 0, 0], radius: 0.5 };

/** White where the surface is above 10 cm. */
const createHeightMaterial = () =>
  new MeshBasicNodeMaterial({ colorNode: color(1, 1, 1).mul(step(0.1, positionWorld.y)) });

test('a node material and an MRT pass both get the deformed surface', async () => {
  const testScene = await createSnowTestScene();
  const snow = testScene.createSnow({ material: createHeightMaterial() });
  snow.stamp(STAMP);
  snow.update(0);
  const scenePass = pass(testScene.scene, testScene.topDownCamera).setMRT(
    mrt({ output, normal: normalView, velocity }),
  );
  const scaledSpeed = scenePass.getTextureNode('velocity').xy.length().mul(100);
  const pipeline = new RenderPipeline(testScene.renderer, scenePass.getTextureNode('output').add(scaledSpeed));
  const renderFrame = () => pipeline.render();
  await testScene.captureTopDown({}, renderFrame);
  const image = await testScene.captureTopDown({}, renderFrame);
  expect(computeMean(image, 28, 28, 8)).toBeLessThan(5);
  expect(computeMean(image, 0, 0, 8)).toBeGreaterThan(200);
});

test.each([4096, 2048])(
  'snow can be stamped before renderer.init(), with a WebGL texture limit of %i',
  async (size) => {
    limitParameters({ MAX_TEXTURE_SIZE: size });
    const renderer = new WebGPURenderer({ forceWebGL: RENDERER === 'webgpu-fallback' });
    onTestFinished(() => renderer.dispose());
    const scene = new THREE.Scene();
    const options = { renderer, scene, ground: createGround(), follow: scene, detail: 0.5 };
    const snow = createSnow({ ...options, material: createHeightMaterial() });
    snow.stamp(STAMP);
    snow.update(0);
    await renderer.init();
    snow.update(0);

    const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -5, 5).rotateX(-Math.PI / 2);
    const target = new THREE.RenderTarget(64, 64);
    renderer.setRenderTarget(target);
    renderer.render(scene, camera);
    const image = { width: 64, data: await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 64) };
    expect(computeMean(image, 28, 28, 8)).toBe(0);
    expect(computeMean(image, 0, 0, 8)).toBeGreaterThan(200);
  },
);

test('the wrong renderer, an unsupported material and a lost device each throw a specific error', async () => {
  const testScene = await createSnowTestScene();
  const { renderer, scene } = testScene;
  expect(() => createWebGLSnow({ renderer })).toThrow("import from 'three-parka/webgpu'");
  expect(() => createSnow({ renderer: { isWebGLRenderer: true } })).toThrow("import from 'three-parka/snow'");
  expect(() => testScene.createSnow({ material: new THREE.ShaderMaterial() })).toThrow(
    /material must be .*ShaderMaterial/,
  );
  expect(scene.getObjectByName('snow')).toBeUndefined();

  const snow = testScene.createSnow();
  renderer.onDeviceLost = () => {};
  snow.update(0);
  const { device, gl } = renderer.backend;
  device?.destroy();
  gl?.getExtension('WEBGL_lose_context').loseContext();
  await device?.lost;
  expect(() => snow.update(0)).toThrow(/lost its GPU device/);
  snow.dispose();
});
