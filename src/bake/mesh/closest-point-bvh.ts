import { computeFaceGeometry, type SurfacePoints, type TriangleMesh } from './triangles.ts';

const MAX_LEAF_TRIANGLES = 4;
/** Deeper nodes are split at the median index, which bounds the depth of the tree. */
const MAX_SPATIAL_SPLIT_DEPTH = 64;
const STACK_CAPACITY = 256;
/** A split plane is estimated from about 2 to this power of the node's centroids. */
const SPLIT_SAMPLE_BITS = 5;
/** A node is visited only if it could reduce the best squared distance below this fraction of its value. */
const PRUNE_RATIO = 0.7;
/** A ray hits a triangle if it misses by less than this fraction of its length, which closes the cracks along edges. */
const RAY_TOLERANCE = 1e-3;
/** Floats per packed triangle: vertex 0, the edges to vertices 1 and 2, and the unit normal. */
const TRIANGLE_STRIDE = 12;
const NORMAL_OFFSET = 9;

export interface ClosestPointOptions {
  /** Distance penalty per unit by which the cosine between the query normal and the triangle normal is below 0.5. */
  normalPenalty: number;
  /** Returns false to exclude `triangle` for query `point`. */
  filter?: (point: number, triangle: number) => boolean;
}

/**
 * A bounding volume hierarchy for approximate closest-point queries that prefer triangles with a similar normal. The
 * normal term keeps the two sides of thin features, such as fingers and hems, from matching each other.
 */
export class ClosestPointBvh {
  /** Mesh triangle indices, in leaf order. */
  private readonly triangles: Uint32Array;
  private readonly triangleData: Float32Array;
  /** Six floats per node: min and max. Nodes are in depth-first order, so the left child follows its parent. */
  private readonly bounds: Float32Array;
  /** Two integers per node: (first triangle, triangle count) for a leaf, and (right child, 0) otherwise. */
  private readonly nodes: Uint32Array;
  private readonly stack = new Uint32Array(STACK_CAPACITY);
  private nodeCount = 0;
  /** Barycentric coordinates of vertices 1 and 2, from the last `getTriangleDistanceSquared`. */
  private readonly closestUv = new Float64Array(2);

  /** `triangles` lists the triangles of `mesh` to include, and must not be empty. */
  constructor(mesh: TriangleMesh, triangles: Uint32Array) {
    const { positions, indices } = mesh;
    // Scaled by 3, which does not affect the partition.
    const centroids = new Float32Array(indices.length);
    for (let i = 0; i < indices.length; i++) {
      for (let k = 0, offset = i - (i % 3); k < 3; k++) centroids[offset + k] += positions[indices[i] * 3 + k];
    }
    const maxNodeCount = triangles.length * 2;
    this.triangles = triangles.slice();
    this.bounds = new Float32Array(maxNodeCount * 6);
    this.nodes = new Uint32Array(maxNodeCount * 2);
    this.buildNode(centroids, 0, triangles.length, 0);
    this.computeNodeBounds(mesh);
    this.triangleData = packTriangles(mesh, this.triangles);
  }

