/** An indexed triangle list. A corner is an index into `indices`, and also identifies the half-edge that starts there. */
export interface TriangleMesh {
  positions: Float32Array;
  indices: Uint32Array;
}

/** Points on a mesh: one triangle index and three barycentric coordinates each. */
export interface SurfacePoints {
  triangles: Uint32Array;
  barycentrics: Float32Array;
}

export interface FaceGeometry {
  normals: Float32Array;
  areas: Float32Array;
}

export const GOLDEN_RATIO_CONJUGATE = 0.618034;
/** First value of the golden-ratio sequence. It keeps the first mirrored pair of samples off the triangle's edges. */
const LATTICE_PHASE = 0.2;

export const getCornerTriangle = (corner: number): number => Math.floor(corner / 3);
export const getNextCorner = (corner: number): number => (corner % 3 === 2 ? corner - 2 : corner + 1);
export const getPreviousCorner = (corner: number): number => (corner % 3 === 0 ? corner + 2 : corner - 1);

/** Normalizes each 3D vector in place. Zero vectors are unchanged. */
export function normalizeVectors(vectors: Float32Array): Float32Array {
  for (let offset = 0; offset < vectors.length; offset += 3) {
    const length = Math.sqrt(vectors[offset] ** 2 + vectors[offset + 1] ** 2 + vectors[offset + 2] ** 2) || 1;
    for (let k = 0; k < 3; k++) vectors[offset + k] /= length;
  }
  return vectors;
}

/** Returns the unit normal and the area of each triangle. */
export function computeFaceGeometry({ positions, indices }: TriangleMesh): FaceGeometry {
  const normals = new Float32Array(indices.length);
  const areas = new Float32Array(indices.length / 3);
  for (let offset = 0; offset < indices.length; offset += 3) {
    const a = indices[offset] * 3;
    const b = indices[offset + 1] * 3;
    const c = indices[offset + 2] * 3;
    for (let k = 0; k < 3; k++) {
      const i = (k + 1) % 3;
      const j = (k + 2) % 3;
      normals[offset + k] =
        (positions[b + i] - positions[a + i]) * (positions[c + j] - positions[a + j]) -
        (positions[b + j] - positions[a + j]) * (positions[c + i] - positions[a + i]);
    }
    areas[offset / 3] = Math.sqrt(normals[offset] ** 2 + normals[offset + 1] ** 2 + normals[offset + 2] ** 2) / 2;
  }
  return { normals: normalizeVectors(normals), areas };
}

/** Returns area-weighted unit vertex normals. They depend only on the geometry, not on the authored normals. */
export function computeVertexNormals(mesh: TriangleMesh): Float32Array {
  const faces = computeFaceGeometry(mesh);
  const normals = new Float32Array(mesh.positions.length);
  mesh.indices.forEach((vertex, corner) => {
    const t = getCornerTriangle(corner);
    for (let k = 0; k < 3; k++) normals[vertex * 3 + k] += faces.normals[t * 3 + k] * faces.areas[t];
  });
  return normalizeVectors(normals);
}

/** Returns the distance from point `i` of `a` to point `j` of `b`. */
export const getDistance = (a: Float32Array, i: number, b: Float32Array, j: number): number =>
  Math.sqrt((a[i * 3] - b[j * 3]) ** 2 + (a[i * 3 + 1] - b[j * 3 + 1]) ** 2 + (a[i * 3 + 2] - b[j * 3 + 2]) ** 2);

/** Returns the length of the edge from vertex `edge % 3` of triangle `t` to its next vertex. */
export const getEdgeLength = ({ positions, indices }: TriangleMesh, t: number, edge: number): number =>
  getDistance(positions, indices[t * 3 + (edge % 3)], positions, indices[t * 3 + ((edge + 1) % 3)]);

export const getMaxEdgeLength = (mesh: TriangleMesh, t: number): number =>
  Math.max(getEdgeLength(mesh, t, 0), getEdgeLength(mesh, t, 1), getEdgeLength(mesh, t, 2));

