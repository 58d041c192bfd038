import { AFFINE_SIZE } from '../pose.ts';
import type { SkinnedGeometry } from '../types.ts';
import { normalizeVectors, type SurfacePoints } from './triangles.ts';

export type Skin = Pick<SkinnedGeometry, 'joints' | 'weights'>;
export type PosedVertices = Pick<SkinnedGeometry, 'positions' | 'normals'>;

/** Three vertices with four influences each. */
const INFLUENCES_PER_TRIANGLE = 12;

export function hasInfluence({ joints, weights }: Skin, vertex: number, joint: number): boolean {
  for (let i = vertex * 4; i < vertex * 4 + 4; i++) if (weights[i] > 0 && joints[i] === joint) return true;
  return false;
}

/** Applies linear blend skinning to one vector per vertex. `w` is 1 for points and 0 for directions. */
export function skinVectors({ joints, weights }: Skin, vectors: Float32Array, pose: Float32Array, w = 1): Float32Array {
  const result = new Float32Array(vectors.length);
  for (let offset = 0, skinOffset = 0; offset < result.length; offset += 3, skinOffset += 4) {
    const x = vectors[offset];
    const y = vectors[offset + 1];
    const z = vectors[offset + 2];
    for (let i = skinOffset; i < skinOffset + 4 && weights[i] > 0; i++) {
      const m = joints[i] * AFFINE_SIZE;
      const weight = weights[i];
      result[offset] += weight * (pose[m] * x + pose[m + 1] * y + pose[m + 2] * z + pose[m + 3] * w);
      result[offset + 1] += weight * (pose[m + 4] * x + pose[m + 5] * y + pose[m + 6] * z + pose[m + 7] * w);
      result[offset + 2] += weight * (pose[m + 8] * x + pose[m + 9] * y + pose[m + 10] * z + pose[m + 11] * w);
    }
  }
  return result;
}

/** Returns skinned positions and unit normals. `morphDeltas` are added to the positions first. */
export function skinVertices(
  mesh: Skin & PosedVertices,
  pose: Float32Array,
  morphDeltas: Float32Array | null = null,
): PosedVertices {
  const positions = morphDeltas ? mesh.positions.map((value, i) => value + morphDeltas[i]) : mesh.positions;
  return {
    positions: skinVectors(mesh, positions, pose),
    normals: normalizeVectors(skinVectors(mesh, mesh.normals, pose, 0)),
  };
}

/** Interpolates skin weights at points on a mesh. Keeps the four largest, renormalized and in descending order. */
export function interpolateSkin(
  mesh: Skin & { indices: Uint32Array },
  { triangles, barycentrics }: SurfacePoints,
): Skin {
  const joints = new Uint16Array(triangles.length * 4);
  const weights = new Float32Array(triangles.length * 4);
  const candidateJoints = new Uint16Array(INFLUENCES_PER_TRIANGLE);
  const candidateWeights = new Float32Array(INFLUENCES_PER_TRIANGLE);
  for (let point = 0; point < triangles.length; point++) {
    let candidateCount = 0;
    candidateWeights.fill(0);
    for (let i = 0; i < INFLUENCES_PER_TRIANGLE; i++) {
      const influence = mesh.indices[triangles[point] * 3 + (i >> 2)] * 4 + (i & 3);
      if (mesh.weights[influence] === 0) continue;
      let j = 0;
      while (j < candidateCount && candidateJoints[j] !== mesh.joints[influence]) j++;
      if (j === candidateCount) candidateJoints[candidateCount++] = mesh.joints[influence];
      candidateWeights[j] += mesh.weights[influence] * barycentrics[point * 3 + (i >> 2)];
    }
    let totalWeight = 0;
    for (let i = point * 4; i < point * 4 + 4; i++) {
      let largest = 0;
      for (let j = 1; j < candidateCount; j++) if (candidateWeights[j] > candidateWeights[largest]) largest = j;
      joints[i] = candidateJoints[largest];
      weights[i] = Math.max(candidateWeights[largest], 0);
      totalWeight += weights[i];
      candidateWeights[largest] = 0;
    }
    for (let i = point * 4; i < point * 4 + 4; i++) weights[i] /= totalWeight;
  }
  return { joints, weights };
}
