import { ensureCapacity } from '../../utils/typed-arrays.ts';
import { computeBounds } from './triangles.ts';

/** Depths are integers in [0, DEPTH_RANGE), and increase away from the viewer. */
export const DEPTH_RANGE = 1 << 14;
/** Maximum viewport size, excluding the border. Larger scenes get larger pixels. */
const MAX_RESOLUTION = 768;
const INITIAL_FRAGMENT_CAPACITY = 1 << 16;
/** In radians and in turns. */
const GOLDEN_ANGLE = 2.399963;
const GOLDEN_ANGLE_TURNS = 0.381966;

/** Bits of `RasterMesh.triangleFlags`. */
export const OPAQUE = 1;
export const DOUBLE_SIDED = 2;

/** An `id` for `drawMesh` that gives each fragment the index of its triangle. */
export const TRIANGLE_IDS = -1;

/** Arguments of `projectAxis`. */
export const COLUMN_AXIS = 0;
export const ROW_AXIS = 1;
export const DEPTH_AXIS = 2;

export type Direction = [x: number, y: number, z: number];

export interface RasterMesh {
  indices: Uint32Array;
  triangleFlags: Uint8Array;
  /** Number of positions that `indices` can reference. */
  vertexCount: number;
}

/** Returns a spherical Fibonacci lattice. Each `seed` gives a different one. */
export function createViewDirections(count: number, seed = 0): Direction[] {
  return Array.from({ length: count }, (_, i) => {
    const y = 1 - (2 * (i + ((0.5 + seed * GOLDEN_ANGLE_TURNS) % 1))) / count;
    const azimuth = i * GOLDEN_ANGLE + seed;
    const radius = Math.sqrt(1 - y * y);
    return [radius * Math.cos(azimuth), y, radius * Math.sin(azimuth)];
  });
}

/** A software rasterizer with a square orthographic viewport. It has no depth test: it appends every fragment to a list. */
export class OrthographicRasterizer {
  /** Width and height, in pixels. */
  readonly resolution: number;
  /** World units per pixel. */
  readonly pixelSize: number;
  /** World units per integer depth. */
  readonly depthUnit: number;

  fragmentCount = 0;
  /** Row-major pixel index of each fragment. */
  fragmentPixels: Uint32Array = new Uint32Array(INITIAL_FRAGMENT_CAPACITY);
  fragmentDepths: Uint32Array = new Uint32Array(INITIAL_FRAGMENT_CAPACITY);
  /** Defined by the caller. */
  fragmentIds: Uint32Array = new Uint32Array(INITIAL_FRAGMENT_CAPACITY);

  /** Unit vector toward the viewer. */
  private viewDirection: Direction = [0, 0, 1];
  private readonly center: number[];
  /** Affine matrix from world space to (column, row, depth). */
  private readonly matrix = new Float64Array(12);
  private screenPositions: Float32Array = new Float32Array(0);
  /** The first column and row whose pixel centers lie beyond each vertex. Same layout as `screenPositions`. */
  private nextCenters: Int32Array = new Int32Array(0);

  /** The viewport contains everything within `margin` of `points`, from any direction. Lengths are in world units. */
  constructor(points: Float32Array[], minPixelSize: number, margin: number) {
    const { min, max } = computeBounds(points, 3);
    const diameter = Math.hypot(...max.map((value, k) => value - min[k])) + 2 * margin;
    this.center = min.map((value, k) => (value + max[k]) / 2);
    this.pixelSize = Math.max(minPixelSize, diameter / MAX_RESOLUTION);
    this.resolution = Math.ceil(diameter / this.pixelSize) + 2;
    this.depthUnit = diameter / (DEPTH_RANGE - 2);
  }

