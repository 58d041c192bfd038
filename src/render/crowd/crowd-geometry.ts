import { BufferAttribute } from 'three';
import type { CrowdAsset, Submesh } from '../../crowd/asset.ts';
import type { Batch } from '../../crowd/batching/batch.ts';
import { computeDepthOffsets } from '../../crowd/outfit/depth-offsets.ts';
import { createGeometryBuffer, type GeometryBuffer, writeMergedDepthOffsets } from './geometry-buffer.ts';
import { createPartAttributes, type VertexAttributes, writePartDepthOffsets } from './part-attributes.ts';

/** The vertices of every LOD of one asset, which all views share. */
export interface CrowdGeometry extends GeometryBuffer {
  /** A uniform: the quantization step of the merged vertices' depth offsets. */
  depthOffsetStep: { value: number };
  /** The attributes of a per-part LOD are created on first use. */
  getVertexAttributes(batch: Batch): VertexAttributes;
  /**
   * Rewrites the depth offsets if `layerIndices`, by part, differ from the previous ones, so the shader is the same for
   * any order. An array must not change once it is passed.
   */
  setLayerOrder(layerIndices: readonly number[]): void;
}

/** A submesh at a per-part LOD. */
interface PartLod {
  submesh: Submesh;
  lod: number;
  attributes: VertexAttributes;
}

export function createCrowdGeometry(
  asset: CrowdAsset,
  packAttributes: (attributes: VertexAttributes) => VertexAttributes,
): CrowdGeometry {
  const geometry = createGeometryBuffer(asset);
  let layerIndices: readonly number[] = asset.data.layerIndices;
  const depthOffsetStep = { value: writeMergedDepthOffsets(geometry.buffer, asset, layerIndices) };

  // No shader reads this, but three uses flat shading for a geometry without normals.
  const mergedAttributes = packAttributes({ normal: new BufferAttribute(new Float32Array(3), 3) });
  const partLodsByDrawId = new Map<number, PartLod>();

  function writeDepthOffsets({ submesh, lod, attributes }: PartLod): void {
    writePartDepthOffsets(attributes, computeDepthOffsets(asset.data, layerIndices, lod, submesh.meshes[lod]));
  }

  function createPartLod(submesh: Submesh, lod: number): PartLod {
    const partLod = { submesh, lod, attributes: packAttributes(createPartAttributes(asset, geometry, submesh, lod)) };
    writeDepthOffsets(partLod);
    return partLod;
  }

  function applyLayerOrder(newIndices: readonly number[]): void {
    const isChanged = newIndices.some((index, part) => index !== layerIndices[part]);
    layerIndices = newIndices;
    if (!isChanged) return;
    depthOffsetStep.value = writeMergedDepthOffsets(geometry.buffer, asset, layerIndices);
    partLodsByDrawId.forEach(writeDepthOffsets);
  }

  return {
    ...geometry,
    depthOffsetStep,
    getVertexAttributes: ({ id, submesh, lod }) =>
      submesh
        ? partLodsByDrawId.getOrInsertComputed(id, () => createPartLod(submesh, lod)).attributes
        : mergedAttributes,
    setLayerOrder(newIndices) {
      // The lengths differ between a change of the wardrobe and the next update.
      if (newIndices !== layerIndices && newIndices.length === layerIndices.length) applyLayerOrder(newIndices);
    },
  };
}
