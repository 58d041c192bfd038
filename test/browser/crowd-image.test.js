import * as THREE from 'three';
import { getComponents } from 'three-parka';
import { expect, test } from 'vitest';
import { createCharacter } from '../support/character.js';
import {
  bakeCharacter,
  countDrawnTriangles,
  FULL_OUTFIT,
  findLodIndex,
  LOW_POLY_OPTIONS,
} from '../support/fixtures.js';
import { computeMeanColor, computePixelError, countPixels, isBlue, isGreen, isRed } from '../support/pixels.js';
import { createRandom } from '../support/random.js';
import { getDrawCallCount, IS_WEBGL } from '../support/renderer.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { source, wardrobe } = await bakeCharacter();
const ORIGIN = [0, 0, 0];

/** Creates a crowd of one and the same character as `SkinnedMesh`es. `measureError` compares their images. */
async function createPair(options, sceneOptions, character = { source, wardrobe }) {
  const testScene = await createTestScene(sceneOptions);
  const crowd = testScene.createCrowd(character.wardrobe);
  const id = crowd.spawn({ position: ORIGIN, outfit: FULL_OUTFIT, ...options });
  const reference = createReferenceCharacter(character.source, { outfit: FULL_OUTFIT, ...options });
  const measureError = async (dt = 0) =>
    computePixelError(
      await testScene.updateAndCapture(crowd, dt),
      await testScene.captureReference(crowd, reference.root),
    );
  return { testScene, crowd, id, reference, measureError };
}

test('a character looks as three draws it, at every height', async () => {
  const striped = await bakeCharacter({ textured: true });
  const { testScene, crowd, measureError } = await createPair({ clip: 'walk', time: 0.3 }, { size: 448 }, striped);
  const usedLods = new Set();
  for (const [screenHeight, maxError] of [
    [400, 3],
    [160, 5],
    [64, 8],
    [32, 10],
  ]) {
    testScene.frameCharacter(screenHeight);
    expect(await measureError(), `${screenHeight} pixels`).toBeLessThan(maxError);
    usedLods.add(crowd.stats.levels.findIndex(({ characters }) => characters === 1));
  }
  expect(usedLods.size).toBe(4);
});

test('rotation, non-uniform scale and mirroring match three, per-part and merged', async () => {
  const { crowd, id, reference, measureError } = await createPair({ clip: 'wave', time: 0.4 });
  const quaternion = new THREE.Quaternion().setFromEuler(new THREE.Euler(0.3, 2, -0.2));
  for (const scale of [
    [1.3, 0.8, 0.7],
    [-1, 0.9, 1],
  ]) {
    reference.root.position.set(0.1, 0.2, -0.3);
    reference.root.quaternion.copy(quaternion);
    reference.root.scale.fromArray(scale);
    crowd.follow(id, reference.root);
    crowd.debug.level = 0;
    expect(await measureError()).toBeLessThan(2.5);
    crowd.debug.level = findLodIndex(crowd, 100);
    expect(await measureError()).toBeLessThan(7);
  }
});

test('clips run at their own speed, cross-fade as a mixer does, and play their morph tracks', async () => {
  const { testScene, crowd, id, reference, measureError } = await createPair({ clip: 'walk', time: 0.1, speed: 2 });
  crowd.pin(id);
  reference.mixer.update(2.06);
  expect(await measureError(1.03)).toBeLessThan(1.5);

  crowd.setSpeed(id, 1);
  crowd.play(id, 'wave', { fade: 0.4, time: 0.6 });
  reference.action('wave').play().time = 0.6;
  reference.action('walk').crossFadeTo(reference.action('wave'), 0.4);
  reference.mixer.update(0.2);
  expect(await measureError(0.2)).toBeLessThan(2);

  reference.mixer.update(0.19);
  testScene.camera.position.set(0.4, 1.65, 0.05);
  testScene.camera.lookAt(0, 1.65, 0);
  const smileError = await measureError(0.19);
  expect(smileError).toBeLessThan(1);
  reference.root.getObjectByName('body').morphTargetInfluences[1] = 0;
  expect(await measureError()).toBeGreaterThan(smileError * 2);
});

test('a small character cross-fades too', async () => {
  const { testScene, crowd, id } = await createPair({ clip: 'wave', time: 0.99, speed: 0 });
  crowd.debug.level = findLodIndex(crowd, 40);
  const raised = await testScene.updateAndCapture(crowd);
  crowd.play(id, null, { fade: 1 });
  const [start, middle, end] = [
    await testScene.updateAndCapture(crowd, 0.01),
    await testScene.updateAndCapture(crowd, 0.49),
    await testScene.updateAndCapture(crowd, 0.6),
  ];
  expect(computePixelError(start, raised)).toBeLessThan(computePixelError(end, raised) / 2);
  expect(Math.min(computePixelError(middle, start), computePixelError(middle, end))).toBeGreaterThan(1);
});

