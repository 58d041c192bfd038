import * as bitecs from 'bitecs';
import { Object3D, Raycaster, Vector2 } from 'three';
import { NO_LEVEL } from 'three-parka';
import { describe, expect, test } from 'vitest';
import { createContactQueue } from '../../src/components/contacts.ts';
import { createHeadlessCrowd, ORIGIN } from '../support/headless-crowd.js';
import { createHeadlessSnow } from '../support/headless-snow.js';
import { createReferenceCharacter } from '../support/test-scene.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const source = createSmallCharacter();
const wardrobe = await bakeMinimal(source);
const CULLED = [0, 0, 50];
const DISTANT = [0, 0, -60];

const countCharacters = (crowd) => crowd.stats.levels.reduce((sum, lod) => sum + lod.characters, 0);
const getLods = (batches) => [...new Set(batches.map((batch) => batch.lod))].sort();
const getCpuPosedEntities = ({ world, Character }, { Animation }) =>
  [...bitecs.query(world, [Character])].filter((id) => Animation.cpuPoseAddress[id] !== 0);

function spawnBound(crowd, position) {
  const { root } = createReferenceCharacter(source);
  root.position.fromArray(position);
  const id = crowd.spawn({ position });
  crowd.drive(id, root);
  return id;
}

describe('LODState', () => {
  test('only the selected LOD of a visible character reaches the vertex shader', () => {
    const { crowd, components, runFrames, getCameraBatches } = createHeadlessCrowd(wardrobe);
    const { visible, level, pixels } = components.LODState;
    const id = crowd.spawn({ position: ORIGIN, outfit: ['body'], clip: 'walk' });
    const culledId = crowd.spawn({ position: CULLED, clip: 'walk' });
    const selectedLods = new Set();
    for (let distance = 1; distance < 1000; distance *= 1.3) {
      crowd.move(id, [0, 0, 3 - distance]);
      runFrames(1);
      expect(getCameraBatches().map((batch) => [batch.lod, batch.instanceCount])).toEqual([[level[id], 1]]);
      selectedLods.add(level[id]);
    }
    expect(selectedLods.size).toBe(wardrobe.levels.length);
    expect([visible[culledId], pixels[culledId], level[culledId]]).toEqual([0, 0, NO_LEVEL]);

    crowd.move(id, CULLED);
    runFrames(1);
    expect([visible[id], pixels[id], getCameraBatches()]).toEqual([0, 0, []]);
  });

  test('skin evaluates no pose for a culled character, or for a cross-fade at a coarse LOD', () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    const boundIds = [ORIGIN, DISTANT, CULLED].map((position) => spawnBound(crowd, position));
    const fadingIds = [ORIGIN, DISTANT, CULLED].map((position) => crowd.spawn({ position, clip: 'walk' }));
    crowd.spawn({ position: ORIGIN, clip: 'walk' });
    runFrames(1);
    for (const id of fadingIds) crowd.play(id, 'idle');
    runFrames(1);
    expect(getCpuPosedEntities(crowd, components)).toEqual([boundIds[0], boundIds[1], fadingIds[0]]);
    expect(crowd.state.resources.cpuPoses.count).toBe(3);
  });

  test('skin and batchCrowd act on writes that follow selectLod', () => {
    const { crowd, camera, components, runFrames, getCameraBatches } = createHeadlessCrowd(wardrobe);
    const { visible, level } = components.LODState;
    const boundId = spawnBound(crowd, ORIGIN);
    const fadingId = crowd.spawn({ position: ORIGIN, clip: 'walk' });
    runFrames(1);
    crowd.play(fadingId, 'idle');
    crowd.systems.selectLod(camera);
    visible[boundId] = 0;
    level[fadingId] = wardrobe.levels.length - 1;
    crowd.systems.skin();
    crowd.systems.batchCrowd();
    expect(getCpuPosedEntities(crowd, components)).toEqual([]);
    expect(countCharacters(crowd)).toBe(1);
    expect(getLods(getCameraBatches())).toEqual([wardrobe.levels.length - 1]);
  });

  test('shadowLevel is the LOD in the first shadow map, limited by the map and by the screen', () => {
    const { crowd, components, runFrames, getCameraBatches, getShadowBatches } = createHeadlessCrowd(wardrobe);
    const { level, shadowLevel, visible } = components.LODState;
    const id = crowd.spawn({ position: ORIGIN });
    const renderShadowLod = (position, shadowSize) => {
      crowd.move(id, position);
      runFrames(1);
      getCameraBatches();
      expect(getLods(getShadowBatches(0, shadowSize))).toEqual([shadowLevel[id]]);
      return shadowLevel[id];
    };
    runFrames(1);
    expect(shadowLevel[id]).toBe(NO_LEVEL);

    const finestLod = renderShadowLod(ORIGIN, 4);
    expect(finestLod).toBeGreaterThan(level[id]);
    expect(getLods(getShadowBatches(1, 100))[0]).toBeGreaterThan(finestLod);
    expect(shadowLevel[id]).toBe(finestLod);
    expect(renderShadowLod(ORIGIN, 100)).toBeGreaterThan(finestLod);
    expect(renderShadowLod(DISTANT, 4)).toBeGreaterThan(finestLod);
    expect(renderShadowLod([0, 0, 6], 4)).toBeLessThanOrEqual(finestLod + 1);
    expect(visible[id]).toBe(0);
    crowd.pin(id);
    expect([renderShadowLod(ORIGIN, 4), level[id]]).toEqual([finestLod, 0]);
  });

  test('a view that is filled during a render skips a character despawned since the update', () => {
    const { crowd, camera, components, runFrames, getCameraBatches, getShadowBatches } = createHeadlessCrowd(wardrobe);
    const id = crowd.spawn({ position: ORIGIN });
    runFrames(1);
    crowd.despawn(id);
    camera.translateZ(1).updateMatrixWorld();
    expect([getCameraBatches(), getShadowBatches(0, 4), countCharacters(crowd)]).toEqual([[], [], 0]);
    expect([components.LODState.visible[id], components.LODState.shadowLevel[id]]).toEqual([0, NO_LEVEL]);
  });
});

