import { type Matrix4, Quaternion, Vector3 } from 'three';

/** Translation, rotation and scale as a structure of arrays, with 3, 4 and 3 elements per index. */
export interface TransformArrays {
  readonly position: Float64Array;
  readonly quaternion: Float32Array;
  readonly scale: Float32Array;
}

const position = new Vector3();
const quaternion = new Quaternion();
const scale = new Vector3();

export function getWorldMatrix(target: Matrix4, transforms: TransformArrays, index: number): Matrix4 {
  position.fromArray(transforms.position, index * 3);
  quaternion.fromArray(transforms.quaternion, index * 4);
  return target.compose(position, quaternion, scale.fromArray(transforms.scale, index * 3));
}

/** Decomposes `matrix`, dropping any shear. */
export function setTransformFromMatrix(transforms: TransformArrays, index: number, matrix: Matrix4): void {
  matrix.decompose(position, quaternion, scale);
  // Applications hide objects with a zero scale. A singular matrix has no rotation to recover.
  if (matrix.determinant() === 0) {
    quaternion.identity();
    scale.setScalar(0);
  }
  position.toArray(transforms.position, index * 3);
  quaternion.normalize().toArray(transforms.quaternion, index * 4);
  scale.toArray(transforms.scale, index * 3);
}

/**
 * Writes the rotation by `heading` radians about +Y. A Taylor series for the sine of a quarter of the angle, and the
 * double-angle formulas, are twice as fast as `Math.sin` and `Math.cos`, and as precise in 32 bits.
 */
export function writeHeading(quaternions: Float32Array, index: number, heading: number): void {
  const turns = heading / (2 * Math.PI);
  const x = (turns - Math.floor(turns + 0.5)) * (Math.PI / 2);
  const square = x * x;
  const sine = x * (1 + square * (-1 / 6 + square * (1 / 120 + square * (-1 / 5040 + square * (1 / 362880)))));
  quaternions[index * 4] = 0;
  quaternions[index * 4 + 1] = 2 * sine * Math.sqrt(1 - sine * sine);
  quaternions[index * 4 + 2] = 0;
  quaternions[index * 4 + 3] = 1 - 2 * sine * sine;
}

/** Transforms `point` in place. Written out, because calls to three's methods box their arguments when not inlined. */
export function applyTransform(point: Vector3, { position, quaternion, scale }: TransformArrays, index: number): void {
  const x = point.x * scale[index * 3];
  const y = point.y * scale[index * 3 + 1];
  const z = point.z * scale[index * 3 + 2];
  const qx = quaternion[index * 4];
  const qy = quaternion[index * 4 + 1];
  const qz = quaternion[index * 4 + 2];
  const qw = quaternion[index * 4 + 3];
  const tx = 2 * (qy * z - qz * y);
  const ty = 2 * (qz * x - qx * z);
  const tz = 2 * (qx * y - qy * x);
  point.x = position[index * 3] + x + qw * tx + qy * tz - qz * ty;
  point.y = position[index * 3 + 1] + y + qw * ty + qz * tx - qx * tz;
  point.z = position[index * 3 + 2] + z + qw * tz + qx * ty - qy * tx;
}

/** Returns false if any element of the transform is NaN or infinite. */
export function isTransformFinite({ position, quaternion, scale }: TransformArrays, index: number): boolean {
  let sum = quaternion[index * 4 + 3];
  for (let i = 0; i < 3; i++) sum += position[index * 3 + i] + quaternion[index * 4 + i] + scale[index * 3 + i];
  return Number.isFinite(sum);
}
