import * as bitecs from 'bitecs';
import * as THREE from 'three';
import * as parka from 'three-parka';
import { expect, test } from 'vitest';
import { Contact, createContactQueue } from '../../src/components/contacts.ts';
import { createCharacter, WALK } from '../support/character.js';
import { countDrawnTriangles, FULL_OUTFIT } from '../support/fixtures.js';
import { createHeadlessCrowd, ORIGIN } from '../support/headless-crowd.js';
import { createRandom } from '../support/random.js';
import { createReferenceCharacter } from '../support/test-scene.js';
import { bakeMinimal } from '../support/wardrobe.js';

const source = createCharacter({ gap: 0.01, textured: false });
const wardrobe = await bakeMinimal(source);

/** Copies every typed array of every component. */
const copyComponents = (components) =>
  Object.values(components)
    .flatMap((component) => Object.values(component))
    .filter(ArrayBuffer.isView)
    .map((array) => Array.from(array.subarray(0, 128)));

function addContactQueue({ contactQueues }) {
  const queue = createContactQueue();
  contactQueues.push(queue);
  const getContacts = () => Array.from({ length: queue.count }, (_, i) => queue.data.subarray(i * Contact.stride));
  return { queue, getLandings: () => getContacts().filter((contact) => contact[Contact.landed]) };
}

test('invalid input throws an error that names it, and changes nothing', () => {
  const { crowd, scene, camera, components } = createHeadlessCrowd(wardrobe);
  const id = crowd.spawn({ position: ORIGIN, clip: 'walk' });
  const despawned = crowd.spawn({ position: ORIGIN });
  crowd.despawn(despawned);
  crowd.update(0, camera);
  const expectedComponents = copyComponents(components);
  const expectedEntities = bitecs.getAllEntities(crowd.world);
  const spawnWith = (options) => () => crowd.spawn({ position: ORIGIN, ...options });
  const createWith = (options) => () => createHeadlessCrowd(wardrobe, { world: crowd.world, ...options });

  for (const [call, message] of [
    [() => crowd.spawn(), /position/],
    [spawnWith({ position: [0, Number.NaN, 0] }), /position.*NaN/],
    [spawnWith({ position: [0, 0] }), /position/],
    [spawnWith({ heading: Infinity }), /heading/],
    [spawnWith({ quaternion: [0, 0, 0, 0] }), /quaternion/],
    [spawnWith({ quaternion: 1 }), /quaternion.*but is 1/],
    [spawnWith({ scale: Number.NaN }), /scale/],
    [spawnWith({ outfit: ['body', 'Cape'] }), /no part named "Cape".*"Coat"/],
    [spawnWith({ outfit: 'Coat' }), /outfit/],
    [spawnWith({ outfits: ['body'] }), /unknown key "outfits".*spawn.*outfit,/],
    [spawnWith({ clip: 'fly' }), /no clip named "fly".*"walk"/],
    [spawnWith({ time: Number.NaN }), /time/],
    [spawnWith({ speed: Infinity }), /speed/],
    [spawnWith({ tints: { Coat: Number.NaN } }), /tint/],
    [spawnWith({ shape: { tall: 1 } }), /no shape named "tall"/],
    [spawnWith({ entity: id }), /entity/],
    [() => crowd.move(id, [5, 0, Number.NaN]), /position/],
    [() => crowd.move(id, [5, 0, 0], Number.NaN), /heading/],
    [() => crowd.moveAll([id, id], [5, 0, 0, 0, 0, Infinity]), /positions\[5\]/],
    [() => crowd.moveAll([id, despawned], [5, 0, 0, 0, 0, 0]), /not a character/],
    [() => crowd.moveAll(id, [5, 0, 0]), /entities/],
    [() => crowd.moveAll([id]), /positions/],
    [() => crowd.setMatrices([id], [1, 2, 3]), /matrices/],
    [() => crowd.follow(id, ORIGIN), /object/],
    [() => crowd.setOutfit(id, ['body', 'constructor']), /"constructor"/],
    [() => crowd.setShape(id, { heavy: 1, tall: 1 }), /"tall"/],
    [() => crowd.setTint(id, 'Cape', 'red'), /"Cape"/],
    [() => crowd.play(id, 'fly'), /"fly"/],
    [() => crowd.play(id, 'idle', { fade: -1 }), /fade/],
    [() => crowd.play(id, 'idle', { weigth: 1 }), /unknown key "weigth".*play/],
    [() => crowd.play(id, 'walk', { weigth: 1, speed: 2 }), /unknown key "weigth"/],
    [() => crowd.play(id, 'idle', 0.5), /options of play/],
    [() => crowd.drive(id, new THREE.Group()), /no bones.*Hips/],
    [() => crowd.getBoneMatrix(id, 'Tail'), /"Tail"/],
    [() => crowd.despawn(despawned), /not a character/],
    [() => crowd.despawn(undefined), /not a character/],
    [() => crowd.update(Number.NaN, camera), /dt/],
    [() => parka.animate(crowd, Infinity), /dt/],
    [() => parka.plantFeet(crowd), /dt/],
    [() => crowd.update(0.1), /camera/],
    [() => parka.selectLod(crowd), /camera/],
    [() => Object.assign(crowd, { quality: 0 }), /quality/],
    [createWith({ qualty: 1 }), /unknown key "qualty".*createCrowd/],
    [createWith({ wardrobe: Promise.resolve(wardrobe) }), /wardrobe/],
    [createWith({ world: {} }), /world must be a bitecs world/],
    [() => parka.createCrowd({ scene, wardrobe }), /renderer/],
  ]) {
    expect(call).toThrow(message);
  }
  expect(crowd.count).toBe(1);
  expect(bitecs.getAllEntities(crowd.world)).toEqual(expectedEntities);
  expect(copyComponents(components)).toEqual(expectedComponents);
});

