import { type BatchedMesh, type InstancedMesh, Matrix4, type Mesh, type Object3D } from 'three';
import { internalMeshes } from '../utils/internal-meshes.ts';

/** Returns every mesh with vertices under `root`, visible or not, except those of snows and crowds. */
export function collectMeshes(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((object) => {
    const mesh = object as Mesh;
    if (mesh.isMesh && mesh.geometry.attributes.position && !internalMeshes.has(mesh)) meshes.push(mesh);
  });
  return meshes;
}

/** Updates the world matrices of `root`, its ancestors and its descendants, and the bind matrices of skinned meshes. */
export function updateWorldMatrices(root: Object3D): void {
  root.updateWorldMatrix(true, false);
  root.updateMatrixWorld(true);
}

/** One instance of a range of a mesh's triangles. */
export interface MeshInstance {
  /** From the instance to the mesh's local space. */
  readonly matrix: Matrix4;
  /** The range, in indices, or in vertices if the geometry has no index. */
  readonly start: number;
  readonly end: number;
}

/** Returns the instances of an `InstancedMesh` or a `BatchedMesh`, or one identity instance for any other mesh. */
export function getMeshInstances(mesh: Mesh): MeshInstance[] {
  if ('isBatchedMesh' in mesh) return getBatchedInstances(mesh as unknown as BatchedMesh);
  const { index, attributes, drawRange } = mesh.geometry;
  const { start } = drawRange;
  const end = Math.min(start + drawRange.count, (index ?? attributes.position).count);
  if (!('isInstancedMesh' in mesh)) return [{ matrix: new Matrix4(), start, end }];
  const { count, instanceMatrix } = mesh as InstancedMesh;
  return Array.from({ length: count }, (_, i) => ({
    matrix: new Matrix4().fromArray(instanceMatrix.array, i * 16),
    start,
    end,
  }));
}

function getBatchedInstances(mesh: BatchedMesh): MeshInstance[] {
  const instances: MeshInstance[] = [];
  for (let id = 0; id < mesh.maxInstanceCount && instances.length < mesh.instanceCount; id++) {
    const range = findGeometryRange(mesh, id);
    if (!range) continue;
    instances.push({ matrix: mesh.getMatrixAt(id, new Matrix4()), start: range.start, end: range.start + range.count });
  }
  return instances;
}

/** Returns null for a deleted instance. three has no test for one: r170 returns -1 for its geometry, and r188 throws. */
function findGeometryRange(mesh: BatchedMesh, instanceId: number): { start: number; count: number } | null {
  try {
    return mesh.getGeometryRangeAt(mesh.getGeometryIdAt(instanceId));
  } catch {
    return null;
  }
}
