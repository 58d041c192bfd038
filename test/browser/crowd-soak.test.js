import { expect, test } from 'vitest';
import { bakeCharacter, findLodIndex } from '../support/fixtures.js';
import { computePixelError, countPixels, isBlue } from '../support/pixels.js';
import { createRandom } from '../support/random.js';
import { createTestScene } from '../support/test-scene.js';

const { wardrobe } = await bakeCharacter();
const PARTS = wardrobe.parts.map((part) => part.name);

test('100,000 random changes leave the image correct and memory constant', async () => {
  const testScene = await createTestScene();
  const { camera, renderer } = testScene;
  const crowd = testScene.createCrowd(wardrobe);
  const random = createRandom(3);
  const optionsById = new Map();
  const ids = [];
  const createRandomOutfit = () => PARTS.filter(() => random() < 0.7).sort(() => random() - 0.5);
  const getByteCount = () => {
    const { outfits, drawLists, appearances, asset } = crowd.state.resources;
    return [
      crowd.state.components.Transform.position,
      outfits.lists,
      outfits.offsets,
      drawLists.offsets,
      drawLists.commands,
      drawLists.quadLists.words,
      appearances.buffer.words,
      asset.clipTable.poses.words,
    ].reduce((sum, array) => sum + array.byteLength, 0);
  };

  const { memory } = renderer.info;
  const measureMemory = () => [getByteCount(), memory.geometries, memory.textures, memory.total ?? 1];

  let baseline = [];
  for (let change = 0; change < 100_000; change++) {
    const index = random.below(ids.length);
    const id = ids[index];
    const choice = random();
    if (ids.length < 20 || (choice < 0.25 && ids.length < 60)) {
      const options = {
        position: [random.between(-3, 3), 0, random.between(-12, 0)],
        outfit: createRandomOutfit(),
        tints: {},
      };
      ids.push(crowd.spawn(options));
      optionsById.set(ids.at(-1), options);
    } else if (choice < 0.45) {
      crowd.despawn(ids.splice(index, 1)[0]);
      optionsById.delete(id);
    } else if (choice < 0.7) {
      crowd.setOutfit(id, Object.assign(optionsById.get(id), { outfit: createRandomOutfit() }).outfit);
    } else if (choice < 0.85) {
      const part = random.pick(PARTS);
      optionsById.get(id).tints[part] = random.below(0xffffff);
      crowd.setTint(id, part, optionsById.get(id).tints[part]);
    } else {
      crowd.play(id, random.pick(['walk', 'idle', 'wave']), { loop: random() < 0.5 });
    }
    if (change % 50 === 0) crowd.update(0.02, camera);
    if (change % 5000 === 0) await testScene.capture();
    if (change === 30_000) baseline = measureMemory();
  }
  for (const [i, usage] of measureMemory().entries()) expect(usage).toBeLessThan(baseline[i] * 1.3);
  expect(crowd.count).toBe(optionsById.size);

  const referenceCrowd = testScene.createCrowd(wardrobe);
  for (const [id, options] of optionsById) {
    crowd.play(id, 'walk', { fade: 0, time: 0.3 });
    referenceCrowd.spawn({ ...options, clip: 'walk', time: 0.3 });
  }
  // Force the LOD, because hysteresis makes it depend on a character's history.
  for (const lod of [findLodIndex(crowd, 400), findLodIndex(crowd, 64)]) {
    crowd.debug.level = referenceCrowd.debug.level = lod;
    [crowd.object.visible, referenceCrowd.object.visible] = [true, false];
    const image = await testScene.updateAndCapture(crowd);
    [crowd.object.visible, referenceCrowd.object.visible] = [false, true];
    expect(countPixels(image, isBlue)).toBeGreaterThan(20);
    expect(computePixelError(image, await testScene.updateAndCapture(referenceCrowd))).toBeLessThan(0.05);
  }
});
