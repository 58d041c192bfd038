import type { UnplacedPatch } from '../atlas/cells.ts';
import type { LayerAnalysis } from '../layers/analyze.ts';
import { gather } from '../mesh/arrays.ts';
import type { BitsetLists } from '../occlusion/bitset-lists.ts';
import { addLowAngleConditions, groupByVisibility } from '../occlusion/triangle-groups.ts';
import type { LodMesh, LodMorphs } from '../types.ts';
import { gatherMorphs } from './fit-morphs.ts';
import { restoreBaseShape } from './morph-source.ts';
import { gatherVertices, type SimplifiedMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** A `LodMesh` before its LOD's depth step is known, with the `LayerAnalysis` of its vertices. Its offsets are 0. */
export interface PartLodMesh extends LodMesh {
  layers: Pick<LayerAnalysis, 'layerCounts' | 'depthOffsets' | 'flags'>;
}

/** One LOD of one part. */
export interface PartLod {
  /** One per primitive. */
  meshes: PartLodMesh[];
  /** 95th percentile of the distance from the source, in world units. */
  deviation: number;
  /** Only in a merged LOD. The meshes' `uvs` are in texels of this patch until the atlas is laid out. */
  patch?: UnplacedPatch;
}

/** Splits `mesh` by primitive, and sorts each primitive's triangles into groups. `visibility` is indexed by triangle. */
export function assembleMeshes(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  visibility: BitsetLists,
  morphs?: LodMorphs,
  lowAngleVisibility?: BitsetLists,
): PartLodMesh[] {
  const trianglesByPrimitive = source.primitives.map((): number[] => []);
  for (let t = 0; t < mesh.indices.length / 3; t++) {
    trianglesByPrimitive[source.vertexPrimitives[mesh.sourceVertices[mesh.indices[t * 3]]]].push(t);
  }

  return trianglesByPrimitive.map((triangles, primitive): PartLodMesh => {
    let groups = groupByVisibility(visibility, triangles, source.sampleOutfits);
    if (lowAngleVisibility) groups = addLowAngleConditions(groups, lowAngleVisibility, triangles);
    const indices: number[] = [];
    const usedVertices: number[] = [];
    const remap = new Int32Array(mesh.sourceVertices.length).fill(-1);
    const groupEndOffsets = Uint32Array.from(groups, (group) => {
      // Groups share no vertices, so a vertex that an earlier group used is duplicated.
      const baseVertex = usedVertices.length;
      for (const vertex of gather(mesh.indices, 3, group.triangles)) {
        if (remap[vertex] < baseVertex) remap[vertex] = usedVertices.push(vertex) - 1;
        indices.push(remap[vertex]);
      }
      return indices.length / 3;
    });

    const { sourceVertices, positionIds, ...attributes } = gatherVertices(mesh, new Uint32Array(usedVertices));
    const usedMorphs = morphs && gatherMorphs(morphs, new Uint32Array(usedVertices));
    if (source.morphs) restoreBaseShape(attributes.positions, sourceVertices, usedMorphs, source.morphs);
    // An outline gets no depth offset: its back faces must stay behind the surface that it surrounds.
    const gatherLayerData = (values: Uint8Array, vertices: Uint32Array) =>
      source.primitives[primitive].isOutline ? new Uint8Array(vertices.length) : gather(values, 1, vertices);
    return {
      ...attributes,
      indices: new Uint32Array(indices),
      sourceVertices: sourceVertices.map((vertex) => vertex - source.baseVertices[primitive]),
      depthOffsetSteps: new Float32Array(positionIds.length),
      layers: {
        layerCounts: gatherLayerData(source.layerAnalysis.layerCounts, positionIds),
        depthOffsets: gatherLayerData(source.layerAnalysis.depthOffsets, positionIds),
        // A decal may share its positions with the primitive beneath it.
        flags: gatherLayerData(source.layerAnalysis.flags, sourceVertices),
      },
      visibilityConditions: groups.map(({ condition }) => condition),
      ...(lowAngleVisibility && { lowAngleConditions: groups.map((group) => group.lowAngleCondition ?? []) }),
      groupEndOffsets,
      ...(usedMorphs && { morphs: usedMorphs }),
    };
  });
}
