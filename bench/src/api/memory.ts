import type { BenchmarkOptions } from '../implementations/implementation.ts';
import { measureHeapBytes, measureHeapGrowth } from '../measure/heap.ts';
import { DELTA_TIME } from '../measure/timing.ts';
import { loadCharacterSet } from '../scene/character-set.ts';
import { createBitecsBaseline, createHarness } from './harness.ts';

/** Heap sizes are `null` if the browser does not expose them. */
export interface MemoryUsage {
  characterCount: number;
  variant: string;
  /** GPU memory after `prewarm`, with one character. */
  wardrobeGpuBytes: number;
  gpuBytesPerCharacter: number;
  heapBytesPerCharacter: number | null;
  /** The part of `heapBytesPerCharacter` that a bitecs world needs without Parka. */
  bitecsBytesPerCharacter: number | null;
}

export async function measureMemory(characterCount: number, options: BenchmarkOptions): Promise<MemoryUsage[]> {
  const characterSet = await loadCharacterSet(options.modelUrls);
  const getBytesPerCharacter = (bytes: number | null) => (bytes === null ? null : bytes / (characterCount - 1));
  const rows: MemoryUsage[] = [];

  for (const isUnique of [true, false]) {
    const harness = createHarness(characterSet, characterCount, options);
    const { renderer, gpu, scene, camera, spawnOptions } = harness;
    renderer.render(scene, camera);
    const emptySceneBytes = gpu.getAllocatedBytes();
    const crowd = harness.createEmptyCrowd();
    const sharedAppearance = { outfit: spawnOptions[0].outfit, tints: undefined, shape: undefined };
    const spawnCharacter = (i: number) =>
      crowd.spawn(isUnique ? spawnOptions[i] : { ...spawnOptions[i], ...sharedAppearance });
    const firstId = spawnCharacter(0);
    await crowd.prewarm(camera);
    const [initialGpuBytes, initialHeapBytes] = [gpu.getAllocatedBytes(), await measureHeapBytes()];

    for (let i = 1; i < characterCount; i++) spawnCharacter(i);
    crowd.update(DELTA_TIME, camera);
    renderer.render(scene, camera);
    const heapBytes = await measureHeapGrowth(initialHeapBytes);

    const baseline = createBitecsBaseline(crowd, firstId);
    const initialBaselineBytes = await measureHeapBytes();
    for (let i = 1; i < characterCount; i++) baseline.addCharacter();
    const bitecsBytes = await measureHeapGrowth(initialBaselineBytes);
    // Keep both reachable until here, so that neither is garbage-collected during the measurement.
    baseline.addCharacter();
    spawnCharacter(0);

    rows.push({
      characterCount,
      variant: isUnique ? 'individual outfits, tints and shapes' : 'identical',
      wardrobeGpuBytes: initialGpuBytes - emptySceneBytes,
      gpuBytesPerCharacter: (gpu.getAllocatedBytes() - initialGpuBytes) / (characterCount - 1),
      heapBytesPerCharacter: getBytesPerCharacter(heapBytes),
      bitecsBytesPerCharacter: getBytesPerCharacter(bitecsBytes),
    });
    crowd.dispose();
    harness.dispose();
  }
  return rows;
}
