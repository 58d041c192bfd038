import * as THREE from 'three';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createAtlas } from '../../src/render/atlas/atlas.ts';
import { createWebGLAtlasBackend } from '../../src/render/atlas/webgl.ts';
import { hideExtensions, limitParameters } from '../support/device-limits.js';
import { createRenderer, IS_WEBGL, RENDERER } from '../support/renderer.js';

const createBackend = IS_WEBGL
  ? createWebGLAtlasBackend
  : (await import('../../src/render/atlas/webgpu.ts')).createWebGPUAtlasBackend;

const testOnWebGLContext = test.skipIf(RENDERER === 'webgpu');

/** A patch of 4 × 4 texels, with one splat at the center of each texel. It samples the whole source texture. */
function createPatch(x, y, materialIndex, { vertexColor, uvFootprint = 0 } = {}) {
  const quantize = (value) => Math.round(value * 65535);
  const points = Array.from({ length: 16 }, (_, i) => [((i % 4) + 0.5) / 4, ((i >> 2) + 0.5) / 4]);
  const uvs = Uint16Array.from(points.flat(), quantize);
  const colors = vertexColor
    ? Uint16Array.from(
        points.flatMap(() => vertexColor),
        quantize,
      )
    : null;
  const splats = { materialIndex, patchUvs: uvs, sourceUvs: uvs, uvRange: [0, 0, 1], uvFootprint, colors };
  return { x, y, width: 4, height: 4, splats: [splats] };
}

function createTexture(width, height, texels, parameters) {
  const texture = new THREE.DataTexture(Uint8Array.from(texels.flat()), width, height);
  return Object.assign(texture, parameters, { needsUpdate: true });
}

const [RED, GREEN, BLUE, WHITE] = [0xff0000, 0x00ff00, 0x0000ff, 0xffffff].map((hex) => [
  ...new THREE.Color(hex).multiplyScalar(255),
  255,
]);

/** The patches touch all four edges of the atlas, where a point is partly outside the viewport. */
function createSource() {
  const quadrants = [RED, GREEN, BLUE, WHITE];
  const mipmapped = { generateMipmaps: true, minFilter: THREE.LinearMipmapLinearFilter, magFilter: THREE.LinearFilter };
  const materials = [
    new THREE.MeshStandardMaterial({ map: createTexture(2, 2, quadrants), roughness: 0.2, metalness: 0.6 }),
    new THREE.MeshStandardMaterial({ map: createTexture(2, 2, quadrants.toReversed()), emissive: 0x00ff00 }),
    new THREE.MeshStandardMaterial({ transparent: true, opacity: 0.4, aoMap: createTexture(1, 1, [[51, 0, 0, 255]]) }),
    new THREE.MeshStandardMaterial({ map: createTexture(2, 2, quadrants, mipmapped) }),
  ];
  const patches = [
    createPatch(0, 0, 0),
    createPatch(4, 0, 1),
    createPatch(0, 4, 2, { vertexColor: [1, 1, 0, 1] }),
    createPatch(4, 4, 3, { uvFootprint: 1 }),
  ];
  return { materials, atlas: { width: 8, height: 8, patches } };
}

/** Draws a texture as a material would, and returns a function from a texel's coordinates to its linear bytes. */
async function readTexture(renderer, map) {
  const target = new THREE.WebGLRenderTarget(64, 1);
  const material = new THREE.MeshBasicMaterial({ map, transparent: true, blending: THREE.NoBlending });
  const scene = new THREE.Scene();
  // The rows are drawn side by side, as the renderers read back rows in opposite orders.
  for (let y = 0; y < 8; y++) {
    const geometry = new THREE.PlaneGeometry(1, 1).translate(y + 0.5, 0.5, -1);
    for (let i = 0; i < 4; i++) geometry.attributes.uv.setY(i, (y + 0.5) / 8);
    scene.add(new THREE.Mesh(geometry, material));
  }
  renderer.setRenderTarget(target);
  renderer.render(scene, new THREE.OrthographicCamera(0, 8, 1, 0));
  const bytes = await renderer.readRenderTargetPixelsAsync(target, 0, 0, 64, 1, IS_WEBGL ? new Uint8Array(256) : 0);
  return (x, y) => [...bytes.subarray((y * 8 + x) * 4, (y * 8 + x + 1) * 4)];
}

