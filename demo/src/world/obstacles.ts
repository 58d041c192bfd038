import { TERRAIN_RADIUS } from './terrain.ts';

export interface Circle {
  x: number;
  z: number;
  radius: number;
}

/** Side length of a cell of the obstacle and agent grids, in meters. */
const CELL_SIZE = 2;
/** Cells along each side of those grids. */
export const GRID_SIZE = (2 * TERRAIN_RADIUS) / CELL_SIZE;
/** An obstacle is registered in the cells within this many meters of its edge. */
const INFLUENCE_DISTANCE = 4;

export const getCellIndex = (x: number, z: number) =>
  (((z + TERRAIN_RADIUS) / CELL_SIZE) | 0) * GRID_SIZE + (((x + TERRAIN_RADIUS) / CELL_SIZE) | 0);

/** Distance from the edge of `circle`, in meters; negative inside it. */
export const getSignedDistance = (circle: Circle, x: number, z: number) =>
  Math.sqrt((x - circle.x) ** 2 + (z - circle.z) ** 2) - circle.radius;

const snapToCellCenter = (coordinate: number) => (Math.floor(coordinate / CELL_SIZE) + 0.5) * CELL_SIZE;

export type Obstacles = ReturnType<typeof createObstacles>;

/** Static circular obstacles, with a grid that stores the nearest one for each cell. */
export function createObstacles() {
  // Element 0 is a distant sentinel, for cells with no obstacle in range.
  const circles: Circle[] = [{ x: 1e6, z: 0, radius: 0 }];
  const nearestIndices = new Uint16Array(GRID_SIZE * GRID_SIZE);
  const getNearest = (cell: number) => circles[nearestIndices[cell]];
  return {
    add(circle: Circle): void {
      const range = circle.radius + INFLUENCE_DISTANCE;
      for (let z = snapToCellCenter(circle.z - range); z < circle.z + range; z += CELL_SIZE) {
        for (let x = snapToCellCenter(circle.x - range); x < circle.x + range; x += CELL_SIZE) {
          const cell = getCellIndex(x, z);
          const isNearer = getSignedDistance(circle, x, z) < getSignedDistance(getNearest(cell), x, z);
          if (isNearer) nearestIndices[cell] = circles.length;
        }
      }
      circles.push(circle);
    },
    getNearest,
    /** Signed distance to the nearest obstacle, in meters. Beyond `INFLUENCE_DISTANCE` it may be an overestimate. */
    getClearance: (x: number, z: number) => getSignedDistance(getNearest(getCellIndex(x, z)), x, z),
  };
}
