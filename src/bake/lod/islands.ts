import { concat, createSequence, gather } from '../mesh/arrays.ts';
import { DisjointSets } from '../mesh/disjoint-sets.ts';
import { computeFaceGeometry, getCornerTriangle, interpolateAttribute, type SurfacePoints } from '../mesh/triangles.ts';
import { NORMAL_PENALTY_SCALE } from './correspondences.ts';
import { haveSameUvs } from './secondary-uvs.ts';
import { createSimplifiedMesh, type SimplifiedMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Returns an island id for each vertex. An island is a connected region of one material with no UV or color seam. */
export function findIslands(source: SourceMesh): Uint32Array {
  const { indices, positionRemap, primitives, vertexPrimitives, baseVertices } = source;
  const sets = new DisjointSets(positionRemap.length);
  for (let i = 0; i < indices.length; i++) sets.unite(indices[i], indices[i - (i % 3)]);

  // Hard edges also split vertices, but are not seams. Keep a linked list of the distinct wedges at each position.
  const firstWedges = new Int32Array(positionRemap.length).fill(-1);
  const nextWedges = new Int32Array(positionRemap.length).fill(-1);
  positionRemap.forEach((welded, vertex) => {
    const primitive = vertexPrimitives[vertex];
    const { textured, colors } = primitives[primitive];
    if (!textured && !colors) sets.unite(vertex, baseVertices[primitive]);
    const getColor = (wedge: number, k: number) => colors?.[(wedge - baseVertices[primitive]) * 4 + k];
    for (let wedge = firstWedges[welded]; wedge >= 0; wedge = nextWedges[wedge]) {
      if (vertexPrimitives[wedge] !== primitive || !haveSameUvs(source, wedge, vertex)) continue;
      if ([0, 1, 2].every((k) => getColor(wedge, k) === getColor(vertex, k))) {
        sets.unite(vertex, wedge);
        return;
      }
    }
    nextWedges[vertex] = firstWedges[welded];
    firstWedges[welded] = vertex;
  });
  return sets.getRoots();
}

/**
 * Confines each triangle to one island. The simplifier can connect vertices of different islands, which smears the
 * texture between them across the triangle. Such a triangle is assigned to the island closest to its centroid. Each corner
 * from another island gets a duplicate vertex, with the UV of the closest point on the assigned island.
 */
export function splitCrossIslandTriangles(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  islandIds: ArrayLike<number>,
  error: number,
): SimplifiedMesh {
  const getCornerIsland = (corner: number) => islandIds[mesh.sourceVertices[mesh.indices[corner]]];
  const getSourceIsland = (t: number) => islandIds[source.indices[t * 3]];
  const triangles = createSequence(mesh.indices.length / 3).filter(
    (t) =>
      getCornerIsland(t * 3) !== getCornerIsland(t * 3 + 1) || getCornerIsland(t * 3) !== getCornerIsland(t * 3 + 2),
  );
  if (triangles.length === 0) return mesh;

  const normalPenalty = error * NORMAL_PENALTY_SCALE;
  const faceNormals = computeFaceGeometry(mesh).normals;
  const barycentrics = new Float32Array(triangles.length * 3).fill(1 / 3);
  const centroids = interpolateAttribute(mesh.positions, 3, mesh.indices, { triangles, barycentrics });
  const closest = source.bvh.findClosestPoints(centroids, gather(faceNormals, 3, triangles), { normalPenalty });

  const splitCorners: number[] = [];
  const targetIslands: number[] = [];
  triangles.forEach((t, i) => {
    const island = getSourceIsland(closest.triangles[i]);
    for (let corner = t * 3; corner < t * 3 + 3; corner++) {
      if (getCornerIsland(corner) === island) continue;
      splitCorners.push(corner);
      targetIslands.push(island);
    }
  });

  const vertices = gather(mesh.indices, 1, splitCorners);
  const positions = gather(mesh.positions, 3, vertices);
  const sourcePoints = source.bvh.findClosestPoints(
    positions,
    gather(faceNormals, 3, splitCorners.map(getCornerTriangle)),
    {
      normalPenalty,
      filter: (point, t) => getSourceIsland(t) === targetIslands[point],
    },
  );
  const indices = mesh.indices.slice();
  for (const [i, corner] of splitCorners.entries()) indices[corner] = mesh.sourceVertices.length + i;

  const vertexData = {
    positions: concat([mesh.positions, positions]),
    normals: concat([mesh.normals, gather(mesh.normals, 3, vertices)]),
    joints: concat([mesh.joints, gather(mesh.joints, 4, vertices)]),
    weights: concat([mesh.weights, gather(mesh.weights, 4, vertices)]),
    uvs: concat([mesh.uvs, interpolateAttribute(source.uvs, 2, source.indices, sourcePoints)]),
    sourceVertices: concat([
      mesh.sourceVertices,
      vertices.map((_, i) => findDominantVertex(source.indices, sourcePoints, i)),
    ]),
    positionIds: concat([mesh.positionIds, gather(mesh.positionIds, 1, vertices)]),
  };
  return createSimplifiedMesh(vertexData, indices);
}

/** Returns the vertex with the largest barycentric coordinate at `point`. */
function findDominantVertex(indices: Uint32Array, { triangles, barycentrics }: SurfacePoints, point: number): number {
  const weights = barycentrics.subarray(point * 3, point * 3 + 3);
  return indices[triangles[point] * 3 + weights.indexOf(Math.max(...weights))];
}
