import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect, test } from 'vitest';
import { countVisibleTriangles } from '../../src/bake/occlusion/triangle-groups.ts';
import { createCharacter } from '../support/character.js';
import { createProp, createSphereGeometry, createStaticSource, createTubeGeometry } from '../support/props.js';

const findPartIndex = ({ parts }, name) => parts.findIndex((part) => part.name === name);
const findLod = ({ data }, screenHeight) => data.lods.findLast((lod) => lod.screenHeight >= screenHeight);

/** Counts the triangles of the parts in `partNames` that are drawn with `outfit`. */
function countDrawn(wardrobe, lod, outfit, partNames = outfit) {
  const equippedParts = new Set(outfit.map((name) => findPartIndex(wardrobe, name)));
  const meshes = partNames.flatMap((name) => lod.meshes[findPartIndex(wardrobe, name)]);
  return meshes.reduce((sum, mesh) => sum + countVisibleTriangles(mesh, equippedParts), 0);
}

function getMaxDepthOffset(wardrobe, lod, partName) {
  const steps = lod.meshes[findPartIndex(wardrobe, partName)].flatMap(({ depthOffsetSteps }) => [...depthOffsetSteps]);
  return Math.max(0, ...steps) * lod.depthStep;
}

const FULL_OUTFIT = ['body', 'Trousers', 'Shirt', 'Coat', 'Hat'];
const shuffledWardrobe = await bakeWardrobe(
  createCharacter({ parts: ['Coat', 'Hat', 'body', 'Shirt', 'Cap', 'Trousers'], density: 1.2 }),
);

test('the layer order is inferred from the geometry and reported', () => {
  const order = shuffledWardrobe.order.filter((name) => name !== 'Hat' && name !== 'Cap');
  expect(order).toEqual(['body', 'Trousers', 'Shirt', 'Coat']);
  expect(shuffledWardrobe.parts.map((part) => part.layerSource)).toEqual(Array(6).fill('inferred'));
});

test.for([
  [400, 6000],
  [160, 2400],
  [64, 900],
  [24, 350],
  [8, 90],
])('an outfit %i pixels tall has at most %i triangles, and more than a third of that', ([screenHeight, maxCount]) => {
  const triangleCount = countDrawn(shuffledWardrobe, findLod(shuffledWardrobe, screenHeight), FULL_OUTFIT);
  expect(triangleCount).toBeLessThanOrEqual(maxCount);
  expect(triangleCount).toBeGreaterThan(maxCount / 3);
});

test('body triangles are culled only when garments occlude them', () => {
  for (const lod of shuffledWardrobe.data.lods.filter(({ screenHeight }) => screenHeight >= 24)) {
    const bareCount = countDrawn(shuffledWardrobe, lod, ['body']);
    expect(countDrawn(shuffledWardrobe, lod, FULL_OUTFIT, ['body'])).toBeLessThan(bareCount * 0.75);
  }
});

test('every LOD is a valid mesh with a depth offset of at most 8 cm', () => {
  for (const lod of shuffledWardrobe.data.lods) {
    for (const { positions, normals, uvs, weights, indices } of lod.meshes.flat()) {
      expect([positions, normals, uvs].every((values) => values.every(Number.isFinite))).toBe(true);
      expect(indices.every((vertex) => vertex * 3 < positions.length)).toBe(true);
      expect(weights.reduce((sum, weight) => sum + weight, 0)).toBeCloseTo(weights.length / 4, 1);
    }
    const depthOffset = getMaxDepthOffset(shuffledWardrobe, lod, 'Coat');
    expect(depthOffset).toBeGreaterThan(0);
    expect(depthOffset).toBeLessThan(0.0801 * (shuffledWardrobe.height / 1.7));
  }
});

test('ten tops in one slot count as one layer beneath a coat', async () => {
  const tubeOptions = { height: 0.2, open: true };
  const tops = Array.from({ length: 10 }, (_, i) =>
    createProp(`Top${i}`, createTubeGeometry(0.102 + i * 0.0005, tubeOptions)),
  );
  const source = createStaticSource(
    createProp('body', createTubeGeometry(0.1)),
    ...tops,
    createProp('Coat', createTubeGeometry(0.11, tubeOptions)),
  );
  const wardrobe = await bakeWardrobe(source, { slots: { top: tops.map(({ name }) => name) } });
  const lod = findLod(wardrobe, 400);
  expect(getMaxDepthOffset(wardrobe, lod, 'Coat')).toBeCloseTo(2 * lod.depthStep, 6);
});