/** Returns the per-component bounds of items with `itemSize` components. `extent` is the longest side. */
export function computeBounds(
  arrays: Float32Array[],
  itemSize: number,
): { min: number[]; max: number[]; extent: number } {
  const min = new Array<number>(itemSize).fill(Infinity);
  const max = new Array<number>(itemSize).fill(-Infinity);
  for (const values of arrays) {
    for (let i = 0; i < values.length; i++) {
      const k = i % itemSize;
      if (values[i] < min[k]) min[k] = values[i];
      if (values[i] > max[k]) max[k] = values[i];
    }
  }
  return { min, max, extent: Math.max(0, ...max.map((value, k) => value - min[k])) };
}

/** Interpolates a vertex attribute with `itemSize` components at each of `points`. */
export function interpolateAttribute(
  values: Float32Array,
  itemSize: number,
  indices: Uint32Array,
  points: SurfacePoints,
): Float32Array {
  const { triangles, barycentrics } = points;
  const result = new Float32Array(triangles.length * itemSize);
  for (let i = 0; i < triangles.length; i++) {
    const a = indices[triangles[i] * 3] * itemSize;
    const b = indices[triangles[i] * 3 + 1] * itemSize;
    const c = indices[triangles[i] * 3 + 2] * itemSize;
    const wa = barycentrics[i * 3];
    const wb = barycentrics[i * 3 + 1];
    const wc = barycentrics[i * 3 + 2];
    for (let k = 0; k < itemSize; k++)
      result[i * itemSize + k] = values[a + k] * wa + values[b + k] * wb + values[c + k] * wc;
  }
  return result;
}

/** Distributes `counts[t]` points evenly over each triangle `t`. Its points are `offsets[t]` to `offsets[t + 1] - 1`. */
export function distributeSamples(mesh: TriangleMesh, counts: Uint32Array): SurfacePoints & { offsets: Uint32Array } {
  const offsets = new Uint32Array(counts.length + 1);
  for (let t = 0; t < counts.length; t++) offsets[t + 1] = offsets[t] + counts[t];
  const triangles = new Uint32Array(offsets[counts.length]);
  const barycentrics = new Float32Array(triangles.length * 3);
  for (let t = 0; t < counts.length; t++) {
    // A golden-ratio lattice in mirrored pairs. Its apex is the sharpest corner, so that slivers are covered evenly.
    const apex = (findShortestEdge(mesh, t) + 2) % 3;
    for (let i = 0, point = offsets[t]; i < counts[t]; i++, point++) {
      const radial = Math.sqrt((i + 0.5) / counts[t]);
      const phase = (LATTICE_PHASE + (i >> 1) * GOLDEN_RATIO_CONJUGATE) % 1;
      const lateral = counts[t] === 1 ? 0.5 : i & 1 ? 1 - phase : phase;
      triangles[point] = t;
      barycentrics[point * 3 + apex] = 1 - radial;
      barycentrics[point * 3 + ((apex + 1) % 3)] = radial * (1 - lateral);
      barycentrics[point * 3 + ((apex + 2) % 3)] = radial * lateral;
    }
  }
  return { triangles, barycentrics, offsets };
}

/** Returns 0, 1 or 2. */
function findShortestEdge(mesh: TriangleMesh, t: number): number {
  const first = getEdgeLength(mesh, t, 0);
  const second = getEdgeLength(mesh, t, 1);
  const third = getEdgeLength(mesh, t, 2);
  return first <= second && first <= third ? 0 : second <= third ? 1 : 2;
}

/** Returns the opposite half-edge of each corner, or -1 on a border. Triangles with a negative key are skipped. */
export function findOppositeEdges({ indices, positions }: TriangleMesh, triangleKeys?: Int32Array): Int32Array {
  const opposites = new Int32Array(indices.length).fill(-1);
  const unmatchedEdges = new Map<number, number>();
  for (let edge = 0; edge < indices.length; edge++) {
    if (triangleKeys && triangleKeys[getCornerTriangle(edge)] < 0) continue;
    const [from, to] = [indices[edge], indices[getNextCorner(edge)]];
    const opposite = unmatchedEdges.get(to * positions.length + from);
    if (opposite === undefined || getCornerTriangle(opposite) === getCornerTriangle(edge)) {
      unmatchedEdges.set(from * positions.length + to, edge);
      continue;
    }
    unmatchedEdges.delete(to * positions.length + from);
    opposites[edge] = opposite;
    opposites[opposite] = edge;
  }
  return opposites;
}