test('a negative dt counts as 0, in update and in each system', () => {
  const { crowd, camera, components } = createHeadlessCrowd(wardrobe);
  const { queue } = addContactQueue(components);
  const id = crowd.spawn({ position: ORIGIN, clip: 'walk', time: 0.3, stomper: true });
  crowd.update(0, camera);
  crowd.play(id, 'idle');
  crowd.update(0.1, camera);
  const expected = [copyComponents(components), queue.count, crowd.state.contactCycle.phase];
  crowd.update(-0.004, camera);
  parka.animate(crowd, -1);
  crowd.systems.plantFeet(-1);
  expect([copyComponents(components), queue.count, crowd.state.contactCycle.phase]).toEqual(expected);
});

test('move, moveAll, setMatrices and follow set the same transform', () => {
  const { crowd, camera } = createHeadlessCrowd(wardrobe);
  const ids = [0, 1, 2, 3].map(() => crowd.spawn({ position: ORIGIN }));
  const object = new THREE.Object3D().translateX(3).rotateY(1);
  object.updateMatrix();
  crowd.move(ids[0], object.position, 1);
  crowd.moveAll(Uint32Array.of(ids[1]), Float32Array.of(3, 0, 0), [1]);
  crowd.setMatrices([ids[2]], Float32Array.from(object.matrix.elements));
  crowd.follow(ids[3], object);
  crowd.update(0, camera);
  const expected = new THREE.Vector3(0.27, 0.95, 0).applyMatrix4(object.matrix);
  for (const id of ids) {
    const actual = new THREE.Vector3().setFromMatrixPosition(crowd.getBoneMatrix(id, 'LeftHand'));
    expect(actual.distanceTo(expected)).toBeLessThan(1e-5);
  }
});

test('a heading of any magnitude gives the same rotation as three', () => {
  const { crowd, components } = createHeadlessCrowd(wardrobe);
  const id = crowd.spawn({ position: ORIGIN });
  const random = createRandom(4);
  for (const heading of [0, Math.PI, -Math.PI, ...Array.from({ length: 200 }, () => random.between(-500, 500))]) {
    crowd.move(id, ORIGIN, heading);
    const rotation = new THREE.Quaternion().fromArray(components.Transform.quaternion, components.rowOf(id) * 4);
    const forward = new THREE.Vector3(0, 0, 1).applyQuaternion(rotation);
    expect(forward.distanceTo({ x: Math.sin(heading), y: 0, z: Math.cos(heading) })).toBeLessThan(1e-6);
  }
});

