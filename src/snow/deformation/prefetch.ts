import { Contact } from '../../components/contacts.ts';
import type { Ground } from '../terrain/ground.ts';
import { Coefficient } from '../terrain/triangle-grid.ts';
import { findTile, MAX_TILE_STAMPS, StoredStamp, TILE_SIZE, type TileTable } from './tiles.ts';

/** The number of contacts to prefetch together. With many more, the first would be evicted before their use. */
export const PREFETCH_BATCH_SIZE = 64;

/** Prevents the compiler from eliminating the loads. */
const sink = new Float64Array(1);

/**
 * Loads the tile and the triangles under the contacts from `start` to `end` into the CPU cache. The misses overlap in
 * this short loop, whereas stamping would stall on each in turn. That saves a third of a large crowd's stamping time.
 */
export function prefetchContacts(
  data: Float64Array,
  start: number,
  end: number,
  tiles: TileTable,
  ground: Ground,
): void {
  const { grid, coefficients, center } = ground;
  const { cellOffsets, triangleIndices } = grid;
  let sum = 0;
  for (let offset = start * Contact.stride; offset < end * Contact.stride; offset += Contact.stride) {
    const x = data[offset + Contact.baseX];
    const z = data[offset + Contact.baseZ];
    const tile = findTile(tiles, Math.floor(x / TILE_SIZE) | 0, Math.floor(z / TILE_SIZE) | 0);
    if (tile !== null) {
      sum += tile.epoch + tile.expiryTime + tile.stamps[(tile.stampCount % MAX_TILE_STAMPS) * StoredStamp.stride];
    }

    const column = ((x - center.x - grid.minX) * grid.cellsPerMeter) | 0;
    const cell = (((z - center.z - grid.minZ) * grid.cellsPerMeter) | 0) * grid.columnCount + column;
    if (cell < 0 || cell >= grid.columnCount * grid.rowCount || cellOffsets[cell] === cellOffsets[cell + 1]) continue;
    sum += coefficients[triangleIndices[cellOffsets[cell]] * Coefficient.stride];
    sum += coefficients[triangleIndices[cellOffsets[cell + 1] - 1] * Coefficient.stride];
  }
  sink[0] = sum;
}