describe('optional components', () => {
  test('follow, drive and an interrupted fade add a component, until they end', () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    const { FollowTarget, BoundSkeleton, PoseSnapshot } = components;
    const queryAll = () =>
      [FollowTarget, BoundSkeleton, PoseSnapshot].map((term) => [...bitecs.query(crowd.world, [term])]);
    const [followerId] = [0, 1].map(() => crowd.spawn({ position: ORIGIN }));
    crowd.follow(followerId, new Object3D());
    const boundId = spawnBound(crowd, ORIGIN);
    expect(queryAll()).toEqual([[followerId], [boundId], []]);
    crowd.follow(followerId, null);
    crowd.drive(boundId, null);
    expect(queryAll()).toEqual([[], [], [boundId]]);
    runFrames(3);
    expect(queryAll()).toEqual([[], [], []]);
    expect([...FollowTarget.object, ...BoundSkeleton.binding, ...PoseSnapshot.localTransforms].filter(Boolean)).toEqual(
      [],
    );
  });

  test.for(['created by the crowd', 'created by the application'])(
    'despawn removes them from an entity %s',
    (owner) => {
      const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
      const entity = owner.endsWith('application') ? bitecs.addEntity(crowd.world) : undefined;
      const id = crowd.spawn({ entity, position: ORIGIN });
      crowd.follow(id, new Object3D());
      crowd.drive(id, createReferenceCharacter(source).root);
      crowd.despawn(id);
      expect(crowd.spawn({ entity, position: [1, 0, 0] })).toBe(id);
      runFrames(1);
      expect(components.Transform.position[id * 3]).toBe(1);
      expect([components.FollowTarget.object[id], components.BoundSkeleton.binding[id]]).toEqual([
        undefined,
        undefined,
      ]);
    },
  );

  test('removing BoundSkeleton through bitecs returns the character to its clip', () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    bitecs.removeComponent(crowd.world, spawnBound(crowd, ORIGIN), components.BoundSkeleton);
    runFrames(1);
    expect([countCharacters(crowd), getCpuPosedEntities(crowd, components)]).toEqual([1, []]);
  });
});

