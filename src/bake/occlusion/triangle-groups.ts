import { type LodMesh, MAX_OCCLUDER_SETS, MAX_TRIANGLE_GROUPS, type VisibilityCondition } from '../types.ts';
import {
  type BitsetLists,
  countBits,
  createBitsetLists,
  hashList,
  mergeList,
  toVisibilityCondition,
} from './bitset-lists.ts';
import { computeOccludedMask, OUTFIT_WORD_COUNT, SAMPLE_OUTFIT_COUNT } from './sample-outfits.ts';

/** A part with at most this many triangles cannot enclose anything. */
const MAX_COLLAPSED_TRIANGLE_COUNT = 4;

/** Per group, so that the largest do not take all spare groups. */
const MAX_LOW_ANGLE_SPLIT_COUNT = 3;

export interface TriangleGroup {
  condition: VisibilityCondition;
  triangles: number[];
  /** See `LodMesh.lowAngleConditions`. */
  lowAngleCondition?: VisibilityCondition;
}

/** Triangles with identical visibility conditions. */
interface Bucket {
  triangles: number[];
  /** The sample outfits that occlude them. */
  occludedMask: Int32Array;
}

/** Buckets that will form one group, and their best split: by whether `splitOutfit` occludes them. */
interface Cluster {
  buckets: Bucket[];
  splitOutfit: number;
  /** Additional triangles that the split would cull, summed over the sample outfits. */
  splitGain: number;
}

/**
 * Partitions `triangles` into at most `MAX_TRIANGLE_GROUPS` groups. `lists` is indexed by triangle. A group is visible
 * whenever any of its triangles is. Triangles that are never visible are dropped.
 */
export function groupByVisibility(lists: BitsetLists, triangles: number[], sampleOutfits: Int32Array): TriangleGroup[] {
  const visibleTriangles = triangles.filter((t) => lists.lengths[t] > 0);
  let groups = [...Map.groupBy(visibleTriangles, (t) => hashList(lists, t)).values()];
  if (groups.length > MAX_TRIANGLE_GROUPS) {
    groups = clusterBuckets(
      groups.map((group) => ({ triangles: group, occludedMask: computeOccludedMask(lists, group[0], sampleOutfits) })),
    );
  }
  return groups.map((group) => ({ condition: mergeConditions(lists, group), triangles: group }));
}

/** Returns a condition that holds whenever that of any of `triangles` does. */
function mergeConditions(lists: BitsetLists, triangles: number[]): VisibilityCondition {
  const merged = createBitsetLists(1, lists.wordCount, MAX_OCCLUDER_SETS);
  for (const t of triangles) mergeList(merged, 0, lists, t);
  return toVisibilityCondition(merged, 0);
}

/**
 * Gives `groups` their low-angle conditions from `lists`, and adds a group for those of `triangles` that only low angles
 * see. Groups are split as far as `MAX_TRIANGLE_GROUPS` allows, which does not change what other angles draw.
 */
export function addLowAngleConditions(
  groups: TriangleGroup[],
  lists: BitsetLists,
  triangles: number[],
): TriangleGroup[] {
  const groupedTriangles = new Set(groups.flatMap((group) => group.triangles));
  const addedTriangles = triangles.filter((t) => lists.lengths[t] > 0 && !groupedTriangles.has(t));
  const allGroups = addedTriangles.length ? [...groups, { condition: [], triangles: addedTriangles }] : groups;
  let spareCount = Math.max(MAX_TRIANGLE_GROUPS - allGroups.length, 0);
  return allGroups
    .slice(0, MAX_TRIANGLE_GROUPS)
    .sort((a, b) => b.triangles.length - a.triangles.length)
    .flatMap((group) => {
      const buckets = [...Map.groupBy(group.triangles, (t) => hashList(lists, t)).values()];
      buckets.sort((a, b) => b.length - a.length);
      const splitCount = Math.min(buckets.length - 1, spareCount, MAX_LOW_ANGLE_SPLIT_COUNT);
      spareCount -= splitCount;
      return [...buckets.slice(0, splitCount), buckets.slice(splitCount).flat()].map((subset) => ({
        condition: group.condition,
        triangles: subset,
        lowAngleCondition: mergeConditions(lists, subset),
      }));
    });
}

