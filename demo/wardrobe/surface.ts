import { Vector3 } from 'three';

/** A triangle mesh in several body shapes. Lengths are in meters; the character stands on y = 0 and faces +Z. */
export interface Surface {
  /** Vertex positions of the neutral shape, then of each morph target. An unfitted surface may have only the first. */
  shapes: Vector3[][];
  uvs: [number, number][];
  /** A position index and a UV index for each of the three corners of each triangle. */
  corners: { point: number; uv: number }[];
}

/** A surface with skin weights: for each vertex, one weight per bone. */
export interface SkinnedSurface extends Surface {
  weights: Float32Array[];
}

/** Keeps the triangles whose vertices all pass `predicate`. `sourceIndices` maps new vertex indices to old ones. */
export function filterTriangles(
  surface: Surface,
  predicate: (point: number) => boolean,
): Surface & { sourceIndices: number[] } {
  const remap = new Map<number, number>();
  const corners: Surface['corners'] = [];
  for (let i = 0; i < surface.corners.length; i += 3) {
    const triangle = surface.corners.slice(i, i + 3);
    if (!triangle.every(({ point }) => predicate(point))) continue;
    for (const { point, uv } of triangle) {
      corners.push({ point: remap.getOrInsert(point, remap.size), uv });
    }
  }
  const sourceIndices = [...remap.keys()];
  return {
    shapes: surface.shapes.map((shape) => sourceIndices.map((i) => shape[i].clone())),
    uvs: surface.uvs,
    corners,
    sourceIndices,
  };
}

/** Returns, for each vertex, the vertices that share an edge with it. */
export function buildAdjacency({ shapes, corners }: Surface): number[][] {
  const sets = shapes[0].map(() => new Set<number>());
  corners.forEach(({ point }, i) => {
    const next = corners[i % 3 === 2 ? i - 2 : i + 1].point;
    sets[point].add(next);
    sets[next].add(point);
  });
  return sets.map((set) => [...set]);
}

/** Keeps the connected components whose positions pass `predicate`, such as the trousers of a suit. */
export function filterComponents(surface: Surface, predicate: (points: Vector3[]) => boolean): Surface {
  const adjacency = buildAdjacency(surface);
  const isRetained = new Map<number, boolean>();
  for (let seed = 0; seed < adjacency.length; seed++) {
    if (isRetained.has(seed)) continue;
    const component = new Set([seed]);
    for (const point of component) for (const next of adjacency[point]) component.add(next);
    const isMatch = predicate([...component].map((point) => surface.shapes[0][point]));
    for (const point of component) isRetained.set(point, isMatch);
  }
  return filterTriangles(surface, (point) => isRetained.get(point) === true);
}

export function computeNormals({ shapes: [points], corners }: Surface): Vector3[] {
  const normals = points.map(() => new Vector3());
  const [faceNormal, edge] = [new Vector3(), new Vector3()];
  for (let i = 0; i < corners.length; i += 3) {
    const [a, b, c] = corners.slice(i, i + 3).map(({ point }) => point);
    faceNormal.subVectors(points[b], points[a]).cross(edge.subVectors(points[c], points[a]));
    for (const point of [a, b, c]) normals[point].add(faceNormal);
  }
  return normals.map((normal) => normal.normalize());
}

/** Moves each vertex, in every shape, by the result of `getOffset` for its neutral position and normal. */
export function displaceSurface<T extends Surface>(
  surface: T,
  getOffset: (point: Vector3, normal: Vector3) => Vector3,
): T {
  const offsets = computeNormals(surface).map((normal, i) => getOffset(surface.shapes[0][i], normal));
  return { ...surface, shapes: surface.shapes.map((shape) => shape.map((point, i) => point.clone().add(offsets[i]))) };
}

/** Removes folds and anatomical detail without shrinkage, by Taubin smoothing. */
export function smoothSurface(surface: Surface, passCount: number): Surface {
  const adjacency = buildAdjacency(surface);
  const applyLaplacian = (points: Vector3[], amount: number) =>
    points.map((point, i) => {
      const mean = adjacency[i]
        .reduce((sum, next) => sum.add(points[next]), new Vector3())
        .divideScalar(adjacency[i].length);
      return mean.lerp(point, 1 - amount);
    });
  let { shapes } = surface;
  for (let pass = 0; pass < passCount; pass++)
    shapes = shapes.map((shape) => applyLaplacian(applyLaplacian(shape, 0.6), -0.58));
  return { ...surface, shapes };
}

