/** Transfers visibility conditions from the source triangles to the triangles of a simplified mesh. */
import { type BitsetLists, createBitsetLists, mergeList } from '../occlusion/bitset-lists.ts';
import { createVisibilityEstimator } from '../occlusion/sample-outfits.ts';
import { MAX_OCCLUDER_SETS } from '../types.ts';
import type { Correspondences } from './correspondences.ts';

/** Maximum fraction of a triangle's samples that may be ignored. */
const MAX_IGNORED_FRACTION = 0.7;

/** Returns one list per triangle. It is visible whenever either side of a corresponding source triangle is. */
export function transferVisibility(
  sourceLists: BitsetLists,
  { points, offsets, sourcePoints }: Correspondences,
): BitsetLists {
  const lists = createBitsetLists(offsets.length - 1, sourceLists.wordCount, MAX_OCCLUDER_SETS);
  points.triangles.forEach((t, sample) => {
    for (let side = 0; side < 2; side++) mergeList(lists, t, sourceLists, sourcePoints.triangles[sample] * 2 + side);
  });
  return lists;
}

/** Returns a front and a back list per triangle. Each is visible whenever that of a corresponding source triangle is. */
export function transferFullVisibility(
  sourceLists: BitsetLists,
  { points, offsets, sourcePoints }: Correspondences,
): BitsetLists {
  const lists = createBitsetLists((offsets.length - 1) * 2, sourceLists.wordCount, MAX_OCCLUDER_SETS);
  /** The last triangle that each source triangle was merged into, plus 1. */
  const lastTargets = new Uint32Array(sourceLists.lengths.length / 2);
  points.triangles.forEach((t, sample) => {
    const sourceTriangle = sourcePoints.triangles[sample];
    if (lastTargets[sourceTriangle] === t + 1) return;
    lastTargets[sourceTriangle] = t + 1;
    for (let side = 0; side < 2; side++) mergeList(lists, t * 2 + side, sourceLists, sourceTriangle * 2 + side);
  });
  return lists;
}

/**
 * Returns a front and a back list per triangle. The most frequently visible samples, up to `ignoredArea` per triangle, are
 * ignored, so that a subpixel sliver of collar does not cause a whole shirt to be drawn.
 */
export function transferSidedVisibility(
  sourceLists: BitsetLists,
  { offsets, areas, sourcePoints }: Correspondences,
  sampleOutfits: Int32Array,
  ignoredArea: number,
): BitsetLists {
  const lists = createBitsetLists((offsets.length - 1) * 2, sourceLists.wordCount, MAX_OCCLUDER_SETS);
  const estimateVisibility = createVisibilityEstimator(sourceLists, sampleOutfits);
  for (let list = 0; list < lists.lengths.length; list++) {
    const start = offsets[list >> 1];
    const sampleCount = offsets[(list >> 1) + 1] - start;
    const getSourceList = (i: number) => sourcePoints.triangles[start + i] * 2 + (list & 1);
    const ignoredCount = Math.floor(Math.min(ignoredArea / areas[start] || 0, sampleCount * MAX_IGNORED_FRACTION));
    const frequencies = new Float32Array(sampleCount);
    for (let i = 0; i < sampleCount; i++) frequencies[i] = estimateVisibility(getSourceList(i));
    // Ties at the threshold are all kept, because ignoring only some of them would cull nothing more.
    const threshold = frequencies.toSorted()[sampleCount - 1 - ignoredCount];
    for (let i = 0; i < sampleCount; i++)
      if (frequencies[i] <= threshold) mergeList(lists, list, sourceLists, getSourceList(i));
  }
  return lists;
}