const approximate = (bytes) => bytes.map((byte) => expect.toSatisfy((actual) => Math.abs(actual - byte) <= 2));

async function expectCorrectAtlas(rendererOptions) {
  const renderer = await createRenderer(rendererOptions);
  const atlas = createAtlas(renderer, createSource(), createBackend);
  atlas.render();

  const getColor = await readTexture(renderer, atlas.color);
  const getCorners = (x) => [getColor(x, 0), getColor(x + 3, 0), getColor(x, 3), getColor(x + 3, 3)];
  expect(getCorners(0)).toEqual([RED, GREEN, BLUE, WHITE].map(approximate));
  expect(getCorners(4)).toEqual([WHITE, BLUE, GREEN, RED].map(approximate));
  expect(getColor(0, 7)).toEqual(approximate([255, 255, 0, 102]));
  expect(getColor(7, 7)).toEqual(approximate([128, 128, 128, 255]));
  expect((await readTexture(renderer, atlas.surface))(1, 1)).toEqual(approximate([153, 51, 153, 255]));
  expect((await readTexture(renderer, atlas.emissive))(5, 1)).toEqual(approximate(GREEN));
  expect((await readTexture(renderer, atlas.occlusion))(1, 5)).toEqual(approximate([51, 51, 51, 255]));
}

test('each channel holds its materials, up to the edges of the atlas', () => expectCorrectAtlas());

test.runIf(IS_WEBGL)("it is correct with precision: 'mediump'", () => expectCorrectAtlas({ precision: 'mediump' }));

test.runIf(IS_WEBGL)('it is correct where points are at most 1 pixel wide', async () => {
  const { prototype } = WebGL2RenderingContext;
  const { getParameter } = prototype;
  const spy = vi.spyOn(prototype, 'getParameter').mockImplementation(function (name) {
    return name === prototype.ALIASED_POINT_SIZE_RANGE ? Float32Array.of(1, 1) : getParameter.call(this, name);
  });
  onTestFinished(() => spy.mockRestore());
  await expectCorrectAtlas();
});

testOnWebGLContext.for([
  ['EXT_color_buffer_float', 'EXT_color_buffer_half_float'],
  ['EXT_color_buffer_half_float', 'EXT_color_buffer_float'],
])('it is correct with %s alone', async ([availableName, hiddenName], { skip }) => {
  const gl = document.createElement('canvas').getContext('webgl2');
  skip(!gl.getSupportedExtensions().includes(availableName), `this browser lacks ${availableName}`);
  hideExtensions(hiddenName, 'EXT_float_blend', 'OES_texture_float_linear');
  await expectCorrectAtlas();
});

testOnWebGLContext('it throws an error that names both extensions if neither is available', async () => {
  hideExtensions('EXT_color_buffer_float', 'EXT_color_buffer_half_float');
  const renderer = await createRenderer();
  expect(() => createAtlas(renderer, createSource(), createBackend)).toThrow(
    /atlas needs to render to 16-bit float textures.*EXT_color_buffer_float and EXT_color_buffer_half_float/,
  );
});

test('it throws an error that names the limit if it is too large for the device', async () => {
  limitParameters({ MAX_TEXTURE_SIZE: 2048 });
  const renderer = await createRenderer();
  const source = { materials: [], atlas: { width: 8, height: RENDERER === 'webgpu' ? 100_000 : 2049, patches: [] } };
  expect(() => createAtlas(renderer, source, createBackend)).toThrow(
    /atlas needs (2049 .* MAX_TEXTURE_SIZE is 2048|100000 .* maxTextureDimension2D is \d+)/,
  );
});

test("it restores the renderer's target and clear color", async () => {
  const renderer = await createRenderer();
  const target = new THREE.WebGLRenderTarget(1, 1);
  renderer.setRenderTarget(target);
  renderer.setClearColor(0xff0000, 0.5);
  createAtlas(renderer, createSource(), createBackend).render();
  expect(renderer.getRenderTarget()).toBe(target);
  expect([renderer.getClearColor(new THREE.Color()).getHex(), renderer.getClearAlpha()]).toEqual([0xff0000, 0.5]);
});
