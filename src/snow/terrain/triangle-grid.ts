import type { Rect } from '../rect.ts';

/**
 * Field offsets of one triangle's coefficients: its first vertex, the derivatives of the barycentric coordinates u and
 * v with respect to X and Z, and those of the height with respect to u and v.
 */
export const Coefficient = {
  x: 0,
  z: 1,
  dudx: 2,
  dudz: 3,
  dvdx: 4,
  dvdz: 5,
  y: 6,
  dydu: 7,
  dydv: 8,
  stride: 9,
} as const;

export interface TriangleMesh {
  readonly positions: Float32Array;
  readonly indices: Uint32Array;
  readonly coefficients: Float32Array;
}

interface GridLayout {
  readonly minX: number;
  readonly minZ: number;
  readonly cellsPerMeter: number;
  readonly columnCount: number;
  readonly rowCount: number;
}

/** A recursive uniform grid over XZ, which lists the triangles that overlap each cell. */
export interface TriangleGrid extends GridLayout {
  /** A cell's range in `triangleIndices` is from `cellOffsets[cell]` to `cellOffsets[cell + 1]`. */
  readonly cellOffsets: Uint32Array;
  readonly triangleIndices: Uint32Array;
  /** By cell. Only a cell with more than `MAX_CELL_TRIANGLES` may have one. */
  readonly subgrids: Map<number, TriangleGrid>;
}

export const MAX_CELL_TRIANGLES = 24;
const MAX_GRID_DEPTH = 3;
const MAX_GRID_RESOLUTION = 4096;
/** Slivers and stacked surfaces overlap many cells each. Above this mean, subgrids would only duplicate them. */
const MAX_CELLS_PER_TRIANGLE = 8;

export function computeTriangleCoefficients(positions: Float32Array, indices: Uint32Array): Float32Array {
  const coefficients = new Float32Array((indices.length / 3) * Coefficient.stride);
  for (let i = 0, offset = 0; i < indices.length; i += 3, offset += Coefficient.stride) {
    const a = indices[i] * 3;
    const b = indices[i + 1] * 3;
    const c = indices[i + 2] * 3;
    const ux = positions[b] - positions[a];
    const uz = positions[b + 2] - positions[a + 2];
    const vx = positions[c] - positions[a];
    const vz = positions[c + 2] - positions[a + 2];
    const determinant = ux * vz - uz * vx;
    coefficients[offset + Coefficient.x] = positions[a];
    coefficients[offset + Coefficient.z] = positions[a + 2];
    coefficients[offset + Coefficient.dudx] = vz / determinant;
    coefficients[offset + Coefficient.dudz] = -vx / determinant;
    coefficients[offset + Coefficient.dvdx] = -uz / determinant;
    coefficients[offset + Coefficient.dvdz] = ux / determinant;
    coefficients[offset + Coefficient.y] = positions[a + 1];
    coefficients[offset + Coefficient.dydu] = positions[b + 1] - positions[a + 1];
    coefficients[offset + Coefficient.dydv] = positions[c + 1] - positions[a + 1];
  }
  return coefficients;
}

