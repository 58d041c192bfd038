import { createSequence, gather } from '../mesh/arrays.ts';
import type { SkinnedGeometry } from '../types.ts';
import type { SourceMesh } from './source-mesh.ts';

/** One LOD of one part, before it is split into primitives and triangle groups. */
export interface SimplifiedMesh extends SkinnedGeometry {
  /** The `SourceMesh` vertex that each vertex derives from. */
  sourceVertices: Uint32Array;
  /** Values of `SourceMesh.positionRemap`. Vertices with the same id must keep the same position. */
  positionIds: Uint32Array;
}

type VertexData = Omit<SimplifiedMesh, 'indices'>;

/** The only constructor of `SimplifiedMesh`, so that all have one hidden class and the hot loops stay monomorphic. */
export function createSimplifiedMesh(
  { positions, normals, uvs, joints, weights, sourceVertices, positionIds }: VertexData,
  indices: Uint32Array,
): SimplifiedMesh {
  return { positions, normals, uvs, joints, weights, sourceVertices, positionIds, indices };
}

export function gatherVertices(data: VertexData, vertices: Uint32Array): VertexData {
  return {
    positions: gather(data.positions, 3, vertices),
    normals: gather(data.normals, 3, vertices),
    uvs: gather(data.uvs, 2, vertices),
    joints: gather(data.joints, 4, vertices),
    weights: gather(data.weights, 4, vertices),
    sourceVertices: gather(data.sourceVertices, 1, vertices),
    positionIds: gather(data.positionIds, 1, vertices),
  };
}

/** Returns a copy with only the vertices that `indices` references, in order of first use. */
export function compactMesh(data: VertexData, indices: Uint32Array): SimplifiedMesh {
  // The new index plus 1, or 0 for an unused vertex.
  const remap = new Uint32Array(data.sourceVertices.length);
  const usedVertices: number[] = [];
  const newIndices = new Uint32Array(indices.length);
  for (let i = 0; i < indices.length; i++) {
    remap[indices[i]] ||= usedVertices.push(indices[i]);
    newIndices[i] = remap[indices[i]] - 1;
  }
  return createSimplifiedMesh(gatherVertices(data, new Uint32Array(usedVertices)), newIndices);
}

/** Returns the unsimplified source as a `SimplifiedMesh` that shares its arrays. */
export function wrapSourceMesh(source: SourceMesh): SimplifiedMesh {
  const { positionRemap, indices } = source;
  return createSimplifiedMesh(
    { ...source, sourceVertices: createSequence(positionRemap.length), positionIds: positionRemap },
    indices,
  );
}

/** Maps each vertex to the first vertex with the same position id, and returns that map with the remapped indices. */
export function weldVertices(source: SourceMesh, { positionIds, indices }: SimplifiedMesh) {
  // The first vertex plus 1, or 0 for an id that has not occurred.
  const firstVertices = new Uint32Array(source.positionRemap.length);
  const positionRemap = positionIds.map((id, vertex) => {
    firstVertices[id] ||= vertex + 1;
    return firstVertices[id] - 1;
  });
  return { positionRemap, weldedIndices: indices.map((vertex) => positionRemap[vertex]) };
}
