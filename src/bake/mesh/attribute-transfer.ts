import { sortByKey } from './arrays.ts';
import type { SurfacePoints } from './triangles.ts';

/** Gauss-Seidel converges quickly, because the mass matrix of a triangle mesh is well conditioned. */
const ITERATION_COUNT = 6;

/** Points on a mesh, and the index of the value at each corner of that mesh. */
export interface AttributeSamples {
  indices: Uint32Array;
  points: SurfacePoints;
}

/** Compressed sparse rows. */
interface SparseMatrix {
  offsets: Uint32Array;
  columns: Uint32Array;
  values: Float32Array;
}

/**
 * Returns a function that adjusts `values` in place to the least-squares fit of `sourceValues`, both with 3 floats per
 * item. The normal equations are formed once, so the cost of each attribute does not depend on the sample count.
 *
 * @param valueCount The number of items in `values`.
 * @param weights One for each pair of a `target` point and a `source` point.
 */
export function createAttributeTransfer(
  target: AttributeSamples,
  valueCount: number,
  source: AttributeSamples,
  weights: Float32Array,
): (values: Float32Array, sourceValues: Float32Array) => Float32Array {
  const mass = multiplyBases(target, valueCount, target, weights);
  const load = multiplyBases(target, valueCount, source, weights);
  const diagonal = new Float64Array(valueCount).map((_, row) => {
    const index = mass.columns.subarray(mass.offsets[row], mass.offsets[row + 1]).indexOf(row);
    return index < 0 ? 0 : mass.values[mass.offsets[row] + index];
  });
  const rightSide = new Float64Array(valueCount * 3);
  const product = new Float64Array(3);

  return (values, sourceValues) => {
    for (let row = 0; row < valueCount; row++) multiplyRow(rightSide, row * 3, load, row, sourceValues);
    for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      for (let row = 0; row < valueCount; row++) {
        if (diagonal[row] === 0) continue;
        multiplyRow(product, 0, mass, row, values);
        for (let k = 0; k < 3; k++) values[row * 3 + k] += (rightSide[row * 3 + k] - product[k]) / diagonal[row];
      }
    }
    return values;
  };
}

/** Returns AᵀWB, where A and B hold the barycentric coordinates of the points of `a` and `b`. */
function multiplyBases(
  a: AttributeSamples,
  rowCount: number,
  b: AttributeSamples,
  weights: Float32Array,
): SparseMatrix {
  const getIndex = ({ indices, points }: AttributeSamples, point: number, k: number) =>
    indices[points.triangles[point] * 3 + k];
  // A term is one barycentric coordinate of one point of `a`.
  const termRows = new Uint32Array(weights.length * 3).map((_, term) => getIndex(a, Math.floor(term / 3), term % 3));
  const { sorted: terms, offsets: termOffsets } = sortByKey(termRows, termRows.length, rowCount);

  const offsets = new Uint32Array(rowCount + 1);
  const columns: number[] = [];
  const values: number[] = [];
  // The last entry of each column. It belongs to the current row if it is at or after that row's offset.
  const lastEntries = new Int32Array(b.indices.reduce((max, index) => Math.max(max, index), 0) + 1).fill(-1);
  for (let row = 0; row < rowCount; row++) {
    for (let i = termOffsets[row]; i < termOffsets[row + 1]; i++) {
      const point = Math.floor(terms[i] / 3);
      const weight = weights[point] * a.points.barycentrics[terms[i]];
      for (let k = 0; k < 3; k++) {
        const column = getIndex(b, point, k);
        if (lastEntries[column] < offsets[row]) {
          lastEntries[column] = columns.push(column) - 1;
          values.push(0);
        }
        values[lastEntries[column]] += weight * b.points.barycentrics[point * 3 + k];
      }
    }
    offsets[row + 1] = columns.length;
  }
  return { offsets, columns: Uint32Array.from(columns), values: Float32Array.from(values) };
}

function multiplyRow(
  out: Float64Array,
  outOffset: number,
  { offsets, columns, values }: SparseMatrix,
  row: number,
  vectors: Float32Array,
): void {
  let x = 0;
  let y = 0;
  let z = 0;
  for (let i = offsets[row]; i < offsets[row + 1]; i++) {
    x += values[i] * vectors[columns[i] * 3];
    y += values[i] * vectors[columns[i] * 3 + 1];
    z += values[i] * vectors[columns[i] * 3 + 2];
  }
  out[outOffset] = x;
  out[outOffset + 1] = y;
  out[outOffset + 2] = z;
}
