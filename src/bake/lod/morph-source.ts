/**
 * What the LODs of a part need to know about morph targets that deform it substantially, such as the frames of a
 * galloping horse. The LODs of other parts ignore their morph targets, and take each delta from a source vertex.
 */
import { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import { concat, gather, hashToUnitInterval } from '../mesh/arrays.ts';
import { getTrianglePrimitive, type PartMesh } from '../mesh/part-mesh.ts';
import { computeFaceGeometry, getCornerTriangle, interpolateAttribute, type SurfacePoints } from '../mesh/triangles.ts';
import { computeMaxMorphDeltas, findPeakWeights } from '../morphs.ts';
import type { AnimatedPart } from '../poses/frames.ts';
import type { LodMorphs, MorphTarget } from '../types.ts';
import { addMorphDeltas, applyReferenceShape, type WeightedTarget } from './reference-shape.ts';

/** In millimeters. A smaller displacement by a clip, such as a smile, deforms a simplified mesh accurately enough. */
const MIN_ANIMATED_DISPLACEMENT = 40;
/** In millimeters. A target that no clip animates is a body shape, unless it moves a vertex this far. */
const MIN_STATIC_DISPLACEMENT = 250;
/** In millimeters. The embedding omits motion below this. */
const EMBEDDING_TOLERANCE = 4;
const MAX_EMBEDDING_RANK = 24;
export const EMBEDDING_SIZE = 4;
/** In millimeters of the embedding. Coincident vertices that are farther apart in it must not be welded. */
const MAX_WELD_DISTANCE = 10;
/** Moves a vertex by a few float32 ULPs at `MAX_WELD_DISTANCE`, and by far less than a pixel at any distance. */
const SEPARATION_SCALE = 2 ** -14;
/** A triangle with less than this fraction of its area in the reference shape takes its normal from that shape. */
const DEGENERATE_AREA_RATIO = 1e-4;
/** The uncertainty of a simplified triangle's embedding, as multiples of its radius and of the LOD's error. */
const MATCH_TOLERANCE = { radiusScale: 0.5, errorScale: 2 };

/** The morph targets of a part. It is structured-cloneable. */
export interface PartMorphs {
  /** Indexed by primitive, then by target. */
  targets: MorphTarget[][];
  /** For each target, the weight up to which the LODs must preserve it, or 0 if it is too small to matter. */
  peakWeights: number[];
}

/** The morph targets of a `SourceMesh`. */
export interface SourceMorphs {
  /** By target: a delta for each vertex. */
  positionDeltas: Float32Array[];
  /** The normal of each triangle in the base shape. */
  faceNormals: Float32Array;
  /** By target: a delta for each vertex, and then for each flat-shaded triangle. Null if no normal changes. */
  normalDeltas: Float32Array[] | null;
  /** For each corner of the mesh, the index of its normal delta. */
  normalIndices: Uint32Array;
  /** The targets that the positions of the `SourceMesh` include. See reference-shape.ts. */
  referenceTargets: WeightedTarget[];
  /**
   * `EMBEDDING_SIZE` floats per vertex, in world units. It is linear in the deltas, so a mesh that interpolates it
   * accurately also interpolates every target accurately.
   */
  embedding: Float32Array;
  /** Bounds each triangle in the embedding. */
  triangleBounds: EmbeddingBounds;
}

interface EmbeddingBounds {
  centers: Float32Array;
  radii: Float32Array;
}

/** Returns null if no target deforms the part substantially. */
export function getPartMorphs(part: AnimatedPart, unitsPerMillimeter: number): PartMorphs | null {
  const clipWeights = findPeakWeights([part.frameMorphWeights], part.morphNames.length);
  const peakWeights = computeMaxMorphDeltas(part).map((maxDelta, target) => {
    const weight = clipWeights[target];
    if (maxDelta > MIN_STATIC_DISPLACEMENT * unitsPerMillimeter) return weight || 1;
    return maxDelta * Math.abs(weight) > MIN_ANIMATED_DISPLACEMENT * unitsPerMillimeter ? weight : 0;
  });
  if (peakWeights.every((weight) => weight === 0)) return null;
  return { targets: part.primitives.map(({ morphTargets }) => morphTargets), peakWeights };
}

/** Also moves `mesh.positions` to the reference shape, in place. `restoreBaseShape` reverses that for a LOD. */
export function prepareMorphs(mesh: PartMesh, morphs: PartMorphs, unitsPerMillimeter: number): SourceMorphs {
  const { targets, peakWeights } = morphs;
  const positionDeltas = peakWeights.map((_, target) => concat(targets.map((list) => list[target].positions)));
  const embedding = computeEmbedding(positionDeltas, peakWeights, EMBEDDING_TOLERANCE * unitsPerMillimeter);
  const basePositions = mesh.positions.slice();
  const referenceTargets = applyReferenceShape(mesh, positionDeltas, peakWeights);
  separateCoincidentVertices(mesh.positions, embedding, MAX_WELD_DISTANCE * unitsPerMillimeter);
  return {
    positionDeltas,
    ...computeMorphNormals(mesh, basePositions, targets, positionDeltas),
    referenceTargets,
    embedding,
    triangleBounds: computeEmbeddingBounds(embedding, mesh.indices),
  };
}

/** Moves the `positions` of a LOD from the reference shape to the base shape, in place. */
export function restoreBaseShape(
  positions: Float32Array,
  sourceVertices: Uint32Array,
  fitted: LodMorphs | undefined,
  { referenceTargets, positionDeltas }: SourceMorphs,
): void {
  for (const { target, weight } of referenceTargets) {
    const deltas = fitted
      ? gather(fitted.targets[target].positions, 3, fitted.deltaIndices)
      : gather(positionDeltas[target], 3, sourceVertices);
    addMorphDeltas(positions, deltas, -weight);
  }
}

/** As in three.js, a flat-shaded triangle's normal follows its vertices, and any other only its morph normals. */
function computeMorphNormals(
  mesh: PartMesh,
  basePositions: Float32Array,
  targets: MorphTarget[][],
  positionDeltas: Float32Array[],
): Pick<SourceMorphs, 'faceNormals' | 'normalDeltas' | 'normalIndices'> {
  const { indices, primitives } = mesh;
  const referenceFaces = computeFaceGeometry(mesh);
  const computeFaceNormals = (positions: Float32Array) => {
    const { normals, areas } = computeFaceGeometry({ positions, indices });
    for (let t = 0; t < areas.length; t++) {
      if (areas[t] < referenceFaces.areas[t] * DEGENERATE_AREA_RATIO)
        normals.set(referenceFaces.normals.subarray(t * 3, t * 3 + 3), t * 3);
    }
    return normals;
  };
  const faceNormals = computeFaceNormals(basePositions);
  const normalIndices = indices.map((vertex, corner) => {
    const t = getCornerTriangle(corner);
    return getTrianglePrimitive(mesh, t).flatShaded ? basePositions.length / 3 + t : vertex;
  });

  const hasFlatShading = primitives.some(({ flatShaded }) => flatShaded);
  const computeNormalDeltas = (deltas: Float32Array, target: number) => {
    const arrays = targets.map((list) => list[target].normals ?? new Float32Array(list[target].positions.length));
    if (hasFlatShading) {
      const morphedNormals = computeFaceNormals(addMorphDeltas(basePositions.slice(), deltas, 1));
      arrays.push(addMorphDeltas(morphedNormals, faceNormals, -1));
    }
    return concat(arrays);
  };
  const hasNormalDeltas = hasFlatShading || targets.flat().some(({ normals }) => normals);
  return { faceNormals, normalDeltas: hasNormalDeltas ? positionDeltas.map(computeNormalDeltas) : null, normalIndices };
}

/**
 * Treats each axis of each target as a scalar field over the vertices, and finds a basis for those fields by Gaussian
 * elimination with complete pivoting. Each field is then a sum of basis fields with coefficients of at most 1, so the
 * result has the magnitude of the largest motion, however many similar targets there are. The basis is randomly
 * projected to `EMBEDDING_SIZE` dimensions.
 */
function computeEmbedding(positionDeltas: Float32Array[], peakWeights: number[], tolerance: number): Float32Array {
  const vertexCount = positionDeltas[0].length / 3;
  const fields = positionDeltas.flatMap((deltas, target) =>
    (peakWeights[target] !== 0 ? [0, 1, 2] : []).map((axis) => {
      const field = new Float32Array(vertexCount);
      for (let vertex = 0; vertex < vertexCount; vertex++)
        field[vertex] = deltas[vertex * 3 + axis] * peakWeights[target];
      return field;
    }),
  );
  const embedding = new Float32Array(vertexCount * EMBEDDING_SIZE);
  for (let rank = 0; rank < MAX_EMBEDDING_RANK; rank++) {
    const pivot = findPivot(fields);
    if (pivot.magnitude <= tolerance) break;
    const [basis] = fields.splice(pivot.field, 1);
    for (const field of fields) {
      const factor = field[pivot.vertex] / basis[pivot.vertex];
      for (let vertex = 0; vertex < vertexCount; vertex++) field[vertex] -= factor * basis[vertex];
    }
    const direction = getProjectionDirection(rank);
    for (let i = 0; i < embedding.length; i++)
      embedding[i] += basis[Math.floor(i / EMBEDDING_SIZE)] * direction[i % EMBEDDING_SIZE];
  }
  return embedding;
}

function findPivot(fields: Float32Array[]): { field: number; vertex: number; magnitude: number } {
  let pivot = { field: 0, vertex: 0, magnitude: 0 };
  fields.forEach((values, field) => {
    let vertex = 0;
    for (let i = 1; i < values.length; i++) if (Math.abs(values[i]) > Math.abs(values[vertex])) vertex = i;
    if (Math.abs(values[vertex]) > pivot.magnitude) pivot = { field, vertex, magnitude: Math.abs(values[vertex]) };
  });
  return pivot;
}

/** Returns a unit vector. The first basis fields are the largest, and get an axis each. */
function getProjectionDirection(rank: number): number[] {
  const direction = Array.from({ length: EMBEDDING_SIZE }, (_, k) =>
    rank < EMBEDDING_SIZE ? Number(k === rank) : hashToUnitInterval(rank * EMBEDDING_SIZE + k) - 0.5,
  );
  return direction.map((value) => value / Math.hypot(...direction));
}

function getEmbeddingDistance(a: Float32Array, i: number, b: Float32Array, j: number): number {
  let sum = 0;
  for (let k = 0; k < EMBEDDING_SIZE; k++) sum += (a[i * EMBEDDING_SIZE + k] - b[j * EMBEDDING_SIZE + k]) ** 2;
  return Math.sqrt(sum);
}

function computeEmbeddingBounds(embedding: Float32Array, indices: Uint32Array): EmbeddingBounds {
  const radii = new Float32Array(indices.length / 3);
  const centers = new Float32Array(radii.length * EMBEDDING_SIZE);
  indices.forEach((vertex, corner) => {
    const offset = getCornerTriangle(corner) * EMBEDDING_SIZE;
    for (let k = 0; k < EMBEDDING_SIZE; k++) centers[offset + k] += embedding[vertex * EMBEDDING_SIZE + k] / 3;
  });
  indices.forEach((vertex, corner) => {
    const t = getCornerTriangle(corner);
    radii[t] = Math.max(radii[t], getEmbeddingDistance(centers, t, embedding, vertex));
  });
  return { centers, radii };
}

/**
 * Moves apart, in place, the vertices that coincide in the base shape but not in a target, because the simplifiers weld
 * by position. Vertices with equal deltas stay coincident.
 */
function separateCoincidentVertices(positions: Float32Array, embedding: Float32Array, maxWeldDistance: number): void {
  MeshoptSimplifier.generatePositionRemap(positions, 3).forEach((welded, vertex) => {
    if (getEmbeddingDistance(embedding, vertex, embedding, welded) <= maxWeldDistance) return;
    for (let k = 0; k < EMBEDDING_SIZE; k++) {
      const difference = embedding[vertex * EMBEDDING_SIZE + k] - embedding[welded * EMBEDDING_SIZE + k];
      positions[vertex * 3 + (k % 3)] += difference * SEPARATION_SCALE;
    }
  });
}

/**
 * Returns a closest-point filter that matches each of `points` on a simplified mesh only with the source triangles that
 * move as it does: a folded wing must not take the deltas or the color of the body. `error` is the LOD's.
 */
export function createMorphFilter(
  { embedding, triangleBounds: { centers, radii } }: SourceMorphs,
  { sourceVertices, indices }: { sourceVertices: Uint32Array; indices: Uint32Array },
  points: SurfacePoints,
  error: number,
): (point: number, triangle: number) => boolean {
  const sourceIndices = gather(sourceVertices, 1, indices);
  const pointEmbedding = interpolateAttribute(embedding, EMBEDDING_SIZE, sourceIndices, points);
  const tolerances = computeEmbeddingBounds(embedding, sourceIndices).radii.map(
    (radius) => radius * MATCH_TOLERANCE.radiusScale + error * MATCH_TOLERANCE.errorScale,
  );
  return (point, t) =>
    getEmbeddingDistance(pointEmbedding, point, centers, t) <= radii[t] + tolerances[points.triangles[point]];
}
