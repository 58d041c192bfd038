// The layer order and the depth offsets of decals and cut-outs.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { bakeWardrobe } from 'three-parka';
import { expect, test } from 'vitest';
import { createProp, createStaticSource } from '../support/props.js';
import { bakeMinimal } from '../support/wardrobe.js';

const createTube = (radius, height, y = 0.9) =>
  new THREE.CylinderGeometry(radius, radius, height, 16, 4, true).translate(0, y, 0);
const POLYGON_OFFSET = { polygonOffset: true, polygonOffsetFactor: -1 };

/** Expects all of `getDecal(meshes)` to be at least a depth step in front of `getBase(meshes)`, in every LOD. */
function expectInFront({ data }, getDecal, getBase) {
  for (const { meshes } of data.lods.filter(({ screenHeight }) => screenHeight >= 64)) {
    const [decalSteps, baseSteps] = [getDecal, getBase].map((getMesh) => getMesh(meshes).depthOffsetSteps);
    expect(decalSteps.length).toBeGreaterThan(0);
    expect(Math.min(...decalSteps) - Math.max(...baseSteps)).toBeGreaterThan(0.999);
  }
}

test.for([
  ['is transparent', 0.2, { transparent: true }],
  ['has a polygon offset', 0.2, POLYGON_OFFSET],
  ['has a polygon offset and lies slightly beneath', 0.199, POLYGON_OFFSET],
  ['lies slightly above', 0.2006, {}],
])('a decal is in front of a later part if it %s', async ([, radius, material]) => {
  const source = createStaticSource(
    createProp('Decal', createTube(radius, 0.4), material),
    createProp('Vest', createTube(0.2, 0.8)),
    createProp('body', createTube(0.17, 1.8)),
  );
  const wardrobe = await bakeWardrobe(source, { disable: ['fit'] });
  expect(wardrobe.order).toEqual(['body', 'Vest', 'Decal']);
  expectInFront(
    wardrobe,
    (meshes) => meshes[0][0],
    (meshes) => meshes[1][0],
  );
});

test('a decal is in front of another primitive of its part that has the same triangles', async () => {
  const geometry = mergeGeometries([createTube(0.2, 1.8), createTube(0.2, 1.8)], true);
  const materials = [{ transparent: true }, {}].map((parameters) => new THREE.MeshLambertMaterial(parameters));
  const wardrobe = await bakeWardrobe(createStaticSource(createProp('body', geometry, materials)));
  expectInFront(
    wardrobe,
    (meshes) => meshes[0][0],
    (meshes) => meshes[0][1],
  );
});

test.for([
  ['protrudes through most of a hat is inside it', [1.12, 1, 0.96], ['body', 'Hair', 'Hat']],
  ['encloses a hat is outside it', [1.15, 1, 1.15], ['body', 'Hat', 'Hair']],
])('a cut-out that %s', async ([, scale, expectedOrder]) => {
  const source = createStaticSource(
    createProp('body', createTube(0.1, 1.8)),
    createProp('Hat', createTube(0.13, 0.2, 1.7)),
    createProp('Hair', createTube(0.13, 0.2, 1.7).scale(...scale), { alphaTest: 0.5, side: THREE.DoubleSide }),
  );
  expect((await bakeMinimal(source)).order).toEqual(expectedOrder);
});
