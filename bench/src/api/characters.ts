import { Matrix4, Object3D, Raycaster, Vector2, Vector3 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { Crowd } from 'three-parka';
import { hash } from '../../../demo/src/random.ts';
import { createPlayingMixer } from '../baseline/rig.ts';
import { DELTA_TIME } from '../measure/timing.ts';
import { CAMERA_PATHS } from '../scene/camera-paths.ts';
import { getWalkClip } from '../scene/character-set.ts';
import type { Harness } from './harness.ts';

const RAY_COUNT = 100;
const BONE_QUERY_COUNT = 1000;
const FOLLOWER_COUNT = 1000;
const DRIVEN_COUNT = 200;
/** Run count for operations that an application calls in every frame, so that the JIT has optimized them. */
const HOT_RUN_COUNT = 40;

/** Times calls that change every character. */
export async function measureMutations(harness: Harness, crowd: Crowd, ids: Uint32Array): Promise<void> {
  const { characterSet, characterCount, camera, spawnOptions, agents, measureOperation } = harness;
  const update = () => crowd.update(DELTA_TIME, camera);
  const measurePerCharacter = (
    name: string,
    mutate: (id: number, i: number, runIndex: number) => void,
    setUp?: (runIndex: number) => void,
  ) =>
    measureOperation(name, characterCount, {
      setUp,
      run(runIndex) {
        for (let i = 0; i < characterCount; i++) mutate(ids[i], i, runIndex);
      },
      update,
    });
  const measureBulkCall = (name: string, run: () => void) =>
    measureOperation(name, characterCount, { run, update, runCount: HOT_RUN_COUNT });

  await measureOperation('update alone', 1, { run: update, runCount: HOT_RUN_COUNT });
  const { positions, headings } = agents;
  await measureBulkCall('moveAll', () => crowd.moveAll(ids, positions, headings));
  await measurePerCharacter('move', (id, i) => crowd.move(id, spawnOptions[i].position, headings[i]));
  const matrix = new Matrix4();
  const matrices = new Float32Array(characterCount * 16);
  for (const [i, { scale }] of spawnOptions.entries()) {
    matrix.makeScale(scale, scale, scale).toArray(matrices, i * 16);
    matrices.set(positions.subarray(i * 3, i * 3 + 3), i * 16 + 12);
  }
  await measureBulkCall('setMatrices', () => crowd.setMatrices(ids, matrices));

  let outfits: string[][] = [];
  const generateOutfits = (runIndex: number) => {
    outfits = spawnOptions.map((_, i) => characterSet.createAppearance(characterCount * (runIndex + 1) + i).outfit);
  };
  await measurePerCharacter('setOutfit: new outfits', (id, i) => crowd.setOutfit(id, outfits[i]), generateOutfits);
  await measurePerCharacter('setOutfit: outfits in use', (id, i, runIndex) =>
    crowd.setOutfit(id, outfits[(i + runIndex + 1) % characterCount]),
  );
  await measurePerCharacter('setTint', (id, i, runIndex) =>
    crowd.setTint(id, outfits[i][0], (i * 97 + runIndex) & 0xffffff),
  );
  const [morphName] = characterSet.wardrobe.shapes;
  if (morphName) {
    await measurePerCharacter('setShape', (id, i, runIndex) => crowd.setShape(id, { [morphName]: hash(i, runIndex) }));
  }
  const clips = [null, getWalkClip(characterSet).name];
  await measurePerCharacter('play, with a fade', (id, _, runIndex) => crowd.play(id, clips[(runIndex + 1) % 2]));
  crowd.update(1, camera);
}

/** Times raycasts and bone queries. */
export async function measureQueries(harness: Harness, crowd: Crowd, ids: Uint32Array): Promise<void> {
  const { characterSet, camera, setCameraPose, agents, measureOperation } = harness;
  const update = () => crowd.update(DELTA_TIME, camera);
  const raycaster = new Raycaster();
  const pointer = new Vector2();

  for (const [view, firstHitOnly] of [
    ['inside', false],
    ['inside', true],
    ['above', false],
    ['edge', false],
  ] as const) {
    Object.assign(raycaster, { firstHitOnly });
    setCameraPose(CAMERA_PATHS[view](agents.areaSize, 0.5));
    await measureOperation(`raycast: camera ${view}${firstHitOnly ? ', firstHitOnly' : ''}`, RAY_COUNT, {
      setUp: update,
      run() {
        for (let i = 0; i < RAY_COUNT; i++) {
          raycaster.setFromCamera(pointer.set(hash(i, 1) - 0.5, 0.8 * hash(i, 2) - 0.5), camera);
          raycaster.intersectObject(crowd.object);
        }
      },
      runCount: 3,
    });
  }

  const { bones } = characterSet.wardrobe;
  const bone = bones.find((name) => /hand/i.test(name)) ?? bones[0];
  const matrix = new Matrix4();
  const queriedIds = ids.subarray(0, BONE_QUERY_COUNT);
  await measureOperation('getBoneMatrix', queriedIds.length, {
    setUp: update,
    run: () => queriedIds.forEach((id) => void crowd.getBoneMatrix(id, bone, matrix)),
    runCount: HOT_RUN_COUNT,
  });
}

/** Times updates in which some characters follow an `Object3D`, or are driven by a skeleton. */
export async function measureBindings(harness: Harness, crowd: Crowd, ids: Uint32Array): Promise<void> {
  const { characterSet, camera, spawnOptions, agents, measureOperation } = harness;
  const update = () => crowd.update(DELTA_TIME, camera);
  function applyTransform(object: Object3D, i: number): Object3D {
    object.position.fromArray(agents.positions, i * 3);
    object.scale.multiplyScalar(spawnOptions[i].scale);
    return object;
  }

  const followerIds = ids.subarray(0, FOLLOWER_COUNT);
  for (const [i, id] of followerIds.entries()) crowd.follow(id, applyTransform(new Object3D(), i));
  await measureOperation(`update, with ${followerIds.length} following objects`, 1, {
    run: update,
    runCount: HOT_RUN_COUNT,
  });
  for (const id of followerIds) crowd.follow(id, null);

  // Drive the characters nearest to the center of the view, so that none is culled.
  const center = camera.localToWorld(new Vector3(0, 0, -25));
  const getDistance = (i: number) =>
    Math.hypot(agents.positions[i * 3] - center.x, agents.positions[i * 3 + 2] - center.z);
  const drivenIndices = [...ids.keys()].sort((a, b) => getDistance(a) - getDistance(b)).slice(0, DRIVEN_COUNT);
  const mixers = drivenIndices.map((i) => {
    const root = applyTransform(clone(characterSet.source.scene), i);
    crowd.drive(ids[i], root);
    return createPlayingMixer(root, characterSet.source.walkClip, agents.phases[i]);
  });
  await measureOperation(`update, with ${drivenIndices.length} driven characters`, 1, {
    setUp: () => mixers.map((mixer) => mixer.update(DELTA_TIME)),
    run: update,
    runCount: HOT_RUN_COUNT,
  });
  for (const i of drivenIndices) crowd.drive(ids[i], null);
}
