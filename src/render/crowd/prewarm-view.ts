import { type CrowdAsset, getDrawId } from '../../crowd/asset.ts';
import { createBatch } from '../../crowd/batching/batch.ts';
import { createView, type View } from '../../crowd/view.ts';

/**
 * Creates a view with every draw that the asset can need, each of one culled triangle. Rendering it compiles every
 * program and uploads every vertex buffer.
 */
export function createPrewarmView(asset: CrowdAsset): View {
  const view = createView(asset, false);
  for (let lod = 0; lod < asset.data.lods.length; lod++) {
    const drawIndices =
      lod < asset.firstMergedLod
        ? asset.submeshes.filter(({ meshes }) => meshes[lod].indices.length > 0).map(({ index }) => index)
        : Array.from({ length: asset.shadingGroupCount }, (_, shadingGroup) => shadingGroup);
    for (const drawIndex of drawIndices) {
      const batch = createBatch(asset, getDrawId(asset, lod, drawIndex), false);
      view.batches.push(Object.assign(batch, { instanceCount: 1, triangleCount: 1 }));
    }
  }
  return view;
}
