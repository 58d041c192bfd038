// The effects of the layer depth offset and of occlusion culling on rendered images.
import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect, test } from 'vitest';
import { bakeCharacter, FULL_OUTFIT, findLodIndex } from '../support/fixtures.js';
import { BACKGROUND, computePixelError, countPixels, isBlue, isGreen, isRed } from '../support/pixels.js';
import { createProp, createSphereGeometry, createStaticSource, createTubeGeometry } from '../support/props.js';
import { createRandom } from '../support/random.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { source, wardrobe } = await bakeCharacter({ textured: true });
const SCREEN_HEIGHTS = [400, 160, 100, 64];
const VIEWS = [0.3, 1.4, 2.5, 3.6, 4.7, 5.8].map((azimuth, i) => ({ azimuth, polar: [1.5, 0.9, 2.2][i % 3] }));

const isBackground = ({ data, width }, x, y) => {
  const offset = (y * width + x) * 4;
  return ((data[offset] << 16) | (data[offset + 1] << 8) | data[offset + 2]) === BACKGROUND;
};

/** Counts the background pixels that are more than two pixels inside the silhouette of `reference`. */
function countHoles(image, reference) {
  const offsets = [-2, -1, 0, 1, 2];
  const isInside = (x, y) => offsets.every((dx) => offsets.every((dy) => !isBackground(reference, x + dx, y + dy)));
  return countPixels(image, (_r, _g, _b, x, y) => isBackground(image, x, y) && isInside(x, y));
}

async function createPropScene(meshes, options) {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(await bakeWardrobe(createStaticSource(...meshes), { cache: false, ...options }));
  crowd.spawn({ position: [0, 0, 0] });
  return { testScene, crowd };
}

test('no outfit has a hole, in any pose, from above or below', async () => {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe);
  const random = createRandom(3);
  for (let trial = 0; trial < 12; trial++) {
    const outfit = ['body', ...FULL_OUTFIT.slice(1).filter(() => random() < 0.6)];
    const characterOptions = { outfit, clip: random.pick(['walk', 'wave']), time: random() * 0.99 };
    const id = crowd.spawn({ position: [0, 0, 0], ...characterOptions });
    const view = { azimuth: random() * 6.3, polar: [0.4, 1.4, 2.7][trial % 3] };
    for (const pixels of SCREEN_HEIGHTS) {
      testScene.frameCharacter(Math.min(pixels, 110), view);
      crowd.debug.level = findLodIndex(crowd, pixels);
      const reference = await testScene.captureReference(
        crowd,
        createReferenceCharacter(source, characterOptions).root,
      );
      expect.soft(countHoles(await testScene.updateAndCapture(crowd), reference), `${outfit} at ${pixels} px`).toBe(0);
    }
    crowd.despawn(id);
  }
});

test('garments follow a morph target and keep their layer order at every LOD', async () => {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe);
  const characterOptions = { outfit: FULL_OUTFIT, clip: 'walk', time: 0.3 };
  crowd.spawn({ position: [0, 0, 0], ...characterOptions, shape: { heavy: 1 } });
  const [slim, heavy] = [0, 1].map(() => createReferenceCharacter(source, characterOptions).root);
  heavy.traverse((mesh) => mesh.morphTargetInfluences?.fill(1, 0, 1));
  for (const pixels of [...SCREEN_HEIGHTS, 45]) {
    testScene.frameCharacter(Math.min(pixels, 110), { azimuth: 1.2 });
    crowd.debug.level = findLodIndex(crowd, pixels);
    const image = await testScene.updateAndCapture(crowd);
    const [slimReference, heavyReference] = [
      await testScene.captureReference(crowd, slim),
      await testScene.captureReference(crowd, heavy),
    ];
    expect
      .soft(computePixelError(image, heavyReference), `at ${pixels} px`)
      .toBeLessThan(computePixelError(image, slimReference) / 2);
    expect.soft(countPixels(image, isRed)).toBeGreaterThan(countPixels(heavyReference, isRed) * 0.93);
  }
});