/** Builds a grid over `rect` for the triangles in `subset`, with about two triangles for each cell. */
export function buildTriangleGrid(mesh: TriangleMesh, subset: Uint32Array, rect: Rect, depth = 0): TriangleGrid {
  const { minX, minZ } = rect;
  const sizeX = rect.maxX - minX;
  const sizeZ = rect.maxZ - minZ;
  const cellsPerMeter = Math.min(
    Math.sqrt(subset.length / 2 / (sizeX * sizeZ)),
    MAX_GRID_RESOLUTION / Math.max(sizeX, sizeZ),
  );
  const columnCount = Math.floor(sizeX * cellsPerMeter) + 1;
  const rowCount = Math.floor(sizeZ * cellsPerMeter) + 1;
  const layout = { minX, minZ, cellsPerMeter, columnCount, rowCount };

  // Counting sort. The counts are stored two entries late, so that filling leaves each offset at its cell's start.
  const cellOffsets = new Uint32Array(columnCount * rowCount + 2);
  forEachOverlap(mesh, subset, layout, (cell) => cellOffsets[cell + 2]++);
  for (let i = 2; i < cellOffsets.length; i++) cellOffsets[i] += cellOffsets[i - 1];
  const triangleIndices = new Uint32Array(cellOffsets[cellOffsets.length - 1]);
  forEachOverlap(mesh, subset, layout, (cell, triangleIndex) => {
    triangleIndices[cellOffsets[cell + 1]++] = triangleIndex;
  });

  const subgrids = new Map<number, TriangleGrid>();
  const canSubdivide = depth < MAX_GRID_DEPTH && triangleIndices.length < subset.length * MAX_CELLS_PER_TRIANGLE;
  for (let cell = 0; canSubdivide && cell < columnCount * rowCount; cell++) {
    if (cellOffsets[cell + 1] - cellOffsets[cell] <= MAX_CELL_TRIANGLES) continue;
    const x = minX + (cell % columnCount) / cellsPerMeter;
    const z = minZ + Math.floor(cell / columnCount) / cellsPerMeter;
    const cellRect = { minX: x, minZ: z, maxX: x + 1 / cellsPerMeter, maxZ: z + 1 / cellsPerMeter };
    const cellTriangles = triangleIndices.subarray(cellOffsets[cell], cellOffsets[cell + 1]);
    subgrids.set(cell, buildTriangleGrid(mesh, cellTriangles, cellRect, depth + 1));
  }
  return { minX, minZ, cellsPerMeter, columnCount, rowCount, cellOffsets, triangleIndices, subgrids };
}

/** Rasterizes each triangle in `subset` conservatively. */
function forEachOverlap(
  { positions, indices, coefficients }: TriangleMesh,
  subset: Uint32Array,
  { minX, minZ, cellsPerMeter, columnCount, rowCount }: GridLayout,
  callback: (cell: number, triangleIndex: number) => void,
): void {
  const halfCellSize = 0.501 / cellsPerMeter;
  for (const triangleIndex of subset) {
    const a = indices[triangleIndex * 3] * 3;
    const b = indices[triangleIndex * 3 + 1] * 3;
    const c = indices[triangleIndex * 3 + 2] * 3;
    const left = Math.floor((Math.min(positions[a], positions[b], positions[c]) - minX) * cellsPerMeter);
    const right = Math.floor((Math.max(positions[a], positions[b], positions[c]) - minX) * cellsPerMeter);
    const top = Math.floor((Math.min(positions[a + 2], positions[b + 2], positions[c + 2]) - minZ) * cellsPerMeter);
    const bottom = Math.floor((Math.max(positions[a + 2], positions[b + 2], positions[c + 2]) - minZ) * cellsPerMeter);
    const offset = triangleIndex * Coefficient.stride;
    const dudx = coefficients[offset + Coefficient.dudx];
    const dudz = coefficients[offset + Coefficient.dudz];
    const dvdx = coefficients[offset + Coefficient.dvdx];
    const dvdz = coefficients[offset + Coefficient.dvdz];
    // The largest change of each barycentric coordinate between a cell's center and its corners.
    const uMargin = (Math.abs(dudx) + Math.abs(dudz)) * halfCellSize;
    const vMargin = (Math.abs(dvdx) + Math.abs(dvdz)) * halfCellSize;
    const wMargin = (Math.abs(dudx + dvdx) + Math.abs(dudz + dvdz)) * halfCellSize;
    for (let row = Math.max(top, 0); row <= Math.min(bottom, rowCount - 1); row++) {
      const dz = minZ + (row + 0.5) / cellsPerMeter - positions[a + 2];
      for (let column = Math.max(left, 0); column <= Math.min(right, columnCount - 1); column++) {
        const dx = minX + (column + 0.5) / cellsPerMeter - positions[a];
        const u = dudx * dx + dudz * dz;
        const v = dvdx * dx + dvdz * dz;
        if (u >= -uMargin && v >= -vMargin && u + v <= 1 + wMargin) callback(row * columnCount + column, triangleIndex);
      }
    }
  }
}
