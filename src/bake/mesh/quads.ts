import { createSequence } from './arrays.ts';
import {
  computeFaceGeometry,
  findOppositeEdges,
  getCornerTriangle,
  getEdgeLength,
  getNextCorner,
  getPreviousCorner,
  type TriangleMesh,
} from './triangles.ts';

/** Maximum number of pairs that may be reassigned to match one more triangle. */
const MAX_AUGMENTING_PATH_LENGTH = 16;

/** Pairs of triangles. Each quad has four vertices, drawn as (0, 1, 2) and (2, 1, 3). */
export interface Quads {
  /** Mesh corner of each quad vertex. An unpaired triangle repeats vertex 2 as vertex 3. */
  corners: Uint32Array;
  /** The mesh's index buffer in terms of quad vertices. Skipped triangles reference the dummy vertex `corners.length`. */
  indices: Uint32Array;
}

export const isUnpaired = ({ corners }: Quads, quad: number): boolean =>
  corners[quad * 4 + 2] === corners[quad * 4 + 3];

/**
 * Pairs adjacent triangles into quads, which take four vertices instead of six. Triangles with equal keys are paired
 * first. Triangles with a negative key are skipped.
 */
export function pairTriangles(mesh: TriangleMesh, triangleKeys: Int32Array): Quads {
  const opposites = findOppositeEdges(mesh, triangleKeys);
  const diagonals = matchTriangles(mesh, triangleKeys, opposites);
  const corners: number[] = [];
  const indices = new Int32Array(opposites.length).fill(-1);
  for (let t = 0; t < triangleKeys.length; t++) {
    if (triangleKeys[t] < 0 || indices[t * 3] >= 0) continue;
    const isPaired = diagonals[t] >= 0;
    const edge = isPaired ? diagonals[t] : findLongestEdge(mesh, t);
    const baseVertex = corners.length;
    const lastCorner = isPaired ? getPreviousCorner(opposites[edge]) : getNextCorner(edge);
    corners.push(getPreviousCorner(edge), edge, getNextCorner(edge), lastCorner);
    for (let k = 0; k < (isPaired ? 4 : 3); k++) indices[corners[baseVertex + k]] = baseVertex + k;
    if (!isPaired) continue;
    indices[opposites[edge]] = baseVertex + 2;
    indices[getNextCorner(opposites[edge])] = baseVertex + 1;
  }
  return {
    corners: Uint32Array.from(corners),
    indices: Uint32Array.from(indices, (vertex) => (vertex < 0 ? corners.length : vertex)),
  };
}

const getHalfEdgeLength = (mesh: TriangleMesh, edge: number) => getEdgeLength(mesh, getCornerTriangle(edge), edge % 3);

const findLongestEdge = (mesh: TriangleMesh, t: number) =>
  [t * 3, t * 3 + 1, t * 3 + 2].reduce((a, b) => (getHalfEdgeLength(mesh, b) > getHalfEdgeLength(mesh, a) ? b : a));

/**
 * Greedy matching on the dual graph, improved by augmenting paths. Returns the half-edge that each triangle shares with
 * its match, or -1.
 */
function matchTriangles(mesh: TriangleMesh, triangleKeys: Int32Array, opposites: Int32Array): Int32Array {
  const { normals } = computeFaceGeometry(mesh);
  const diagonals = new Int32Array(triangleKeys.length).fill(-1);
  const getNeighbor = (edge: number) => getCornerTriangle(opposites[edge]);
  const hasEqualKeys = (edge: number) => triangleKeys[getCornerTriangle(edge)] === triangleKeys[getNeighbor(edge)];
  const matchEdge = (edge: number) => {
    diagonals[getCornerTriangle(edge)] = edge;
    diagonals[getNeighbor(edge)] = opposites[edge];
  };
  const matchEdgeIfFree = (edge: number) => {
    if (diagonals[getCornerTriangle(edge)] < 0 && diagonals[getNeighbor(edge)] < 0) matchEdge(edge);
  };

  // Coplanar pairs with a long diagonal give the most rectangular quads, and the least error from sharing normals.
  const scores = new Float32Array(opposites.length).map((_, edge) => {
    if (opposites[edge] < edge) return 0;
    const [a, b] = [getCornerTriangle(edge) * 3, getNeighbor(edge) * 3];
    const cosine = normals[a] * normals[b] + normals[a + 1] * normals[b + 1] + normals[a + 2] * normals[b + 2];
    const sidesLength = getHalfEdgeLength(mesh, getNextCorner(edge)) + getHalfEdgeLength(mesh, getPreviousCorner(edge));
    return cosine + getHalfEdgeLength(mesh, edge) / (sidesLength || 1);
  });
  const edges = createSequence(opposites.length)
    .filter((edge) => opposites[edge] > edge)
    .sort((a, b) => scores[b] - scores[a] || a - b);

  const visitedBy = new Int32Array(triangleKeys.length).fill(-1);
  /** Matches `t` with a neighbor that is free, or whose current match can be rematched within `maxDepth` steps. */
  function augmentMatching(t: number, searchId: number, maxDepth: number): boolean {
    visitedBy[t] = searchId;
    for (let edge = t * 3; edge < t * 3 + 3; edge++) {
      const neighbor = getNeighbor(edge);
      if (opposites[edge] < 0 || visitedBy[neighbor] === searchId || !hasEqualKeys(edge)) continue;
      visitedBy[neighbor] = searchId;
      const match = diagonals[neighbor] < 0 ? -1 : getNeighbor(diagonals[neighbor]);
      if (
        match < 0 ||
        (maxDepth > 0 && visitedBy[match] !== searchId && augmentMatching(match, searchId, maxDepth - 1))
      ) {
        matchEdge(edge);
        return true;
      }
    }
    return false;
  }

  edges.filter(hasEqualKeys).forEach(matchEdgeIfFree);
  let searchId = 0;
  for (let maxDepth = 1; maxDepth <= MAX_AUGMENTING_PATH_LENGTH; maxDepth *= 2) {
    for (let t = 0; t < triangleKeys.length; t++) if (diagonals[t] < 0) augmentMatching(t, searchId++, maxDepth);
  }
  edges.forEach(matchEdgeIfFree);
  return diagonals;
}
