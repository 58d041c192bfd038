// Compares rendered LODs with their source, using the inspector's metrics.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { bakeWardrobe, createCrowd } from 'three-parka';
import { formatReport, inspect } from 'three-parka/inspect';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { createOffscreenRenderer } from '../../src/inspect/offscreen-renderer.ts';
import { createMeasurementSession } from '../../src/inspect/session.ts';
import { bakeCharacter } from '../support/fixtures.js';
import { createProp, createStaticSource, createTexture, createTubeGeometry } from '../support/props.js';
import { bakeMinimal } from '../support/wardrobe.js';

const offscreen = createOffscreenRenderer();
afterAll(() => offscreen.dispose());

/** Returns a function that measures the source's default outfit at a screen height. */
async function createMeasurer(source, bakedWardrobe) {
  const wardrobe = bakedWardrobe ?? (await bakeWardrobe(source, { cache: false }));
  const session = await createMeasurementSession(createCrowd, offscreen, [source], wardrobe, {});
  onTestFinished(() => session.dispose());
  return (screenHeight) => session.measureError(session.getCharacter(), screenHeight);
}

async function expectErrorsBelow(measure, limits) {
  for (const [screenHeight, maxPixelError, maxColorShift] of limits) {
    const { pixelError, colorShift } = await measure(screenHeight);
    expect.soft(pixelError, `pixel error at ${screenHeight} px`).toBeLessThan(maxPixelError);
    expect.soft(colorShift, `color shift at ${screenHeight} px`).toBeLessThan(maxColorShift);
  }
}

test('a character in four layers matches its source at every screen height', async () => {
  const { source, wardrobe } = await bakeCharacter({ density: 1.5, textured: true });
  await expectErrorsBelow(await createMeasurer(source, wardrobe), [
    [400, 1.7, 0.5],
    [160, 3.1, 0.7],
    [64, 5.4, 1],
    [32, 7.5, 2],
    [24, 7.5, 2],
  ]);
});

const [RED, GREEN, BLUE] = [
  [220, 40, 30, 255],
  [40, 180, 60, 255],
  [30, 60, 220, 255],
];

function setAttributeByPosition(geometry, name, itemSize, getItem) {
  const { position } = geometry.attributes;
  const values = Array.from({ length: position.count }, (_, i) =>
    getItem(new THREE.Vector3().fromBufferAttribute(position, i)),
  );
  return geometry.setAttribute(name, new THREE.Float32BufferAttribute(values.flat(), itemSize));
}

/** Three stacked cylinders, each mapped to one texel of a palette. */
function createPaletteProp() {
  const cylinders = [0, 1, 2].map((i) =>
    setAttributeByPosition(createTubeGeometry(0.2, { height: 0.6 }).translate(0, (i - 1) * 0.6, 0), 'uv', 2, () => [
      (i + 0.5) / 4,
      0.5,
    ]),
  );
  return createProp('body', mergeGeometries(cylinders), {
    map: createTexture(4, (u) => [RED, GREEN, BLUE, RED][Math.floor(u * 4)]),
  });
}

function createTextureTransformProp() {
  const map = createTexture(64, (u, v) => (u < 0.5 ? RED : v < 0.5 ? GREEN : BLUE));
  map.offset.set(0.55, 0.1);
  map.repeat.set(0.4, 0.8);
  return createProp('body', createTubeGeometry(0.2), { map });
}

const createVertexColorProp = () =>
  createProp(
    'body',
    setAttributeByPosition(createTubeGeometry(0.2), 'color', 3, ({ y }) =>
      y < 1 ? [0.8, 0.1, 0.05] : [0.05, 0.2, 0.8],
    ),
    { vertexColors: true },
  );

const createAoMapProp = () =>
  createProp('body', createTubeGeometry(0.2), {
    color: 0xe0a040,
    aoMap: createTexture(32, (_u, v) => (v < 0.6 ? BLUE : RED)),
    aoMapIntensity: 0.8,
  });

function createMultiMaterialProp() {
  const halves = [-0.45, 0.45].map((y) => createTubeGeometry(0.2, { height: 0.9 }).translate(0, y, 0));
  const materialParameters = [{ color: 0xd02020 }, { color: 0x202020, emissive: 0x2060e0 }];
  return createProp(
    'body',
    mergeGeometries(halves, true),
    materialParameters.map((parameters) => new THREE.MeshLambertMaterial(parameters)),
  );
}

