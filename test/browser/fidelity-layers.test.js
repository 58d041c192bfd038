// Decals and the depth offset, compared with three.js.
import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect, test } from 'vitest';
import { expectFidelity } from '../support/fidelity.js';
import { findLodIndex } from '../support/fixtures.js';
import { countPixels, isGreen } from '../support/pixels.js';
import { createProp, createStaticSource, createTexture, createTubeGeometry } from '../support/props.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const createVest = (radius = 0.2) => createTubeGeometry(radius, { height: 1, open: true });
const createBody = () => createProp('body', createTubeGeometry(0.18), { color: 0xe0ac8a });
const POLYGON_OFFSET = { polygonOffset: true, polygonOffsetFactor: -1, polygonOffsetUnits: -1 };

test.for([
  [
    'blended, on the same triangles',
    () => {
      const map = createTexture(32, (_, v) => [255, 220, 0, v > 0.25 && v < 0.75 ? 255 : 0]);
      return createProp('Decal', createVest(), { map, transparent: true, depthWrite: false, ...POLYGON_OFFSET });
    },
  ],
  [
    'opaque, with a polygon offset, and slightly beneath',
    () => {
      const geometry = createTubeGeometry(0.19995, { height: 0.5, open: true });
      return createProp('Decal', geometry, { color: 0xffdc00, ...POLYGON_OFFSET, polygonOffsetUnits: -200 });
    },
  ],
])('a decal stays on top of its surface: %s', async ([, createDecal]) => {
  await expectFidelity(
    createStaticSource(createBody(), createDecal(), createProp('Vest', createVest(), { color: 0x208040 })),
  );
});

test('the depth offset does not hide a mesh 4 cm in front of four layers', async () => {
  const garments = [0.185, 0.19, 0.195].map((radius, i) =>
    createProp(`Layer${i}`, createVest(radius), { color: 0xd02020 }),
  );
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(
    await bakeWardrobe(createStaticSource(createBody(), ...garments), { cache: false }),
  );
  crowd.spawn({ position: [0, 0, 0] });
  const bookGeometry = new THREE.PlaneGeometry(0.2, 0.3).translate(0, 0.9, 0.195 + 0.04);
  testScene.scene.add(new THREE.Mesh(bookGeometry, new THREE.MeshBasicMaterial({ color: 0x20a040 })));
  testScene.frameCharacter(110, { azimuth: 0, polar: Math.PI / 2 });

  for (const pixels of [400, 160, 100, 64]) {
    Object.assign(crowd.debug, { level: findLodIndex(crowd, pixels), layerOffset: false });
    const expectedCount = countPixels(await testScene.updateAndCapture(crowd), isGreen);
    crowd.debug.layerOffset = true;
    expect(expectedCount).toBeGreaterThan(150);
    expect.soft(countPixels(await testScene.updateAndCapture(crowd), isGreen), `at ${pixels} px`).toBe(expectedCount);
  }
});

test('a camera below the character sees the body under a hem, and a level one draws fewer triangles', async () => {
  const source = createStaticSource(
    // It is far enough above the hem to be visible only at grazing angles.
    createProp('body', createTubeGeometry(0.15, { height: 0.8, open: true }), { color: 0x20a040 }),
    createProp('Coat', createTubeGeometry(0.3, { height: 1.5, open: true }), { color: 0xd02020 }),
  );
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false }));
  crowd.spawn({ position: [0, 0, 0] });
  const countTriangles = () => crowd.stats.levels.reduce((sum, lod) => sum + lod.triangles, 0);

  for (const pixels of [100, 64]) {
    crowd.debug.level = findLodIndex(crowd, pixels);
    testScene.frameCharacter(100, { polar: 2.88 });
    const reference = await testScene.captureReference(crowd, createReferenceCharacter(source, {}).root);
    const image = await testScene.updateAndCapture(crowd);
    expect(countPixels(reference, isGreen)).toBeGreaterThan(10);
    expect.soft(countPixels(image, isGreen), `at ${pixels} px`).toBeGreaterThan(countPixels(reference, isGreen) * 0.8);
    const lowAngleCount = countTriangles();
    testScene.frameCharacter(100, { polar: Math.PI / 2 });
    await testScene.updateAndCapture(crowd);
    expect.soft(countTriangles()).toBeLessThan(lowAngleCount);
  }
});