  /** Sets the unit vector toward the viewer, and clears the fragment list. */
  beginView(viewDirection: Direction): void {
    const [x, y, z] = viewDirection;
    const lengthXZ = Math.hypot(x, z);
    const right = lengthXZ > 0 ? [z / lengthXZ, 0, -x / lengthXZ] : [1, 0, 0];
    const up = [y * right[2], z * right[0] - x * right[2], -y * right[0]];
    const { matrix, center } = this;
    [right, up, viewDirection].forEach((basis, axis) => {
      const scale = axis === DEPTH_AXIS ? -1 / this.depthUnit : 1 / this.pixelSize;
      const midpoint = (axis === DEPTH_AXIS ? DEPTH_RANGE : this.resolution) / 2;
      const translation = midpoint - scale * (basis[0] * center[0] + basis[1] * center[1] + basis[2] * center[2]);
      matrix.set([basis[0] * scale, basis[1] * scale, basis[2] * scale, translation], axis * 4);
    });
    this.viewDirection = viewDirection;
    this.fragmentCount = 0;
  }

  /** Returns N·V for the normal at `normals[offset]`. */
  getViewCosine(normals: Float32Array, offset: number): number {
    const { viewDirection } = this;
    return (
      normals[offset] * viewDirection[0] +
      normals[offset + 1] * viewDirection[1] +
      normals[offset + 2] * viewDirection[2]
    );
  }

  /** Returns the column, row or depth of a world position, unrounded. */
  projectAxis(axis: number, x: number, y: number, z: number): number {
    const { matrix } = this;
    return matrix[axis * 4] * x + matrix[axis * 4 + 1] * y + matrix[axis * 4 + 2] * z + matrix[axis * 4 + 3];
  }

  /** Rotates a screen-space vector to world space, preserving its length. */
  unprojectDirection(x: number, y: number): Direction {
    const { matrix, pixelSize } = this;
    const getComponent = (k: number) => (matrix[k] * x + matrix[4 + k] * y) * pixelSize;
    return [getComponent(0), getComponent(1), getComponent(2)];
  }

  getPixelIndex(x: number, y: number, z: number): number {
    return (this.projectAxis(ROW_AXIS, x, y, z) | 0) * this.resolution + (this.projectAxis(COLUMN_AXIS, x, y, z) | 0);
  }

  addFragment(pixel: number, depth: number, id: number): void {
    if (this.fragmentCount === this.fragmentPixels.length) this.growFragmentList();
    this.fragmentPixels[this.fragmentCount] = pixel;
    this.fragmentDepths[this.fragmentCount] = depth > 0 ? (depth < DEPTH_RANGE ? depth : DEPTH_RANGE - 1) : 0;
    this.fragmentIds[this.fragmentCount++] = id;
  }

