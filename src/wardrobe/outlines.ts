/**
 * A toon outline is an inverted hull: the back faces of a mesh, drawn again and extruded. It is correct only on the
 * same triangles as its surface, so it is excluded from the bake and then shares that surface's LODs.
 */
import type { BakeOutput, LodMesh, SourcePrimitive } from '../bake/types.ts';
import { isToonOutline } from '../utils/mtoon.ts';
import type { ModelPart, SourceModel } from './read/source-model.ts';

const EMPTY_MESH: LodMesh = {
  positions: new Float32Array(),
  normals: new Float32Array(),
  uvs: new Float32Array(),
  joints: new Uint16Array(),
  weights: new Float32Array(),
  indices: new Uint32Array(),
  sourceVertices: new Uint32Array(),
  depthOffsetSteps: new Float32Array(),
  visibilityConditions: [],
  groupEndOffsets: new Uint32Array(),
};

export const getSurfacePrimitives = ({ primitives, surfaceByOutline }: ModelPart): SourcePrimitive[] =>
  primitives.filter((primitive) => !surfaceByOutline.has(primitive));

/** Extends LODs that have a mesh for each surface primitive to have a mesh for every primitive. */
export function addOutlineMeshes(output: BakeOutput, { parts, materials }: SourceModel): BakeOutput {
  const lods = output.lods.map((lod) => ({
    ...lod,
    meshes: parts.map((part, partIndex) => {
      const surfaces = getSurfacePrimitives(part);
      return part.primitives.map((primitive) => {
        const outlinedSurface = part.surfaceByOutline.get(primitive);
        // The atlas of the merged LODs has no outline colors. MToon needs none: its outline color is a uniform.
        if (outlinedSurface && lod.merged && !isToonOutline(materials[primitive.materialIndex])) return EMPTY_MESH;
        return lod.meshes[partIndex][surfaces.indexOf(outlinedSurface ?? primitive)];
      });
    }),
  }));
  return { ...output, lods };
}
