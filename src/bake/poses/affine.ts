import { AFFINE_SIZE } from '../pose.ts';

/** Returns a cofactor of the linear part of the affine matrix at `m[offset]`. */
function getCofactor(m: Float32Array, offset: number, row: number, column: number): number {
  const row1 = offset + ((row + 1) % 3) * 4;
  const row2 = offset + ((row + 2) % 3) * 4;
  const column1 = (column + 1) % 3;
  const column2 = (column + 2) % 3;
  return m[row1 + column1] * m[row2 + column2] - m[row1 + column2] * m[row2 + column1];
}

export const getDeterminant = (m: Float32Array, offset: number): number =>
  m[offset] * getCofactor(m, offset, 0, 0) +
  m[offset + 1] * getCofactor(m, offset, 0, 1) +
  m[offset + 2] * getCofactor(m, offset, 0, 2);

/** Writes the inverse of the affine matrix at `m[offset]`, which must not be singular. */
export function invertAffine(out: Float32Array, outOffset: number, m: Float32Array, offset: number): void {
  const determinant = getDeterminant(m, offset);
  for (let row = 0, i = outOffset; i < outOffset + AFFINE_SIZE; row++, i += 4) {
    for (let k = 0; k < 3; k++) out[i + k] = getCofactor(m, offset, k, row) / determinant;
    out[i + 3] = -(out[i] * m[offset + 3] + out[i + 1] * m[offset + 7] + out[i + 2] * m[offset + 11]);
  }
}
