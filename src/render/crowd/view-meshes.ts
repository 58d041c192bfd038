import { Matrix4, type Object3D } from 'three';
import type { Batch } from '../../crowd/batching/batch.ts';
import type { View } from '../../crowd/view.ts';
import type { BatchMesh } from './batch-mesh.ts';
import type { GpuResources } from './gpu-resources.ts';

/** A view, and the meshes that draw its batches. */
export interface ViewMeshes {
  view: View;
  /** Parallel to `view.batches`. */
  meshes: BatchMesh[];
  /** The meshes that have instances. */
  activeMeshes: BatchMesh[];
  /** The world matrix of the meshes: a translation to the view's origin. */
  matrix: Matrix4;
  /** The same, mirrored in X, for batches of mirrored characters. */
  mirroredMatrix: Matrix4;
  /** The `view.version` that the meshes are in sync with. */
  version: number;
}

export function createViewMeshes(view: View): ViewMeshes {
  return { view, meshes: [], activeMeshes: [], matrix: new Matrix4(), mirroredMatrix: new Matrix4(), version: -1 };
}

/**
 * Updates the meshes from their view, and from the parts' current `layerIndices`. They take their layers, shadow flags
 * and render order from `parent`.
 */
export function syncViewMeshes(
  viewMeshes: ViewMeshes,
  resources: GpuResources,
  parent: Object3D,
  layerIndices: readonly number[],
): void {
  const { view, meshes, activeMeshes } = viewMeshes;
  resources.geometry.setLayerOrder(layerIndices);
  if (viewMeshes.version !== view.version) {
    viewMeshes.version = view.version;
    viewMeshes.matrix.makeTranslation(view.origin);
    viewMeshes.mirroredMatrix.makeScale(-1, 1, 1).setPosition(view.origin);
    let activeCount = 0;
    for (let i = 0; i < view.batches.length; i++) {
      const batch = view.batches[i];
      meshes[i] ??= createMesh(viewMeshes, batch, resources, parent);
      if (batch.instanceCount === 0) continue;
      meshes[i].syncBatch(resources.instanceData, view.frusta, batch.submesh ? layerIndices[batch.submesh.part] : 0);
      activeMeshes[activeCount++] = meshes[i];
    }
    activeMeshes.length = activeCount;
  }
  const { data, shading } = resources.asset;
  for (let i = 0; i < meshes.length; i++) {
    const { submesh, shadingGroup } = view.batches[i];
    meshes[i].receiveShadow = parent.receiveShadow;
    meshes[i].renderOrder =
      parent.renderOrder +
      (submesh ? data.renderOrders[submesh.part][submesh.primitive] : shading.groups[shadingGroup].renderOrder);
  }
}

function createMesh(
  { matrix, mirroredMatrix }: ViewMeshes,
  batch: Batch,
  { asset, geometry, materials }: GpuResources,
  parent: Object3D,
): BatchMesh {
  const partName = batch.submesh ? asset.data.sourceParts[batch.submesh.part].name : 'merged';
  return Object.assign(materials.createMesh(batch, geometry.getVertexAttributes(batch)), {
    name: `${partName}, LOD ${batch.lod}`,
    matrixWorld: batch.mirrored ? mirroredMatrix : matrix,
    layers: parent.layers,
    parent,
    castShadow: true,
  });
}

/** With `includeShared`, also frees the vertex buffers that the meshes of other views use. */
export function disposeViewMeshes({ meshes }: ViewMeshes, includeShared: boolean): void {
  for (const mesh of meshes) mesh.freeBuffers(includeShared);
}
