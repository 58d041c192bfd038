import * as THREE from 'three';
import { LIMITS } from 'three-parka';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { limitParameters } from '../support/device-limits.js';
import { bakeCharacter, FULL_OUTFIT, findLodIndex, LOW_POLY_OPTIONS } from '../support/fixtures.js';
import { takeGlErrors } from '../support/gl-errors.js';
import { computePixelError, countPixels } from '../support/pixels.js';
import { createProp, createStaticSource } from '../support/props.js';
import { IS_WEBGL, RENDERER } from '../support/renderer.js';
import { createMultiTextureMaterial, prepareSamplerOverflow } from '../support/sampler-overflow.js';
import { addFloor } from '../support/scenarios.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';
import { bakeMinimal } from '../support/wardrobe.js';

const { wardrobe } = await bakeCharacter();
const WALKER = { position: [0, 0, 0], outfit: FULL_OUTFIT, clip: 'walk', time: 0.1 };
const SCREEN_HEIGHTS = [Infinity, 100, 32];

/** Captures a tinted and morphed character and its shadow, with each kind of vertex shader. */
async function captureLods(characterWardrobe, rendererOptions) {
  const testScene = await createTestScene(rendererOptions);
  // The floor has an unpatched material, and must not differ between the images.
  addFloor(testScene).material.precision = 'highp';
  testScene.sun.shadow.normalBias = 0.03;
  testScene.frameCharacter(90, { polar: 1 });
  const crowd = testScene.createCrowd(characterWardrobe);
  crowd.spawn({ ...WALKER, heading: 0.5, tints: { Hat: 0x40c0ff }, shape: { heavy: 1 } });
  const images = [];
  for (const screenHeight of SCREEN_HEIGHTS) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    images.push(await testScene.updateAndCapture(crowd));
  }
  crowd.object.visible = false;
  return { images, emptyImage: await testScene.capture() };
}

let baseline;
async function expectBaselineImages(captureImages) {
  baseline ??= await captureLods(wardrobe);
  const { images } = await captureImages();
  for (const [i, image] of images.entries()) {
    const error = computePixelError(image, baseline.images[i], baseline.emptyImage);
    expect(error, `${SCREEN_HEIGHTS[i]} pixels`).toBeLessThan(0.05);
  }
}

// WebGPURenderer has no precision option. Of the WebGL drivers here, only Mesa implements reduced precision.
describe.runIf(IS_WEBGL).for(['mediump', 'lowp'])('with precision %s', (precision) => {
  test('on the renderer, the image and the shadows are unchanged', () =>
    expectBaselineImages(() => captureLods(wardrobe, { precision })));

  test('on the materials, the image and the shadows are unchanged', () =>
    expectBaselineImages(() => {
      const setPrecision = (value) => {
        for (const material of wardrobe.data.materials) material.precision = value;
      };
      setPrecision(precision);
      onTestFinished(() => setPrecision(null));
      return captureLods(wardrobe);
    }));
});

describe.runIf(RENDERER !== 'webgpu')('with small textures', () => {
  /** Lengthens the first clip to the most frames that a wardrobe allows, so that 'walk' has the highest addresses. */
  function fillPoseBuffer() {
    const { clips, rig } = wardrobe.data;
    const [original] = clips;
    const frameCount = Math.floor((LIMITS.boneSeconds * 30) / rig.jointNodes.length);
    clips[0] = { ...original, frameCount, localTransforms: new Float32Array(frameCount * rig.restPose.length) };
    onTestFinished(() => {
      clips[0] = original;
    });
  }

  test('an ordinary crowd draws at 2048', () =>
    expectBaselineImages(() => {
      limitParameters({ MAX_TEXTURE_SIZE: 2048 });
      return captureLods(wardrobe);
    }));

  test('the longest clips that LIMITS allows draw at 4096', () =>
    expectBaselineImages(() => {
      limitParameters({ MAX_TEXTURE_SIZE: 4096 });
      fillPoseBuffer();
      return captureLods(wardrobe);
    }));

  test('at 2048 they throw an error that names the limit', async () => {
    limitParameters({ MAX_TEXTURE_SIZE: 2048 });
    fillPoseBuffer();
    const testScene = await createTestScene();
    expect(() => testScene.createCrowd(wardrobe)).toThrow(/pose.* buffer needs \d+ texels.*MAX_TEXTURE_SIZE is 2048/);
  });
});

describe('a source texture beyond the maximum size', () => {
  async function captureWithMap(createMap) {
    limitParameters({ MAX_TEXTURE_SIZE: 2048 });
    const testScene = await createTestScene();
    const width = 2 * (testScene.renderer.backend?.device?.limits.maxTextureDimension2D ?? 2048);
    const map = Object.assign(createMap(width), { needsUpdate: true });
    const material = ({ name }) => new THREE.MeshBasicMaterial({ name, map });
    const crowd = testScene.createCrowd((await bakeCharacter({ ...LOW_POLY_OPTIONS, material })).wardrobe);
    crowd.spawn({ position: [0, 0, 0] });
    return testScene.updateAndCapture(crowd);
  }

  test('throws an error that names the material and the limit', async () => {
    await expect(captureWithMap((width) => new THREE.DataTexture(new Uint8Array(width * 4), width, 1))).rejects.toThrow(
      /the map of material "body" needs \d+ texels.*(MAX_TEXTURE_SIZE|maxTextureDimension2D) is \d+/,
    );
  });

  test.runIf(IS_WEBGL)('is drawn if the renderer can scale it down', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const image = await captureWithMap((width) => {
      const canvas = Object.assign(document.createElement('canvas'), { width, height: 4 });
      Object.assign(canvas.getContext('2d'), { fillStyle: 'white' }).fillRect(0, 0, width, 4);
      return new THREE.CanvasTexture(canvas);
    });
    expect(countPixels(image, (r, g, b) => Math.min(r, g, b) > 250)).toBeGreaterThan(500);
  });
});