describe.for([Number.NaN, Infinity, -Infinity])('%s written for one frame', (value) => {
  /** Spawns a character to corrupt and another beside it, both in a cross-fade. */
  function createPair(z) {
    const fixture = createHeadlessCrowd(wardrobe);
    const { crowd, components, runFrames } = fixture;
    const ids = [0, 1].map((x) => crowd.spawn({ position: [x, 0, z], clip: 'idle', stomper: true }));
    const contacts = createContactQueue();
    components.contactQueues.push(contacts);
    const events = [];
    crowd.addEventListener('clipend', ({ entity }) => events.push(entity));
    runFrames(1);
    for (const id of ids) crowd.play(id, 'wave', { loop: false, fade: 0.5 });
    runFrames(1);
    return { ...fixture, ids, contacts, events };
  }

  const getFrameResult = ({ crowd, ids, events }) => ({
    levels: crowd.stats.levels.map((lod) => ({ ...lod })),
    bones: ids.map((id) => crowd.getBoneMatrix(id, 'RightHand').elements),
    outfits: ids.map((id) => crowd.getOutfit(id)),
    events: events.toSorted(),
  });

  test.for([
    ['Transform', 'position', 3],
    ['Transform', 'quaternion', 4],
    ['Transform', 'scale', 3],
    ['Animation', 'clip', 1],
    ['Animation', 'time', 1],
    ['Animation', 'speed', 1],
    ['Animation', 'loop', 1],
    ['Outfit', 'id', 1],
    ['LODState', 'pinned', 1],
    ['OutfitPart', 'slot', 1],
    ['OutfitPart', 'hides', 1],
    ['LayerIndex', 'value', 1],
  ])('to %s.%s affects no other character, and no later frame', ([component, field, width]) => {
    for (const z of [0, -60]) {
      for (let element = 0; element < width; element++) {
        const [actual, expected] = [createPair(z), createPair(z)];
        const { crowd, components, ids, contacts } = actual;
        const array = components[component][field];
        const offset = (Array.isArray(array) ? crowd.partEntities[0] : ids[0]) * width + element;
        const original = array[offset];
        array[offset] = value;
        for (const dt of [0, 0.1]) for (const { runFrames } of [actual, expected]) runFrames(1, dt);

        const [corrupted, reference] = [getFrameResult(actual), getFrameResult(expected)];
        expect([corrupted.bones[1], corrupted.outfits[1]]).toEqual([reference.bones[1], reference.outfits[1]]);
        expect(components.LODState.visible[ids[1]]).toBe(1);
        expect(corrupted.events).toEqual([]);
        expect(contacts.data.every(Number.isFinite)).toBe(true);
        const { floats } = crowd.state.resources.instanceData;
        for (const { instances } of [...actual.getCameraBatches(), ...actual.getShadowBatches(0, 4)]) {
          const instanceOffset = (instances[0] & 0xffffff) * 4;
          expect([0, 1, 2, 6].every((word) => Number.isFinite(floats[instanceOffset + word]))).toBe(true);
        }
        if (component === 'Transform' && field !== 'quaternion') expect(countCharacters(crowd)).toBe(1);

        // `time` accumulates, so the application has no value to restore.
        if (field !== 'time') array[offset] = original;
        for (const { runFrames } of [actual, expected]) runFrames(15);
        expect(getFrameResult(actual)).toEqual(getFrameResult(expected));
      }
    }
  });

  test('to the speed or time of a loop leaves it playing, even through a call of play', () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
    const { speed, time, fromTime } = components.Animation;
    const ids = [0, 1, 2].map(() => crowd.spawn({ position: ORIGIN, clip: 'walk', time: 0.5 }));
    runFrames(1);
    speed[ids[0]] = time[ids[1]] = speed[ids[2]] = value;
    crowd.play(ids[2], 'idle', { fade: 1 });
    runFrames(1);
    speed[ids[0]] = 1;
    runFrames(1);
    expect([time[ids[0]], time[ids[1]], fromTime[ids[2]]]).toEqual([0.7, 0.2, 0.6].map((x) => expect.closeTo(x, 5)));
  });

  test('to the time of an ended clip neither restarts it nor repeats clipend', () => {
    const { components, runFrames, ids, events } = createPair(0);
    runFrames(15);
    components.Animation.time[ids[0]] = value;
    runFrames(1);
    expect([components.Animation.time[ids[0]], events]).toEqual([1, ids]);
  });
});

