import { Scene } from 'three';
import { createOutfitModel } from '../baseline/garments.ts';
import { createClip, createPlayingMixer, createSkeleton, readRig } from '../baseline/rig.ts';
import type { BenchmarkOptions } from '../implementations/implementation.ts';
import { DELTA_TIME } from '../measure/timing.ts';
import { updateAgents } from '../scene/agents.ts';
import { loadCharacterSet } from '../scene/character-set.ts';
import { createHarness, type Timing } from './harness.ts';

const CHARACTER_COUNT = 10_000;

/** Compares `crowd.update` with one `AnimationMixer` and skeleton update per character, without meshes. */
export async function measureMixers(options: BenchmarkOptions): Promise<Timing[]> {
  const characterSet = await loadCharacterSet(options.modelUrls);
  const harness = createHarness(characterSet, CHARACTER_COUNT, options);
  const { camera, agents, measureOperation } = harness;
  const crowd = harness.createEmptyCrowd();
  const ids = harness.spawnCharacters(crowd);
  await measureOperation('crowd.update', CHARACTER_COUNT, {
    setUp(runIndex) {
      updateAgents(agents, runIndex * DELTA_TIME);
      crowd.moveAll(ids, agents.positions, agents.headings);
    },
    run: () => crowd.update(DELTA_TIME, camera),
    runCount: 120,
  });
  crowd.dispose();
  harness.dispose();

  const model = createOutfitModel(characterSet, characterSet.createAppearance(0));
  const { rig } = readRig(model.scene, model.meshes, characterSet.source.walkClip);
  const clip = createClip(rig);
  const { boneInverses } = createSkeleton(rig);
  const scene = new Scene();
  const mixers = Array.from(agents.phases, (phase) => {
    const [root] = createSkeleton(rig, boneInverses).bones;
    scene.add(root);
    return createPlayingMixer(root, clip, phase);
  });
  await measureOperation(`AnimationMixer and matrices, ${rig.bones.length} nodes each`, CHARACTER_COUNT, {
    run() {
      for (const mixer of mixers) mixer.update(DELTA_TIME);
      scene.updateMatrixWorld();
    },
    runCount: 10,
  });
  return harness.timings;
}
