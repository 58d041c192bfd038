/**
 * Quadric error metrics with attributes that vary linearly over each triangle (Hoppe, 1999).
 *
 * A position quadric is the upper triangle of a symmetric 4×4 matrix over (x, y, z, 1). A full quadric appends the total
 * area and, for each attribute, the area-weighted sum of its gradients and offsets.
 */

export const ATTRIBUTE_COUNT = 4;
export const POSITION_QUADRIC_SIZE = 10;
const AREA_OFFSET = POSITION_QUADRIC_SIZE;
const GRADIENTS_OFFSET = AREA_OFFSET + 1;
export const QUADRIC_SIZE = GRADIENTS_OFFSET + ATTRIBUTE_COUNT * 4;

/** Adds `weight` × (ax + by + cz + d)² to the quadric at `q[offset]`. */
export function addPlane(
  q: Float64Array,
  offset: number,
  a: number,
  b: number,
  c: number,
  d: number,
  weight: number,
): void {
  q[offset] += weight * a * a;
  q[offset + 1] += weight * a * b;
  q[offset + 2] += weight * a * c;
  q[offset + 3] += weight * a * d;
  q[offset + 4] += weight * b * b;
  q[offset + 5] += weight * b * c;
  q[offset + 6] += weight * b * d;
  q[offset + 7] += weight * c * c;
  q[offset + 8] += weight * c * d;
  q[offset + 9] += weight * d * d;
}

/** Adds an attribute whose value over a triangle is ax + by + cz + d, where `gradient` is [a, b, c, d]. */
export function addAttribute(
  q: Float64Array,
  offset: number,
  attribute: number,
  gradient: number[],
  area: number,
): void {
  addPlane(q, offset, gradient[0], gradient[1], gradient[2], gradient[3], area);
  for (let k = 0; k < 4; k++) q[offset + GRADIENTS_OFFSET + attribute * 4 + k] += gradient[k] * area;
  if (attribute === 0) q[offset + AREA_OFFSET] += area;
}

/** Sums the quadrics at offsets `a` and `b`, and reduces them to a position quadric with each attribute at its optimum. */
export function reduceQuadricSum(out: Float64Array, q: Float64Array, a: number, b: number): void {
  for (let k = 0; k < POSITION_QUADRIC_SIZE; k++) out[k] = q[a + k] + q[b + k];
  const area = q[a + AREA_OFFSET] + q[b + AREA_OFFSET];
  for (let k = GRADIENTS_OFFSET; k < QUADRIC_SIZE && area > 0; k += 4) {
    addPlane(
      out,
      0,
      q[a + k] + q[b + k],
      q[a + k + 1] + q[b + k + 1],
      q[a + k + 2] + q[b + k + 2],
      q[a + k + 3] + q[b + k + 3],
      -1 / area,
    );
  }
}

export function evaluateQuadric(q: Float64Array, point: Float64Array): number {
  const x = point[0];
  const y = point[1];
  const z = point[2];
  return (
    x * (q[0] * x + 2 * (q[1] * y + q[2] * z + q[3])) +
    y * (q[4] * y + 2 * (q[5] * z + q[6])) +
    z * (q[7] * z + 2 * q[8]) +
    q[9]
  );
}

/**
 * Moves `point` to the minimum of a position quadric. Tikhonov regularization toward its initial value, weighted by
 * `regularization` times the trace, resolves unconstrained directions. A singular system leaves it unchanged.
 */
export function minimizeQuadric(q: Float64Array, point: Float64Array, regularization: number): void {
  const lambda = (q[0] + q[4] + q[7]) * regularization;
  const xx = q[0] + lambda;
  const yy = q[4] + lambda;
  const zz = q[7] + lambda;
  const x = lambda * point[0] - q[3];
  const y = lambda * point[1] - q[6];
  const z = lambda * point[2] - q[8];
  const cofactorXx = yy * zz - q[5] * q[5];
  const cofactorXy = q[2] * q[5] - q[1] * zz;
  const cofactorXz = q[1] * q[5] - q[2] * yy;
  const cofactorYz = q[1] * q[2] - xx * q[5];
  const determinant = xx * cofactorXx + q[1] * cofactorXy + q[2] * cofactorXz;
  if (!(determinant > 0)) return;
  point[0] = (cofactorXx * x + cofactorXy * y + cofactorXz * z) / determinant;
  point[1] = (cofactorXy * x + (xx * zz - q[2] * q[2]) * y + cofactorYz * z) / determinant;
  point[2] = (cofactorXz * x + cofactorYz * y + (xx * yy - q[1] * q[1]) * z) / determinant;
}
