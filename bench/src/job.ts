// The script of job.html. Each job runs in a new iframe, so that one library's patches to three.js affect no other.
import type { BaselineAsset } from './baseline/asset.ts';
import type { BenchmarkOptions, Scenario } from './implementations/implementation.ts';
import { IMPLEMENTATIONS } from './implementations/index.ts';
import { type FrameStats, measureFrames } from './measure/frames.ts';
import type { FrameRun } from './plan.ts';

const jobs = {
  measureApi: async (count: number, options: BenchmarkOptions) =>
    (await import('./api/index.ts')).measureApi(count, options),
  measureMemory: async (count: number, options: BenchmarkOptions) =>
    (await import('./api/memory.ts')).measureMemory(count, options),
  measureMixers: async (options: BenchmarkOptions) => (await import('./api/mixers.ts')).measureMixers(options),
  prepareAsset: async ({ modelUrls }: BenchmarkOptions) =>
    (await import('./baseline/prepare-asset.ts')).prepareAsset(modelUrls),
  async measureFrames(
    { name, renderer, scenarios }: FrameRun,
    options: BenchmarkOptions,
    getAsset: () => Promise<BaselineAsset>,
    onResult: (scenario: Scenario, stats: FrameStats) => unknown,
  ) {
    const loadImplementation = await IMPLEMENTATIONS[name].importLoader(renderer);
    // Clone the asset, because typed arrays from another realm fail `instanceof`.
    const createImplementation = await loadImplementation(options, async () => structuredClone(await getAsset()));
    for (const scenario of scenarios) {
      await onResult(scenario, await measureFrames(createImplementation, scenario, options));
    }
  },
};

export type Jobs = typeof jobs;

Object.assign(window, { jobs });