test('the depth offset keeps one tube inside another from all directions, without moving the silhouette', async () => {
  const { testScene, crowd } = await createPropScene([
    createProp('Inner', createTubeGeometry(0.198, { height: 1.6, open: true, thetaStart: 0.4 }), { color: 0x2060e0 }),
    createProp('Outer', createTubeGeometry(0.2), { color: 0xd02020, transparent: true }),
  ]);
  let protrudingPixelCount = 0;
  for (const view of VIEWS) {
    testScene.frameCharacter(100, view);
    for (const pixels of SCREEN_HEIGHTS) {
      Object.assign(crowd.debug, { level: findLodIndex(crowd, pixels), layerOffset: false });
      const imageWithoutOffset = await testScene.updateAndCapture(crowd);
      crowd.debug.layerOffset = true;
      const image = await testScene.updateAndCapture(crowd);
      protrudingPixelCount += countPixels(imageWithoutOffset, isBlue);
      expect.soft(countPixels(image, isBlue), `at ${pixels} px`).toBeLessThan(countPixels(image) / 50);
      expect
        .soft(
          countPixels(
            image,
            (_r, _g, _b, x, y) => isBackground(image, x, y) !== isBackground(imageWithoutOffset, x, y),
          ),
        )
        .toBeLessThan(3);
    }
  }
  expect(protrudingPixelCount).toBeGreaterThan(500);
});

test('the depth offset does not hide a hand held in front of a coat', async () => {
  const { testScene, crowd } = await createPropScene(
    [
      createProp('body', createTubeGeometry(0.19)),
      createProp('Shirt', createTubeGeometry(0.195, { height: 1.6, open: true }), { color: 0x2060e0 }),
      createProp('Coat', createTubeGeometry(0.2, { height: 1.4, open: true }), { color: 0xd02020 }),
      createProp('Hand', createSphereGeometry(0.075, 0, 0.9, 0.3), { color: 0x20a040 }),
    ],
    { order: ['body', 'Hand', 'Shirt', 'Coat'] },
  );
  testScene.frameCharacter(110, { azimuth: 0, polar: Math.PI / 2 });
  for (const pixels of [...SCREEN_HEIGHTS, 32]) {
    Object.assign(crowd.debug, { level: findLodIndex(crowd, pixels), layerOffset: false });
    const unoccludedPixelCount = countPixels(await testScene.updateAndCapture(crowd), isGreen);
    crowd.debug.layerOffset = true;
    expect(unoccludedPixelCount).toBeGreaterThan(30);
    expect(countPixels(await testScene.updateAndCapture(crowd), isGreen)).toBeGreaterThan(unoccludedPixelCount * 0.95);
  }
});

test('a declared order keeps a suit inside the coat that it intersects', async () => {
  const suit = createProp('Suit', createTubeGeometry(0.2, { height: 1.2, open: true }).scale(1.08, 1, 0.9), {
    color: 0x2060e0,
  });
  const { testScene, crowd } = await createPropScene(
    [suit, createProp('Coat', createTubeGeometry(0.2), { color: 0xd02020 })],
    {
      order: ['Suit', 'Coat'],
    },
  );
  testScene.frameCharacter(100, { azimuth: Math.PI / 2 });
  expect(
    countPixels(await testScene.captureReference(crowd, new THREE.Group().add(suit.parent.clone())), isBlue),
  ).toBeGreaterThan(500);
  for (const view of VIEWS) {
    testScene.frameCharacter(100, view);
    for (const pixels of [Infinity, 800, ...SCREEN_HEIGHTS, 24]) {
      crowd.debug.level = findLodIndex(crowd, pixels);
      expect.soft(countPixels(await testScene.updateAndCapture(crowd), isBlue), `at ${pixels} px`).toBeLessThan(10);
    }
  }
});
