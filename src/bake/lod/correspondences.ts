import { computeQuantile, concat, createSequence, gather } from '../mesh/arrays.ts';
import { ClosestPointBvh } from '../mesh/closest-point-bvh.ts';
import {
  computeFaceGeometry,
  distributeSamples,
  getDistance,
  interpolateAttribute,
  type SurfacePoints,
} from '../mesh/triangles.ts';
import { createMorphFilter } from './morph-source.ts';
import type { SimplifiedMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Weighted pairs of a point on a simplified mesh and a point on its source. */
export interface PointPairs {
  points: SurfacePoints;
  sourcePoints: SurfacePoints;
  sourcePositions: Float32Array;
  /** The surface area that each pair represents. */
  areas: Float32Array;
}

/** Samples of a simplified mesh, sorted by triangle, and the closest source point to each. */
export interface Correspondences extends PointPairs {
  /** The samples of triangle `t` are `offsets[t]` to `offsets[t + 1] - 1`. */
  offsets: Uint32Array;
  positions: Float32Array;
}

/** Sample spacing in world units, and the range of the sample count per triangle. */
export interface SampleDensity {
  spacing: number;
  minCount: number;
  maxCount: number;
}

/** `ClosestPointOptions.normalPenalty` for queries against the source, as a multiple of the LOD's error. */
export const NORMAL_PENALTY_SCALE = 2;
const DEVIATION_QUANTILE = 0.95;
/** The deviation is estimated from at most 2 to this power of the samples. */
const DEVIATION_SAMPLE_BITS = 10;
/** Increments of the R2 low-discrepancy sequence: the inverse of the plastic number, and its square. */
const R2_ALPHA = [0.754878, 0.56984];

export const computeSampleCounts = (
  mesh: SimplifiedMesh,
  { spacing, minCount, maxCount }: SampleDensity,
): Uint32Array =>
  Uint32Array.from(computeFaceGeometry(mesh).areas, (area) =>
    Math.min(Math.max(Math.round(area / spacing ** 2), minCount), maxCount),
  );

/** Projects `sampleCounts[t]` samples of each triangle `t` onto the source. `error` is the LOD's, in world units. */
export function findCorrespondences(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  sampleCounts: Uint32Array,
  error: number,
): Correspondences {
  const faces = computeFaceGeometry(mesh);
  const { offsets, triangles, barycentrics } = distributeSamples(mesh, sampleCounts);
  const points = { triangles, barycentrics };
  const positions = interpolateAttribute(mesh.positions, 3, mesh.indices, points);
  const normals = gather(faces.normals, 3, triangles);
  const areasPerSample = faces.areas.map((area, t) => area / sampleCounts[t]);

  const canMatch = createMatchFilter(source, mesh, true);
  const morphFilter = source.morphs && createMorphFilter(source.morphs, mesh, points, error);
  const filter =
    canMatch || morphFilter
      ? (sample: number, t: number) =>
          (!canMatch || canMatch(triangles[sample], t)) && (!morphFilter || morphFilter(sample, t))
      : undefined;
  const sourcePoints = source.bvh.findClosestPoints(positions, normals, {
    normalPenalty: error * NORMAL_PENALTY_SCALE,
    filter,
  });
  return {
    points,
    sourcePoints,
    sourcePositions: interpolateAttribute(source.positions, 3, source.indices, sourcePoints),
    areas: gather(areasPerSample, 1, triangles),
    offsets,
    positions,
  };
}

/**
 * Returns a test of whether a triangle of `mesh` may correspond to a source triangle, or undefined if any may.
 *
 * Rigid pieces on different joints never match, because they are close only in the bind pose. With `compareMaterials`,
 * nor do material classes: hair over a scalp must not take its color, nor a decal that of its surface.
 */
function createMatchFilter(source: SourceMesh, mesh: SimplifiedMesh, compareMaterials: boolean) {
  const { primitives, vertexPrimitives } = source;
  const { rigidJoints } = source.components;
  const classes = primitives.map(({ opaque, isOutline, isDecal }) =>
    compareMaterials ? +opaque | (+isOutline << 1) | (+isDecal << 2) : 0,
  );
  if (!rigidJoints && classes.every((materialClass) => materialClass === classes[0])) return undefined;
  return (triangle: number, sourceTriangle: number): boolean => {
    const a = mesh.sourceVertices[mesh.indices[triangle * 3]];
    const b = source.indices[sourceTriangle * 3];
    if (classes[vertexPrimitives[a]] !== classes[vertexPrimitives[b]]) return false;
    return !rigidJoints || rigidJoints[a] === rigidJoints[b] || rigidJoints[a] < 0 || rigidJoints[b] < 0;
  };
}

/** Estimates the 95th percentile of the distance from the samples to the source. */
export function estimateDeviation({ positions, sourcePositions, areas }: Correspondences): number {
  const stride = 1 + (areas.length >> DEVIATION_SAMPLE_BITS);
  const distances = new Float32Array(Math.ceil(areas.length / stride)).map((_, i) =>
    getDistance(positions, i * stride, sourcePositions, i * stride),
  );
  return computeQuantile(distances, DEVIATION_QUANTILE);
}

/**
 * Returns `forward` plus as many samples of the source, each paired with its closest point on `mesh`. These pull the mesh
 * toward features that it has lost, such as the thickness of a limb or the tip of a shoe.
 */
export function addReversePairs(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  forward: PointPairs,
  error: number,
): PointPairs {
  const sampleCount = forward.areas.length;
  if (sampleCount === 0) return forward;
  const { sourcePoints, totalArea } = sampleExposedSurface(source, sampleCount);
  const sourcePositions = interpolateAttribute(source.positions, 3, source.indices, sourcePoints);
  const sourceNormals = gather(source.faces.normals, 3, sourcePoints.triangles);
  const bvh = new ClosestPointBvh(mesh, createSequence(mesh.indices.length / 3));
  const canMatch = createMatchFilter(source, mesh, false);
  const filter = canMatch && ((sample: number, t: number) => canMatch(t, sourcePoints.triangles[sample]));
  const points = bvh.findClosestPoints(sourcePositions, sourceNormals, { normalPenalty: error, filter });
  const positions = interpolateAttribute(mesh.positions, 3, mesh.indices, points);
  // Robust weighting: a distant sample is on a feature that was removed entirely, and must not distort the rest.
  const areas = new Float32Array(sampleCount).map((_, i) =>
    filter && !filter(i, points.triangles[i])
      ? 0
      : totalArea / sampleCount / (1 + (getDistance(sourcePositions, i, positions, i) / error) ** 4),
  );
  return {
    points: concatPoints(forward.points, points),
    sourcePoints: concatPoints(forward.sourcePoints, sourcePoints),
    sourcePositions: concat([forward.sourcePositions, sourcePositions]),
    areas: concat([forward.areas, areas]),
  };
}

export const concatPoints = (a: SurfacePoints, b: SurfacePoints): SurfacePoints => ({
  triangles: concat([a.triangles, b.triangles]),
  barycentrics: concat([a.barycentrics, b.barycentrics]),
});

/** Stratified sampling: each point represents an equal fraction of the exposed area. */
function sampleExposedSurface({ cumulativeExposedAreas }: SourceMesh, sampleCount: number) {
  const totalArea = cumulativeExposedAreas[cumulativeExposedAreas.length - 1];
  const triangles = new Uint32Array(sampleCount);
  const barycentrics = new Float32Array(sampleCount * 3);
  for (let i = 0, t = 0; i < sampleCount; i++) {
    while (cumulativeExposedAreas[t] < ((i + 0.5) * totalArea) / sampleCount) t++;
    const radial = Math.sqrt((i * R2_ALPHA[0]) % 1);
    const lateral = (i * R2_ALPHA[1]) % 1;
    triangles[i] = t;
    barycentrics[i * 3] = 1 - radial;
    barycentrics[i * 3 + 1] = radial * (1 - lateral);
    barycentrics[i * 3 + 2] = radial * lateral;
  }
  return { sourcePoints: { triangles, barycentrics }, totalArea };
}
