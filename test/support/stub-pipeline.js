import { beforeEach, vi } from 'vitest';
import { bakeLods } from '../../src/bake/pipeline.ts';

vi.mock('../../src/bake/pipeline.ts', { spy: true });

/** Makes each test's bakes skip the LODs, which take most of the time. For tests of reading sources and clips. */
export function stubPipeline() {
  beforeEach(() => {
    bakeLods.mockImplementation(async ({ parts }) => ({ layerIndices: [...parts.keys()], lods: [], atlas: {} }));
  });
}

/** Restores the real pipeline for the rest of the current test. */
export function restorePipeline() {
  bakeLods.mockReset();
}
