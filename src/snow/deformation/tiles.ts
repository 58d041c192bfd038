import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import type { CapsuleStamp } from './capsule-stamp.ts';

/** In meters. */
export const TILE_SIZE = 4;
/** The cells across one tile. A power of two. */
export const TILE_RESOLUTION = 32;
export const CELL_SIZE = TILE_SIZE / TILE_RESOLUTION;
export const MAX_TILE_STAMPS = 128;

/** The table is 1,024 m wide, more than the coarsest level, so tiles inside the clipmap never collide in it. */
const TABLE_BITS = 8;
const TABLE_MASK = (1 << TABLE_BITS) - 1;
const SWEPT_SLOTS_PER_UPDATE = 128;
/** In recovery periods. An older epoch is rebased, to keep 32-bit relative times precise. */
const MAX_EPOCH_AGE = 64;

/** Field offsets of a stored `CapsuleStamp`. `x` and `z` are relative to the tile, and `recoveryTime` to its epoch. */
export const StoredStamp = {
  x: 0,
  z: 1,
  spanX: 2,
  spanZ: 3,
  radius: 4,
  y: 5,
  clearance: 6,
  recoveryTime: 7,
  stride: 8,
} as const;

/** The deformation of one square of the world. Times are in recovery periods: see `DeformationStore.recoveryTime`. */
export interface Tile {
  column: number;
  row: number;
  /** The time that `stamps` and `cells` are relative to. */
  epoch: number;
  /** The time by which all of the tile has recovered. */
  expiryTime: number;
  /** The time by which all of `cells` have recovered. */
  cellsExpiryTime: number;
  stampCount: number;
  /** `StoredStamp` records, oldest first. */
  readonly stamps: Float32Array;
  /** Each cell's expiry time, from mesh stompers and from stamps that were evicted. Allocated on first use. */
  cells: Float32Array | null;
}

/** A direct-mapped table of tiles, addressed toroidally. */
export interface TileTable {
  readonly slots: (Tile | null)[];
  /** Expired tiles, for reuse. */
  readonly pool: Tile[];
  sweepIndex: number;
}

/** Times are passed in an object because V8 boxes doubles that cross a call. */
interface Clock {
  readonly recoveryTime: number;
}

export function createTileTable(): TileTable {
  return { slots: new Array(1 << (TABLE_BITS * 2)).fill(null), pool: [], sweepIndex: 0 };
}

export function clearTiles({ slots, pool }: TileTable): void {
  slots.fill(null);
  pool.length = 0;
}

function getSlotIndex(column: number, row: number): number {
  return ((row & TABLE_MASK) << TABLE_BITS) | (column & TABLE_MASK);
}

export function findTile({ slots }: TileTable, column: number, row: number): Tile | null {
  const tile = slots[getSlotIndex(column, row)];
  return tile !== null && tile.column === column && tile.row === row ? tile : null;
}

/** Returns a tile to write to at the current time. It evicts any other tile in its slot, which is outside the clipmap. */
export function acquireTile(table: TileTable, column: number, row: number, clock: Clock): Tile {
  const slotIndex = getSlotIndex(column, row);
  let tile = table.slots[slotIndex];
  if (tile === null || tile.column !== column || tile.row !== row) {
    tile ??= table.pool.pop() ?? createTile();
    tile.column = column;
    tile.row = row;
    tile.epoch = tile.expiryTime = tile.cellsExpiryTime = clock.recoveryTime;
    tile.stampCount = 0;
    tile.cells?.fill(0);
    table.slots[slotIndex] = tile;
  } else if (clock.recoveryTime - tile.epoch > MAX_EPOCH_AGE) {
    rebaseEpoch(tile, clock);
  }
  return tile;
}

function createTile(): Tile {
  return {
    column: 0,
    row: 0,
    epoch: DOUBLE_ZERO,
    expiryTime: DOUBLE_ZERO,
    cellsExpiryTime: DOUBLE_ZERO,
    stampCount: 0,
    stamps: new Float32Array(MAX_TILE_STAMPS * StoredStamp.stride),
    cells: null,
  };
}

function rebaseEpoch(tile: Tile, { recoveryTime }: Clock): void {
  const { stamps, cells } = tile;
  const age = recoveryTime - tile.epoch;
  for (let i = StoredStamp.recoveryTime; i < stamps.length; i += StoredStamp.stride) stamps[i] -= age;
  for (let i = 0; cells && i < cells.length; i++) cells[i] -= age;
  tile.epoch = recoveryTime;
}

/** One step of an incremental sweep, which moves expired tiles to the pool. */
export function sweepTiles(table: TileTable, clock: Clock): void {
  for (let i = 0; i < SWEPT_SLOTS_PER_UPDATE; i++) {
    table.sweepIndex = (table.sweepIndex + 1) % table.slots.length;
    const tile = table.slots[table.sweepIndex];
    if (tile === null || tile.expiryTime > clock.recoveryTime) continue;
    table.pool.push(tile);
    table.slots[table.sweepIndex] = null;
  }
}

/** Returns the tile's cells, and allocates them if necessary. */
export function ensureCells(tile: Tile): Float32Array {
  tile.cells ??= new Float32Array(TILE_RESOLUTION * TILE_RESOLUTION);
  return tile.cells;
}

export function readStamp({ stamps, column, row, epoch }: Tile, index: number, target: CapsuleStamp): CapsuleStamp {
  const offset = index * StoredStamp.stride;
  target.x = stamps[offset + StoredStamp.x] + column * TILE_SIZE;
  target.z = stamps[offset + StoredStamp.z] + row * TILE_SIZE;
  target.spanX = stamps[offset + StoredStamp.spanX];
  target.spanZ = stamps[offset + StoredStamp.spanZ];
  target.radius = stamps[offset + StoredStamp.radius];
  target.y = stamps[offset + StoredStamp.y];
  target.clearance = stamps[offset + StoredStamp.clearance];
  target.recoveryTime = stamps[offset + StoredStamp.recoveryTime] + epoch;
  return target;
}

export function writeStamp({ stamps, column, row, epoch }: Tile, index: number, stamp: CapsuleStamp): void {
  const offset = index * StoredStamp.stride;
  stamps[offset + StoredStamp.x] = stamp.x - column * TILE_SIZE;
  stamps[offset + StoredStamp.z] = stamp.z - row * TILE_SIZE;
  stamps[offset + StoredStamp.spanX] = stamp.spanX;
  stamps[offset + StoredStamp.spanZ] = stamp.spanZ;
  stamps[offset + StoredStamp.radius] = stamp.radius;
  stamps[offset + StoredStamp.y] = stamp.y;
  stamps[offset + StoredStamp.clearance] = stamp.clearance;
  stamps[offset + StoredStamp.recoveryTime] = stamp.recoveryTime - epoch;
}
