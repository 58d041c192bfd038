import * as THREE from 'three';
import { describe, expect, test, vi } from 'vitest';
import { hideExtensions, limitParameters } from '../support/device-limits.js';
import { takeGlErrors } from '../support/gl-errors.js';
import { createRandom } from '../support/random.js';
import { IS_WEBGL, RENDERER } from '../support/renderer.js';
import { createMultiTextureMaterial, prepareSamplerOverflow } from '../support/sampler-overflow.js';
import { computeMean, countChangedPixels, createBox, createGround, createSnowTestScene } from '../support/snow.js';

const IS_NATIVE_WEBGPU = RENDERER === 'webgpu';
const OPTIONAL_FLOAT_EXTENSIONS = ['EXT_float_blend', 'OES_texture_float_linear'];
/** The distances from the player at which clipmap levels 0 to 3 are sampled, and a stamp radius for each. */
const LEVEL_STAMPS = [
  { x: 0, radius: 0.3 },
  { x: 20, radius: 0.5 },
  { x: 90, radius: 2 },
  { x: 300, radius: 6 },
];

/**
 * Runs every pass, and returns an image of a dent in each clipmap level, then one of the particles. The origin is far
 * from zero, so that low precision shows.
 */
async function captureAllPasses(rendererOptions) {
  const testScene = await createSnowTestScene(rendererOptions);
  const { player, camera } = testScene;
  const z = 3030;
  const getHeight = (x) => x * 0.01;
  player.position.z = z;
  testScene.sun.position.set(0, 3, 1);
  testScene.sun.intensity = 1;
  const ground = createGround({ height: getHeight }).translateZ(z);
  const snow = testScene.createSnow({ ground, material: null, recoverSeconds: 10 });

  snow.update(9);
  for (const { x, radius } of LEVEL_STAMPS) snow.stamp({ position: [x, getHeight(x), z], radius });
  const box = createBox(0.3, 0.3, 0.3).translateZ(z + 0.6);
  snow.addStomper(box);
  // Crosses a whole recovery period, which shifts every stored time.
  for (const x of [-0.6, 0.6]) {
    box.position.x = x;
    snow.update(1);
  }
  snow.removeStomper(box);
  // Level 0 wraps, and is cleared and refilled. The ground under the first stamp is uploaded in strips.
  for (const x of [40, 33, 32, 31, 30, 29, 16, 0]) {
    player.position.x = x;
    snow.update(0);
  }

  const images = [];
  for (const { x, radius } of LEVEL_STAMPS) {
    images.push(await testScene.captureTopDown({ x, y: getHeight(x), width: radius * 6 }));
  }
  const glints = await testScene.captureTopDown({ x: 3, width: 0.5 });

  const random = createRandom(1);
  const spy = vi.spyOn(Math, 'random').mockImplementation(() => random.between(0, 1));
  Object.assign(snow, { spray: true, snowfall: 0.3, fog: 1 });
  snow.update(0);
  snow.stamp({ position: [0, 0, z - 0.6], radius: 0.2 });
  snow.update(0.1);
  spy.mockRestore();
  camera.position.set(0, 0.8, z + 1.6);
  camera.lookAt(0, 0.4, z);
  const particles = await testScene.capture();
  snow.dispose();
  return { levels: images, glints, particles };
}

let referenceImages;

/** Must be called before any limit is simulated. */
async function getReferenceImages() {
  referenceImages ??= await captureAllPasses();
  for (const image of referenceImages.levels) {
    const getBlueRatio = (offset) =>
      computeMean(image, offset, offset, 6, 2) / computeMean(image, offset, offset, 6, 0);
    expect(getBlueRatio(29), 'the tint of the dent').toBeGreaterThan(getBlueRatio(0) * 1.15);
  }
  return referenceImages;
}

function expectSameImages(actual, expected) {
  const flatten = ({ levels, glints, particles }) => [...levels, glints, particles];
  const changedCounts = flatten(actual).map((image, i) => countChangedPixels(image, flatten(expected)[i], 2));
  expect(changedCounts).toEqual([0, 0, 0, 0, 0, 0]);
}

test.runIf(IS_WEBGL)('the snow is the same with mediump precision', async () => {
  const expected = await getReferenceImages();
  expectSameImages(await captureAllPasses({ precision: 'mediump' }), expected);
});

describe.skipIf(IS_NATIVE_WEBGPU)('on a minimal WebGL device', () => {
  test('the snow is the same with 2048-texel textures and only EXT_color_buffer_half_float', async () => {
    const expected = await getReferenceImages();
    limitParameters({ MAX_TEXTURE_SIZE: 2048 });
    hideExtensions('EXT_color_buffer_float', ...OPTIONAL_FLOAT_EXTENSIONS);
    expectSameImages(await captureAllPasses(), expected);
  });

  test('the snow is the same with only EXT_color_buffer_float', async () => {
    const expected = await getReferenceImages();
    hideExtensions('EXT_color_buffer_half_float', ...OPTIONAL_FLOAT_EXTENSIONS);
    expectSameImages(await captureAllPasses(), expected);
  });

  test('createSnow throws an error that names the missing color buffer extensions', async () => {
    hideExtensions('EXT_color_buffer_float', 'EXT_color_buffer_half_float', ...OPTIONAL_FLOAT_EXTENSIONS);
    const testScene = await createSnowTestScene();
    expect(() => testScene.createSnow()).toThrow(/EXT_color_buffer_float and EXT_color_buffer_half_float/);
    expect(testScene.scene.getObjectByName('snow')).toBeUndefined();
  });
});