  /** Returns an approximately closest point for each position. Spatially coherent queries are faster. */
  findClosestPoints(
    positions: Float32Array,
    normals: Float32Array,
    { normalPenalty, filter }: ClosestPointOptions,
  ): SurfacePoints {
    const { triangleData, bounds, nodes, stack, closestUv } = this;
    const triangles = new Uint32Array(positions.length / 3);
    const barycentrics = new Float32Array(positions.length);
    let bestTriangle = 0;
    for (let point = 0; point < triangles.length; point++) {
      const offset = point * 3;
      const x = positions[offset];
      const y = positions[offset + 1];
      const z = positions[offset + 2];
      const normalX = normals[offset];
      const normalY = normals[offset + 1];
      const normalZ = normals[offset + 2];
      let bestCost = Infinity;
      let pruneDistance = Infinity;
      let stackSize = 1;
      stack[0] = 0;
      // Test the previous result first. It is usually close, which prunes most of the tree.
      let start = bestTriangle;
      let end = bestTriangle + 1;
      while (true) {
        for (let i = start; i < end; i++) {
          const p = i * TRIANGLE_STRIDE;
          const nx = triangleData[p + NORMAL_OFFSET];
          const ny = triangleData[p + NORMAL_OFFSET + 1];
          const nz = triangleData[p + NORMAL_OFFSET + 2];
          const misalignment = 0.5 - nx * normalX - ny * normalY - nz * normalZ;
          const penalty = misalignment > 0 ? (misalignment * normalPenalty) ** 2 : 0;
          // The distance to the triangle's plane is a lower bound that rejects most candidates.
          const planeDistance =
            nx * (x - triangleData[p]) + ny * (y - triangleData[p + 1]) + nz * (z - triangleData[p + 2]);
          if (penalty + planeDistance ** 2 >= bestCost || (filter && !filter(point, this.triangles[i]))) continue;
          const cost = penalty + this.getTriangleDistanceSquared(p, x, y, z);
          if (!(cost < bestCost)) continue;
          bestCost = cost;
          pruneDistance = cost * PRUNE_RATIO;
          bestTriangle = i;
          barycentrics[offset + 1] = closestUv[0];
          barycentrics[offset + 2] = closestUv[1];
        }
        if (stackSize === 0) break;
        // Descend to the nearer leaf, and push the farther children. All distances are squared.
        let node = stack[--stackSize];
        let distance = getBoxDistanceSquared(bounds, node * 6, x, y, z);
        while (distance < pruneDistance && nodes[node * 2 + 1] === 0) {
          const right = nodes[node * 2];
          const leftDistance = getBoxDistanceSquared(bounds, node * 6 + 6, x, y, z);
          const rightDistance = getBoxDistanceSquared(bounds, right * 6, x, y, z);
          if (leftDistance < pruneDistance && rightDistance < pruneDistance) {
            stack[stackSize++] = leftDistance < rightDistance ? right : node + 1;
          }
          node = leftDistance < rightDistance ? node + 1 : right;
          distance = Math.min(leftDistance, rightDistance);
        }
        start = nodes[node * 2];
        end = distance < pruneDistance ? start + nodes[node * 2 + 1] : start;
      }
      triangles[point] = this.triangles[bestTriangle];
      barycentrics[offset] = 1 - barycentrics[offset + 1] - barycentrics[offset + 2];
    }
    return { triangles, barycentrics };
  }

  /**
   * For each ray, finds the last point within `maxDistance` at which it leaves the mesh through a triangle that `filter`
   * accepts, and writes it to `result`. The entry of a ray without one is unchanged. `directions` are unit vectors.
   */
  findLastExits(
    origins: Float32Array,
    directions: Float32Array,
    maxDistance: number,
    result: SurfacePoints,
    filter: (ray: number, triangle: number) => boolean,
  ): void {
    const { triangleData, bounds, nodes, stack, closestUv } = this;
    const radius = maxDistance / 2;
    for (let ray = 0, offset = 0; offset < origins.length; ray++, offset += 3) {
      const x = origins[offset];
      const y = origins[offset + 1];
      const z = origins[offset + 2];
      const dx = directions[offset];
      const dy = directions[offset + 1];
      const dz = directions[offset + 2];
      let exitTriangle = -1;
      let exitDistance = 0;
      stack[0] = 0;
      for (let stackSize = 1; stackSize > 0;) {
        const node = stack[--stackSize];
        // The rays are short, so their bounding spheres cull well enough.
        if (getBoxDistanceSquared(bounds, node * 6, x + dx * radius, y + dy * radius, z + dz * radius) > radius ** 2)
          continue;
        const link = nodes[node * 2];
        const triangleCount = nodes[node * 2 + 1];
        if (triangleCount === 0) {
          stack[stackSize++] = node + 1;
          stack[stackSize++] = link;
        }
        for (let i = link; i < link + triangleCount; i++) {
          const p = i * TRIANGLE_STRIDE;
          const nx = triangleData[p + NORMAL_OFFSET];
          const ny = triangleData[p + NORMAL_OFFSET + 1];
          const nz = triangleData[p + NORMAL_OFFSET + 2];
          const cosine = nx * dx + ny * dy + nz * dz;
          const distance =
            (nx * (triangleData[p] - x) + ny * (triangleData[p + 1] - y) + nz * (triangleData[p + 2] - z)) / cosine;
          if (!(cosine > 0 && distance > exitDistance && distance <= maxDistance && filter(ray, this.triangles[i])))
            continue;
          const missSquared = this.getTriangleDistanceSquared(
            p,
            x + dx * distance,
            y + dy * distance,
            z + dz * distance,
          );
          if (missSquared > (maxDistance * RAY_TOLERANCE) ** 2) continue;
          exitTriangle = this.triangles[i];
          exitDistance = distance;
          result.barycentrics[offset] = 1 - closestUv[0] - closestUv[1];
          result.barycentrics.set(closestUv, offset + 1);
        }
      }
      if (exitTriangle >= 0) result.triangles[ray] = exitTriangle;
    }
  }

