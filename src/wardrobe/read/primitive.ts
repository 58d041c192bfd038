import {
  BackSide,
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  type Material,
  type MeshPhysicalMaterial,
  NormalBlending,
} from 'three';
import type { SourcePrimitive } from '../../bake/types.ts';
import { getUvAttributeName, getUvMaps } from '../../utils/material-maps.ts';
import { createTextureSampler } from '../../utils/texture-sampler.ts';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { readAttribute } from './attributes.ts';
import type { Skin } from './skin.ts';
import { readVertexData, type VertexSource } from './vertex-data.ts';

/** The triangles of a mesh that share a material. */
export interface PrimitiveSource extends VertexSource, Skin {
  material: Material;
  materialIndex: number;
  /** True if three draws the mesh with reversed winding. */
  isMirrored: boolean;
  /** For each of the part's morph names, the index of the geometry's morph attribute, or -1. */
  morphAttributeIndices: number[];
}

function getMaterialFlags(material: Material) {
  const { transmission = 0, wireframe } = material as Partial<MeshPhysicalMaterial>;
  const { transparent, alphaTest, alphaHash, alphaToCoverage, side, colorWrite, depthWrite, blending } = material;
  const hasTransparency = transparent || alphaTest > 0 || alphaHash || alphaToCoverage || transmission > 0 || wireframe;
  return {
    opaque: !hasTransparency && blending === NormalBlending && colorWrite && depthWrite && side !== BackSide,
    doubleSided: side === DoubleSide,
    backSided: side === BackSide,
    textured: Boolean(getUvMaps(material)[0] ?? (material as { colorNode?: unknown }).colorNode),
    polygonOffset: material.polygonOffset ? Math.sign(material.polygonOffsetFactor || material.polygonOffsetUnits) : 0,
  };
}

function reverseWinding(indices: Uint32Array, slicer: TimeSlicer): Promise<void> {
  return slicer.forEachChunk(indices.length / 3, (start, end) => {
    for (let offset = start * 3; offset < end * 3; offset += 3)
      [indices[offset + 1], indices[offset + 2]] = [indices[offset + 2], indices[offset + 1]];
  });
}

/**
 * Applies the material's displacement map to the positions of `geometry`, so that the bake simplifies the shape that is
 * drawn. Returns false if there is no map, or if the CPU cannot read it.
 */
async function applyDisplacement(
  { attributes }: BufferGeometry,
  { material, meshToModel }: PrimitiveSource,
  slicer: TimeSlicer,
): Promise<boolean> {
  const { displacementMap, displacementScale, displacementBias } = material as MeshPhysicalMaterial;
  const { position, normal } = attributes;
  const uv = displacementMap && attributes[getUvAttributeName(displacementMap)];
  const sampleHeight = uv && normal && createTextureSampler(displacementMap);
  if (!sampleHeight) return false;
  const scale = meshToModel.getMaxScaleOnAxis();
  await slicer.forEachChunk(position.count, (start, end) => {
    for (let i = start; i < end; i++) {
      const distance = (sampleHeight(uv.getX(i), uv.getY(i), 0) * displacementScale + displacementBias) * scale;
      for (let k = i * 3; k < i * 3 + 3; k++) position.array[k] += normal.array[k] * distance;
    }
  });
  return true;
}

/** Reads a primitive for the bake, and a geometry of the same vertices with every attribute that a material may use. */
export async function readPrimitive(
  source: PrimitiveSource,
  slicer: TimeSlicer,
): Promise<{ primitive: SourcePrimitive; geometry: BufferGeometry }> {
  const { material, materialIndex, indices, vertices, joints, weights, morphAttributeIndices } = source;
  if (source.isMirrored) await reverseWinding(indices, slicer);
  const { positions, normals, tangents, morphTargets } = await readVertexData(source, slicer);

  const { position, normal, tangent, skinIndex, skinWeight, ...otherAttributes } = source.geometry.attributes;
  const geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
  geometry.setAttribute('position', new BufferAttribute(positions, 3));
  if (normal) geometry.setAttribute('normal', new BufferAttribute(normals, 3));
  for (const [name, attribute] of Object.entries(otherAttributes)) {
    const values = await readAttribute(attribute, vertices, attribute.itemSize, slicer);
    geometry.setAttribute(name, new BufferAttribute(values, attribute.itemSize));
  }
  if (tangents) geometry.setAttribute('tangent', new BufferAttribute(tangents, 4));

  const isDisplaced = await applyDisplacement(geometry, source, slicer);

  const readUvs = (name: string) =>
    name in otherAttributes
      ? readAttribute(otherAttributes[name], vertices, 2, slicer)
      : new Float32Array(vertices.length * 2);
  const [uvAttribute = 'uv', ...secondaryNames] = new Set(getUvMaps(material).map(getUvAttributeName));
  const secondaryUvs: Record<string, Float32Array> = {};
  for (const name of secondaryNames) secondaryUvs[name] = await readUvs(name);
  const { color } = otherAttributes;
  // Shared by the part's morph targets that this mesh lacks.
  const zeroMorphTarget = morphAttributeIndices.includes(-1)
    ? { positions: new Float32Array(positions.length), normals: null }
    : null;
  const primitive: SourcePrimitive = {
    positions,
    normals,
    uvs: await readUvs(uvAttribute),
    colors: color && material.vertexColors ? await readAttribute(color, vertices, 4, slicer, 1) : null,
    uvAttribute,
    ...(secondaryNames.length > 0 && { secondaryUvs }),
    ...(isDisplaced && { isDisplaced }),
    tangents,
    joints,
    weights,
    indices,
    morphTargets: morphAttributeIndices.map((index) => morphTargets[index] ?? zeroMorphTarget),
    materialIndex,
    flatShaded: !normal || (material as Partial<MeshPhysicalMaterial>).flatShading === true,
    ...getMaterialFlags(material),
  };
  return { primitive, geometry };
}