test.runIf(IS_NATIVE_WEBGPU)('the snow is the same on a WebGPU device with no optional feature', async () => {
  const expected = await getReferenceImages();
  const device = await (await navigator.gpu.requestAdapter()).requestDevice();
  expect(device.features.has('float32-filterable')).toBe(false);
  expectSameImages(await captureAllPasses({ device }), expected);
});

test('a height map beyond the maximum texture size is downsampled', async () => {
  limitParameters({ MAX_TEXTURE_SIZE: 2048 });
  const testScene = await createSnowTestScene();
  // Beyond WebGPU's default limit too. The left half alternates around a mean of one half.
  const width = 16_384;
  const depths = new Uint8Array(width).map((_, i) => (i < width / 2 ? (i % 2) * 255 : 255));
  const heightMap = new THREE.DataTexture(depths, width, 1, THREE.RedFormat);
  testScene.createSnow({ ground: createGround({ size: 8 }), heightMap });
  const getHeight = await testScene.captureHeights();
  expect([getHeight(-0.5, 0), getHeight(0.5, 0)]).toEqual([expect.closeTo(0.1, 2), expect.closeTo(0.2, 2)]);
});

function createSolidTexture(...rgb) {
  const texture = new THREE.DataTexture(
    new Uint8Array(64 * 32 * 4).map((_, i) => rgb[i % 4] ?? 255),
    64,
    32,
  );
  return Object.assign(texture, { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter, needsUpdate: true });
}

/** Returns the number of samplers in the largest program that a `WebGLRenderer` has linked. */
function getMaxSamplerCount(renderer) {
  const gl = renderer.getContext();
  const samplerTypes = ['2D', '2D_ARRAY', '2D_SHADOW', 'CUBE', 'CUBE_SHADOW'].map((type) => gl[`SAMPLER_${type}`]);
  const countSamplers = ({ program }) =>
    Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) =>
      gl.getActiveUniform(program, i),
    )
      .filter(({ type }) => samplerTypes.includes(type))
      .reduce((sum, { size }) => sum + size, 0);
  return Math.max(...renderer.info.programs.map(countSamplers));
}

test('16 samplers suffice for a material with four maps, an environment and six shadows', async () => {
  limitParameters({ MAX_TEXTURE_IMAGE_UNITS: 16 });
  const testScene = await createSnowTestScene();
  const { renderer, scene } = testScene;
  renderer.shadowMap.enabled = true;
  scene.clear();
  scene.environment = Object.assign(createSolidTexture(40, 40, 40), {
    mapping: THREE.EquirectangularReflectionMapping,
  });
  for (let i = 0; i < 6; i++) {
    const light = Object.assign(new THREE.DirectionalLight(0xffffff, 0.3), { castShadow: true });
    light.position.set(Math.cos(i), 4, Math.sin(i));
    light.shadow.mapSize.setScalar(16);
    light.shadow.bias = -0.01;
    scene.add(light);
  }
  const material = new THREE.MeshStandardMaterial({
    map: createSolidTexture(255, 255, 255),
    normalMap: createSolidTexture(128, 128, 255),
    roughnessMap: createSolidTexture(255, 255, 255),
    aoMap: createSolidTexture(255, 255, 255),
  });
  const snow = testScene.createSnow({ material, detail: 0.25 });
  snow.stamp({ position: [0, 0, 0], radius: 0.5 });
  snow.update(0);
  const image = await testScene.captureTopDown();
  const farImage = await testScene.captureTopDown({ x: 20 });
  snow.update(0);

  expect(computeMean(farImage, 0, 0, 64)).toBeGreaterThan(130);
  expect(computeMean(image, 0, 0, 6)).toBeGreaterThan(130);
  expect(computeMean(image, 29, 29, 6, 0)).toBeLessThan(computeMean(image, 0, 0, 6, 0) * 0.8);
  if (IS_WEBGL) expect(getMaxSamplerCount(renderer)).toBeLessThanOrEqual(16);
});

test('a material that leaves the snow too few samplers throws an error that names the limit', async () => {
  const testScene = await createSnowTestScene();
  const { limit, message } = await prepareSamplerOverflow(testScene.renderer);
  const snow = testScene.createSnow({ material: await createMultiTextureMaterial(limit - 1), detail: 0.25 });
  await testScene.captureTopDown();
  expect(() => snow.update(0)).toThrow(message);
  expect(takeGlErrors().length > 0).toBe(!IS_NATIVE_WEBGPU);
  expect(() => snow.update(0)).not.toThrow();
});