test('an outfit changes immediately at every LOD, a part replaces another in its slot, and occluded triangles are culled', async () => {
  const { testScene, crowd, id } = await createPair();
  for (const screenHeight of [Infinity, 160, 64, 24]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    crowd.setOutfit(id, FULL_OUTFIT);
    const coat = await testScene.updateAndCapture(crowd);
    const culledCount = countDrawnTriangles(crowd);
    crowd.debug.hideCovered = false;
    await testScene.updateAndCapture(crowd);
    expect(culledCount).toBeLessThan(countDrawnTriangles(crowd) * 0.85);
    crowd.debug.hideCovered = true;

    crowd.setOutfit(id, ['body', 'Shirt', 'Trousers']);
    const shirt = await testScene.updateAndCapture(crowd);
    expect(countPixels(coat, isRed)).toBeGreaterThan(400);
    expect(countPixels(shirt, isBlue)).toBeGreaterThan(400);
    expect(countPixels(coat, isBlue)).toBeLessThan(countPixels(shirt, isBlue) / 5);
  }
  crowd.setOutfit(id, ['Hat', 'body', 'Cap']);
  expect(crowd.getOutfit(id)).toEqual(['body', 'Cap']);
});

test('instances in one draw keep their own outfits, tints and morph weights', async () => {
  const testScene = await createTestScene({ size: 192 });
  const crowd = testScene.createCrowd(wardrobe);
  const spawnOptions = [
    { position: [-0.8, 0, 0], outfit: FULL_OUTFIT, tints: { Coat: 0x40ffff, Hat: 'blue' } },
    { position: [0, 0, 0], outfit: ['body', 'Trousers'], shape: { heavy: 1 } },
    { position: [0.8, 0, 0], outfit: ['body', 'Shirt', 'Cap'], tints: { body: 0x80ff80 }, shape: { heavy: 0.5 } },
  ];
  const reference = new THREE.Group();
  for (const options of spawnOptions) {
    crowd.spawn(options);
    const { root } = createReferenceCharacter(source, options);
    root.traverse((mesh) => {
      if (!mesh.isMesh) return;
      mesh.material = mesh.material.clone();
      mesh.material.color.multiply(new THREE.Color(options.tints?.[mesh.name] ?? 0xffffff));
      mesh.morphTargetInfluences[0] = options.shape?.heavy ?? 0;
    });
    reference.add(root.translateX(options.position[0]));
  }
  testScene.frameCharacter(110, { azimuth: 0 });
  const expected = await testScene.captureReference(crowd, reference);
  for (const [screenHeight, maxError] of [
    [Infinity, 1.5],
    [160, 4],
    [100, 7],
    [40, 12],
  ]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    const image = await testScene.updateAndCapture(crowd);
    expect(computePixelError(image, expected), `${screenHeight} pixels`).toBeLessThan(maxError);
    computeMeanColor(image).forEach((channel, i) => {
      expect(Math.abs(channel - computeMeanColor(expected)[i])).toBeLessThan(6);
    });
  }
});

test('OutfitPart and LayerIndex decide what is drawn', async () => {
  const { testScene, crowd, id } = await createPair();
  const { OutfitPart, LayerIndex } = getComponents(crowd.world);
  const getPartIndex = (name) => wardrobe.parts.findIndex((part) => part.name === name);
  const getPartEntity = (name) => crowd.partEntities[getPartIndex(name)];
  expect(countPixels(await testScene.updateAndCapture(crowd), isGreen)).toBeGreaterThan(100);
  const culledCount = countDrawnTriangles(crowd);

  LayerIndex.value[getPartEntity('Coat')] = -1;
  await testScene.updateAndCapture(crowd);
  expect(countDrawnTriangles(crowd)).toBeGreaterThan(culledCount);

  OutfitPart.hides[getPartEntity('Hat')] = [getPartIndex('Trousers')];
  expect(countPixels(await testScene.updateAndCapture(crowd), isGreen)).toBe(0);

  OutfitPart.slot[getPartEntity('Coat')] = OutfitPart.slot[getPartEntity('Hat')];
  expect(countPixels(await testScene.updateAndCapture(crowd), isBlue)).toBeGreaterThan(400);
  expect(crowd.getOutfit(id)).not.toContain('Coat');
});