  private buildNode(centroids: Float32Array, start: number, end: number, depth: number): void {
    const { triangles, nodes } = this;
    const node = this.nodeCount++;
    if (end - start <= MAX_LEAF_TRIANGLES) {
      nodes[node * 2] = start;
      nodes[node * 2 + 1] = end - start;
      return;
    }
    let middle = partitionTriangles(triangles, centroids, start, end);
    if (middle === start || middle === end || depth > MAX_SPATIAL_SPLIT_DEPTH) middle = (start + end) >> 1;
    this.buildNode(centroids, start, middle, depth + 1);
    nodes[node * 2] = this.nodeCount;
    this.buildNode(centroids, middle, end, depth + 1);
  }

  private computeNodeBounds({ positions, indices }: TriangleMesh): void {
    const { triangles, bounds, nodes } = this;
    for (let node = this.nodeCount - 1; node >= 0; node--) {
      const link = nodes[node * 2];
      const triangleCount = nodes[node * 2 + 1];
      for (let k = 0; k < 3; k++) {
        let min = triangleCount ? Infinity : Math.min(bounds[node * 6 + 6 + k], bounds[link * 6 + k]);
        let max = triangleCount ? -Infinity : Math.max(bounds[node * 6 + 9 + k], bounds[link * 6 + 3 + k]);
        for (let i = 0; i < triangleCount * 3; i++) {
          const value = positions[indices[triangles[link + Math.floor(i / 3)] * 3 + (i % 3)] * 3 + k];
          if (value < min) min = value;
          if (value > max) max = value;
        }
        bounds[node * 6 + k] = min;
        bounds[node * 6 + 3 + k] = max;
      }
    }
  }

