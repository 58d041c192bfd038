import { MinHeap } from './heap.ts';
import {
  ATTRIBUTE_COUNT,
  addAttribute,
  addPlane,
  evaluateQuadric,
  minimizeQuadric,
  POSITION_QUADRIC_SIZE,
  QUADRIC_SIZE,
  reduceQuadricSum,
} from './quadrics.ts';
import {
  computeFaceGeometry,
  getCornerTriangle,
  getNextCorner,
  getPreviousCorner,
  type TriangleMesh,
} from './triangles.ts';

/** Weights of the cost terms, relative to the plane quadrics. */
const COST_WEIGHTS = { border: 2, volume: 20, lostArea: 0.2, flippedArea: 0.1 };
/** Fraction of the area lost in earlier collapses that counts toward a vertex's next collapse. */
const LOST_AREA_DECAY = 0.7;
/** Regularizes the position of a collapsed vertex toward the edge midpoint. */
const REGULARIZATION_WEIGHT = 0.008;

interface Collapse {
  a: number;
  b: number;
  cost: number;
  /** Sum of the versions of `a` and `b` when the collapse was queued. It is stale if the sum has changed. */
  version: number;
}

/**
 * Quadric edge-collapse simplifier for characters that are a few pixels tall.
 *
 * meshoptimizer bounds a distance, so at an error of one pixel it flattens a thin limb as readily as a button. Here the
 * cost is the squared change in projected area and vertex placement preserves volume, so a character of 50 triangles
 * keeps its arms and head.
 */
export class EdgeCollapseSimplifier {
  /** Updated in place by `simplify`. */
  readonly positions: Float32Array;
  private readonly indices: Uint32Array;
  private readonly quadrics: Float64Array;
  /** Remaining triangles adjacent to each vertex. */
  private readonly vertexTriangles: number[][];
  /** Decayed sum of the area lost in the collapses that produced each vertex. */
  private readonly lostAreas: Float64Array;
  private readonly errorBiases: Float32Array;
  private readonly vertexVersions: Uint32Array;
  private readonly queue = new MinHeap<Collapse>();

  // Secondary outputs of the last `evaluateCollapse`.
  private readonly collapsePosition = new Float64Array(3);
  private collapseLostArea = 0;

  // Scratch storage.
  private readonly quadric = new Float64Array(POSITION_QUADRIC_SIZE);
  private readonly volumeQuadric = new Float64Array(POSITION_QUADRIC_SIZE);
  private readonly oldNormal = new Float64Array(3);
  private readonly newNormal = new Float64Array(3);

  /**
   * @param mesh Must be welded.
   * @param attributes `ATTRIBUTE_COUNT` values per vertex, in the same units as the positions.
   * @param errorBiases Per vertex: the error of a collapse is doubled, but raised by no more than this distance.
   */
  constructor(mesh: TriangleMesh, attributes: Float32Array, errorBiases: Float32Array) {
    const vertexCount = mesh.positions.length / 3;
    this.errorBiases = errorBiases;
    this.positions = mesh.positions.slice();
    this.indices = mesh.indices.slice();
    this.vertexVersions = new Uint32Array(vertexCount);
    this.vertexTriangles = Array.from({ length: vertexCount }, () => []);
    for (const [corner, vertex] of mesh.indices.entries()) this.vertexTriangles[vertex].push(getCornerTriangle(corner));
    this.quadrics = computeVertexQuadrics(mesh, attributes, this.vertexTriangles);
    this.lostAreas = new Float64Array(vertexCount);
    for (let vertex = 0; vertex < vertexCount; vertex++) this.queueCollapses(vertex, vertex);
  }

  /**
   * Collapses edges until the cheapest would change an area larger than `targetError` squared, and returns the remaining
   * indices. Each call continues from the previous result.
   *
   * @param maxErrors A further limit for each vertex, in this call only.
   */
  simplify(targetError: number, maxErrors: Float32Array): Uint32Array {
    const { queue, vertexVersions, indices } = this;
    const deferred: Collapse[] = [];
    while (queue.minCost <= targetError) {
      const collapse = queue.pop();
      if (collapse.version !== vertexVersions[collapse.a] + vertexVersions[collapse.b]) continue;
      // Re-evaluate lazily: adjacent vertices may have moved since it was queued.
      const queuedCost = collapse.cost;
      collapse.cost = this.evaluateCollapse(collapse.a, collapse.b);
      if (collapse.cost > queuedCost && collapse.cost > Math.min(queue.minCost, targetError)) queue.push(collapse);
      else if (collapse.cost > maxErrors[collapse.a]) deferred.push(collapse);
      else this.performCollapse(collapse.a, collapse.b);
    }
    for (const collapse of deferred) queue.push(collapse);
    const remaining = this.vertexTriangles.flatMap((triangles, vertex) =>
      triangles.filter((t) => indices[t * 3] === vertex),
    );
    return Uint32Array.from(remaining.flatMap((t) => [...indices.subarray(t * 3, t * 3 + 3)]));
  }