describe('with 16 samplers', () => {
  const MAP_NAMES = ['map', 'normalMap', 'roughnessMap', 'metalnessMap', 'aoMap', 'emissiveMap', 'alphaMap'];
  const createTexture = (width, height, rgba) => {
    const bytes = Uint8Array.from({ length: width * height * 4 }, (_, i) => rgba[i % 4]);
    const filters = { minFilter: THREE.LinearFilter, magFilter: THREE.LinearFilter };
    return Object.assign(new THREE.DataTexture(bytes, width, height), filters, { needsUpdate: true });
  };

  /** Counts the samplers that the fragment stage of a linked program uses. */
  function countFragmentSamplers(gl, program) {
    const samplerTypes = [gl.SAMPLER_2D, gl.SAMPLER_CUBE, gl.SAMPLER_2D_SHADOW, gl.SAMPLER_CUBE_SHADOW];
    return Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) =>
      gl.getActiveUniform(program, i),
    )
      .filter(({ name, type }) => samplerTypes.includes(type) && !/^(parka_|boneTexture)/.test(name))
      .reduce((sum, { size }) => sum + size, 0);
  }

  // In the second case another shading group needs the optional atlases, which must not cost the first any sampler.
  test.for([
    ['every map', MAP_NAMES],
    ['only a color map', ['map']],
  ])('a material with %s, an environment and all remaining samplers for shadows', async ([, mapNames]) => {
    const createMaps = (names) =>
      Object.fromEntries(
        names.map((name) => [
          name,
          createTexture(2, 2, name === 'normalMap' ? [128, 128, 255, 255] : [220, 220, 220, 255]),
        ]),
      );
    const material = ({ name, color }) =>
      new THREE.MeshStandardMaterial({
        ...{ name, color, metalness: 0.2, emissive: 0x200000, fog: name === 'body' },
        ...createMaps(name === 'body' ? mapNames : MAP_NAMES),
      });
    const character = await bakeCharacter({ ...LOW_POLY_OPTIONS, parts: ['body', 'Hat'], material });

    limitParameters({ MAX_TEXTURE_IMAGE_UNITS: 16, MAX_VERTEX_TEXTURE_IMAGE_UNITS: 16 });
    const testScene = await createTestScene();
    const { renderer, scene } = testScene;
    scene.environment = createTexture(64, 32, [60, 80, 120, 255]);
    scene.environment.mapping = THREE.EquirectangularReflectionMapping;
    Object.assign(renderer.shadowMap, { enabled: true, type: THREE.BasicShadowMap });
    // The environment takes two samplers: its map, and the BRDF lookup table.
    for (let i = mapNames.length + 2; i < 16; i++) {
      const light = Object.assign(new THREE.DirectionalLight(0xffffff, 0.1), { castShadow: true });
      light.position.set(i - 9, 9, 9);
      light.shadow.mapSize.set(64, 64);
      light.shadow.normalBias = 0.3;
      scene.add(light);
    }
    const options = { ...WALKER, outfit: ['body'] };
    const crowd = testScene.createCrowd(character.wardrobe);
    crowd.spawn(options);

    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const expected = await testScene.captureReference(crowd, createReferenceCharacter(character.source, options).root);
    warn.mockClear();
    for (const [screenHeight, maxError] of [
      [Infinity, 2],
      [100, 6],
    ]) {
      crowd.debug.level = findLodIndex(crowd, screenHeight);
      expect(computePixelError(await testScene.updateAndCapture(crowd), expected)).toBeLessThan(maxError);
    }
    expect(warn.mock.calls).toEqual([]);

    // WebGPU enforces its limit of 16, but a WebGL driver's may be higher than the reported one.
    if (!IS_WEBGL) return;
    const counts = renderer.info.programs.map(({ program }) => countFragmentSamplers(renderer.getContext(), program));
    expect(Math.max(...counts)).toBe(16);
    expect(renderer.capabilities.maxTextures).toBe(16);
  });
});

test('a material with too many samplers throws an error that names it and the limit', async () => {
  const testScene = await createTestScene();
  const { limit, message } = await prepareSamplerOverflow(testScene.renderer);
  const material = Object.assign(await createMultiTextureMaterial(limit + 1), { name: 'Quilt' });
  const crowd = testScene.createCrowd(
    await bakeMinimal(createStaticSource(createProp('body', new THREE.BoxGeometry(), material))),
  );
  crowd.pin(crowd.spawn({ position: [0, 0.9, 0] }));
  await testScene.updateAndCapture(crowd);
  expect(() => crowd.update(0, testScene.camera)).toThrow(new RegExp(`"Quilt".*${message}`));
  expect(takeGlErrors().length > 0).toBe(RENDERER !== 'webgpu');
  expect(() => crowd.update(0, testScene.camera)).not.toThrow();
});
