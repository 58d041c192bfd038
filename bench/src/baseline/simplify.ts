import { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import type { Garment } from './garments.ts';

/** An outfit simplified by meshoptimizer, with one index buffer per garment. */
export interface SimplifiedOutfit {
  indices: Uint32Array[];
  triangleCount: number;
}

type Simplifier = (garment: Garment, error: number) => Uint32Array;

function createPermissiveSimplifier(uvWeight: number): Simplifier {
  return ({ indices, positions, normals, uvs }, error) => {
    const attributes = Float32Array.from({ length: (uvs.length / 2) * 5 }, (_, i) => {
      const [vertex, k] = [Math.floor(i / 5), i % 5];
      return k < 3 ? normals[vertex * 3 + k] : uvs[vertex * 2 + k - 3];
    });
    const weights = [0.2, 0.2, 0.2, uvWeight, uvWeight];
    const flags = ['ErrorAbsolute', 'Prune', 'Permissive', 'RegularizeLight'] as const;
    return MeshoptSimplifier.simplifyWithAttributes(indices, positions, 3, attributes, 5, weights, null, 0, error, [
      ...flags,
    ])[0];
  };
}

/** Configurations of meshoptimizer. Each baseline LOD uses the one with the best result. */
const SIMPLIFIERS: Simplifier[] = [
  ({ indices, positions }, error) =>
    MeshoptSimplifier.simplify(indices, positions, 3, 0, error, ['ErrorAbsolute', 'Prune'])[0],
  createPermissiveSimplifier(0),
  createPermissiveSimplifier(3),
];

/** Target errors in meters, in geometric progression. */
const TARGET_ERRORS = Array.from({ length: 27 }, (_, step) => 0.0005 * 1.3 ** step);

export const countTriangles = (indices: Uint32Array[]) => indices.reduce((sum, { length }) => sum + length / 3, 0);

/** Uses one absolute error for all garments, which distributes triangles better than one ratio does. */
function simplifyOutfit(garments: Garment[], simplifyGarment: Simplifier, error: number): SimplifiedOutfit {
  const indices = garments.map((garment) => simplifyGarment(garment, error));
  return { indices, triangleCount: countTriangles(indices) };
}

/** Returns, for each simplifier, a series of LODs with decreasing triangle counts. */
export async function createLodSeries(garments: Garment[]): Promise<SimplifiedOutfit[][]> {
  await MeshoptSimplifier.ready;
  return SIMPLIFIERS.map((simplifyGarment) => {
    const series: SimplifiedOutfit[] = [];
    for (const error of TARGET_ERRORS) {
      const next = simplifyOutfit(garments, simplifyGarment, error);
      if (next.triangleCount > 0 && next.triangleCount < 0.95 * (series.at(-1)?.triangleCount ?? Infinity))
        series.push(next);
    }
    return series;
  });
}

/** Returns the most detailed outfit with at most `maxTriangleCount` triangles, by bisection of the error. */
export function simplifyToTriangleCount(garments: Garment[], maxTriangleCount: number): SimplifiedOutfit {
  let [low, high] = [1e-5, 2];
  for (let iteration = 0; iteration < 9; iteration++) {
    const error = Math.sqrt(low * high);
    if (simplifyOutfit(garments, SIMPLIFIERS[2], error).triangleCount > maxTriangleCount) low = error;
    else high = error;
  }
  return simplifyOutfit(garments, SIMPLIFIERS[2], high);
}