test("the application's mixer poses a character, morphs included, and unbinding it fades back to the clip", async () => {
  const { testScene, crowd, id, reference, measureError } = await createPair({ clip: 'idle' });
  crowd.pin(id);
  const idle = await testScene.updateAndCapture(crowd);
  reference.mixer.stopAllAction();
  reference.action('wave').play();
  reference.mixer.update(0.8);
  reference.root.getObjectByName('LeftThigh').rotateX(-1);
  reference.root.getObjectByName('Coat').morphTargetInfluences[0] = 1;
  crowd.drive(id, reference.root);
  expect(await measureError()).toBeLessThan(2);
  crowd.pin(id, false);
  expect(await measureError()).toBeLessThan(11);

  // A ragdoll that is far from its root is not culled.
  crowd.pin(id);
  reference.root.getObjectByName('Hips').position.x += 50;
  testScene.frameCharacter(100, { position: [50, 0, 0] });
  expect(await measureError()).toBeLessThan(2);
  reference.root.getObjectByName('Hips').position.x -= 50;
  reference.root.getObjectByName('Coat').morphTargetInfluences[0] = 0;
  testScene.frameCharacter(128 * 0.8);
  crowd.update(0, testScene.camera);

  crowd.drive(id, null);
  expect(await measureError(0.001)).toBeLessThan(2);
  expect(computePixelError(await testScene.updateAndCapture(crowd, 1.999), idle)).toBeLessThan(0.5);
});

test('10,000 characters in mixed outfits take few draw calls, and fewer at a distance', async () => {
  const testScene = await createTestScene({ size: 512, antialias: false });
  const crowd = testScene.createCrowd(wardrobe);
  const random = createRandom(1);
  for (let i = 0; i < 10_000; i++) {
    const outfit = wardrobe.parts.map((part) => part.name).filter((name) => name === 'body' || random() < 0.6);
    crowd.spawn({
      position: [((i % 100) - 49.5) * 1.4, 0, -Math.floor(i / 100) * 1.4],
      outfit,
      clip: 'walk',
      time: random(),
    });
  }
  Object.assign(testScene.camera, { fov: 60 }).updateProjectionMatrix();
  const sumStat = (field) => crowd.stats.levels.reduce((sum, lodStats) => sum + lodStats[field], 0);
  for (const [distance, maxDrawCallCount] of [
    [2, 64],
    [30, 8],
  ]) {
    testScene.camera.position.set(0, 3, distance);
    testScene.camera.lookAt(0, 1, -20);
    expect(countPixels(await testScene.updateAndCapture(crowd))).toBeGreaterThan(5000);
    expect(getDrawCallCount(testScene.renderer)).toBeLessThanOrEqual(maxDrawCallCount);
    expect(sumStat('characters')).toBeLessThan(9000);
    expect(sumStat('triangles')).toBeLessThan(2_500_000);
    if (IS_WEBGL)
      expect(testScene.renderer.info.render).toMatchObject({
        calls: sumStat('draws'),
        triangles: sumStat('triangles'),
      });
  }
});

test('adding a part and a clip at run time leaves existing characters unchanged', async () => {
  const extensible = await bakeCharacter({ ...LOW_POLY_OPTIONS, parts: ['body', 'Trousers'] });
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(extensible.wardrobe);
  const id = crowd.spawn({
    position: ORIGIN,
    clip: 'walk',
    time: 0.2,
    tints: { Trousers: 0x8080ff },
    shape: { heavy: 1 },
  });
  crowd.pin(id);
  const before = await testScene.updateAndCapture(crowd);

  const coat = createCharacter({ ...LOW_POLY_OPTIONS, parts: ['Coat'], gap: 0.01, textured: false });
  await extensible.wardrobe.add({
    scene: coat.scene,
    animations: [Object.assign(coat.animations[2], { name: 'greet' })],
  });
  expect(computePixelError(await testScene.updateAndCapture(crowd), before)).toBeLessThan(0.3);
  crowd.setOutfit(id, ['body', 'Trousers', 'Coat']);
  crowd.play(id, 'greet');
  expect(countPixels(await testScene.updateAndCapture(crowd, 0.5), isRed)).toBeGreaterThan(
    countPixels(before, isRed) + 400,
  );
});

test('two wardrobes share a scene and a world', async () => {
  const { testScene, crowd } = await createPair({ position: [-0.5, 0, 0] });
  const other = testScene.createCrowd((await bakeCharacter({ ...LOW_POLY_OPTIONS, parts: ['Shirt'] })).wardrobe, {
    world: crowd.world,
  });
  const id = other.spawn({ position: [0.5, 0, 0] });
  other.update(0, testScene.camera);
  const image = await testScene.updateAndCapture(crowd);
  expect(countPixels(image, (r, g, b, x) => x < 64 && isRed(r, g, b))).toBeGreaterThan(300);
  expect(countPixels(image, (r, g, b, x) => x > 64 && isBlue(r, g, b))).toBeGreaterThan(300);
  expect(() => crowd.despawn(id)).toThrow(/not a character of this crowd/);
});
