import type { SnowDepthMap } from './depth-map.ts';
import { createGround, type Ground } from './ground.ts';

/** The approximate number of triangles to cover the depth map with. */
const TARGET_TRIANGLE_COUNT = 40_000;
const MAX_ADDED_TRIANGLE_COUNT = 150_000;
/** In meters. Shorter edges would cost more to draw than they improve the far field. */
const MIN_EDGE_LENGTH = 1.5;
/** Outside the depth map, the maximum edge length is this multiple of the distance to it. */
const EDGE_LENGTH_FALLOFF = 0.7;

/** Returns the same surface, in triangles small enough for their vertices to approximate the depth map. */
export function subdivideGround(ground: Ground, { values, rect }: SnowDepthMap): Ground {
  if (values.every((value) => value === values[0])) return ground;
  const { bounds, center } = ground;
  const sizeX = Math.min(rect.maxX, bounds.maxX) - Math.max(rect.minX, bounds.minX);
  const sizeZ = Math.min(rect.maxZ, bounds.maxZ) - Math.max(rect.minZ, bounds.minZ);
  const getDistanceToMap = (x: number, z: number) =>
    Math.max(rect.minX - center.x - x, center.x + x - rect.maxX, rect.minZ - center.z - z, center.z + z - rect.maxZ);

  // Slivers yield far more triangles than their area predicts, so retry with longer edges until the result fits.
  const initialLength = Math.sqrt((Math.abs(sizeX * sizeZ) * 6) / TARGET_TRIANGLE_COUNT);
  for (let maxLength = Math.max(initialLength, MIN_EDGE_LENGTH); ; maxLength *= 2) {
    const result = bisectEdges(ground, (x, z) => Math.max(maxLength, getDistanceToMap(x, z) * EDGE_LENGTH_FALLOFF));
    if (result) return result;
  }
}

/**
 * Longest-edge bisection, until no edge is longer than `getMaxLength` at its midpoint. That test depends only on the
 * edge, so adjacent triangles agree and there are no T-junctions. Returns null above `MAX_ADDED_TRIANGLE_COUNT`.
 */
function bisectEdges(ground: Ground, getMaxLength: (x: number, z: number) => number): Ground | null {
  const positions = Array.from(ground.positions);
  const normals = Array.from(ground.normals);
  const indices: number[] = [];
  const maxIndexCount = ground.indices.length + MAX_ADDED_TRIANGLE_COUNT * 3;
  const midpointsByEdge = new Map<number, number>();
  const getMean = (values: number[], a: number, b: number, axis: number) =>
    (values[a * 3 + axis] + values[b * 3 + axis]) / 2;

  /** Returns an edge's squared XZ length, or 0 if it needs no split. */
  function getSplitPriority(a: number, b: number): number {
    const lengthSq = (positions[a * 3] - positions[b * 3]) ** 2 + (positions[a * 3 + 2] - positions[b * 3 + 2]) ** 2;
    return lengthSq > getMaxLength(getMean(positions, a, b, 0), getMean(positions, a, b, 2)) ** 2 ? lengthSq : 0;
  }

  /** Splits the triangle at the midpoint of the edge from `a` to `b`. */
  function splitTriangle(a: number, b: number, c: number): void {
    const edgeKey = Math.min(a, b) * 2 ** 26 + Math.max(a, b);
    let midpoint = midpointsByEdge.get(edgeKey);
    if (midpoint === undefined) {
      midpoint = positions.length / 3;
      midpointsByEdge.set(edgeKey, midpoint);
      for (const values of [positions, normals]) {
        values.push(getMean(values, a, b, 0), getMean(values, a, b, 1), getMean(values, a, b, 2));
      }
    }
    addTriangle(a, midpoint, c);
    addTriangle(midpoint, b, c);
  }

  function addTriangle(a: number, b: number, c: number): void {
    if (indices.length > maxIndexCount) return;
    const ab = getSplitPriority(a, b);
    const bc = getSplitPriority(b, c);
    const ca = getSplitPriority(c, a);
    if (ab + bc + ca === 0) indices.push(a, b, c);
    else if (ab >= bc && ab >= ca) splitTriangle(a, b, c);
    else if (bc >= ca) splitTriangle(b, c, a);
    else splitTriangle(c, a, b);
  }

  for (let i = 0; i < ground.indices.length; i += 3) {
    addTriangle(ground.indices[i], ground.indices[i + 1], ground.indices[i + 2]);
  }
  if (indices.length > maxIndexCount) return null;
  if (indices.length === ground.indices.length) return ground;
  return createGround({
    ...ground,
    positions: new Float32Array(positions),
    normals: new Float32Array(normals),
    indices: new Uint32Array(indices),
  });
}
