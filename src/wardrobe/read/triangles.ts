import type { BufferGeometry, Material, Mesh } from 'three';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { sumBy } from '../sum-by.ts';

/** A range of indices, or of vertices if the geometry is not indexed. `count` is a multiple of 3. */
export interface DrawRange {
  start: number;
  count: number;
}

/** The ranges of a mesh that three draws with one material. */
export interface MaterialGroup {
  material: Material;
  ranges: DrawRange[];
}

/** Triangles, reindexed to refer to only the vertices that they use. */
export interface CompactTriangles {
  indices: Uint32Array;
  /** The source geometry's vertex for each compact vertex. */
  vertices: Uint32Array;
}

/** Returns what three draws of a mesh, given its groups, draw range and materials' visibility. */
export function getMaterialGroups({ geometry, material: meshMaterial }: Mesh): MaterialGroup[] {
  const { attributes, drawRange } = geometry;
  const indexCount = attributes.position?.count ? (geometry.index ?? attributes.position).count : 0;
  const isMultiMaterial = Array.isArray(meshMaterial);
  const groups = isMultiMaterial ? geometry.groups : [{ start: 0, count: indexCount, materialIndex: 0 }];
  const rangesByMaterial = new Map<Material, DrawRange[]>();
  for (const group of groups) {
    const material = isMultiMaterial ? meshMaterial[group.materialIndex ?? 0] : meshMaterial;
    const start = Math.max(group.start, drawRange.start);
    const count = Math.min(group.start + group.count, drawRange.start + drawRange.count, indexCount) - start;
    if (!material?.visible || count < 3) continue;
    rangesByMaterial.getOrInsert(material, []).push({ start, count: count - (count % 3) });
  }
  return [...rangesByMaterial].map(([material, ranges]) => ({ material, ranges }));
}

/**
 * Returns a function that maps a vertex to the first one passed to it that is equal in every attribute. It uses an
 * open-addressing table, hashed by position, for up to `maxVertexCount` vertices.
 */
function createVertexWelder(geometry: BufferGeometry, maxVertexCount: number): (vertex: number) => number {
  const { position } = geometry.attributes;
  const attributes = [...Object.values(geometry.attributes), ...Object.values(geometry.morphAttributes).flat()];
  const table = new Int32Array(2 ** Math.ceil(Math.log2(maxVertexCount * 2))).fill(-1);
  const point = new Float32Array(3);
  const bits = new Int32Array(point.buffer);
  const areVerticesEqual = (a: number, b: number) =>
    attributes.every((attribute) => {
      for (let i = 0; i < attribute.itemSize; i++)
        if (attribute.getComponent(a, i) !== attribute.getComponent(b, i)) return false;
      return true;
    });
  return (vertex) => {
    // Adding 0 turns -0 into 0, so that both have the same bits.
    for (let i = 0; i < 3; i++) point[i] = position.getComponent(vertex, i) + 0;
    const hash =
      Math.imul(bits[0], 73856093) ^
      Math.imul(bits[1] ^ (bits[1] >>> 17), 19349663) ^
      Math.imul(bits[2] ^ (bits[2] >>> 13), 83492791);
    for (let bucket = hash ^ (hash >>> 16); ; bucket++) {
      bucket &= table.length - 1;
      if (table[bucket] < 0) table[bucket] = vertex;
      if (table[bucket] === vertex || areVerticesEqual(table[bucket], vertex)) return table[bucket];
    }
  };
}

/** Reads the triangles in `ranges`. Vertices keep their order, and those of non-indexed geometry are welded. */
export async function readTriangles(
  partName: string,
  geometry: BufferGeometry,
  ranges: DrawRange[],
  slicer: TimeSlicer,
): Promise<CompactTriangles> {
  const { index } = geometry;
  const vertexCount = geometry.attributes.position.count;
  const indices = new Uint32Array(sumBy(ranges, (range) => range.count));
  const getVertex = index ? (i: number) => index.getX(i) : createVertexWelder(geometry, indices.length);

  // `remap` first marks the used vertices, and then holds their compact indices.
  const remap = new Uint32Array(vertexCount);
  let indexCount = 0;
  for (const range of ranges) {
    await slicer.forEachChunk(range.count, (start, end) => {
      for (let i = start; i < end; i++) {
        const vertex = getVertex(range.start + i);
        if (vertex >= vertexCount)
          throw new Error(`Parka: part "${partName}" has an index of ${vertex}, but only ${vertexCount} vertices.`);
        indices[indexCount++] = vertex;
        remap[vertex] = 1;
      }
    });
  }

  const vertices = new Uint32Array(Math.min(vertexCount, indexCount));
  let usedVertexCount = 0;
  await slicer.forEachChunk(vertexCount, (start, end) => {
    for (let vertex = start; vertex < end; vertex++) {
      if (!remap[vertex]) continue;
      remap[vertex] = usedVertexCount;
      vertices[usedVertexCount++] = vertex;
    }
  });
  await slicer.forEachChunk(indexCount, (start, end) => {
    for (let i = start; i < end; i++) indices[i] = remap[indices[i]];
  });
  return { indices, vertices: vertices.slice(0, usedVertexCount) };
}
