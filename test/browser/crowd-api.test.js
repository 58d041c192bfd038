// The API tests that need pixels. The others are in test/node/crowd-*.test.js.
import * as bitecs from 'bitecs';
import * as parka from 'three-parka';
import { expect, test } from 'vitest';
import { bakeCharacter, FULL_OUTFIT, findLodIndex } from '../support/fixtures.js';
import { computePixelError, countPixels } from '../support/pixels.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { source, wardrobe } = await bakeCharacter();

test.for([
  ['plain', () => bitecs.createWorld()],
  ['versioned', () => bitecs.createWorld(bitecs.createEntityIndex(bitecs.withVersioning()))],
])('an application with %s ids writes the components and runs the systems itself', async ([, createWorld]) => {
  const world = createWorld();
  for (let i = 0; i < 5000; i++) bitecs.addEntity(world);
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe, { world });
  const { Transform, Animation, Outfit, LODState, rowOf } = parka.getComponents(world);
  const runSystemsAndCapture = (dt) => {
    parka.resolveOutfits(crowd);
    parka.animate(crowd, dt);
    parka.selectLod(crowd, testScene.camera);
    parka.skin(crowd);
    parka.batchCrowd(crowd);
    return testScene.capture();
  };

  bitecs.removeEntity(world, crowd.spawn({ position: [0, 0, 0], scale: 3, tints: { Shirt: 0 }, clip: 'wave' }));
  const entity = crowd.spawn({ entity: bitecs.addEntity(world), position: [0, 0, 90] });
  expect(countPixels(await runSystemsAndCapture(0))).toBe(0);
  expect(LODState.visible[rowOf(entity)]).toBe(0);

  const outfit = ['body', 'Shirt'];
  Transform.position[rowOf(entity) * 3 + 2] = 0;
  Outfit.id[rowOf(entity)] = crowd.outfitId(outfit);
  Animation.clip[rowOf(entity)] = wardrobe.clips.findIndex((clip) => clip.name === 'walk');
  LODState.pinned[rowOf(entity)] = 1;
  const reference = createReferenceCharacter(source, { outfit, clip: 'walk', time: 0.25 });
  const image = await runSystemsAndCapture(0.25);
  expect(computePixelError(image, await testScene.captureReference(crowd, reference.root))).toBeLessThan(2);
  expect(LODState.pixels[rowOf(entity)]).toBeCloseTo(128 * 0.8, -1);
  expect([...bitecs.query(world, [crowd.Character, Transform])]).toEqual([entity]);

  crowd.dispose();
  expect(bitecs.getAllEntities(world)).toContain(entity);
  expect(bitecs.getAllEntities(world)).toHaveLength(5001);
});

test('small outfits get a separate draw call, which saves triangles and does not change the image', async () => {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe);
  for (let i = 0; i < 1600; i++) {
    crowd.spawn({
      position: [(i % 40) - 20, Math.floor(i / 40) * 2 - 40, 0],
      outfit: i % 8 ? ['Trousers'] : FULL_OUTFIT,
    });
  }
  testScene.frameCharacter(3);
  const stats = crowd.stats.levels[findLodIndex(crowd, 32)];
  crowd.debug.level = findLodIndex(crowd, 32);
  const paddedImage = await testScene.updateAndCapture(crowd);
  const paddedStats = { ...stats };
  expect(computePixelError(await testScene.updateAndCapture(crowd), paddedImage)).toBe(0);
  expect([paddedStats.draws, stats.draws]).toEqual([1, 2]);
  expect(stats.triangles).toBeLessThan(paddedStats.triangles * 0.7);
});
