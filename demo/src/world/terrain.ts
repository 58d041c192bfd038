import { Mesh, MeshLambertMaterial, PlaneGeometry } from 'three';
import type { Environment } from './environments.ts';

/** Radius of the ground that carries snow, in meters. */
export const TERRAIN_RADIUS = 360;
/** Agents stay within this distance of the origin, in meters. */
export const WALKABLE_RADIUS = 325;

const CELL_SIZE = 3;
const SEGMENT_COUNT = (2 * TERRAIN_RADIUS) / CELL_SIZE;

export interface Terrain {
  mesh: Mesh;
  /** Interpolates over the triangles of `mesh`, so that feet are exactly on the rendered ground. */
  getHeight(x: number, z: number): number;
}

export function createTerrain(environment: Environment): Terrain {
  const geometry = new PlaneGeometry(2 * TERRAIN_RADIUS, 2 * TERRAIN_RADIUS, SEGMENT_COUNT, SEGMENT_COUNT).rotateX(
    -Math.PI / 2,
  );
  const { position } = geometry.attributes;
  const heights = Float32Array.from({ length: position.count }, (_, i) =>
    environment.getHeight(position.getX(i), position.getZ(i)),
  );
  for (const [i, height] of heights.entries()) position.setY(i, height);
  geometry.computeVertexNormals();

  // Trim the grid to a disc, which the mountains surround.
  const gridIndices = geometry.index?.array ?? [];
  const isInsideDisc = (i: number) =>
    Math.hypot(position.getX(gridIndices[i]), position.getZ(gridIndices[i])) < TERRAIN_RADIUS + CELL_SIZE;
  geometry.setIndex(Array.from(gridIndices).filter((_, i) => isInsideDisc(i - (i % 3))));

  const mesh = new Mesh(geometry, new MeshLambertMaterial());
  mesh.visible = false;
  return {
    mesh,
    getHeight(x, z) {
      const column = Math.min(Math.max((x + TERRAIN_RADIUS) / CELL_SIZE, 0), SEGMENT_COUNT - 0.001);
      const row = Math.min(Math.max((z + TERRAIN_RADIUS) / CELL_SIZE, 0), SEGMENT_COUNT - 0.001);
      const u = column - (column | 0);
      const v = row - (row | 0);
      const index = (row | 0) * (SEGMENT_COUNT + 1) + (column | 0);
      const rightHeight = heights[index + 1];
      const nextRowHeight = heights[index + SEGMENT_COUNT + 1];
      return u + v < 1
        ? heights[index] * (1 - u - v) + rightHeight * u + nextRowHeight * v
        : heights[index + SEGMENT_COUNT + 2] * (u + v - 1) + rightHeight * (1 - v) + nextRowHeight * (1 - u);
    },
  };
}
