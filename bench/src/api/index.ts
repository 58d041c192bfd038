import type { BenchmarkOptions } from '../implementations/implementation.ts';
import { loadCharacterSet } from '../scene/character-set.ts';
import { measureGarmentAddition } from './add-garment.ts';
import { measureBindings, measureMutations, measureQueries } from './characters.ts';
import { createHarness, type Timing } from './harness.ts';
import { measureSpawning } from './spawning.ts';

/** Times the crowd's methods, one at a time, with `characterCount` characters. */
export async function measureApi(characterCount: number, options: BenchmarkOptions): Promise<Timing[]> {
  const harness = createHarness(await loadCharacterSet(options.modelUrls), characterCount, options);
  await measureSpawning(harness);
  const crowd = harness.createEmptyCrowd();
  const ids = harness.spawnCharacters(crowd);
  await measureQueries(harness, crowd, ids);
  await measureBindings(harness, crowd, ids);
  await measureMutations(harness, crowd, ids);
  await measureGarmentAddition(harness, crowd, ids[0]);
  crowd.dispose();
  harness.dispose();
  return harness.timings;
}
