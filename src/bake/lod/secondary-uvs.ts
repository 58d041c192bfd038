/** UV sets other than the color map's. They constrain simplification only at their seams, and are resampled after it. */
import { gather } from '../mesh/arrays.ts';
import type { PartMesh } from '../mesh/part-mesh.ts';
import { interpolateAttribute, type SurfacePoints } from '../mesh/triangles.ts';
import type { LodMesh } from '../types.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Returns true if two vertices of one primitive are equal in every UV set. */
export function haveSameUvs(
  { uvs, primitives, vertexPrimitives, baseVertices }: PartMesh,
  a: number,
  b: number,
): boolean {
  const { secondaryUvs } = primitives[vertexPrimitives[a]];
  if (!isSameUv(uvs, a, b)) return false;
  if (!secondaryUvs) return true;
  const baseVertex = baseVertices[vertexPrimitives[a]];
  return Object.values(secondaryUvs).every((values) => isSameUv(values, a - baseVertex, b - baseVertex));
}

const isSameUv = (uvs: Float32Array, a: number, b: number) =>
  uvs[a * 2] === uvs[b * 2] && uvs[a * 2 + 1] === uvs[b * 2 + 1];

/** Interpolates the `uvs` of one primitive at `points`, on triangles whose `indices` are vertices of the whole part. */
export function interpolateUvSet(
  source: PartMesh,
  primitive: number,
  uvs: Float32Array,
  indices: Uint32Array,
  points: SurfacePoints,
): Float32Array {
  const partUvs = new Float32Array(source.uvs.length);
  partUvs.set(uvs, source.baseVertices[primitive] * 2);
  return interpolateAttribute(partUvs, 2, indices, points);
}

/** Gives each vertex of `meshes`, which has one mesh per primitive, the secondary UVs of the closest point on its island. */
export function resampleSecondaryUvs(
  source: SourceMesh,
  meshes: LodMesh[],
  islandIds: ArrayLike<number>,
  normalPenalty: number,
): void {
  // The BVH would be in another shape than `meshes`, so each vertex keeps the UVs of its source vertex.
  if (source.morphs?.referenceTargets.length) return;
  for (const [primitive, mesh] of meshes.entries()) {
    const { secondaryUvs } = source.primitives[primitive];
    if (!secondaryUvs) continue;
    const isOnIsland = (vertex: number, t: number) =>
      islandIds[source.indices[t * 3]] === islandIds[source.baseVertices[primitive] + mesh.sourceVertices[vertex]];
    const points = source.bvh.findClosestPoints(mesh.positions, mesh.normals, { normalPenalty, filter: isOnIsland });
    mesh.secondaryUvs = {};
    for (const [name, sourceUvs] of Object.entries(secondaryUvs)) {
      const resampled = interpolateUvSet(source, primitive, sourceUvs, source.indices, points);
      const uvs = gather(sourceUvs, 2, mesh.sourceVertices);
      // The search finds no point on an island that has no exposed triangle.
      for (let i = 0; i < uvs.length; i++) if (isOnIsland(i >> 1, points.triangles[i >> 1])) uvs[i] = resampled[i];
      mesh.secondaryUvs[name] = uvs;
    }
  }
}
