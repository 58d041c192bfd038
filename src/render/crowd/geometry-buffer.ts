import { Box3, Vector3, Vector4 } from 'three';
import type { LodMesh } from '../../bake/types.ts';
import type { CrowdAsset, Submesh } from '../../crowd/asset.ts';
import { UNMERGED } from '../../crowd/batching/shading-groups.ts';
import { computeDepthOffsets } from '../../crowd/outfit/depth-offsets.ts';
import {
  allocateTexels,
  createTextureBuffer,
  FIRST_ADDRESS,
  markDirty,
  type TextureBuffer,
  WORDS_PER_TEXEL,
} from '../../crowd/texture-buffer.ts';
import { layOutMorphDeltas, type MorphBinding, writeMorphDeltas } from './morph-deltas.ts';
import {
  createBitMask,
  DELTA_MAX,
  DEPTH_OFFSET_MAX,
  DEPTH_OFFSET_SHIFT,
  EXTENDED_WEIGHT_SCALE,
  JOINT_BITS,
  pack10x3,
  packOctahedral,
  packUnorm16,
  QUAD_INDICES,
  UNORM16_MAX,
  WEIGHT_SCALE,
  WEIGHT_SHIFT,
  ZERO_DELTA,
} from './vertex-formats.ts';

/**
 * The geometry that the vertex shader fetches: the vertices of the merged LODs (see vertex-formats.ts), and then the morph
 * data of each submesh (see morph-deltas.ts).
 */
export interface GeometryBuffer {
  buffer: TextureBuffer;
  /** The origin of the grid to which merged positions are quantized in xyz, and its step in w. */
  positionGrid: Vector4;
  /** The quantization step of inline morph deltas. */
  morphDeltaStep: number;
  /** By submesh, then by LOD. */
  morphBindings: MorphBinding[][];
}

interface MergedMesh {
  submesh: Submesh;
  lod: number;
  mesh: LodMesh;
}

const hasExtensionTexel = ({ morphLayout, hasFourJoints }: CrowdAsset) =>
  morphLayout.isIndirect || hasFourJoints.includes(true);

/** The number of texels in a merged vertex. */
export const getVertexStride = (asset: CrowdAsset): number =>
  1 + asset.morphLayout.inlineGroupCount + Number(hasExtensionTexel(asset));

/** Writes all but the depth offsets, which `writeMergedDepthOffsets` adds. */
export function createGeometryBuffer(asset: CrowdAsset): GeometryBuffer {
  const mergedMeshes = listMergedMeshes(asset);
  const bounds = new Box3().expandByPoint(new Vector3());
  for (const { mesh } of mergedMeshes) bounds.union(new Box3().setFromArray(mesh.positions));
  const morphDeltas = layOutMorphDeltas(asset, FIRST_ADDRESS + asset.mergedQuadCount * 4 * getVertexStride(asset));
  const geometry: GeometryBuffer = {
    buffer: createTextureBuffer('geometry'),
    positionGrid: new Vector4(...bounds.min, Math.max(...bounds.getSize(new Vector3())) / UNORM16_MAX),
    morphDeltaStep: asset.morphLayout.maxMorphDelta / DELTA_MAX,
    morphBindings: morphDeltas.bindings,
  };

  // A single allocation leaves no spare capacity.
  allocateTexels(geometry.buffer, morphDeltas.endAddress - FIRST_ADDRESS);
  for (const mergedMesh of mergedMeshes) {
    writeMergedVertices(geometry, asset, mergedMesh);
    if (hasExtensionTexel(asset)) writeExtensionTexels(geometry, asset, mergedMesh);
  }
  writeMorphDeltas(geometry.buffer, morphDeltas);
  return geometry;
}

/** Writes the depth offset of each merged vertex, and returns the step to which the offsets are quantized. */
export function writeMergedDepthOffsets(
  buffer: TextureBuffer,
  asset: CrowdAsset,
  layerIndices: readonly number[],
): number {
  const mergedMeshes = listMergedMeshes(asset);
  const offsetsByMesh = mergedMeshes.map(({ lod, mesh }) => computeDepthOffsets(asset.data, layerIndices, lod, mesh));
  let maxOffset = Number.MIN_VALUE;
  for (const offsets of offsetsByMesh) for (const offset of offsets) maxOffset = Math.max(maxOffset, offset);
  const step = maxOffset / DEPTH_OFFSET_MAX;

  const { words } = buffer;
  const otherFieldsMask = createBitMask(DEPTH_OFFSET_SHIFT);
  mergedMeshes.forEach((mergedMesh, i) => {
    forEachMergedVertex(asset, mergedMesh, (vertex, offset) => {
      const stepCount = Math.round(offsetsByMesh[i][vertex] / step);
      words[offset + 3] = (words[offset + 3] & otherFieldsMask) | (stepCount << DEPTH_OFFSET_SHIFT);
    });
  });
  markDirty(buffer, FIRST_ADDRESS, asset.mergedQuadCount * 4 * getVertexStride(asset));
  return step;
}

