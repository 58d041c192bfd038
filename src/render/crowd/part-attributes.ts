import { BufferAttribute, type InterleavedBufferAttribute } from 'three';
import type { LodMesh } from '../../bake/types.ts';
import type { CrowdAsset, Submesh } from '../../crowd/asset.ts';
import { getGroupStart } from '../../crowd/outfit/outfit-rules.ts';
import type { GeometryBuffer } from './geometry-buffer.ts';
import type { MorphBinding } from './morph-deltas.ts';
import { ATTRIBUTE_NAMES, packUnorm16, TRIANGLE_GROUP_BITS } from './vertex-formats.ts';

export type VertexAttributes = Record<string, BufferAttribute | InterleavedBufferAttribute>;

/** The source attributes that the bake has already converted to model space. */
const BAKED_ATTRIBUTES = new Set(['position', 'normal', 'tangent', 'color', 'skinIndex', 'skinWeight']);

/**
 * Creates the attributes of a submesh at a per-part LOD, including any custom ones of the source geometry.
 * `writePartDepthOffsets` adds the depth offsets.
 */
export function createPartAttributes(
  asset: CrowdAsset,
  geometry: GeometryBuffer,
  submesh: Submesh,
  lod: number,
): VertexAttributes {
  const mesh = submesh.meshes[lod];
  const { colors, tangents, uvAttribute = 'uv' } = submesh.source;
  const sourceAttributes = asset.data.geometries[submesh.part][submesh.primitive].attributes;
  const morphBinding = geometry.morphBindings[submesh.index][lod];
  const attributes: VertexAttributes = {
    position: new BufferAttribute(mesh.positions, 3),
    // three shades a geometry without normals flat.
    ...(sourceAttributes.normal && { normal: new BufferAttribute(mesh.normals, 3) }),
    [uvAttribute]: new BufferAttribute(mesh.uvs, 2),
    [ATTRIBUTE_NAMES.skinData]: new BufferAttribute(packSkinData(mesh), 4),
    [ATTRIBUTE_NAMES.vertexData]: new BufferAttribute(packVertexData(mesh, submesh.part, morphBinding), 4),
  };
  if (colors) attributes.color = resampleAttribute(new BufferAttribute(colors, 4), mesh);
  if (tangents) attributes.tangent = resampleAttribute(new BufferAttribute(tangents, 4), mesh);
  for (const [name, attribute] of Object.entries(sourceAttributes)) {
    if (!BAKED_ATTRIBUTES.has(name) && name !== uvAttribute) attributes[name] = resampleAttribute(attribute, mesh);
  }
  for (const [name, uvs] of Object.entries(mesh.secondaryUvs ?? {})) attributes[name] = new BufferAttribute(uvs, 2);
  return attributes;
}

export function writePartDepthOffsets(attributes: VertexAttributes, depthOffsets: Float64Array): void {
  const vertexData = attributes[ATTRIBUTE_NAMES.vertexData];
  const floatBits = new Uint32Array(new Float32Array(depthOffsets).buffer);
  for (let vertex = 0; vertex < floatBits.length; vertex++) vertexData.setW(vertex, floatBits[vertex]);
  vertexData.needsUpdate = true;
}

function packSkinData({ joints, weights }: LodMesh): Uint32Array {
  const fields = new Uint16Array(joints.length * 2);
  for (let i = 0; i < joints.length; i++) {
    const offset = (i >> 2) * 8 + (i & 3);
    fields[offset] = joints[i];
    fields[offset + 4] = packUnorm16(weights[i]);
  }
  return new Uint32Array(fields.buffer);
}

function packVertexData(
  { indices, groupEndOffsets, sourceVertices }: LodMesh,
  part: number,
  { groupsHandle, getDeltaAddress }: MorphBinding,
): Uint32Array {
  const words = new Uint32Array(sourceVertices.length * 4);
  for (let group = 0; group < groupEndOffsets.length; group++) {
    for (let i = getGroupStart(groupEndOffsets, group) * 3; i < groupEndOffsets[group] * 3; i++) {
      const vertex = indices[i];
      words[vertex * 4] = (part << TRIANGLE_GROUP_BITS) | group;
      words[vertex * 4 + 1] = groupsHandle;
      words[vertex * 4 + 2] = getDeltaAddress(vertex);
    }
  }
  return words;
}

/** Copies the value of each vertex's source vertex, as floats. */
function resampleAttribute(
  source: Pick<BufferAttribute, 'itemSize' | 'getComponent'>,
  { sourceVertices }: LodMesh,
): BufferAttribute {
  const { itemSize } = source;
  const values = new Float32Array(sourceVertices.length * itemSize);
  for (let i = 0; i < values.length; i++) {
    values[i] = source.getComponent(sourceVertices[Math.floor(i / itemSize)], i % itemSize);
  }
  return new BufferAttribute(values, itemSize);
}
