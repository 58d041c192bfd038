import type { ComponentAccess } from '../../components/index.ts';
import { type BatchComponents, fillBatches } from '../../crowd/batching/fill-batches.ts';
import { type LodSettings, selectLods } from '../../crowd/lod/lod-selection.ts';
import type { LevelStats } from '../../crowd/stats.ts';
import type { View } from '../../crowd/view.ts';
import { type CrowdState, defineSystem } from './state.ts';

/** When the triangle budget is exceeded, detail is lowered until this fraction of it is used. */
const BUDGET_TARGET_RATIO = 0.92;
/** Below this fraction of the budget, detail rises by `BUDGET_RECOVERY_FACTOR` per frame. */
const BUDGET_RECOVERY_RATIO = 0.75;
const BUDGET_RECOVERY_FACTOR = 1.03;
const MAX_BUDGET_ITERATIONS = 8;
const MIN_BUDGET_SCALE = 1e-3;

/**
 * Adds each character with `LODState.visible` to the batches of its outfit at `LODState.level`. It writes `level` only
 * to meet the triangle budget, and `Animation` only for a CPU pose that `skin` has not evaluated.
 */
export const batchCrowd = defineSystem(
  {
    name: 'batchCrowd',
    reads: ['Transform', 'Outfit', 'Appearance', 'BoundSkeleton', 'PoseSnapshot'],
    writes: ['LODState', 'Animation'],
  },
  (components, state) => {
    batchMainView(components, state);
    state.host.prepare();
  },
);

export function batchMainView(
  components: BatchComponents & ComponentAccess<never, 'LODState'>,
  { resources, frame, lodSettings, debug, stats }: Omit<CrowdState, 'components'>,
): void {
  const { level, visible, pinned } = components.LODState;
  const { view, asset } = resources;
  const { triangleBudget } = lodSettings;

  fillBatches(view, level, visible, components, resources, frame.index);
  for (let i = 0; i < MAX_BUDGET_ITERATIONS; i++) {
    if (view.triangleCount <= triangleBudget || lodSettings.budgetScale === MIN_BUDGET_SCALE) break;
    multiplyBudgetScale(lodSettings, (triangleBudget * BUDGET_TARGET_RATIO) / view.triangleCount);
    selectLods(level, pinned, view, asset, lodSettings, debug.level);
    fillBatches(view, level, visible, components, resources, frame.index);
  }
  if (view.triangleCount < triangleBudget * BUDGET_RECOVERY_RATIO) {
    multiplyBudgetScale(lodSettings, BUDGET_RECOVERY_FACTOR);
  }
  updateLevelStats(stats.levels, view);
}

function multiplyBudgetScale(settings: LodSettings, factor: number): void {
  settings.budgetScale = Math.max(MIN_BUDGET_SCALE, Math.min(1, settings.budgetScale * factor));
}

function updateLevelStats(levels: LevelStats[], { characterCounts, batches }: View): void {
  for (let lod = 0; lod < levels.length; lod++) {
    levels[lod].characters = characterCounts[lod];
    levels[lod].triangles = 0;
    levels[lod].draws = 0;
  }
  for (let i = 0; i < batches.length; i++) {
    const { lod, instanceCount, triangleCount } = batches[i];
    levels[lod].triangles += instanceCount * triangleCount;
    if (instanceCount > 0) levels[lod].draws++;
  }
}
