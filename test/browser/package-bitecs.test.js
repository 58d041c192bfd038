import * as bitecs from 'bitecs';
import { Mesh, PlaneGeometry, Raycaster, Vector2 } from 'three';
import { getComponents } from 'three-parka';
import { createSnow } from 'three-parka/snow';
import { expect, test } from 'vitest';
import { computePixelError, countPixels, isRed } from '../support/pixels.js';
import { createTestScene } from '../support/test-scene.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const wardrobe = await bakeMinimal(createSmallCharacter());
const ORIGIN = [0, 0, 0];

function createTestSnow({ renderer, scene, camera }, world) {
  const ground = new Mesh(new PlaneGeometry(20, 20).rotateX(-Math.PI / 2));
  return createSnow({ renderer, scene, ground, world, follow: camera, detail: 0.25 });
}

test('two worlds assign the same ids, and share no data', async () => {
  const testScene = await createTestScene({ size: 64 });
  const [crowd, otherCrowd] = [testScene.createCrowd(wardrobe), testScene.createCrowd(wardrobe)];
  const id = crowd.spawn({ position: ORIGIN });
  const expectedImage = await testScene.updateAndCapture(crowd);
  expect(otherCrowd.spawn({ position: [50, 0, 0], outfit: ['body'], clip: 'wave' })).toBe(id);
  otherCrowd.update(0.5, testScene.camera);
  expect(computePixelError(await testScene.updateAndCapture(crowd), expectedImage)).toBe(0);
  otherCrowd.despawn(id);
  expect(computePixelError(await testScene.updateAndCapture(crowd), expectedImage)).toBe(0);
});

test('an id that its version makes negative works in draws, ray hits and events, and its previous version is rejected', async () => {
  const world = bitecs.createWorld(bitecs.createEntityIndex(bitecs.withVersioning(8)));
  const testScene = await createTestScene({ size: 64 });
  const crowd = testScene.createCrowd(wardrobe, { world });
  const snow = createTestSnow(testScene, world);
  const spawnWalker = () => crowd.spawn({ position: ORIGIN, clip: 'walk', stomper: true });
  let [staleId, id] = [0, spawnWalker()];
  while (id > 0) {
    crowd.despawn(id);
    [staleId, id] = [id, spawnWalker()];
  }
  expect(() => crowd.move(staleId, ORIGIN)).toThrow('not a character');

  const stepEntities = new Set();
  snow.addEventListener('step', ({ entity }) => stepEntities.add(entity));
  for (let frame = 0; frame < 3; frame++) {
    crowd.update(0.3, testScene.camera);
    snow.update(0.3);
  }
  expect([...stepEntities]).toEqual([id]);
  snow.object.visible = false;
  expect(countPixels(await testScene.capture(), isRed)).toBeGreaterThan(50);
  const raycaster = new Raycaster();
  raycaster.setFromCamera(new Vector2(0, 0.2), testScene.camera);
  expect(raycaster.intersectObject(crowd.object)[0].entity).toBe(id);
});

test('a snow is deformed by the stompers that its world already has', async () => {
  const testScene = await createTestScene({ size: 16 });
  const crowd = testScene.createCrowd(wardrobe);
  crowd.spawn({ position: ORIGIN, stomper: true });
  const { Transform, Stomper, rowOf } = getComponents(crowd.world);
  const wheel = bitecs.addEntity(crowd.world);
  bitecs.addComponents(crowd.world, wheel, Transform, Stomper);
  Transform.position[rowOf(wheel) * 3] = 2;
  Stomper.radius[rowOf(wheel)] = 0.3;
  crowd.update(0.1, testScene.camera);

  const snow = createTestSnow(testScene, crowd.world);
  crowd.update(0.1, testScene.camera);
  snow.update(0.1);
  expect(snow.dentAt(2, 0)).toBeGreaterThan(0.1);
  expect(snow.dentAt(0.1, 0.06)).toBeGreaterThan(0.1);
});

test("snow and crowd calls inside the application's loop over a query do not make it skip entities", async () => {
  const testScene = await createTestScene({ size: 16 });
  const crowd = testScene.createCrowd(wardrobe);
  const snow = createTestSnow(testScene, crowd.world);
  const ids = Array.from({ length: 12 }, () => crowd.spawn({ position: ORIGIN, stomper: true }));
  crowd.update(0, testScene.camera);
  await wardrobe.add({ animations: createSmallCharacter().animations });

  const raycaster = new Raycaster();
  raycaster.setFromCamera(new Vector2(0, 0.2), testScene.camera);
  const visitedIds = [];
  for (const id of bitecs.query(crowd.world, [crowd.Character])) {
    visitedIds.push(id);
    if (visitedIds.length % 2) crowd.despawn(id);
    else {
      crowd.play(id, 'walk');
      crowd.setOutfit(id, ['body']);
      crowd.getBoneMatrix(id, 'Head');
    }
    raycaster.intersectObject(crowd.object);
    snow.addStomper(new Mesh(new PlaneGeometry()));
    snow.stamp({ position: ORIGIN, radius: 0.1 });
  }
  expect(visitedIds).toEqual(ids);
});
