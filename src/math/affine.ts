// An affine matrix is 12 floats: three rows of (x, y, z, translation).
import type { Matrix4, Vector3 } from 'three';

/** Transforms `point` in place by the affine matrix at `offset`. */
export function transformPoint(point: Vector3, affines: Float32Array, offset: number): Vector3 {
  const { x, y, z } = point;
  point.x = affines[offset] * x + affines[offset + 1] * y + affines[offset + 2] * z + affines[offset + 3];
  point.y = affines[offset + 4] * x + affines[offset + 5] * y + affines[offset + 6] * z + affines[offset + 7];
  point.z = affines[offset + 8] * x + affines[offset + 9] * y + affines[offset + 10] * z + affines[offset + 11];
  return point;
}

export function readAffine(target: Matrix4, affines: Float32Array, offset: number): Matrix4 {
  target.identity();
  for (let i = 0; i < 12; i++) target.elements[(i & 3) * 4 + (i >> 2)] = affines[offset + i];
  return target;
}

export function writeAffine(affines: Float32Array, offset: number, { elements }: Matrix4): void {
  for (let i = 0; i < 12; i++) affines[offset + i] = elements[(i & 3) * 4 + (i >> 2)];
}
