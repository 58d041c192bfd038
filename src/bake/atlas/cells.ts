import { createSequence, gather } from '../mesh/arrays.ts';
import { isUnpaired, type Quads } from '../mesh/quads.ts';
import { getDistance, type TriangleMesh } from '../mesh/triangles.ts';
import type { Splats } from '../types.ts';
import { type Packing, packShelves } from './shelf-packing.ts';

/** In texels. */
const MAX_CELL_SIZE = 32;

/** The layout of an atlas patch, in texels: one rectangular cell per quad. */
export interface Cells extends Packing {
  widths: Uint32Array;
  heights: Uint32Array;
}

/** An atlas patch that has no position in the atlas yet. */
export interface UnplacedPatch {
  cells: Cells;
  splats: Splats[];
}

export const packCells = (widths: Uint32Array, heights: Uint32Array): Cells => ({
  ...packShelves(widths, heights),
  widths,
  heights,
});

/** Allocates a cell for each quad, at about `texelSize` world units per texel. */
export function layOutCells({ positions, indices }: TriangleMesh, quads: Quads, texelSize: number): Cells {
  const vertices = gather(indices, 1, quads.corners);
  // One axis of a cell spans the edges (0, 1) and (2, 3), and the other (0, 2) and (1, 3).
  const computeCellSizes = (axisVertex: 1 | 2) =>
    createSequence(vertices.length / 4).map((quad) => {
      const getLength = (from: number, to: number) =>
        getDistance(positions, vertices[quad * 4 + from], positions, vertices[quad * 4 + to]);
      const maxLength = Math.max(getLength(0, axisVertex), isUnpaired(quads, quad) ? 0 : getLength(3 - axisVertex, 3));
      return Math.min(Math.round(maxLength / texelSize) + 1, MAX_CELL_SIZE);
    });
  return packCells(computeCellSizes(1), computeCellSizes(2));
}

/**
 * Returns the position of each quad vertex in its patch, in texels, followed by (0, 0) for the dummy vertex. Vertices lie
 * on texel centers, so bilinear filtering never reads an adjacent cell.
 */
export function computeCellUvs({ origins, widths, heights }: Cells, quads: Quads): Float32Array {
  const vertexCount = quads.corners.length;
  const uvs = new Float32Array((vertexCount + 1) * 2);
  for (let vertex = 0; vertex < vertexCount; vertex++) {
    const quad = vertex >> 2;
    const corner = Math.min(vertex & 3, isUnpaired(quads, quad) ? 2 : 3);
    uvs[vertex * 2] = origins[quad * 2] + (corner & 1 ? widths[quad] - 0.5 : 0.5);
    uvs[vertex * 2 + 1] = origins[quad * 2 + 1] + (corner & 2 ? heights[quad] - 0.5 : 0.5);
  }
  return uvs;
}