  /** Queues the edges from `a` to its neighbors whose index is at least `minNeighbor`. */
  private queueCollapses(a: number, minNeighbor: number): void {
    const { indices, vertexVersions } = this;
    const neighbors: number[] = [];
    for (const t of this.vertexTriangles[a]) neighbors.push(indices[t * 3], indices[t * 3 + 1], indices[t * 3 + 2]);
    neighbors.forEach((b, i) => {
      if (b === a || b < minNeighbor || neighbors.indexOf(b) !== i) return;
      this.queue.push({ a, b, cost: this.evaluateCollapse(a, b), version: vertexVersions[a] + vertexVersions[b] });
    });
  }

  /** Must directly follow `evaluateCollapse(a, b)`. Keeps the vertex that is closer to the new position. */
  private performCollapse(a: number, b: number): void {
    const { vertexTriangles, indices, positions, quadrics, collapsePosition } = this;
    const getDistanceSquared = (vertex: number) =>
      (positions[vertex * 3] - collapsePosition[0]) ** 2 +
      (positions[vertex * 3 + 1] - collapsePosition[1]) ** 2 +
      (positions[vertex * 3 + 2] - collapsePosition[2]) ** 2;
    const [target, removed] = getDistanceSquared(a) <= getDistanceSquared(b) ? [a, b] : [b, a];
    positions.set(collapsePosition, target * 3);
    for (let k = 0; k < QUADRIC_SIZE; k++) quadrics[target * QUADRIC_SIZE + k] += quadrics[removed * QUADRIC_SIZE + k];
    for (const t of vertexTriangles[removed].splice(0)) {
      if (hasVertex(indices, t, target)) {
        for (let corner = t * 3; corner < t * 3 + 3; corner++) {
          vertexTriangles[indices[corner]] = vertexTriangles[indices[corner]].filter((other) => other !== t);
        }
      } else {
        indices[indices.indexOf(removed, t * 3)] = target;
        vertexTriangles[target].push(t);
      }
    }
    this.lostAreas[target] = this.collapseLostArea;
    this.vertexVersions[target]++;
    this.vertexVersions[removed]++;
    this.queueCollapses(target, 0);
  }

  /** Returns the cost of collapsing edge (`a`, `b`) as a length, and sets `collapsePosition` and `collapseLostArea`. */
  private evaluateCollapse(a: number, b: number): number {
    const { vertexTriangles, indices, positions, quadric, volumeQuadric, collapsePosition, oldNormal, newNormal } =
      this;
    reduceQuadricSum(quadric, this.quadrics, a * QUADRIC_SIZE, b * QUADRIC_SIZE);

    // The volume swept by the adjacent triangles is linear in the new position, so preserving it adds one plane.
    let [planeX, planeY, planeZ, planeW, oldArea] = [0, 0, 0, 0, 0];
    for (let endpoint = 0; endpoint < 2; endpoint++) {
      const vertex = endpoint ? b : a;
      for (const t of vertexTriangles[vertex]) {
        if (endpoint && hasVertex(indices, t, a)) continue;
        oldArea += this.computeAreaNormal(oldNormal, t, vertex, positions, vertex * 3);
        planeX += oldNormal[0];
        planeY += oldNormal[1];
        planeZ += oldNormal[2];
        planeW -=
          oldNormal[0] * positions[vertex * 3] +
          oldNormal[1] * positions[vertex * 3 + 1] +
          oldNormal[2] * positions[vertex * 3 + 2];
      }
    }
    volumeQuadric.set(quadric);
    if (oldArea > 0) addPlane(volumeQuadric, 0, planeX, planeY, planeZ, planeW, COST_WEIGHTS.volume / oldArea);
    for (let k = 0; k < 3; k++) collapsePosition[k] = (positions[a * 3 + k] + positions[b * 3 + k]) / 2;
    minimizeQuadric(volumeQuadric, collapsePosition, REGULARIZATION_WEIGHT);

    let [retainedArea, flippedArea] = [0, 0];
    for (let endpoint = 0; endpoint < 2; endpoint++) {
      const vertex = endpoint ? b : a;
      for (const t of vertexTriangles[vertex]) {
        if (hasVertex(indices, t, endpoint ? a : b)) continue;
        this.computeAreaNormal(oldNormal, t, vertex, positions, vertex * 3);
        const area = this.computeAreaNormal(newNormal, t, vertex, collapsePosition, 0);
        if (oldNormal[0] * newNormal[0] + oldNormal[1] * newNormal[1] + oldNormal[2] * newNormal[2] < 0)
          flippedArea += area;
        else retainedArea += area;
      }
    }
    this.collapseLostArea = oldArea - retainedArea + LOST_AREA_DECAY * (this.lostAreas[a] + this.lostAreas[b]);
    const squaredAreaError =
      Math.max(evaluateQuadric(quadric, collapsePosition), 0) +
      COST_WEIGHTS.lostArea * Math.max(this.collapseLostArea, 0) ** 2 +
      COST_WEIGHTS.flippedArea * flippedArea * oldArea;
    const error = Math.sqrt(Math.sqrt(squaredAreaError));
    return error + Math.min(error, this.errorBiases[a], this.errorBiases[b]);
  }

