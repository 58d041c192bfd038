import { Box3, Matrix3, type Mesh, type Object3D, Vector3 } from 'three';
import { collectMeshes, getMeshInstances, type MeshInstance, updateWorldMatrices } from '../meshes.ts';
import { createGround, type Ground } from './ground.ts';

/** Copies every mesh under `root` into one `Ground`. */
export function readGround(root: Object3D): Ground {
  updateWorldMatrices(root);
  const merged = mergeMeshes(collectMeshes(root));
  const box = new Box3().setFromArray(merged.worldPositions);
  const center = box.getCenter(new Vector3());
  const centerComponents = center.toArray();
  const positions = new Float32Array(merged.worldPositions.length);
  for (let i = 0; i < positions.length; i++) positions[i] = merged.worldPositions[i] - centerComponents[i % 3];

  const indices = orientTrianglesUpward(positions, merged.indices);
  if (indices.length === 0) throw new Error('Parka: ground has no triangle with a non-zero XZ area.');
  if (!Number.isFinite(center.lengthSq())) throw new Error('Parka: ground has a vertex position that is not finite.');
  const bounds = { minX: box.min.x, minZ: box.min.z, maxX: box.max.x, maxZ: box.max.z };
  return createGround({ positions, indices, normals: merged.normals, center, bounds });
}

/** Concatenates all instances of `meshes` in world space. Normals are flipped to point up. */
function mergeMeshes(meshes: Mesh[]): { worldPositions: Float64Array; normals: Float32Array; indices: Uint32Array } {
  const instances = meshes.flatMap((mesh) =>
    getMeshInstances(mesh).map((instance) => ({
      mesh,
      matrix: instance.matrix.premultiply(mesh.matrixWorld),
      ...readIndexRange(mesh, instance),
    })),
  );
  const worldPositions = new Float64Array(instances.reduce((sum, { vertexCount }) => sum + vertexCount * 3, 0));
  const normals = new Float32Array(worldPositions.length);
  const indices = new Uint32Array(instances.reduce((sum, { sourceIndices }) => sum + sourceIndices.length, 0));
  const vector = new Vector3();
  const normalMatrix = new Matrix3();
  let vertexIndex = 0;
  let indexCount = 0;
  for (const { mesh, matrix, sourceIndices, firstVertex, vertexCount } of instances) {
    for (let i = 0; i < sourceIndices.length; i++) indices[indexCount++] = sourceIndices[i] - firstVertex + vertexIndex;
    const { normal } = mesh.geometry.attributes;
    normalMatrix.getNormalMatrix(matrix);
    for (let i = firstVertex; i < firstVertex + vertexCount; i++, vertexIndex++) {
      mesh.getVertexPosition(i, vector);
      vector.applyMatrix4(matrix).toArray(worldPositions, vertexIndex * 3);
      if (!normal) continue;
      vector.fromBufferAttribute(normal, i).applyNormalMatrix(normalMatrix);
      vector.multiplyScalar(vector.y < 0 ? -1 : 1).toArray(normals, vertexIndex * 3);
    }
  }
  return { worldPositions, normals, indices };
}

/** Returns the indices of an instance's complete triangles, and the range of vertices that they reference. */
function readIndexRange({ geometry: { index } }: Mesh, { start, end }: MeshInstance) {
  const sourceIndices = new Uint32Array(end - start - ((end - start) % 3));
  let firstVertex = Number.POSITIVE_INFINITY;
  let lastVertex = -1;
  for (let i = 0; i < sourceIndices.length; i++) {
    sourceIndices[i] = index ? index.getX(start + i) : start + i;
    firstVertex = Math.min(firstVertex, sourceIndices[i]);
    lastVertex = Math.max(lastVertex, sourceIndices[i]);
  }
  return { sourceIndices, firstVertex, vertexCount: Math.max(lastVertex + 1 - firstVertex, 0) };
}

/** Removes the triangles with no XZ area, and winds the others to face up. Overwrites `indices`. */
function orientTrianglesUpward(positions: Float32Array, indices: Uint32Array): Uint32Array {
  let indexCount = 0;
  for (let i = 0; i < indices.length; i += 3) {
    const a = indices[i];
    const b = indices[i + 1];
    const c = indices[i + 2];
    const ux = positions[b * 3] - positions[a * 3];
    const uz = positions[b * 3 + 2] - positions[a * 3 + 2];
    const vx = positions[c * 3] - positions[a * 3];
    const vz = positions[c * 3 + 2] - positions[a * 3 + 2];
    const normalY = uz * vx - ux * vz;
    if (Math.abs(normalY) <= 1e-6 * (ux * ux + uz * uz + vx * vx + vz * vz)) continue;
    indices[indexCount++] = a;
    indices[indexCount++] = normalY > 0 ? b : c;
    indices[indexCount++] = normalY > 0 ? c : b;
  }
  return indices.subarray(0, indexCount);
}