test('an eye that is declared to be outside the head stays behind its lid', async () => {
  const source = createStaticSource(
    createProp('body', createTubeGeometry(0.1)),
    createProp('Eye', createSphereGeometry(0.015, 0, 1.65, 0.09)),
  );
  const wardrobe = await bakeWardrobe(source, { order: ['body', 'Eye'] });
  const [lod] = wardrobe.data.lods;
  expect(getMaxDepthOffset(wardrobe, lod, 'Eye')).toBeLessThan(0.001);
  expect(countDrawn(wardrobe, lod, ['body', 'Eye'], ['body'])).toBe(countDrawn(wardrobe, lod, ['body']));
});

test('a part is kept until it is smaller than a pixel, and then occludes nothing', async () => {
  const wardrobe = await bakeWardrobe(
    createStaticSource(
      createProp('body', createTubeGeometry(0.08)),
      createProp('Band', createTubeGeometry(0.085, { height: 0.15, open: true })),
    ),
  );
  const outfit = ['body', 'Band'];
  expect(countDrawn(wardrobe, findLod(wardrobe, 24), outfit, ['Band'])).toBeGreaterThan(0);
  const lastLod = wardrobe.data.lods.at(-1);
  expect(countDrawn(wardrobe, lastLod, outfit, ['body'])).toBe(countDrawn(wardrobe, lastLod, ['body']));
});

test('an inverted-hull outline has no depth offset, and merged LODs omit it', async () => {
  const hull = createProp('Hull', createTubeGeometry(0.11, { height: 1.82 }), { color: 0, side: THREE.BackSide });
  const wardrobe = await bakeWardrobe(createStaticSource(createProp('body', createTubeGeometry(0.1)), hull));
  for (const lod of wardrobe.data.lods) {
    expect(countDrawn(wardrobe, lod, ['body', 'Hull'], ['Hull']) === 0).toBe(lod.merged);
    expect(countDrawn(wardrobe, lod, ['body', 'Hull'], ['body'])).toBeGreaterThan(0);
    expect(getMaxDepthOffset(wardrobe, lod, 'Hull')).toBe(0);
  }
});

test('a flat-shaded mesh meets the same triangle budgets as a smooth one', async () => {
  const geometry = new THREE.IcosahedronGeometry(0.9, 20).scale(0.2, 1, 0.2);
  geometry.computeVertexNormals();
  const wardrobe = await bakeWardrobe(createStaticSource(createProp('body', geometry)));
  expect(countDrawn(wardrobe, findLod(wardrobe, 400), ['body'])).toBeLessThanOrEqual(6000);
  expect(countDrawn(wardrobe, findLod(wardrobe, 24), ['body'])).toBeLessThanOrEqual(350);
});

test('material variants of a garment share its LOD geometry and occlude the same triangles', async () => {
  const source = createCharacter({ parts: ['body', 'Coat'], density: 0.5 });
  const coat = source.scene.getObjectByName('Coat');
  coat.parent.add(Object.assign(coat.clone(), { name: 'Blue', material: coat.material.clone() }));
  const wardrobe = await bakeWardrobe(source, { slots: { coat: ['Coat', 'Blue'] } });
  const [lod] = wardrobe.data.lods;
  expect(lod.meshes[2][0].positions).toBe(lod.meshes[1][0].positions);
  expect(countDrawn(wardrobe, lod, ['body', 'Blue'])).toBe(countDrawn(wardrobe, lod, ['body', 'Coat']));
  expect(countDrawn(wardrobe, lod, ['body', 'Blue'], ['body'])).toBeLessThan(countDrawn(wardrobe, lod, ['body']));
  const splatBatches = wardrobe.data.atlas.patches.flatMap(({ splats }) => splats);
  expect(new Set(splatBatches.map(({ materialIndex }) => materialIndex)).size).toBe(3);
});
