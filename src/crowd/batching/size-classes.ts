// A merged draw pads every instance to its largest outfit, and a degenerate triangle costs half as much as a real one.
// Outfits are therefore classified by triangle count, and smaller classes get separate batches where that saves enough.
// The instance counts of one fill determine the grouping for the next.
import { type CrowdAsset, getDrawId, SIZE_CLASS_COUNT } from '../asset.ts';
import type { View } from '../view.ts';
import { type Batch, createBatch, type SizeClasses } from './batch.ts';

/** The number of degenerate triangles that cost as much as a draw call. */
const DRAW_CALL_COST = 20_000;
/** Splitting may bring a view up to this many draw calls, or add this fraction to them, whichever allows more. */
const MIN_DRAW_CALL_LIMIT = 8;
const MAX_EXTRA_DRAW_CALL_RATIO = 0.25;

const CLASSES_PER_DOUBLING = 6;
const MAX_TRIANGLE_COUNTS = Float64Array.from({ length: SIZE_CLASS_COUNT }, (_, i) => 2 ** (i / CLASSES_PER_DOUBLING));

export const getSizeClass = (triangleCount: number): number =>
  Math.min(SIZE_CLASS_COUNT - 1, Math.ceil(Math.log2(triangleCount) * CLASSES_PER_DOUBLING));

/** Assigns every size class of a new merged batch's LOD and shading group to that batch. */
export function addSizeClasses(asset: CrowdAsset, view: View, batch: Batch): void {
  const firstId = getDrawId(asset, batch.lod, batch.shadingGroup) * 2 + Number(batch.mirrored);
  view.sizeClasses.push({ firstId, batches: [batch] });
  for (let sizeClass = 0; sizeClass < SIZE_CLASS_COUNT; sizeClass++) view.batchById[firstId + sizeClass * 2] = batch;
}

/** Reassigns the classes to batches by the last fill's counts. Returns false if that fill had too many draw calls. */
export function regroupSizeClasses(asset: CrowdAsset, view: View): boolean {
  const { sizeClasses } = view;
  const drawCallCount = countDrawCalls(view.batches);
  let unsplitCount = drawCallCount;
  for (let i = 0; i < sizeClasses.length; i++) unsplitCount -= Math.max(0, countDrawCalls(sizeClasses[i].batches) - 1);
  const limit = Math.max(MIN_DRAW_CALL_LIMIT, unsplitCount * (1 + MAX_EXTRA_DRAW_CALL_RATIO));

  for (let cost = DRAW_CALL_COST, count = limit + 1; count > limit; cost *= 2) {
    count = unsplitCount;
    for (let i = 0; i < sizeClasses.length; i++) count += splitBatches(asset, view, sizeClasses[i], cost);
  }
  return drawCallCount <= limit;
}

function countDrawCalls(batches: Batch[]): number {
  let count = 0;
  for (let i = 0; i < batches.length; i++) if (batches[i].instanceCount > 0) count++;
  return count;
}

/** From the largest class down, starts a new batch when the padding exceeds `cost`. Returns the number of splits. */
function splitBatches(asset: CrowdAsset, view: View, { firstId, batches }: SizeClasses, cost: number): number {
  const { batchById, countById } = view;
  let remainingCount = 0;
  for (let sizeClass = 0; sizeClass < SIZE_CLASS_COUNT; sizeClass++)
    remainingCount += countById[firstId + sizeClass * 2];

  let splitCount = 0;
  let batchTriangleCount = 0;
  let totalPadding = 0;
  for (let sizeClass = SIZE_CLASS_COUNT - 1; sizeClass >= 0; sizeClass--) {
    const instanceCount = countById[firstId + sizeClass * 2];
    if (instanceCount > 0) {
      batchTriangleCount ||= MAX_TRIANGLE_COUNTS[sizeClass];
      const padding = batchTriangleCount - MAX_TRIANGLE_COUNTS[sizeClass];
      totalPadding += instanceCount * padding;
      if (totalPadding > cost && remainingCount * padding > cost) {
        batchTriangleCount = MAX_TRIANGLE_COUNTS[sizeClass];
        totalPadding = 0;
        splitCount++;
      }
    }
    if (splitCount === batches.length) {
      batches.push(createBatch(asset, batches[0].id, batches[0].mirrored));
      view.batches.push(batches[splitCount]);
    }
    batchById[firstId + sizeClass * 2] = batches[splitCount];
    remainingCount -= instanceCount;
  }
  return splitCount;
}
