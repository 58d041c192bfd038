import { removeEntity } from 'bitecs';
import { DELTA_TIME } from '../measure/timing.ts';
import { createBitecsBaseline, type Harness } from './harness.ts';

/** Times `spawn` and `despawn`, and their bitecs calls alone. Each run uses a new crowd, so no outfit is cached. */
export async function measureSpawning(harness: Harness): Promise<void> {
  const { characterCount, camera, spawnOptions, measureOperation, createEmptyCrowd, spawnCharacters } = harness;
  let crowd = createEmptyCrowd();
  const update = () => crowd.update(DELTA_TIME, camera);
  function resetCrowd(): void {
    crowd.dispose();
    crowd = createEmptyCrowd();
    update();
  }
  const runCount = 5;
  const ids = new Uint32Array(characterCount);

  const variants = {
    'outfits, tints and shapes': spawnOptions,
    outfits: spawnOptions.map((options) => ({ ...options, tints: undefined, shape: undefined })),
    identical: spawnOptions.map(({ position, heading, clip, time }) => ({ position, heading, clip, time })),
  };
  for (const [name, options] of Object.entries(variants)) {
    const run = () => {
      for (let i = 0; i < characterCount; i++) ids[i] = crowd.spawn(options[i]);
    };
    await measureOperation(`spawn: ${name}`, characterCount, { setUp: resetCrowd, run, update, runCount });
  }

  let baseline = createBitecsBaseline(crowd, ids[0]);
  const resetBaseline = () => (baseline = createBitecsBaseline(crowd, ids[0]));
  await measureOperation('spawn: bitecs alone', characterCount, {
    setUp: resetBaseline,
    run: () => spawnOptions.map(baseline.addCharacter),
    runCount,
  });
  let entities: number[] = [];
  await measureOperation('despawn: bitecs alone', characterCount, {
    setUp: () => (entities = spawnOptions.map(resetBaseline().addCharacter)),
    run: () => entities.map((entity) => removeEntity(baseline.world, entity)),
    runCount,
  });

  await measureOperation('despawn', characterCount, {
    setUp() {
      resetCrowd();
      ids.set(spawnCharacters(crowd));
      update();
    },
    run: () => ids.forEach((id) => void crowd.despawn(id)),
    update,
    runCount,
  });
  crowd.dispose();
}