/** Flat-shaded, with mirrored UVs. A triangle that spanned the seam would sample the green between the islands. */
function createMirroredProp() {
  const geometry = setAttributeByPosition(createTubeGeometry(0.2).toNonIndexed(), 'uv', 2, ({ x, y }) => [
    Math.abs(x) * 1.5 + 0.02,
    y / 1.8,
  ]);
  const { position, uv } = geometry.attributes;
  for (let i = 0; i < uv.count; i++) {
    const first = i - (i % 3);
    if (position.getZ(first) + position.getZ(first + 1) + position.getZ(first + 2) < 0) uv.setX(i, 1 - uv.getX(i));
  }
  geometry.computeVertexNormals();
  return createProp('body', geometry, { map: createTexture(128, (u) => (u < 0.35 ? RED : u < 0.65 ? GREEN : BLUE)) });
}

test.for([
  ['a palette texture', createPaletteProp],
  ['a texture transform', createTextureTransformProp],
  ['vertex colors', createVertexColorProp],
  ['an occlusion map', createAoMapProp],
  ['several materials', createMultiMaterialProp],
  ['mirrored, flat-shaded islands', createMirroredProp],
])('LOD colors match the source with %s', async ([, create]) => {
  await expectErrorsBelow(await createMeasurer(createStaticSource(create())), [
    [300, 1.5, 0.5],
    [100, 3, 1],
    [32, 5, 2],
  ]);
});

test('alpha-tested hair keeps its coverage', async () => {
  const strands = createTexture(128, (u) => [60, 35, 20, (u * 16) % 1 < 0.8 ? 255 : 0]);
  const hair = createProp('Hair', createTubeGeometry(0.21, { height: 1.2, open: true }), {
    map: strands,
    alphaTest: 0.5,
    side: THREE.DoubleSide,
  });
  const measure = await createMeasurer(
    createStaticSource(createProp('body', createTubeGeometry(0.2), { color: 0xe0ac8a }), hair),
  );
  // In merged LODs the gaps between strands close. Without the hair, the shift would exceed 20.
  for (const pixels of [300, 100, 32]) expect.soft((await measure(pixels)).colorShift).toBeLessThan(7);
});

test('a transparent part occludes nothing', async () => {
  const veil = createProp('Veil', createTubeGeometry(0.21, { height: 1.2, open: true }), {
    transparent: true,
    opacity: 0.3,
  });
  await expectErrorsBelow(
    await createMeasurer(createStaticSource(createProp('body', createTubeGeometry(0.2), { color: 0xd02020 }), veil)),
    [
      [300, 1.5, 0.5],
      [100, 3, 1],
      [32, 5, 2.5],
    ],
  );
});

test('intersecting garments with no declared order match the source', async () => {
  const suit = createProp('Suit', createTubeGeometry(0.2).scale(1.03, 1, 0.9), { color: 0x2060e0 });
  const coat = createProp('Coat', createTubeGeometry(0.2, { height: 1.5, open: true }), { color: 0xe0e0e0 });
  await expectErrorsBelow(await createMeasurer(createStaticSource(suit, coat)), [
    [300, 3, 1],
    [100, 5, 2.5],
  ]);
});

test('inspect reports each LOD and its progress, and draws a comparison canvas', async () => {
  const source = createStaticSource(createProp('body', createTubeGeometry(0.15), { color: 0xd02020 }));
  const wardrobe = await bakeWardrobe(source, { cache: false });
  const progress = [];
  const report = await inspect(source, { wardrobe, onProgress: (fraction) => progress.push(fraction) });
  expect(progress).toEqual(wardrobe.levels.map((_, i, { length }) => (i + 1) / length));
  expect(report.levels).toHaveLength(wardrobe.levels.length);
  expect(report.levels.at(-1).triangles).toBeLessThan(report.sourceTriangles / 20);
  expect(formatReport(report)).toMatch(/^\| 24 \| \d+ \| \d\.\d\d \|/m);
  const { data } = report.sheet.getContext('2d').getImageData(0, 0, report.sheet.width, report.sheet.height);
  expect(data.filter((red, i) => i % 4 === 0 && red > 2 * data[i + 1]).length).toBeGreaterThan(100_000);
});

test.for([
  [{ clip: 'sprint' }, /sprint/],
  [{ outfit: ['Cape'] }, /Cape/],
  [{ signal: AbortSignal.abort(new Error('aborted by the test')) }, /aborted by the test/],
])('inspect rejects with %o, and leaves the wardrobe usable', async ([options, expectedError]) => {
  const source = createStaticSource(createProp('body', new THREE.BoxGeometry(0.2, 1.8, 0.2)));
  const wardrobe = await bakeMinimal(source);
  await expect(inspect(source, { wardrobe, ...options })).rejects.toThrow(expectedError);
  expect(wardrobe.data.lods).toHaveLength(wardrobe.levels.length);
});