describe('part entities', () => {
  test('a slot may be any finite number', () => {
    const { crowd, components } = createHeadlessCrowd(wardrobe);
    const id = crowd.spawn({ position: ORIGIN, outfit: ['body', 'Coat'] });
    components.OutfitPart.slot[crowd.partEntities[0]] = -1e12;
    expect(crowd.getOutfit(id)).toEqual(['body', 'Coat']);
    components.OutfitPart.slot[crowd.partEntities[1]] = -1e12;
    expect(crowd.getOutfit(id)).toEqual(['Coat']);
  });

  test.for(['nothing', 'update', 'wardrobe.add'])(
    'an entity that recycles one is untouched by %s and dispose',
    async (step) => {
      const localWardrobe = step === 'wardrobe.add' ? await bakeMinimal(createSmallCharacter()) : wardrobe;
      const { crowd, components, runFrames } = createHeadlessCrowd(localWardrobe);
      const { world } = crowd;
      const id = crowd.spawn({ position: ORIGIN });
      const [recycledId] = crowd.partEntities;
      bitecs.removeEntity(world, recycledId);
      expect(bitecs.addEntity(world)).toBe(recycledId);

      if (step === 'wardrobe.add') await localWardrobe.add({ animations: createSmallCharacter().animations });
      if (step !== 'nothing') {
        components.OutfitPart.hides[recycledId] = [1];
        runFrames(1);
        expect(crowd.state.resources.rules.hides).toEqual([[], []]);
        expect(crowd.getOutfit(id)).toEqual(['body', 'Coat']);
        expect(crowd.partEntities.toSorted()).toEqual([...bitecs.query(world, [components.OutfitPart])].toSorted());
      }
      crowd.dispose();
      expect(bitecs.getAllEntities(world)).toEqual([recycledId]);
      expect(bitecs.getEntityComponents(world, recycledId)).toEqual([]);
    },
  );

  test("dispose leaves another crowd's part entities, which recycled its ids", () => {
    const { crowd } = createHeadlessCrowd(wardrobe);
    for (const entity of bitecs.getAllEntities(crowd.world)) bitecs.removeEntity(crowd.world, entity);
    const expected = [...createHeadlessCrowd(wardrobe, { world: crowd.world }).crowd.partEntities];
    crowd.dispose();
    expect(bitecs.getAllEntities(crowd.world)).toEqual(expected);
  });

  test('all are replaced after the application clears the world', () => {
    const { crowd, runFrames } = createHeadlessCrowd(wardrobe);
    for (const entity of bitecs.getAllEntities(crowd.world)) bitecs.removeEntity(crowd.world, entity);
    runFrames(1);
    expect(new Set(crowd.partEntities).size).toBe(2);
    expect(crowd.getOutfit(crowd.spawn({ position: ORIGIN }))).toEqual(['body', 'Coat']);
  });
});

