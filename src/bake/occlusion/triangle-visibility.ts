import { getTrianglePrimitive, type PartMesh } from '../mesh/part-mesh.ts';
import { getEdgeLength } from '../mesh/triangles.ts';
import { MAX_OCCLUDER_SETS } from '../types.ts';
import { type BitsetLists, createBitsetLists, mergeList, setAlwaysVisible } from './bitset-lists.ts';
import type { OccluderSets } from './sample-occlusion.ts';

/** Visibility conditions of a part's source triangles. List `2t` is the front of triangle `t`, and `2t + 1` its back. */
export interface TriangleVisibility {
  /** From all views, dilated by a margin. A triangle deep in a fold or inside a mouth is never visible. */
  observed: BitsetLists;
  /** From frontal views only, for characters a few pixels tall. It excludes legs far up inside a coat, for example. */
  frontal: BitsetLists;
  /** For close-ups: a triangle that no view reached inherits the condition of the nearest vertex that one did. */
  conservative: BitsetLists;
  /** 1 for each triangle that is not self-occluded in at least one view. */
  isExposed: Uint8Array;
}

/** Returns the visibility for a bake without occlusion culling. */
export function createFullVisibility(mesh: PartMesh): TriangleVisibility {
  const triangleCount = mesh.indices.length / 3;
  const lists = createBitsetLists(triangleCount * 2, 1, 1);
  for (let t = 0; t < triangleCount; t++) {
    setAlwaysVisible(lists, t * 2);
    if (getTrianglePrimitive(mesh, t).doubleSided) setAlwaysVisible(lists, t * 2 + 1);
  }
  return { observed: lists, frontal: lists, conservative: lists, isExposed: new Uint8Array(triangleCount).fill(1) };
}

/**
 * Merges the occluder sets of a part's samples into its triangles.
 *
 * @param positionRemap The first vertex with the same position, for each vertex.
 * @param margin Distance past the last exposed vertex that stays visible, because an unsampled pose may open a fold.
 */
export function computeTriangleVisibility(
  mesh: PartMesh,
  positionRemap: Uint32Array,
  sampleTriangles: Uint32Array,
  occluderSets: OccluderSets[],
  margin: number,
): TriangleVisibility {
  const { indices } = mesh;
  const frontalSamples = occluderSets.map(({ frontal }) => frontal);
  const allSamples = [...frontalSamples, ...occluderSets.map(({ grazing }) => grazing)];
  const frontal = mergeSamples(mesh, sampleTriangles, frontalSamples).triangleLists;
  const { vertexLists, triangleLists: observed } = mergeSamples(mesh, sampleTriangles, allSamples);
  const { nearestVertices, distances } = findNearestExposedVertices(mesh, positionRemap, vertexLists);
  const conservative = structuredClone(observed);
  const isExposed = new Uint8Array(indices.length / 3);

  for (let t = 0; t < isExposed.length; t++) {
    isExposed[t] = observed.lengths[t * 2] || observed.lengths[t * 2 + 1] ? 1 : 0;
    if (isExposed[t]) continue;
    const sideCount = getTrianglePrimitive(mesh, t).doubleSided ? 2 : 1;
    for (let corner = t * 3; corner < t * 3 + 3; corner++) {
      const vertex = positionRemap[indices[corner]];
      if (distances[vertex] === Infinity) setAlwaysVisible(conservative, t * 2);
      for (let side = 0; side < sideCount && distances[vertex] < Infinity; side++) {
        const nearestList = nearestVertices[vertex] * 2 + side;
        mergeList(conservative, t * 2 + side, vertexLists, nearestList);
        if (distances[vertex] <= margin) mergeList(observed, t * 2 + side, vertexLists, nearestList);
      }
    }
  }
  return { observed, frontal, conservative, isExposed };
}

/** Returns front and back lists for each vertex, and for each triangle from its vertices and interior samples. */
function mergeSamples(mesh: PartMesh, sampleTriangles: Uint32Array, sampleLists: BitsetLists[]) {
  const { indices } = mesh;
  const vertexCount = mesh.positions.length / 3;
  const triangleCount = indices.length / 3;
  const sampleCount = vertexCount + sampleTriangles.length;
  const sideCount = sampleLists[0].lengths.length / sampleCount;
  const vertexLists = createBitsetLists(vertexCount * 2, sampleLists[0].wordCount, MAX_OCCLUDER_SETS);
  const triangleLists = createBitsetLists(triangleCount * 2, sampleLists[0].wordCount, MAX_OCCLUDER_SETS);
  for (let sample = 0; sample < sampleCount; sample++) {
    const [target, index] =
      sample < vertexCount ? [vertexLists, sample] : [triangleLists, sampleTriangles[sample - vertexCount]];
    for (const source of sampleLists) {
      for (let side = 0; side < sideCount; side++)
        mergeList(target, index * 2 + side, source, sample * sideCount + side);
    }
  }
  for (let t = 0; t < triangleCount; t++) {
    for (let side = 0; side < sideCount; side++) {
      for (let k = 0; k < 3; k++) mergeList(triangleLists, t * 2 + side, vertexLists, indices[t * 3 + k] * 2 + side);
    }
    if (!getTrianglePrimitive(mesh, t).doubleSided) triangleLists.lengths[t * 2 + 1] = 0;
  }
  return { vertexLists, triangleLists };
}

/**
 * For each welded vertex, finds an approximately nearest exposed vertex and the distance to it along edges, by
 * relaxation in alternating directions. The distance is Infinity if no exposed vertex is connected.
 */
function findNearestExposedVertices(mesh: PartMesh, positionRemap: Uint32Array, vertexLists: BitsetLists) {
  const { indices } = mesh;
  const nearestVertices = new Uint32Array(positionRemap.length);
  const distances = new Float32Array(positionRemap.length).fill(Infinity);
  positionRemap.forEach((welded, vertex) => {
    if (vertexLists.lengths[vertex * 2] + vertexLists.lengths[vertex * 2 + 1] === 0) return;
    nearestVertices[welded] = vertex;
    distances[welded] = 0;
  });
  const hasUnreachedVertex = (t: number) =>
    [0, 1, 2].some((k) => distances[positionRemap[indices[t * 3 + k]]] === Infinity);
  let pending = Array.from({ length: indices.length / 3 }, (_, t) => t).filter(hasUnreachedVertex);
  for (
    let previousCount = Infinity;
    pending.length < previousCount;
    pending = pending.filter(hasUnreachedVertex).reverse()
  ) {
    previousCount = pending.length;
    for (const t of pending) {
      // Two laps around the triangle propagate from any vertex to both others.
      for (let edge = 0; edge < 6; edge++) {
        const from = positionRemap[indices[t * 3 + (edge % 3)]];
        const to = positionRemap[indices[t * 3 + ((edge + 1) % 3)]];
        const distance = distances[from] + getEdgeLength(mesh, t, edge);
        if (distance >= distances[to]) continue;
        distances[to] = distance;
        nearestVertices[to] = nearestVertices[from];
      }
    }
  }
  return { nearestVertices, distances };
}
