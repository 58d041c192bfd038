import { BufferAttribute, BufferGeometry, Vector3 } from 'three';
import {
  canHoldSnow,
  createGroundSample,
  type Ground,
  getFaceNormal,
  sampleGround,
} from '../../../snow/terrain/ground.ts';

/** The barycentric coordinates at which a triangle is tested for ground above it. */
const EXPOSURE_SAMPLES = [
  [0.9, 0.05, 0.05],
  [0.05, 0.9, 0.05],
  [0.05, 0.05, 0.9],
  [1 / 3, 1 / 3, 1 / 3],
];
const AXIS_DIRECTIONS = [
  [1, 0],
  [-1, 0],
  [0, 1],
  [0, -1],
];
/** Heights that differ by less than this many meters belong to one surface. */
const HEIGHT_TOLERANCE = 0.05;
/** Snow extends this many meters under a bridge or a ledge. */
const MAX_OVERHANG_DISTANCE = 1.5;
/** A covered triangle with less clearance than this many meters is the underside of an object, not a floor. */
const MIN_CLEARANCE = 0.5;
/** The distance in meters outside an edge at which the neighboring ground is sampled. */
const EDGE_SAMPLE_OFFSET = 0.01;
/** A vertex normal with a smaller Y is replaced by a face normal. */
const MIN_NORMAL_Y = 0.01;

const sample = createGroundSample();
const point = new Vector3();
const vertex = new Vector3();

/**
 * Creates the snow surface for beyond the rings and at discontinuities: the ground's triangles that hold snow, raised
 * by `vertexOffsets`, with a skirt wherever the ground ends or drops.
 */
export function createFarFieldGeometry(ground: Ground, vertexOffsets: Float32Array): BufferGeometry {
  const surface = selectSnowTriangles(ground);
  const boundaryVertices = findBoundaryEdges(ground, surface.indices);
  const surfaceVertexCount = ground.positions.length / 3;

  // Each end of a boundary edge adds two vertices: one on the surface, and one on the ground.
  const positions = new Float32Array((surfaceVertexCount + boundaryVertices.length * 2) * 3);
  const normals = new Float32Array(positions.length);
  const indices = new Uint32Array(surface.indices.length + boundaryVertices.length * 3);
  positions.set(ground.positions);
  normals.set(surface.normals);
  indices.set(surface.indices);
  for (let i = 0; i < surfaceVertexCount; i++) positions[i * 3 + 1] += vertexOffsets[i];

  const normal = new Vector3();
  boundaryVertices.forEach((source, i) => {
    const top = surfaceVertexCount + i * 2;
    const bottom = top + 1;
    positions.copyWithin(top * 3, source * 3, source * 3 + 3);
    positions.set(ground.positions.subarray(source * 3, source * 3 + 3), bottom * 3);

    // The normals face outward, and tilt upward more at the top, which rounds the skirt's shading.
    const start = boundaryVertices[i & ~1] * 3;
    const end = boundaryVertices[i | 1] * 3;
    normal.set(positions[start + 2] - positions[end + 2], 0, positions[end] - positions[start]).setLength(0.8);
    normal.setY(0.6).toArray(normals, top * 3);
    normal.setY(0.2).normalize();
    normal.toArray(normals, bottom * 3);

    if (i % 2 === 0) indices.set([top, bottom, bottom + 2, top, bottom + 2, top + 2], surface.indices.length + i * 3);
  });

  return new BufferGeometry()
    .setAttribute('position', new BufferAttribute(positions, 3))
    .setAttribute('normal', new BufferAttribute(normals, 3))
    .setIndex(new BufferAttribute(indices, 1));
}

/** Returns the indices of the triangles that hold snow, and vertex normals that point upward on those triangles. */
function selectSnowTriangles(ground: Ground): { indices: Uint32Array; normals: Float32Array } {
  const indices = new Uint32Array(ground.indices.length);
  const normals = ground.normals.slice();
  const faceNormal = new Vector3();
  let indexCount = 0;
  for (let triangle = 0; triangle < ground.indices.length / 3; triangle++) {
    if (!canHoldSnow(ground, triangle) || !isExposed(ground, triangle)) continue;
    getFaceNormal(ground.coefficients, triangle, faceNormal);
    for (let i = 0; i < 3; i++) {
      const index = ground.indices[triangle * 3 + i];
      indices[indexCount++] = index;
      if (normals[index * 3 + 1] < MIN_NORMAL_Y) faceNormal.toArray(normals, index * 3);
    }
  }
  return { indices: indices.subarray(0, indexCount), normals };
}

/** Whether part of a triangle has no ground above it, or it is a floor that is uncovered nearby. */
function isExposed(ground: Ground, triangle: number): boolean {
  const { positions, indices, center } = ground;
  for (const weights of EXPOSURE_SAMPLES) {
    point.copy(center);
    for (let i = 0; i < 3; i++) {
      point.addScaledVector(vertex.fromArray(positions, indices[triangle * 3 + i] * 3), weights[i]);
    }
    if (!(getClearance(ground, point, 0, 0) >= HEIGHT_TOLERANCE)) return true;
  }
  // `point` is now the centroid.
  const isTopmost = (x: number, z: number) =>
    Math.abs(getClearance(ground, point, x * MAX_OVERHANG_DISTANCE, z * MAX_OVERHANG_DISTANCE)) < MIN_CLEARANCE;
  return !isTopmost(0, 0) && AXIS_DIRECTIONS.some(([x, z]) => isTopmost(x, z));
}

/** Returns the height of the topmost ground above `position`, at an XZ offset from it, or NaN if there is none. */
function getClearance(ground: Ground, position: Vector3, offsetX: number, offsetZ: number): number {
  sample.x = position.x + offsetX;
  sample.z = position.z + offsetZ;
  return sampleGround(ground, sample) ? sample.y - position.y : Number.NaN;
}

/** Returns the vertex pairs of the edges in `indices` beyond which the ground ends or drops. */
function findBoundaryEdges(ground: Ground, indices: Uint32Array): number[] {
  const { positions, center } = ground;
  const getNextVertex = (i: number) => indices[i % 3 === 2 ? i - 2 : i + 1];

  // Each neighbor of an interior vertex ends one of its edges and starts another, so the XOR of them all is 0.
  const neighborChecksums = new Uint32Array(positions.length / 3);
  for (let i = 0; i < indices.length; i++) {
    neighborChecksums[indices[i]] ^= getNextVertex(i) + 1;
    neighborChecksums[getNextVertex(i)] ^= indices[i] + 1;
  }

  const edges: number[] = [];
  for (let i = 0; i < indices.length; i++) {
    if (neighborChecksums[indices[i]] === 0 || neighborChecksums[getNextVertex(i)] === 0) continue;
    const start = indices[i] * 3;
    const end = getNextVertex(i) * 3;
    const edgeX = positions[end] - positions[start];
    const edgeZ = positions[end + 2] - positions[start + 2];
    const outwardScale = EDGE_SAMPLE_OFFSET / Math.hypot(edgeX, edgeZ);
    sample.x = center.x + positions[start] + edgeX / 2 - edgeZ * outwardScale;
    sample.z = center.z + positions[start + 2] + edgeZ / 2 + edgeX * outwardScale;
    const edgeY = center.y + (positions[start + 1] + positions[end + 1]) / 2;
    const isBoundary = !sampleGround(ground, sample) || sample.y < edgeY - HEIGHT_TOLERANCE / 2;
    if (isBoundary) edges.push(indices[i], getNextVertex(i));
  }
  return edges;
}
