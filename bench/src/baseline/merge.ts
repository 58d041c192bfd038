import { MeshoptEncoder } from 'meshoptimizer/encoder';
import type { BaselineLod, IndexRange, SkinnedGeometry } from './asset.ts';

const ITEM_SIZES = { positions: 3, normals: 3, uvs: 2, joints: 4, weights: 4 } as const;

/**
 * Merges geometries, sorted by material. Removes unused vertices, and optimizes for the vertex cache and fetch order.
 */
export function mergeGarments(
  geometries: SkinnedGeometry[],
  materialIndices: number[],
  maxScreenHeight: number,
): BaselineLod {
  const vertices: { geometry: SkinnedGeometry; vertex: number }[] = [];
  const indices: number[] = [];
  const [garmentRanges, mergedRanges]: IndexRange[][] = [[], []];

  for (const [garmentIndex, materialIndex] of [...materialIndices.entries()].sort((a, b) => a[1] - b[1])) {
    const geometry = geometries[garmentIndex];
    if (geometry.indices.length === 0) continue;
    const optimizedIndices = geometry.indices.slice();
    const [remap, vertexCount] = MeshoptEncoder.reorderMesh(optimizedIndices, true, false);
    const baseVertex = vertices.length;
    for (const [vertex, newIndex] of remap.entries())
      if (newIndex < vertexCount) vertices[baseVertex + newIndex] = { geometry, vertex };

    const range = { start: indices.length, count: optimizedIndices.length, materialIndex };
    for (const index of optimizedIndices) indices.push(baseVertex + index);
    garmentRanges.push(range);
    const lastRange = mergedRanges.at(-1);
    if (lastRange?.materialIndex === materialIndex) lastRange.count += range.count;
    else mergedRanges.push({ ...range });
  }

  const gatherAttribute = (name: keyof typeof ITEM_SIZES) =>
    Float32Array.from({ length: vertices.length * ITEM_SIZES[name] }, (_, i) => {
      const { geometry, vertex } = vertices[Math.floor(i / ITEM_SIZES[name])];
      return geometry[name][vertex * ITEM_SIZES[name] + (i % ITEM_SIZES[name])];
    });
  return {
    maxScreenHeight,
    garmentRanges,
    mergedRanges,
    indices: Uint32Array.from(indices),
    positions: gatherAttribute('positions'),
    normals: gatherAttribute('normals'),
    uvs: gatherAttribute('uvs'),
    joints: Uint16Array.from(gatherAttribute('joints')),
    weights: gatherAttribute('weights'),
  };
}