test('bone matrices and ray hits match three, for culled characters too', () => {
  const { crowd, scene, camera } = createHeadlessCrowd(wardrobe);
  camera.position.set(0.9, 1.6, 2.9);
  const random = createRandom(2);
  const raycaster = new THREE.Raycaster();
  let matchCount = 0;
  for (let i = 0; i < 12; i++) {
    const options = {
      clip: random.pick(['walk', 'wave']),
      time: random() * 0.99,
      outfit: i % 2 ? FULL_OUTFIT : ['body', 'Shirt'],
    };
    const position = new THREE.Vector3(random.between(-1, 1), 0, random.between(-3, 0) + (i > 8 ? 50 : 0));
    const id = crowd.spawn({ ...options, position, heading: i, scale: 1.2 });
    crowd.update(0, camera);
    const { root } = createReferenceCharacter(source, options);
    root.rotateY(i).scale.setScalar(1.2);
    root.position.copy(position);
    root.updateMatrixWorld();

    const expected = root.getObjectByName('RightHand').matrixWorld.elements;
    crowd.getBoneMatrix(id, 'RightHand').elements.forEach((element, j) => {
      expect(element).toBeCloseTo(expected[j], 2);
    });

    for (const bone of ['Spine', 'LeftShin']) {
      const target = root.getObjectByName(bone).getWorldPosition(new THREE.Vector3());
      raycaster.set(camera.position, target.sub(camera.position).normalize());
      const expectedHit = raycaster.intersectObject(root).find((hit) => hit.object.visible);
      const [hit] = raycaster.intersectObject(scene);
      expect(hit.entity).toBe(id);
      if (hit.part === expectedHit.object.name && Math.abs(hit.distance - expectedHit.distance) < 0.05) matchCount++;
    }
    raycaster.set(position.clone().setY(2.5), new THREE.Vector3(1, 0, 0));
    expect(raycaster.intersectObject(crowd.object)).toEqual([]);
    crowd.despawn(id);
  }
  // A ray that grazes an arm may miss it on a simplified mesh.
  expect(matchCount).toBeGreaterThanOrEqual(21);
});

test('a ray hits the front of each character, mirrored or not, or only the first with firstHitOnly', () => {
  const { crowd, camera } = createHeadlessCrowd(wardrobe);
  const ids = [1, -1, 1].map((x, i) => crowd.spawn({ position: [0, 0, -9 + i * 3], scale: [x, 1, 1], heading: i }));
  crowd.update(0, camera);
  const raycaster = new THREE.Raycaster(new THREE.Vector3(0, 1.2, 0), new THREE.Vector3(0, 0, -1));
  const hits = raycaster.intersectObject(crowd.object);
  expect(hits.map((hit) => hit.entity)).toEqual(ids.toReversed());
  hits.forEach(({ point, normal }, i) => {
    expect(point.z + 3 + i * 3).toBeGreaterThan(0.05);
    expect(normal.z).toBeGreaterThan(0.5);
  });
  expect(Object.assign(raycaster, { firstHitOnly: true }).intersectObject(crowd.object)).toEqual([hits[0]]);
});

test.for([10, 60, 240])('each foot contact is emitted once, at its position, at %i frames per second', (frameRate) => {
  const { crowd, camera, components } = createHeadlessCrowd(wardrobe);
  const { getLandings } = addContactQueue(components);
  const id = crowd.spawn({ position: [0, 0, 500], heading: Math.PI / 2, clip: 'walk', time: 0.2, stomper: true });
  crowd.spawn({ position: ORIGIN, clip: 'walk' });
  crowd.update(0, camera);
  for (let frame = 1; frame <= frameRate * 4; frame++) {
    crowd.move(id, [(WALK.speed * frame) / frameRate, 0, 500]);
    crowd.update(1 / frameRate, camera);
  }
  const landings = getLandings();
  expect(landings).toHaveLength(8);
  landings.slice(1).forEach((landing, i) => {
    expect(landing[Contact.entity]).toBe(id);
    expect(landing[Contact.x] - landings[i][Contact.x]).toBeCloseTo(WALK.speed / 2, 1.4);
    expect(landing[Contact.z] + landings[i][Contact.z]).toBeCloseTo(1000, 1);
    expect(landing[Contact.forwardX]).toBeCloseTo(1, 1);
  });
});