  /** Writes the normal of triangle `t` scaled by its area, with `vertex` moved to `position[offset]`. Returns the area. */
  private computeAreaNormal(
    out: Float64Array,
    t: number,
    vertex: number,
    position: Float32Array | Float64Array,
    offset: number,
  ): number {
    const { indices, positions } = this;
    const corner = indices[t * 3] === vertex ? 0 : indices[t * 3 + 1] === vertex ? 1 : 2;
    const u = indices[t * 3 + ((corner + 1) % 3)] * 3;
    const v = indices[t * 3 + ((corner + 2) % 3)] * 3;
    const ux = positions[u] - position[offset];
    const uy = positions[u + 1] - position[offset + 1];
    const uz = positions[u + 2] - position[offset + 2];
    const vx = positions[v] - position[offset];
    const vy = positions[v + 1] - position[offset + 1];
    const vz = positions[v + 2] - position[offset + 2];
    out[0] = (uy * vz - uz * vy) / 2;
    out[1] = (uz * vx - ux * vz) / 2;
    out[2] = (ux * vy - uy * vx) / 2;
    return Math.sqrt(out[0] ** 2 + out[1] ** 2 + out[2] ** 2);
  }
}

const hasVertex = (indices: Uint32Array, t: number, vertex: number): boolean =>
  indices[t * 3] === vertex || indices[t * 3 + 1] === vertex || indices[t * 3 + 2] === vertex;

/** Each vertex gets a third of each adjacent triangle's quadric, and a perpendicular plane for each border edge. */
function computeVertexQuadrics(
  mesh: TriangleMesh,
  attributes: Float32Array,
  vertexTriangles: number[][],
): Float64Array {
  const { positions, indices } = mesh;
  const { normals, areas } = computeFaceGeometry(mesh);
  const quadrics = new Float64Array(vertexTriangles.length * QUADRIC_SIZE);
  const triangleQuadric = new Float64Array(QUADRIC_SIZE);
  // The plane through the edge opposite each vertex, scaled to evaluate to that vertex's barycentric coordinate.
  const edgePlanes = new Float64Array(3 * 4);
  const gradient = [0, 0, 0, 0];
  const getPlaneOffset = (x: number, y: number, z: number, vertex: number) =>
    -x * positions[vertex * 3] - y * positions[vertex * 3 + 1] - z * positions[vertex * 3 + 2];

  for (let t = 0; t < areas.length; t++) {
    const area = areas[t];
    if (area === 0) continue;
    const nx = normals[t * 3];
    const ny = normals[t * 3 + 1];
    const nz = normals[t * 3 + 2];
    for (let i = 0; i < 3; i++) {
      const from = indices[getNextCorner(t * 3 + i)];
      const to = indices[getPreviousCorner(t * 3 + i)];
      const ex = positions[to * 3] - positions[from * 3];
      const ey = positions[to * 3 + 1] - positions[from * 3 + 1];
      const ez = positions[to * 3 + 2] - positions[from * 3 + 2];
      const x = (ny * ez - nz * ey) / (2 * area);
      const y = (nz * ex - nx * ez) / (2 * area);
      const z = (nx * ey - ny * ex) / (2 * area);
      const w = getPlaneOffset(x, y, z, from);
      edgePlanes[i * 4] = x;
      edgePlanes[i * 4 + 1] = y;
      edgePlanes[i * 4 + 2] = z;
      edgePlanes[i * 4 + 3] = w;
      if (vertexTriangles[from].some((other) => other !== t && hasVertex(indices, other, to))) continue;
      const weight = (2 * area) ** 2 * COST_WEIGHTS.border;
      for (const endpoint of [from, to]) addPlane(quadrics, endpoint * QUADRIC_SIZE, x, y, z, w, weight / 2);
    }

    triangleQuadric.fill(0);
    for (let attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
      gradient.fill(0);
      for (let i = 0; i < edgePlanes.length; i++)
        gradient[i & 3] += edgePlanes[i] * attributes[indices[t * 3 + (i >> 2)] * ATTRIBUTE_COUNT + attribute];
      addAttribute(triangleQuadric, 0, attribute, gradient, area / 3);
    }
    for (let corner = t * 3; corner < t * 3 + 3; corner++) {
      const offset = indices[corner] * QUADRIC_SIZE;
      addPlane(quadrics, offset, nx, ny, nz, getPlaneOffset(nx, ny, nz, indices[corner]), area / 3);
      for (let k = 0; k < QUADRIC_SIZE; k++) quadrics[offset + k] += triangleQuadric[k];
    }
  }
  return quadrics;
}