  /** Returns the squared distance to the triangle at `triangleData[offset]`, and sets `closestUv`. */
  private getTriangleDistanceSquared(offset: number, x: number, y: number, z: number): number {
    const { triangleData, closestUv } = this;
    const px = x - triangleData[offset];
    const py = y - triangleData[offset + 1];
    const pz = z - triangleData[offset + 2];
    const ux = triangleData[offset + 3];
    const uy = triangleData[offset + 4];
    const uz = triangleData[offset + 5];
    const vx = triangleData[offset + 6];
    const vy = triangleData[offset + 7];
    const vz = triangleData[offset + 8];
    const uu = ux * ux + uy * uy + uz * uz;
    const uv = ux * vx + uy * vy + uz * vz;
    const vv = vx * vx + vy * vy + vz * vz;
    const pu = px * ux + py * uy + pz * uz;
    const pv = px * vx + py * vy + pz * vz;
    const determinant = uu * vv - uv * uv;
    let u = (vv * pu - uv * pv) / determinant;
    let v = (uu * pv - uv * pu) / determinant;
    if (!(u >= 0 && v >= 0 && u + v <= 1)) {
      // The projection is outside the triangle, so take the closest edge. Each cost omits the common term p·p.
      const t01 = saturate(pu / uu);
      const t02 = saturate(pv / vv);
      const t12 = saturate((pv - pu + uu - uv) / (uu - 2 * uv + vv));
      const t21 = 1 - t12;
      const cost01 = t01 * (t01 * uu - 2 * pu);
      const cost02 = t02 * (t02 * vv - 2 * pv);
      const cost12 = t21 * (t21 * uu + 2 * t12 * uv - 2 * pu) + t12 * (t12 * vv - 2 * pv);
      const isOnEdge12 = cost12 < cost01 && cost12 < cost02;
      u = isOnEdge12 ? t21 : cost01 < cost02 ? t01 : 0;
      v = isOnEdge12 ? t12 : cost01 < cost02 ? 0 : t02;
    }
    closestUv[0] = u;
    closestUv[1] = v;
    const dx = px - u * ux - v * vx;
    const dy = py - u * uy - v * vy;
    const dz = pz - u * uz - v * vz;
    return dx * dx + dy * dy + dz * dz;
  }
}

/** Partitions a range of `triangles` at the midpoint of the centroids' longest axis. Returns the start of the upper half. */
function partitionTriangles(triangles: Uint32Array, centroids: Float32Array, start: number, end: number): number {
  const stride = 1 + ((end - start) >> SPLIT_SAMPLE_BITS);
  let axis = 0;
  let maxExtent = 0;
  let splitValue = 0;
  for (let k = 0; k < 3; k++) {
    let min = centroids[triangles[start] * 3 + k];
    let max = min;
    for (let i = start + stride; i < end; i += stride) {
      const value = centroids[triangles[i] * 3 + k];
      if (value < min) min = value;
      if (value > max) max = value;
    }
    if (max - min <= maxExtent) continue;
    axis = k;
    maxExtent = max - min;
    splitValue = (min + max) / 2;
  }
  let middle = start;
  for (let i = start; i < end; i++) {
    const t = triangles[i];
    if (centroids[t * 3 + axis] >= splitValue) continue;
    triangles[i] = triangles[middle];
    triangles[middle++] = t;
  }
  return middle;
}

function packTriangles(mesh: TriangleMesh, triangles: Uint32Array): Float32Array {
  const { positions, indices } = mesh;
  const { normals } = computeFaceGeometry(mesh);
  const data = new Float32Array(triangles.length * TRIANGLE_STRIDE);
  for (let i = 0; i < triangles.length; i++) {
    for (let k = 0, corner = triangles[i] * 3; k < 3; k++) {
      const origin = positions[indices[corner] * 3 + k];
      data[i * TRIANGLE_STRIDE + k] = origin;
      data[i * TRIANGLE_STRIDE + 3 + k] = positions[indices[corner + 1] * 3 + k] - origin;
      data[i * TRIANGLE_STRIDE + 6 + k] = positions[indices[corner + 2] * 3 + k] - origin;
      data[i * TRIANGLE_STRIDE + NORMAL_OFFSET + k] = normals[corner + k];
    }
  }
  return data;
}

/** Clamps to [0, 1], and maps NaN to 0. */
const saturate = (value: number): number => (value > 0 ? Math.min(value, 1) : 0);

function getBoxDistanceSquared(bounds: Float32Array, i: number, x: number, y: number, z: number): number {
  const dx = x < bounds[i] ? bounds[i] - x : x > bounds[i + 3] ? x - bounds[i + 3] : 0;
  const dy = y < bounds[i + 1] ? bounds[i + 1] - y : y > bounds[i + 4] ? y - bounds[i + 4] : 0;
  const dz = z < bounds[i + 2] ? bounds[i + 2] - z : z > bounds[i + 5] ? z - bounds[i + 5] : 0;
  return dx * dx + dy * dy + dz * dz;
}