/** Splits each triangle into four. */
export function subdivideSurface(surface: Surface): Surface {
  const shapes = surface.shapes.map((shape) => [...shape]);
  const uvs = [...surface.uvs];
  const memoizeByEdge = (append: (a: number, b: number) => number) => {
    const cache = new Map<number, number>();
    return (a: number, b: number) => {
      const key = Math.min(a, b) * 2 ** 20 + Math.max(a, b);
      return cache.getOrInsertComputed(key, () => append(a, b) - 1);
    };
  };
  const splitPosition = memoizeByEdge(
    (a, b) => shapes.map((shape) => shape.push(shape[a].clone().lerp(shape[b], 0.5)))[0],
  );
  const splitUv = memoizeByEdge((a, b) => uvs.push([(uvs[a][0] + uvs[b][0]) / 2, (uvs[a][1] + uvs[b][1]) / 2]));
  const corners: Surface['corners'] = [];
  for (let i = 0; i < surface.corners.length; i += 3) {
    const [a, b, c] = surface.corners.slice(i, i + 3);
    const [ab, bc, ca] = [
      [a, b],
      [b, c],
      [c, a],
    ].map(([from, to]) => ({ point: splitPosition(from.point, to.point), uv: splitUv(from.uv, to.uv) }));
    corners.push(a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca);
  }
  return { shapes, uvs, corners };
}

/** A parametric surface that is closed in one direction. */
export interface Tube {
  radialSegmentCount: number;
  lengthSegmentCount: number;
  /** Returns the point at `angle` radians and `t` in [0, 1]. Seen from beyond `t` = 1, angles run counterclockwise. */
  getPoint(angle: number, t: number): Vector3;
  /** The range of the V texture coordinate, within [0, 1]. */
  vRange: [number, number];
}

export function createTubeSurface(...tubes: Tube[]): Surface {
  const surface: Surface = { shapes: [[]], uvs: [], corners: [] };
  for (const { radialSegmentCount, lengthSegmentCount, getPoint, vRange } of tubes) {
    const [firstPoint, firstUv] = [surface.shapes[0].length, surface.uvs.length];
    const getCorner = (x: number, y: number) => ({
      point: firstPoint + y * radialSegmentCount + (x % radialSegmentCount),
      uv: firstUv + y * (radialSegmentCount + 1) + x,
    });
    for (let y = 0; y <= lengthSegmentCount; y++) {
      for (let x = 0; x <= radialSegmentCount; x++) {
        if (x < radialSegmentCount)
          surface.shapes[0].push(getPoint((x / radialSegmentCount) * 2 * Math.PI, y / lengthSegmentCount));
        surface.uvs.push([x / radialSegmentCount, vRange[0] + (y / lengthSegmentCount) * (vRange[1] - vRange[0])]);
        if (x === radialSegmentCount || y === lengthSegmentCount) continue;
        surface.corners.push(getCorner(x, y), getCorner(x + 1, y), getCorner(x + 1, y + 1));
        surface.corners.push(getCorner(x, y), getCorner(x + 1, y + 1), getCorner(x, y + 1));
      }
    }
  }
  return surface;
}

/**
 * Builds a spatial hash of `points`. Returns a function that lists the indices of those within `radius` of `center`.
 */
export function createRadiusQuery(points: Vector3[], cellSize: number): (center: Vector3, radius: number) => number[] {
  const cells = new Map<number, number[]>();
  const getCellCoordinate = (coordinate: number) => Math.floor(coordinate / cellSize) + 256;
  const getCellKey = (x: number, y: number, z: number) => (x << 20) | (y << 10) | z;
  points.forEach(({ x, y, z }, i) => {
    cells.getOrInsert(getCellKey(getCellCoordinate(x), getCellCoordinate(y), getCellCoordinate(z)), []).push(i);
  });
  return (center, radius) => {
    const indices: number[] = [];
    for (let x = getCellCoordinate(center.x - radius); x <= getCellCoordinate(center.x + radius); x++) {
      for (let y = getCellCoordinate(center.y - radius); y <= getCellCoordinate(center.y + radius); y++) {
        for (let z = getCellCoordinate(center.z - radius); z <= getCellCoordinate(center.z + radius); z++) {
          const candidates = cells.get(getCellKey(x, y, z));
          if (candidates)
            for (const i of candidates) if (points[i].distanceToSquared(center) < radius * radius) indices.push(i);
        }
      }
    }
    return indices;
  };
}
