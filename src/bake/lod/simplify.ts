import { MeshoptSimplifier, type SimplifierFlags } from 'meshoptimizer/simplifier';
import { FACIAL } from '../layers/analyze.ts';
import { concat, createSequence, gather, hashToUnitInterval } from '../mesh/arrays.ts';
import { EdgeCollapseSimplifier } from '../mesh/edge-collapse.ts';
import { computeBounds, normalizeVectors, type TriangleMesh } from '../mesh/triangles.ts';
import { getDetailSize } from './details.ts';
import { EMBEDDING_SIZE } from './morph-source.ts';
import { haveSameUvs } from './secondary-uvs.ts';
import { compactMesh, createSimplifiedMesh, type SimplifiedMesh, wrapSourceMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

export interface SimplifyTarget {
  /** In world units. Ignored if `targetRatio` is set. */
  targetError: number;
  /** Fraction of the triangles to keep, or null to simplify by error. */
  targetRatio: number | null;
  /** World units per pixel at the LOD's screen height. */
  pixelSize: number;
}

/** Vertex attribute layout for meshoptimizer: normal (3), skin embedding (4), UV (2) and color (3). */
const ATTRIBUTE_STRIDE = 12;
const SKIN_OFFSET = 3;
const UV_OFFSET = 7;
const COLOR_OFFSET = 9;

/** Cost of a unit change in each attribute, relative to a displacement by the triangle's width. */
const ATTRIBUTE_WEIGHTS = { normal: 0.2, skin: 0.5, uv: 3, color: 1 };
/** The base mesh of the merged LODs preserves only normals and skin weights. */
const MERGED_BASE_WEIGHTS = [0.2, 0.2, 0.2, 0.8, 0.8, 0.8, 0.8];
/** Bounds the UV weight of a part whose UVs span a tiny range. */
const MIN_UV_EXTENT = 1 / 64;
/** About √3, which gives four components that are uniform in [-0.5, 0.5) an expected length of 1. */
const JOINT_EMBEDDING_SCALE = 1.7;

/** In millimeters. `simplifyLocked` locks the vertices that are this close to a layer beneath. */
const MAX_LOCKED_LAYER_GAP = 6;
/** Error of the base mesh of the merged LODs, in millimeters. */
const MERGED_BASE_ERROR = 6;
/** Assumed displacement, in a typical pose, of a vertex that is skinned to the wrong joint, in millimeters. */
const WRONG_JOINT_DISPLACEMENT = 40;
/** The face is simplified to this fraction of a per-part LOD's error. */
const FACIAL_ERROR_SCALE = 0.65;
/** The face is simplified to this many millimeters less than a merged LOD's error. */
const FACIAL_ERROR_BIAS = 9;
/** Maximum error of a detail in a per-part LOD, in pixels. */
const MAX_DETAIL_ERROR_PIXELS = 0.7;
/** Maximum error of a detail in a merged LOD, as a fraction of its size. A disk keeps about seven sides. */
const MAX_DETAIL_ERROR_RATIO = 0.2;

/** `meshopt_SimplifyVertex_Lock` and `meshopt_SimplifyVertex_Protect`. */
const VERTEX_LOCK = 1;
const VERTEX_PROTECT = 2;

/** A copy of the source's vertices and a subset of its triangles, which `simplifyInPlace` modifies. */
interface MutableMesh extends TriangleMesh {
  attributes: Float32Array;
}

/** Interleaves the attributes that simplification preserves. */
export function buildAttributes(source: SourceMesh): Float32Array {
  const { normals, uvs, joints, weights, primitives, vertexPrimitives, baseVertices, morphs } = source;
  const attributes = new Float32Array(vertexPrimitives.length * ATTRIBUTE_STRIDE);
  for (let vertex = 0, offset = 0; vertex < vertexPrimitives.length; vertex++, offset += ATTRIBUTE_STRIDE) {
    const { colors } = primitives[vertexPrimitives[vertex]];
    const primitiveVertex = vertex - baseVertices[vertexPrimitives[vertex]];
    for (let k = 0; k < 3; k++) {
      attributes[offset + k] = normals[vertex * 3 + k];
      // The square root approximates a perceptual scale.
      if (colors) attributes[offset + COLOR_OFFSET + k] = Math.sqrt(Math.max(0, colors[primitiveVertex * 4 + k]));
    }
    attributes[offset + UV_OFFSET] = uvs[vertex * 2];
    attributes[offset + UV_OFFSET + 1] = uvs[vertex * 2 + 1];
    // Random projection: each joint maps to a 4D vector, so a change to any skin weight changes these four components.
    for (let i = vertex * 4; i < vertex * 4 + 4 && weights[i] > 0; i++) {
      for (let k = 0; k < 4; k++) {
        attributes[offset + SKIN_OFFSET + k] +=
          weights[i] * (hashToUnitInterval(joints[i] * 4 + k) - 0.5) * JOINT_EMBEDDING_SCALE;
      }
    }
    // The embedding of the morph targets measures displacement too, so it shares those components.
    for (let k = 0; morphs && k < EMBEDDING_SIZE; k++) {
      attributes[offset + SKIN_OFFSET + k] +=
        morphs.embedding[vertex * EMBEDDING_SIZE + k] / (WRONG_JOINT_DISPLACEMENT * source.unitsPerMillimeter);
    }
  }
  return attributes;
}

/** Simplifies to a subset of the source vertices, and keeps all those that have another layer directly beneath. */
export function simplifyLocked(source: SourceMesh, attributes: Float32Array, target: SimplifyTarget): SimplifiedMesh {
  const { layerGaps } = source.layerAnalysis;
  const vertexLocks = protectSeams(source).map((lock, vertex) =>
    layerGaps[vertex] > 0 && layerGaps[vertex] <= MAX_LOCKED_LAYER_GAP ? VERTEX_LOCK : lock,
  );
  const [indices] = MeshoptSimplifier.simplifyWithAttributes(
    source.indices,
    source.positions,
    3,
    attributes,
    ATTRIBUTE_STRIDE,
    getAttributeWeights(source),
    vertexLocks,
    ...getTargetArguments(source.indices, target),
    ['ErrorAbsolute', 'Permissive'],
  );
  return compactMesh(wrapSourceMesh(source), indices);
}

/** Simplifies with vertex updates, and preserves the source's UV mapping. `unlockSeams` allows collapses across seams. */
export function simplifyMoving(
  source: SourceMesh,
  attributes: Float32Array,
  target: SimplifyTarget,
  unlockSeams: boolean,
): SimplifiedMesh {
  const vertexLocks = unlockSeams ? new Uint8Array(source.positionRemap.length) : protectSeams(source);
  const { flags } = source.layerAnalysis;
  const visibleIndices = getVisibleIndices(source);
  const createMesh = (indices: Uint32Array) => ({
    positions: source.positions.slice(),
    indices,
    attributes: attributes.slice(),
  });
  const weights = getAttributeWeights(source);

  const isDetail = (vertex: number) =>
    target.targetRatio === null && getDetailSize(source.components, vertex, target.pixelSize) > 0;
  const details = createMesh(visibleIndices.filter(isDetail));
  if (details.indices.length) {
    const targetError = Math.min(target.targetError * FACIAL_ERROR_SCALE, MAX_DETAIL_ERROR_PIXELS * target.pixelSize);
    simplifyInPlace(details, weights, vertexLocks, { ...target, targetError }, ['RegularizeLight']);
  }

  const mesh = createMesh(visibleIndices);
  if (flags.some((flag) => flag & FACIAL)) {
    // Simplify the face alone to a lower error, then lock it.
    const facialLocks = vertexLocks.map((lock, vertex) => (flags[vertex] & FACIAL ? lock : VERTEX_LOCK));
    const facialTarget = { ...target, targetError: target.targetError * FACIAL_ERROR_SCALE };
    simplifyInPlace(mesh, weights, facialLocks, facialTarget, ['RegularizeLight']);
    for (let vertex = 0; vertex < vertexLocks.length; vertex++)
      if (flags[vertex] & FACIAL) vertexLocks[vertex] = VERTEX_LOCK;
  }
  simplifyInPlace(mesh, weights, vertexLocks, target, ['RegularizeLight']);

  // Details are whole components, so their more accurate version replaces them without cracks.
  for (const vertex of details.indices) {
    mesh.positions.set(details.positions.subarray(vertex * 3, (vertex + 1) * 3), vertex * 3);
    const offset = vertex * ATTRIBUTE_STRIDE;
    mesh.attributes.set(details.attributes.subarray(offset, offset + ATTRIBUTE_STRIDE), offset);
  }
  mesh.indices = concat([mesh.indices.filter((vertex) => !isDetail(vertex)), details.indices]);
  return toSimplifiedMesh(source, mesh);
}

/**
 * Returns an incremental simplifier for the merged LODs, which resample colors and normals and so can ignore seams.
 * It restarts if `targetError` decreases from one call to the next.
 *
 * @param baseErrorScale Factor on `MERGED_BASE_ERROR`, which would remove the thinnest limbs from all merged LODs.
 */
export function createMergedSimplifier(
  source: SourceMesh,
  attributes: Float32Array,
  baseErrorScale: number,
): (target: SimplifyTarget) => SimplifiedMesh {
  const { unitsPerMillimeter, layerAnalysis } = source;
  const base = buildMergedBase(source, attributes, MERGED_BASE_ERROR * baseErrorScale * unitsPerMillimeter);
  const skinAttributes = new Float32Array(base.joints.length).map((_, i) => {
    const embedding = attributes[base.sourceVertices[i >> 2] * ATTRIBUTE_STRIDE + SKIN_OFFSET + (i & 3)];
    return embedding * WRONG_JOINT_DISPLACEMENT * unitsPerMillimeter;
  });
  const errorBiases = Float32Array.from(base.sourceVertices, (vertex) =>
    layerAnalysis.flags[vertex] & FACIAL ? FACIAL_ERROR_BIAS * unitsPerMillimeter : 0,
  );
  let simplifier: EdgeCollapseSimplifier;
  let previousError = Infinity;
  return ({ targetError, pixelSize }) => {
    if (targetError < previousError) simplifier = new EdgeCollapseSimplifier(base, skinAttributes, errorBiases);
    previousError = targetError;
    const maxErrors = Float32Array.from(
      base.sourceVertices,
      (vertex) => getDetailSize(source.components, vertex, pixelSize) * MAX_DETAIL_ERROR_RATIO || Infinity,
    );
    const indices = simplifier.simplify(targetError, maxErrors);
    return compactMesh(createSimplifiedMesh({ ...base, positions: simplifier.positions }, indices), indices);
  };
}

/** Default meshoptimizer simplification: positions only, and no vertex updates. */
export function simplifyBaseline(source: SourceMesh, target: SimplifyTarget): SimplifiedMesh {
  const targetArguments = getTargetArguments(source.indices, target);
  const [indices] = MeshoptSimplifier.simplify(source.indices, source.positions, 3, ...targetArguments, [
    'ErrorAbsolute',
  ]);
  return compactMesh(wrapSourceMesh(source), indices);
}

/** Welds the source, drops outlines, and pre-simplifies it with meshoptimizer. */
function buildMergedBase(source: SourceMesh, attributes: Float32Array, targetError: number): SimplifiedMesh {
  const { positionRemap, primitives, vertexPrimitives } = source;
  const normals = new Float32Array(source.normals.length);
  for (let i = 0; i < normals.length; i++) normals[positionRemap[Math.floor(i / 3)] * 3 + (i % 3)] += source.normals[i];
  normalizeVectors(normals);
  const weldedAttributes = attributes.slice();
  for (let i = 0; i < normals.length; i++)
    weldedAttributes[Math.floor(i / 3) * ATTRIBUTE_STRIDE + (i % 3)] = normals[i];
  const indices = getVisibleIndices(source)
    .filter((vertex) => !primitives[vertexPrimitives[vertex]].isOutline)
    .map((vertex) => positionRemap[vertex]);
  const mesh = { positions: source.positions.slice(), indices, attributes: weldedAttributes };
  simplifyInPlace(mesh, MERGED_BASE_WEIGHTS, null, { targetError, targetRatio: null }, []);
  return toSimplifiedMesh(source, mesh);
}

/** Returns the indices of the triangles that are visible in at least one outfit. */
function getVisibleIndices({ indices, visibility }: SourceMesh): Uint32Array {
  const { lengths } = visibility.observed;
  const triangles = createSequence(indices.length / 3).filter((t) => lengths[t * 2] + lengths[t * 2 + 1]);
  return gather(indices, 3, triangles);
}

function simplifyInPlace(
  mesh: MutableMesh,
  weights: number[],
  vertexLocks: Uint8Array | null,
  target: Omit<SimplifyTarget, 'pixelSize'>,
  flags: SimplifierFlags[],
): void {
  const [indexCount] = MeshoptSimplifier.simplifyWithUpdate(
    mesh.indices,
    mesh.positions,
    3,
    mesh.attributes,
    ATTRIBUTE_STRIDE,
    weights,
    vertexLocks,
    ...getTargetArguments(mesh.indices, target),
    ['ErrorAbsolute', 'Permissive', ...flags],
  );
  mesh.indices = mesh.indices.subarray(0, indexCount);
}

/** Compacts the mesh, and reads back the normals and UVs that the simplifier updated. */
function toSimplifiedMesh(source: SourceMesh, { positions, indices, attributes }: MutableMesh): SimplifiedMesh {
  const mesh = compactMesh(createSimplifiedMesh({ ...wrapSourceMesh(source), positions }, indices), indices);
  mesh.sourceVertices.forEach((sourceVertex, vertex) => {
    const offset = sourceVertex * ATTRIBUTE_STRIDE;
    for (let k = 0; k < 3; k++) mesh.normals[vertex * 3 + k] = attributes[offset + k];
    for (let k = 0; k < 2; k++) mesh.uvs[vertex * 2 + k] = attributes[offset + UV_OFFSET + k];
  });
  normalizeVectors(mesh.normals);
  return mesh;
}

const getTargetArguments = (
  indices: Uint32Array,
  { targetError, targetRatio }: Omit<SimplifyTarget, 'pixelSize'>,
): [targetIndexCount: number, targetError: number] =>
  targetRatio === null ? [0, targetError] : [Math.floor((indices.length / 3) * targetRatio) * 3, Infinity];

function getAttributeWeights({ primitives }: SourceMesh): number[] {
  const { normal, skin } = ATTRIBUTE_WEIGHTS;
  // Normalize by the UV extent: quantized files compress their UVs and restore them with a texture transform.
  const texturedUvs = primitives.flatMap(({ textured, uvs }) => (textured ? [uvs] : []));
  const uvExtent = computeBounds(texturedUvs, 2).extent;
  const uv = uvExtent > 0 ? ATTRIBUTE_WEIGHTS.uv / Math.max(uvExtent, MIN_UV_EXTENT) : 0;
  const color = primitives.some(({ colors }) => colors) ? ATTRIBUTE_WEIGHTS.color : 0;
  return [normal, normal, normal, skin, skin, skin, skin, uv, uv, color, color, color];
}

/** Returns vertex locks that protect UV seams and material boundaries. */
function protectSeams(source: SourceMesh): Uint8Array {
  const { positionRemap, primitives, vertexPrimitives } = source;
  const vertexLocks = new Uint8Array(positionRemap.length);
  positionRemap.forEach((welded, vertex) => {
    const primitive = vertexPrimitives[vertex];
    const isSamePrimitive = vertexPrimitives[welded] === primitive;
    if (isSamePrimitive && (!primitives[primitive].textured || haveSameUvs(source, welded, vertex))) return;
    vertexLocks[vertex] = VERTEX_PROTECT;
    vertexLocks[welded] = VERTEX_PROTECT;
  });
  return vertexLocks;
}
