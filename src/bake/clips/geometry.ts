import { cross, dot } from '../../math/vector.ts';
import { AFFINE_SIZE } from '../pose.ts';
import type { SourcePart } from '../types.ts';

export type PartGeometry = Pick<SourcePart, 'primitives' | 'morphNames'>;

export type Vector3 = [x: number, y: number, z: number];
/** A vector in the ground plane. */
export type VectorXZ = [x: number, z: number];

/** An axis-aligned box. */
export interface Box {
  min: Vector3;
  max: Vector3;
}

export const createEmptyBox = (): Box => ({
  min: [Infinity, Infinity, Infinity],
  max: [-Infinity, -Infinity, -Infinity],
});

export function expandBox({ min, max }: Box, axis: number, value: number): void {
  min[axis] = Math.min(min[axis], value);
  max[axis] = Math.max(max[axis], value);
}

export const getBoxCenter = ({ min, max }: Box) => min.map((value, axis) => (value + max[axis]) / 2) as Vector3;

export const getBoxExtents = ({ min, max }: Box) => max.map((value, axis) => value - min[axis]) as Vector3;

/** `estimateMode` searches for the narrowest window that holds this fraction of the values. */
const MODE_WINDOW_FRACTION = 0.4;

/** Returns the upper median. */
export const computeMedian = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** Returns the smallest of `values` at which the cumulative weight reaches `fraction` of the total. */
export function computeWeightedQuantile(values: number[], weights: number[], fraction: number): number {
  let remainingWeight = fraction * weights.reduce((sum, weight) => sum + weight, 0);
  const order = [...values.keys()].sort((a, b) => values[a] - values[b]);
  for (const index of order) {
    remainingWeight -= weights[index];
    if (remainingWeight <= 0) return values[index];
  }
  return Number.NaN;
}

/** Estimates the mode of a continuous distribution, as the median of its densest window. */
export function estimateMode(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const windowSize = Math.floor(sorted.length * MODE_WINDOW_FRACTION);
  let best = 0;
  for (let start = 1; start + windowSize < sorted.length; start++) {
    if (sorted[start + windowSize] - sorted[start] < sorted[best + windowSize] - sorted[best]) best = start;
  }
  return sorted[best + (windowSize >> 1)];
}

export const computeMedianXZ = (vectors: VectorXZ[]): VectorXZ => [
  computeMedian(vectors.map(([x]) => x)),
  computeMedian(vectors.map(([, z]) => z)),
];

export const getDeltaXZ = (from: Vector3, to: Vector3): VectorXZ => [to[0] - from[0], to[2] - from[2]];

export const sumXZ = (vectors: VectorXZ[]) =>
  vectors.reduce<VectorXZ>((sum, [x, z]) => [sum[0] + x, sum[1] + z], [0, 0]);

export const dotXZ = (a: VectorXZ, b: VectorXZ) => a[0] * b[0] + a[1] * b[1];

export const getLengthXZ = ([x, z]: VectorXZ) => Math.hypot(x, z);

export const getDistanceXZ = (a: VectorXZ, b: VectorXZ) => Math.hypot(a[0] - b[0], a[1] - b[1]);

export const clampLengthXZ = (vector: VectorXZ, maxLength: number) =>
  vector.map((value) => value * Math.min(1, maxLength / getLengthXZ(vector))) as VectorXZ;

/** Returns one component of the point at `points[offset]`, transformed by the affine matrix number `matrixIndex`. */
export function transformComponent(
  matrices: Float32Array,
  matrixIndex: number,
  axis: number,
  points: ArrayLike<number>,
  offset = 0,
): number {
  const row = matrixIndex * AFFINE_SIZE + axis * 4;
  return (
    matrices[row] * points[offset] +
    matrices[row + 1] * points[offset + 1] +
    matrices[row + 2] * points[offset + 2] +
    matrices[row + 3]
  );
}

export const transformPoint = (
  matrices: Float32Array,
  matrixIndex: number,
  points: ArrayLike<number>,
  offset = 0,
): Vector3 => [
  transformComponent(matrices, matrixIndex, 0, points, offset),
  transformComponent(matrices, matrixIndex, 1, points, offset),
  transformComponent(matrices, matrixIndex, 2, points, offset),
];

export function getNodePosition(nodeMatrices: Float32Array, node: number): Vector3 {
  const offset = node * AFFINE_SIZE;
  return [nodeMatrices[offset + 3], nodeMatrices[offset + 7], nodeMatrices[offset + 11]];
}

/** Transforms a vector from model space to the local space of `node`. A singular matrix gives the zero vector. */
export function inverseTransformVector(nodeMatrices: Float32Array, node: number, vector: Vector3): Vector3 {
  const offset = node * AFFINE_SIZE;
  const [x, y, z] = [offset, offset + 1, offset + 2].map(
    (i): Vector3 => [nodeMatrices[i], nodeMatrices[i + 4], nodeMatrices[i + 8]],
  );
  const determinant = dot(x, cross(y, z)) || Infinity;
  return [cross(y, z), cross(z, x), cross(x, y)].map((row) => dot(row, vector) / determinant) as Vector3;
}