  /**
   * Adds a fragment for each pixel center that a triangle covers. With `backFaceId`, all triangles are drawn from both
   * sides. Without it, only occluders are: opaque triangles that are front-facing or double-sided.
   */
  drawMesh(
    { indices, triangleFlags, vertexCount }: RasterMesh,
    positions: Float32Array,
    id: number,
    backFaceId = -1,
  ): void {
    this.projectVertices(positions, vertexCount * 3);
    const { screenPositions, nextCenters, resolution } = this;
    const drawsAll = backFaceId >= 0;
    for (let t = 0; t < triangleFlags.length; t++) {
      if (!drawsAll && !(triangleFlags[t] & OPAQUE)) continue;
      const a = indices[t * 3] * 3;
      const b = indices[t * 3 + 1] * 3;
      const c = indices[t * 3 + 2] * 3;
      // Small-triangle culling: most triangles lie between two columns or two rows of pixel centers.
      if (((nextCenters[a] ^ nextCenters[b]) | (nextCenters[a] ^ nextCenters[c])) === 0) continue;
      if (((nextCenters[a + 1] ^ nextCenters[b + 1]) | (nextCenters[a + 1] ^ nextCenters[c + 1])) === 0) continue;
      const x = screenPositions[a];
      const y = screenPositions[a + 1];
      const ux = screenPositions[b] - x;
      const uy = screenPositions[b + 1] - y;
      const vx = screenPositions[c] - x;
      const vy = screenPositions[c + 1] - y;
      const determinant = ux * vy - uy * vx;
      if (determinant === 0 || (determinant < 0 && !drawsAll && !(triangleFlags[t] & DOUBLE_SIDED))) continue;
      const startColumn = Math.max(Math.min(nextCenters[a], nextCenters[b], nextCenters[c]), 0);
      const endColumn = Math.min(Math.max(nextCenters[a], nextCenters[b], nextCenters[c]), resolution);
      const startRow = Math.max(Math.min(nextCenters[a + 1], nextCenters[b + 1], nextCenters[c + 1]), 0);
      const endRow = Math.min(Math.max(nextCenters[a + 1], nextCenters[b + 1], nextCenters[c + 1]), resolution);
      const fragmentId = drawsAll && determinant < 0 ? backFaceId : id === TRIANGLE_IDS ? t : id;
      const z = screenPositions[a + 2];
      const uz = screenPositions[b + 2] - z;
      const vz = screenPositions[c + 2] - z;
      const inverseDeterminant = 1 / determinant;
      for (let row = startRow; row < endRow; row++) {
        let hasEntered = false;
        for (let column = startColumn; column < endColumn; column++) {
          const u = ((column - x) * vy - (row - y) * vx) * inverseDeterminant;
          const v = ((row - y) * ux - (column - x) * uy) * inverseDeterminant;
          if (u < 0 || v < 0 || u + v > 1) {
            if (hasEntered) break;
            continue;
          }
          hasEntered = true;
          this.addFragment(row * resolution + column, z + u * uz + v * vz, fragmentId);
        }
      }
    }
  }

  /** Writes the unnormalized normal of triangle `t` of the last mesh at `pixel` to `out[offset]`, negated for a back face. */
  interpolateNormal(
    { indices }: RasterMesh,
    normals: Float32Array,
    t: number,
    pixel: number,
    out: Float32Array,
    offset: number,
  ): void {
    const { screenPositions, resolution } = this;
    const a = indices[t * 3] * 3;
    const b = indices[t * 3 + 1] * 3;
    const c = indices[t * 3 + 2] * 3;
    const x = (pixel % resolution) - screenPositions[a];
    const y = ((pixel / resolution) | 0) - screenPositions[a + 1];
    const ux = screenPositions[b] - screenPositions[a];
    const uy = screenPositions[b + 1] - screenPositions[a + 1];
    const vx = screenPositions[c] - screenPositions[a];
    const vy = screenPositions[c + 1] - screenPositions[a + 1];
    // Barycentric coordinates, scaled by the signed area.
    const u = x * vy - y * vx;
    const v = y * ux - x * uy;
    const w = ux * vy - uy * vx - u - v;
    for (let k = 0; k < 3; k++) out[offset + k] = w * normals[a + k] + u * normals[b + k] + v * normals[c + k];
  }

  private growFragmentList(): void {
    const capacity = this.fragmentCount * 2;
    this.fragmentPixels = ensureCapacity(this.fragmentPixels, capacity);
    this.fragmentDepths = ensureCapacity(this.fragmentDepths, capacity);
    this.fragmentIds = ensureCapacity(this.fragmentIds, capacity);
  }

  /** Projects the first `length` floats of `positions`, shifted so that pixel centers have integer coordinates. */
  private projectVertices(positions: Float32Array, length: number): void {
    if (this.screenPositions.length < length) {
      this.screenPositions = new Float32Array(length);
      this.nextCenters = new Int32Array(length);
    }
    const { screenPositions, nextCenters } = this;
    for (let axis = 0; axis < 3; axis++) {
      const [x, y, z, translation] = this.matrix.subarray(axis * 4);
      const w = axis === DEPTH_AXIS ? translation : translation - 0.5;
      for (let offset = 0; offset < length; offset += 3) {
        const value = x * positions[offset] + y * positions[offset + 1] + z * positions[offset + 2] + w;
        screenPositions[offset + axis] = value;
        nextCenters[offset + axis] = value + 1;
      }
    }
  }
}
