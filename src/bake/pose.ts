import type { Rig } from './types.ts';

/** Floats per local transform: translation, quaternion, scale. */
export const TRS_SIZE = 10;
/** Floats per affine matrix: three rows of (x, y, z, translation). */
export const AFFINE_SIZE = 12;

type FloatArray = Float32Array | Float64Array;

/** Writes `a × b` to `out`. The output may alias `a`, but not `b`. */
export function multiplyAffine(
  out: FloatArray,
  outOffset: number,
  a: FloatArray,
  aOffset: number,
  b: FloatArray,
  bOffset: number,
): void {
  for (let row = 0; row < AFFINE_SIZE; row += 4) {
    const x = a[aOffset + row];
    const y = a[aOffset + row + 1];
    const z = a[aOffset + row + 2];
    const w = a[aOffset + row + 3];
    out[outOffset + row] = x * b[bOffset] + y * b[bOffset + 4] + z * b[bOffset + 8];
    out[outOffset + row + 1] = x * b[bOffset + 1] + y * b[bOffset + 5] + z * b[bOffset + 9];
    out[outOffset + row + 2] = x * b[bOffset + 2] + y * b[bOffset + 6] + z * b[bOffset + 10];
    out[outOffset + row + 3] = x * b[bOffset + 3] + y * b[bOffset + 7] + z * b[bOffset + 11] + w;
  }
}

/** Converts the local transform at `trs[trsOffset]` to an affine matrix. */
export function composeAffine(out: FloatArray, outOffset: number, trs: FloatArray, trsOffset: number): void {
  const x = trs[trsOffset + 3];
  const y = trs[trsOffset + 4];
  const z = trs[trsOffset + 5];
  const w = trs[trsOffset + 6];
  const scaleX = trs[trsOffset + 7];
  const scaleY = trs[trsOffset + 8];
  const scaleZ = trs[trsOffset + 9];
  out[outOffset] = (1 - 2 * (y * y + z * z)) * scaleX;
  out[outOffset + 1] = 2 * (x * y - w * z) * scaleY;
  out[outOffset + 2] = 2 * (x * z + w * y) * scaleZ;
  out[outOffset + 3] = trs[trsOffset];
  out[outOffset + 4] = 2 * (x * y + w * z) * scaleX;
  out[outOffset + 5] = (1 - 2 * (x * x + z * z)) * scaleY;
  out[outOffset + 6] = 2 * (y * z - w * x) * scaleZ;
  out[outOffset + 7] = trs[trsOffset + 1];
  out[outOffset + 8] = 2 * (x * z - w * y) * scaleX;
  out[outOffset + 9] = 2 * (y * z + w * x) * scaleY;
  out[outOffset + 10] = (1 - 2 * (x * x + y * y)) * scaleZ;
  out[outOffset + 11] = trs[trsOffset + 2];
}

const localMatrix = new Float32Array(AFFINE_SIZE);

/** Writes the model-space matrix of each node, for the pose that starts at `localTransforms[poseOffset]`. */
export function computeNodeMatrices(out: Float32Array, rig: Rig, localTransforms: Float32Array, poseOffset = 0): void {
  const { parents } = rig;
  for (let node = 0; node < parents.length; node++) {
    if (parents[node] < 0) {
      composeAffine(out, node * AFFINE_SIZE, localTransforms, poseOffset + node * TRS_SIZE);
    } else {
      composeAffine(localMatrix, 0, localTransforms, poseOffset + node * TRS_SIZE);
      multiplyAffine(out, node * AFFINE_SIZE, out, parents[node] * AFFINE_SIZE, localMatrix, 0);
    }
  }
}

/** Writes the skinning matrix of each joint. `nodeMatrices` is the output of `computeNodeMatrices`. */
export function computeJointMatrices(out: Float32Array, outOffset: number, rig: Rig, nodeMatrices: Float32Array): void {
  const { jointNodes, inverseBindMatrices } = rig;
  for (let joint = 0; joint < jointNodes.length; joint++) {
    const offset = joint * AFFINE_SIZE;
    multiplyAffine(out, outOffset + offset, nodeMatrices, jointNodes[joint] * AFFINE_SIZE, inverseBindMatrices, offset);
  }
}

/** Above this dot product, a rotation of 36°, nlerp is within 0.06° of slerp. */
const MIN_NLERP_DOT = 0.95;

/** Interpolates local transforms from `a` to `b`. Rotations take the shortest arc. `out` may alias either. */
export function blendPoses(
  out: Float32Array,
  a: Float32Array,
  aOffset: number,
  b: Float32Array,
  bOffset: number,
  weightB: number,
): void {
  const weightA = 1 - weightB;
  for (let offset = 0; offset < out.length; offset += TRS_SIZE) {
    const i = aOffset + offset;
    const j = bOffset + offset;
    const dot = a[i + 3] * b[j + 3] + a[i + 4] * b[j + 4] + a[i + 5] * b[j + 5] + a[i + 6] * b[j + 6];
    let factorA = weightA;
    let factorB = weightB;
    if (Math.abs(dot) < MIN_NLERP_DOT) {
      const angle = Math.acos(Math.abs(dot));
      factorA = Math.sin(weightA * angle);
      factorB = Math.sin(weightB * angle);
    }
    if (dot < 0) factorB = -factorB;
    const inverseLength = 1 / Math.sqrt(factorA * factorA + factorB * factorB + 2 * factorA * factorB * dot);
    for (let k = 0; k < 3; k++) {
      out[offset + k] = a[i + k] * weightA + b[j + k] * weightB;
      out[offset + 7 + k] = a[i + 7 + k] * weightA + b[j + 7 + k] * weightB;
    }
    for (let k = 3; k < 7; k++) out[offset + k] = (a[i + k] * factorA + b[j + k] * factorB) * inverseLength;
  }
}
