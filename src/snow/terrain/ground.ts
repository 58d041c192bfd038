import { Vector3 } from 'three';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import type { Rect } from '../rect.ts';
import {
  buildTriangleGrid,
  Coefficient,
  computeTriangleCoefficients,
  MAX_CELL_TRIANGLES,
  type TriangleGrid,
  type TriangleMesh,
} from './triangle-grid.ts';

/** The steepest slope that holds snow, as rise over run: 70 degrees. */
export const MAX_GROUND_SLOPE = 2.75;
const MIN_NORMAL_Y = 1 / Math.sqrt(1 + MAX_GROUND_SLOPE ** 2);
/** Makes a point on a shared edge hit both triangles rather than neither. */
const BARYCENTRIC_EPSILON = 2e-6;

/** A copy of the application's ground, without vertical faces. Positions are relative to `center`; faces point up. */
export interface Ground extends TriangleMesh {
  readonly center: Vector3;
  /** In world space. */
  readonly bounds: Rect;
  /** For each vertex; zero if the source mesh has no normals. */
  readonly normals: Float32Array;
  readonly grid: TriangleGrid;
}

/** A query at world `x` and `z`, and its results. It is an object because V8 boxes doubles that cross a call. */
export interface GroundSample {
  x: number;
  z: number;
  /** Set by `sampleGround`: the ground height, and the triangle and barycentric coordinates of the hit. */
  y: number;
  triangleIndex: number;
  u: number;
  v: number;
  /** Set by `sampleSnowDepth`: the undisturbed depth, in meters. */
  depth: number;
  /** Set by `sampleDeformation`: the displacement of the surface downward, in meters. */
  deformation: number;
}

export function createGroundSample(): GroundSample {
  return {
    x: DOUBLE_ZERO,
    z: DOUBLE_ZERO,
    y: DOUBLE_ZERO,
    triangleIndex: 0,
    u: DOUBLE_ZERO,
    v: DOUBLE_ZERO,
    depth: DOUBLE_ZERO,
    deformation: DOUBLE_ZERO,
  };
}

/** Builds the acceleration structure for `sampleGround`. */
export function createGround(mesh: Omit<Ground, 'coefficients' | 'grid'>): Ground {
  const { positions, indices, normals, center, bounds } = mesh;
  const coefficients = computeTriangleCoefficients(positions, indices);
  const triangleIndices = new Uint32Array(indices.length / 3).map((_, i) => i);
  // Slightly more than half, so that rounding leaves no vertex outside the grid.
  const x = (bounds.maxX - bounds.minX) * 0.5001;
  const z = (bounds.maxZ - bounds.minZ) * 0.5001;
  const localBounds = { minX: -x, minZ: -z, maxX: x, maxZ: z };
  const grid = buildTriangleGrid({ positions, indices, coefficients }, triangleIndices, localBounds);
  return { positions, indices, coefficients, center, bounds, normals, grid };
}

/** Finds the highest triangle at `sample.x` and `sample.z`. Returns false if there is none. */
export function sampleGround(ground: Ground, sample: GroundSample): boolean {
  const x = sample.x - ground.center.x;
  const z = sample.z - ground.center.z;
  let grid = ground.grid;
  let cell: number;
  for (;;) {
    const column = Math.floor((x - grid.minX) * grid.cellsPerMeter);
    const row = Math.floor((z - grid.minZ) * grid.cellsPerMeter);
    // Rounding may put a point one cell before the start of a subgrid.
    if (!(column >= -1 && column < grid.columnCount && row >= -1 && row < grid.rowCount)) return false;
    cell = (Math.max(row, 0) * grid.columnCount + Math.max(column, 0)) | 0;
    const subgrid = grid.cellOffsets[cell + 1] - grid.cellOffsets[cell] > MAX_CELL_TRIANGLES && grid.subgrids.get(cell);
    if (!subgrid) break;
    grid = subgrid;
  }

  const { coefficients } = ground;
  let maxY = Number.NEGATIVE_INFINITY;
  for (let i = grid.cellOffsets[cell], end = grid.cellOffsets[cell + 1]; i < end; i++) {
    const offset = grid.triangleIndices[i] * Coefficient.stride;
    const dx = x - coefficients[offset + Coefficient.x];
    const dz = z - coefficients[offset + Coefficient.z];
    const u = coefficients[offset + Coefficient.dudx] * dx + coefficients[offset + Coefficient.dudz] * dz;
    const v = coefficients[offset + Coefficient.dvdx] * dx + coefficients[offset + Coefficient.dvdz] * dz;
    if (!(u >= -BARYCENTRIC_EPSILON && v >= -BARYCENTRIC_EPSILON && u + v <= 1 + BARYCENTRIC_EPSILON)) continue;
    const y =
      coefficients[offset + Coefficient.y] +
      u * coefficients[offset + Coefficient.dydu] +
      v * coefficients[offset + Coefficient.dydv];
    if (y <= maxY) continue;
    maxY = y;
    sample.triangleIndex = grid.triangleIndices[i];
    sample.u = u;
    sample.v = v;
  }
  sample.y = maxY + ground.center.y;
  return maxY > Number.NEGATIVE_INFINITY;
}

/** Returns the upward unit normal at a hit of `sampleGround`: interpolated, or the face normal if the mesh has none. */
export function sampleNormal(ground: Ground, { triangleIndex, u, v }: GroundSample, target: Vector3): Vector3 {
  const { normals, indices, coefficients } = ground;
  const a = indices[triangleIndex * 3] * 3;
  const b = indices[triangleIndex * 3 + 1] * 3;
  const c = indices[triangleIndex * 3 + 2] * 3;
  target.x = normals[a] * (1 - u - v) + normals[b] * u + normals[c] * v;
  target.y = normals[a + 1] * (1 - u - v) + normals[b + 1] * u + normals[c + 1] * v;
  target.z = normals[a + 2] * (1 - u - v) + normals[b + 2] * u + normals[c + 2] * v;
  return target.y > 0.01 ? target.normalize() : getFaceNormal(coefficients, triangleIndex, target);
}

export function getFaceNormal(coefficients: Float32Array, triangleIndex: number, target: Vector3): Vector3 {
  const offset = triangleIndex * Coefficient.stride;
  const dydu = coefficients[offset + Coefficient.dydu];
  const dydv = coefficients[offset + Coefficient.dydv];
  target.x = -(dydu * coefficients[offset + Coefficient.dudx] + dydv * coefficients[offset + Coefficient.dvdx]);
  target.y = 1;
  target.z = -(dydu * coefficients[offset + Coefficient.dudz] + dydv * coefficients[offset + Coefficient.dvdz]);
  return target.normalize();
}

const faceNormal = new Vector3();

/** Whether a triangle's slope is at most `MAX_GROUND_SLOPE`. */
export function canHoldSnow({ coefficients }: Ground, triangleIndex: number): boolean {
  return getFaceNormal(coefficients, triangleIndex, faceNormal).y >= MIN_NORMAL_Y;
}