function listMergedMeshes({ submeshes, firstMergedLod }: CrowdAsset): MergedMesh[] {
  return submeshes
    .filter(({ shadingGroup }) => shadingGroup !== UNMERGED)
    .flatMap((submesh) => submesh.meshes.map((mesh, lod) => ({ submesh, lod, mesh })).slice(firstMergedLod));
}

/** Calls `callback` with each vertex of each quad, and the offset of its first word in the buffer. */
function forEachMergedVertex(
  asset: CrowdAsset,
  { submesh, lod, mesh: { indices } }: MergedMesh,
  callback: (vertex: number, offset: number) => void,
): void {
  const stride = getVertexStride(asset);
  for (let quad = 0; quad < indices.length / 6; quad++) {
    for (let corner = 0; corner < 4; corner++) {
      const address = FIRST_ADDRESS + ((submesh.firstQuads[lod] + quad) * 4 + corner) * stride;
      callback(indices[quad * 6 + QUAD_INDICES.indexOf(corner)], address * WORDS_PER_TEXEL);
    }
  }
}

function writeMergedVertices(geometry: GeometryBuffer, asset: CrowdAsset, mergedMesh: MergedMesh): void {
  const { positionGrid, morphDeltaStep } = geometry;
  const { words } = geometry.buffer;
  const { part, source } = mergedMesh.submesh;
  const { positions, normals, uvs, joints, weights, sourceVertices } = mergedMesh.mesh;
  const { inlineGroupCount, groupsByPart } = asset.morphLayout;
  const groups = groupsByPart[part].filter(({ group }) => group < inlineGroupCount);
  const quantizePosition = (vertex: number, axis: number) =>
    Math.round((positions[vertex * 3 + axis] - positionGrid.getComponent(axis)) / positionGrid.w);

  forEachMergedVertex(asset, mergedMesh, (vertex, offset) => {
    const weightSum = weights[vertex * 4] + weights[vertex * 4 + 1];
    const secondWeight = Math.round((WEIGHT_SCALE * weights[vertex * 4 + 1]) / weightSum);
    words[offset] = quantizePosition(vertex, 0) | (quantizePosition(vertex, 1) << 16);
    words[offset + 1] = quantizePosition(vertex, 2) | (packOctahedral(normals, vertex * 3) << 16);
    words[offset + 2] = packUnorm16(uvs[vertex * 2]) | (packUnorm16(uvs[vertex * 2 + 1]) << 16);
    words[offset + 3] = joints[vertex * 4] | (joints[vertex * 4 + 1] << JOINT_BITS) | (secondWeight << WEIGHT_SHIFT);

    const deltaOffset = offset + WORDS_PER_TEXEL;
    words.fill(ZERO_DELTA, deltaOffset, deltaOffset + inlineGroupCount * WORDS_PER_TEXEL);
    for (const { group, morphs } of groups) {
      for (let i = 0; i < 4; i++) {
        if (morphs[i] < 0) continue;
        const delta = pack10x3(
          source.morphTargets[morphs[i]].positions,
          sourceVertices[vertex] * 3,
          1 / morphDeltaStep,
        );
        words[deltaOffset + group * WORDS_PER_TEXEL + i] = delta;
      }
    }
  });
}

function writeExtensionTexels(
  { buffer, morphBindings }: GeometryBuffer,
  asset: CrowdAsset,
  mergedMesh: MergedMesh,
): void {
  const { submesh, lod, mesh } = mergedMesh;
  const { groupsHandle, getDeltaAddress } = morphBindings[submesh.index][lod];
  const extensionOffset = (getVertexStride(asset) - 1) * WORDS_PER_TEXEL;
  forEachMergedVertex(asset, mergedMesh, (vertex, offset) => {
    const joints = mesh.joints[vertex * 4 + 2] | (mesh.joints[vertex * 4 + 3] << 16);
    const weights = pack10x3(mesh.weights, vertex * 4 + 1, EXTENDED_WEIGHT_SCALE);
    buffer.words.set([joints, groupsHandle, getDeltaAddress(vertex), weights], offset + extensionOffset);
  });
}
