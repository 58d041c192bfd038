/** A decal is a primitive that lies on another one. Depth cannot order the two, so the rules of three's renderer do. */
import { cross, dot } from '../../math/vector.ts';
import { skinVectors } from '../mesh/skin.ts';
import { computeBounds, computeFaceGeometry, type TriangleMesh } from '../mesh/triangles.ts';
import type { SampledPart, SampledPrimitive } from './sample-part.ts';

/** In millimeters from the surface beneath. An opaque primitive without a polygon offset may be a tight garment. */
const MAX_DECAL_DISTANCE = { opaque: 1.2, overlay: 3 };
/** In millimeters. */
const MAX_COPLANAR_DISTANCE = 0.2;
const DECAL_SEPARATION = 4;
const MIN_NORMAL_COSINE = 0.7;
/** A decal lies on one part at this many of its triangles, with at most one exception. */
const TEST_POINT_COUNT = 8;

interface DecalJob {
  parts: SampledPart[];
  slots: number[];
  pose: Float32Array;
  unitsPerMillimeter: number;
}

export interface SeparatedPart extends SampledPart {
  /** 1 for each vertex of a decal. */
  isDecalVertex: Uint8Array;
  /** True if it has a decal that lies on another part. */
  isDecalPart: boolean;
  /** Indices of the decals that lie on another primitive of this part. */
  decalPrimitives: number[];
}

/** One primitive, posed. */
interface Surface extends TriangleMesh, SampledPrimitive {
  /** Index within its part. */
  primitive: number;
  /** Increases in source order. */
  drawIndex: number;
  bounds: { min: number[]; max: number[] };
}

/** Finds the decals, and moves each along its normals off the part that it lies on, so that their depths differ. */
export function separateDecals({ parts, slots, pose, unitsPerMillimeter }: DecalJob): SeparatedPart[] {
  let drawIndex = 0;
  const surfacesByPart = parts.map((sampledPart) => {
    const positions = skinVectors(sampledPart, sampledPart.positions.subarray(0, sampledPart.vertexCount * 3), pose);
    return sampledPart.primitives
      .map((range, primitive): Surface => {
        const indices = sampledPart.indices.subarray(range.triangleStart * 3, range.triangleEnd * 3);
        const bounds = computeBounds([positions.subarray(range.vertexStart * 3, range.vertexEnd * 3)], 3);
        return { ...range, primitive, drawIndex: drawIndex++, positions, indices, bounds };
      })
      .filter(({ isOutline }) => !isOutline);
  });

  return parts.map((sampledPart, part) => {
    const result: SeparatedPart = {
      ...sampledPart,
      isDecalVertex: new Uint8Array(sampledPart.vertexCount),
      isDecalPart: false,
      decalPrimitives: [],
    };
    for (const surface of surfacesByPart[part]) {
      const points = createTestPoints(surface);
      const liesOn = (bases: Surface[]) => isDecal(surface, points, bases, unitsPerMillimeter);
      if (liesOn(surfacesByPart[part])) result.decalPrimitives.push(surface.primitive);
      else if (surfacesByPart.some((bases, other) => slots[other] !== slots[part] && liesOn(bases)))
        result.isDecalPart = true;
      else continue;
      result.isDecalVertex.fill(1, surface.vertexStart, surface.vertexEnd);
    }
    if (!result.isDecalPart) return result;

    const { positions, normals, indices, vertexCount, sampleTriangles, isDecalVertex } = result;
    result.positions = positions.map((value, i) => {
      const sample = Math.floor(i / 3);
      const vertex = sample < vertexCount ? sample : indices[sampleTriangles[sample - vertexCount] * 3];
      return value + isDecalVertex[vertex] * normals[i] * DECAL_SEPARATION * unitsPerMillimeter;
    });
    return result;
  });
}

interface TestPoint {
  position: number[];
  normal: Float32Array;
}

/** Returns the centroids of evenly spaced triangles. */
function createTestPoints({ positions, indices }: TriangleMesh): TestPoint[] {
  return Array.from({ length: TEST_POINT_COUNT }, (_, i) => {
    const t = Math.floor(((i + 0.5) * indices.length) / 3 / TEST_POINT_COUNT);
    const triangle = indices.subarray(t * 3, t * 3 + 3);
    return {
      position: [0, 1, 2].map((k) => triangle.reduce((sum, vertex) => sum + positions[vertex * 3 + k] / 3, 0)),
      normal: computeFaceGeometry({ positions, indices: triangle }).normals,
    };
  });
}

/** True if three.js draws `surface` directly on top of `bases`, the primitives of one part. */
function isDecal(surface: Surface, points: TestPoint[], bases: Surface[], unitsPerMillimeter: number): boolean {
  const isOnTop = (point: TestPoint, base: Surface) => {
    if (base === surface) return false;
    const offsetDelta = base.polygonOffset - surface.polygonOffset;
    const maxDistance = MAX_DECAL_DISTANCE[surface.opaque && offsetDelta <= 0 ? 'opaque' : 'overlay'];
    const height = findHeight(base, point, maxDistance * unitsPerMillimeter);
    if (height === null) return false;
    if (offsetDelta !== 0) return offsetDelta > 0;
    if (Math.abs(height) > MAX_COPLANAR_DISTANCE * unitsPerMillimeter) return height > 0;
    // At equal depth, the primitive that is drawn last wins.
    return surface.opaque === base.opaque ? surface.drawIndex > base.drawIndex : base.opaque;
  };
  let missCount = 0;
  return points.every((point) => bases.some((base) => isOnTop(point, base)) || ++missCount <= 1);
}

/** Returns the signed height of `point` over a triangle that faces the same way, or null if none is within `maxDistance`. */
function findHeight({ positions, indices, bounds }: Surface, point: TestPoint, maxDistance: number): number | null {
  const { position, normal } = point;
  if (position.some((value, k) => value < bounds.min[k] - maxDistance || value > bounds.max[k] + maxDistance))
    return null;

  const isNear = (offset: number, axis: number) => {
    const a = positions[indices[offset] * 3 + axis] - position[axis];
    const b = positions[indices[offset + 1] * 3 + axis] - position[axis];
    const c = positions[indices[offset + 2] * 3 + axis] - position[axis];
    return (
      (a <= maxDistance || b <= maxDistance || c <= maxDistance) &&
      (a >= -maxDistance || b >= -maxDistance || c >= -maxDistance)
    );
  };
  for (let offset = 0; offset < indices.length; offset += 3) {
    if (!(isNear(offset, 1) && isNear(offset, 0) && isNear(offset, 2))) continue;
    const triangle = indices.subarray(offset, offset + 3);
    const { normals: faceNormal } = computeFaceGeometry({ positions, indices: triangle });
    const [a, b, c] = Array.from(triangle, (vertex) => position.map((value, k) => positions[vertex * 3 + k] - value));
    const height = -dot(a, faceNormal);
    const isInside = [cross(a, b), cross(b, c), cross(c, a)].every((product) => dot(product, faceNormal) >= 0);
    if (isInside && Math.abs(height) <= maxDistance && dot(normal, faceNormal) >= MIN_NORMAL_COSINE) return height;
  }
  return null;
}