const getOccludedBit = ({ occludedMask }: Bucket, outfit: number): number => (occludedMask[outfit >> 5] >>> outfit) & 1;

/** Divisive clustering: repeatedly splits the cluster with the largest gain. Returns the triangles of each cluster. */
function clusterBuckets(buckets: Bucket[]): number[][] {
  const clusters = [createCluster(buckets)];
  while (clusters.length < MAX_TRIANGLE_GROUPS) {
    const best = clusters.reduce((a, b) => (b.splitGain > a.splitGain ? b : a));
    if (best.splitGain === 0) break;
    const halves = [0, 1].map((half) =>
      createCluster(best.buckets.filter((bucket) => getOccludedBit(bucket, best.splitOutfit) === half)),
    );
    clusters.splice(clusters.indexOf(best), 1, ...halves);
  }
  return clusters.map((cluster) => cluster.buckets.flatMap(({ triangles }) => triangles).sort((a, b) => a - b));
}

function createCluster(buckets: Bucket[]): Cluster {
  const cluster = { buckets, splitOutfit: 0, splitGain: 0 };
  // The outfits that occlude all buckets of each half, interleaved by word.
  const halfMasks = new Int32Array(OUTFIT_WORD_COUNT * 2);
  const triangleCounts = new Int32Array(2);
  for (let outfit = 0; outfit < SAMPLE_OUTFIT_COUNT; outfit++) {
    halfMasks.fill(-1);
    triangleCounts.fill(0);
    for (const bucket of buckets) {
      const half = getOccludedBit(bucket, outfit);
      triangleCounts[half] += bucket.triangles.length;
      for (let w = 0; w < OUTFIT_WORD_COUNT; w++) halfMasks[w * 2 + half] &= bucket.occludedMask[w];
    }
    let gain = 0;
    for (let i = 0; i < halfMasks.length; i++)
      gain += triangleCounts[i & 1] * countBits(halfMasks[i] & ~halfMasks[i ^ 1]);
    if (gain > cluster.splitGain) Object.assign(cluster, { splitOutfit: outfit, splitGain: gain });
  }
  return cluster;
}

/** Removes the parts that simplification has collapsed from all occluder sets. `meshes` is one LOD, indexed by part. */
export function removeCollapsedOccluders(meshes: LodMesh[][]): LodMesh[][] {
  const canOcclude = meshes.map(
    (partMeshes) =>
      partMeshes.reduce((sum, mesh) => sum + countVisibleTriangles(mesh, new Set()), 0) > MAX_COLLAPSED_TRIANGLE_COUNT,
  );
  const pruneOccluders = (occluders: number[]) => occluders.filter((part) => canOcclude[part]);
  return meshes.map((partMeshes) => partMeshes.map((mesh) => mapOccluderSets(mesh, pruneOccluders)));
}

/** Returns a shallow copy of `mesh` with `callback` applied to each occluder set. */
export function mapOccluderSets<Mesh extends LodMesh>(mesh: Mesh, callback: (occluders: number[]) => number[]): Mesh {
  const mapConditions = (conditions: VisibilityCondition[]) => conditions.map((condition) => condition.map(callback));
  return {
    ...mesh,
    visibilityConditions: mapConditions(mesh.visibilityConditions),
    ...(mesh.lowAngleConditions && { lowAngleConditions: mapConditions(mesh.lowAngleConditions) }),
  };
}

export const isGroupVisible = (condition: VisibilityCondition, outfit: ReadonlySet<number>): boolean =>
  condition.some((occluders) => !occluders.some((part) => outfit.has(part)));

/** Returns the number of triangles of `mesh` that are drawn with `outfit`, a set of part indices. */
export function countVisibleTriangles(
  { visibilityConditions, groupEndOffsets }: LodMesh,
  outfit: ReadonlySet<number>,
): number {
  return visibilityConditions.reduce((sum, condition, group) => {
    return sum + (isGroupVisible(condition, outfit) ? groupEndOffsets[group] - (groupEndOffsets[group - 1] ?? 0) : 0);
  }, 0);
}