test('stationary feet and the feet of a bound skeleton emit contacts', () => {
  const { crowd, camera, components, runFrames } = createHeadlessCrowd(wardrobe);
  const { queue, getLandings } = addContactQueue(components);
  const id = crowd.spawn({ position: ORIGIN, stomper: true });
  crowd.update(0, camera);
  expect(queue.count).toBe(2);
  runFrames(60, 1 / 60);
  expect(queue.count).toBeGreaterThan(4);
  expect(getLandings()).toEqual([]);

  const { root, mixer } = createReferenceCharacter(source, { clip: 'walk', time: 0.2 });
  crowd.drive(id, root);
  crowd.update(0, camera);
  queue.count = 0;
  for (let frame = 0; frame < 180; frame++) {
    mixer.update(1 / 60);
    crowd.update(1 / 60, camera);
  }
  expect(getLandings()).toHaveLength(6);
});

test('quality and triangleBudget lower the LODs, and omit no character', () => {
  const { crowd, camera } = createHeadlessCrowd(wardrobe);
  for (let i = 0; i < 400; i++) crowd.spawn({ position: [(i % 20) * 0.1 - 1, 0, -i / 5] });
  const measureFrame = (settings) => {
    Object.assign(crowd, settings).update(0, camera);
    return {
      triangleCount: countDrawnTriangles(crowd),
      characterCount: crowd.stats.levels.reduce((sum, lod) => sum + lod.characters, 0),
    };
  };
  const full = measureFrame({});
  expect(measureFrame({ quality: 0.4 }).triangleCount).toBeLessThan(full.triangleCount * 0.7);
  const limited = measureFrame({ quality: 1, triangleBudget: full.triangleCount / 3 });
  expect(limited.characterCount).toBe(full.characterCount);
  expect(limited.triangleCount).toBeLessThanOrEqual(full.triangleCount / 3);
  expect(limited.triangleCount).toBeGreaterThan(full.triangleCount / 6);
  expect(measureFrame({ triangleBudget: Infinity }).triangleCount).toBeGreaterThan(full.triangleCount * 0.85);
});

test('after dispose, methods throw, and despawn, dispose and the systems do nothing', () => {
  const { crowd, scene, camera } = createHeadlessCrowd(wardrobe);
  const id = crowd.spawn({ position: ORIGIN });
  crowd.dispose();
  expect(() => crowd.update(0, camera)).toThrow('disposed');
  expect(() => crowd.move(id, ORIGIN)).toThrow('disposed');
  crowd.despawn(id);
  crowd.dispose();
  for (const runSystem of Object.values(crowd.systems)) runSystem(0.1);
  expect([crowd.state, crowd.count, scene.children, bitecs.getAllEntities(crowd.world)]).toEqual([null, 0, [], []]);
});

test('a ray hits the part that LayerIndex puts on top', async () => {
  const layeredSource = createCharacter({ parts: ['Shirt', 'Coat'], density: 0.4, gap: 0.01, textured: false });
  const disable = parka.BAKE_STEPS.filter((step) => step !== 'offset');
  const { crowd, components, runFrames } = createHeadlessCrowd(await bakeMinimal(layeredSource, { disable }));
  crowd.spawn({ position: ORIGIN });
  const raycaster = new THREE.Raycaster(new THREE.Vector3(0.02, 1.2, 3), new THREE.Vector3(0, 0, -1));
  const getHitPart = () => {
    runFrames(1);
    return raycaster.intersectObject(crowd.object)[0].part;
  };
  expect(getHitPart()).toBe('Coat');
  components.LayerIndex.value[crowd.partEntities[0]] = 5;
  expect(getHitPart()).toBe('Shirt');
});