describe.for(['refreshMaterials', 'adding clips'])('%s', async (change) => {
  const localSource = createSmallCharacter();
  const localWardrobe = await bakeMinimal(localSource);
  const { material } = localSource.scene.getObjectByName('Coat');

  async function applyChange(crowd) {
    if (change === 'adding clips') return localWardrobe.add({ animations: localSource.animations });
    material.transparent = !material.transparent;
    crowd.refreshMaterials();
  }

  test('keeps the writes to OutfitPart and LayerIndex, applied or pending', async () => {
    const { crowd, components, runFrames } = createHeadlessCrowd(localWardrobe);
    const [body, coat] = crowd.partEntities;
    components.LayerIndex.value[body] = 5;
    runFrames(1);
    components.OutfitPart.hides[coat] = [0];
    await applyChange(crowd);
    runFrames(1);
    expect(crowd.state.resources.rules).toMatchObject({ layerIndices: [5, 1], hides: [[], [0]] });
  });

  test('continues a fade from a pose snapshot', async () => {
    const { crowd, runFrames } = createHeadlessCrowd(localWardrobe);
    const id = crowd.spawn({ position: ORIGIN, clip: 'wave', time: 0.7, speed: 0 });
    for (const clip of ['walk', 'idle']) {
      runFrames(1);
      crowd.play(id, clip, { fade: 1 });
    }
    const expected = crowd.getBoneMatrix(id, 'RightHand');
    await applyChange(crowd);
    expect(crowd.getBoneMatrix(id, 'RightHand')).toEqual(expected);
  });

  test('does not make the grounded feet of a bound skeleton land again', async () => {
    const { crowd, runFrames } = createHeadlessCrowd(localWardrobe);
    const snow = createHeadlessSnow({ world: crowd.world });
    const landedFeet = [];
    snow.addEventListener('step', ({ foot }) => landedFeet.push(foot));
    crowd.drive(crowd.spawn({ position: ORIGIN, stomper: true }), createSmallCharacter().scene);
    runFrames(1);
    await applyChange(crowd);
    runFrames(1);
    snow.update(0.1);
    expect(landedFeet).toEqual([0, 1]);
  });
});

test('adding a part resets OutfitPart and LayerIndex to the values of the wardrobe', async () => {
  const { crowd, components, runFrames } = createHeadlessCrowd(await bakeMinimal(createSmallCharacter()));
  components.LayerIndex.value[crowd.partEntities[0]] = 5;
  await crowd.wardrobe.add(createSmallCharacter({ parts: ['Shirt'] }).scene);
  runFrames(1);
  const layerIndices = crowd.partEntities.map((entity) => components.LayerIndex.value[entity]);
  expect(layerIndices).toEqual(crowd.wardrobe.parts.map((part) => part.layer));
});

test("an observer of the Character tag may call the crowd's methods", () => {
  const { crowd } = createHeadlessCrowd(wardrobe);
  const outfits = [];
  bitecs.observe(crowd.world, bitecs.onAdd(crowd.Character), (id) => outfits.push(crowd.getOutfit(id)));
  crowd.spawn({ position: ORIGIN, outfit: ['Coat'] });
  expect(outfits).toEqual([['Coat']]);
});

test("calls inside the application's loop over a query do not make it skip entities", async () => {
  const localWardrobe = await bakeMinimal(createSmallCharacter());
  const { crowd, camera, runFrames } = createHeadlessCrowd(localWardrobe);
  const ids = Array.from({ length: 12 }, () => spawnBound(crowd, ORIGIN));
  runFrames(1);
  await localWardrobe.add({ animations: createSmallCharacter().animations });

  const raycaster = new Raycaster();
  raycaster.setFromCamera(new Vector2(0, 0.2), camera);
  const visitedIds = [];
  for (const id of bitecs.query(crowd.world, [crowd.Character])) {
    if (visitedIds.push(id) % 2) {
      crowd.despawn(id);
    } else {
      crowd.drive(id, null);
      crowd.follow(id, camera);
      crowd.play(id, 'walk');
      crowd.setOutfit(id, ['body']);
      crowd.getBoneMatrix(id, 'Head');
    }
    expect(raycaster.intersectObject(crowd.object)).toHaveLength(crowd.count);
  }
  expect(visitedIds).toEqual(ids);
});
