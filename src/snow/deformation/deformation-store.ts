import { MathUtils } from 'three';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { createRect, intersectsRect, type Rect } from '../rect.ts';
import { sampleSnowDepth } from '../terrain/depth-map.ts';
import { createGroundSample, type Ground, type GroundSample, sampleGround } from '../terrain/ground.ts';
import type { Terrain } from '../terrain/terrain.ts';
import { type CapsuleStamp, computeStampRect, createCapsuleStamp } from './capsule-stamp.ts';
import {
  acquireTile,
  CELL_SIZE,
  createTileTable,
  ensureCells,
  findTile,
  MAX_TILE_STAMPS,
  readStamp,
  StoredStamp,
  TILE_RESOLUTION,
  TILE_SIZE,
  type Tile,
  type TileTable,
  writeStamp,
} from './tiles.ts';

/**
 * The CPU's record of all deformation inside the clipmap. It answers queries, and the GPU's levels are redrawn from it
 * as they scroll, so a stamp loses no resolution while it is far from the center.
 */
export interface DeformationStore {
  readonly tiles: TileTable;
  /**
   * The time in recovery periods: a full-depth stamp recovers in 1. The time until a point expires is therefore also
   * its deformation as a fraction of the depth, and recovery needs no pass over the data.
   */
  recoveryTime: number;
  /** The width of a full-depth stamp's wall at rest, in meters. */
  readonly wallWidth: number;
  /** The number of stamps applied in the current update. */
  stampCount: number;
}

/** In meters. */
const MIN_WALL_WIDTH = 0.02;
/** The number of a tile's newest stamps that are searched for a duplicate. */
const DUPLICATE_SEARCH_COUNT = 32;
/** Stamps are duplicates if their positions differ by less than this, in meters. */
const DUPLICATE_TOLERANCE = 0.004;
/** A full tile evicts this many stamps together, while it is in the CPU cache. */
const EVICTION_BATCH_SIZE = 32;
/** Half a cell's diagonal, so that every point of an evicted stamp is in a cell of its full depth. */
const MIN_RASTERIZED_RADIUS = CELL_SIZE * 0.71;

const stampRect = createRect();
const evictedRect = createRect();
const storedStamp = createCapsuleStamp();
const cellSample = createGroundSample();
/** The output of `evaluateStamp`. A returned double would be boxed. */
const evaluation = { depthFraction: DOUBLE_ZERO };

export function createDeformationStore({ depth, wallAngle }: { depth: number; wallAngle: number }): DeformationStore {
  // A wall is a smoothstep, whose maximum slope is 1.5 times its mean slope.
  const wallWidth = Math.max((1.5 * depth) / Math.tan(wallAngle * MathUtils.DEG2RAD), MIN_WALL_WIDTH);
  return { tiles: createTileTable(), recoveryTime: DOUBLE_ZERO, wallWidth, stampCount: 0 };
}

/**
 * Stores a stamp in each tile that it overlaps inside `bounds`. Returns false if it is entirely outside.
 *
 * @param replaceDuplicate Whether it overwrites an earlier stamp that it covers, as that of a planted foot does.
 */
export function recordStamp(
  store: DeformationStore,
  terrain: Terrain,
  bounds: Rect,
  stamp: CapsuleStamp,
  replaceDuplicate: boolean,
): boolean {
  if (!intersectsRect(computeStampRect(stamp, store, stampRect), bounds)) return false;
  const left = Math.floor(Math.max(stampRect.minX, bounds.minX) / TILE_SIZE) | 0;
  const right = Math.floor(Math.min(stampRect.maxX, bounds.maxX) / TILE_SIZE) | 0;
  const top = Math.floor(Math.max(stampRect.minZ, bounds.minZ) / TILE_SIZE) | 0;
  const bottom = Math.floor(Math.min(stampRect.maxZ, bounds.maxZ) / TILE_SIZE) | 0;
  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const tile = acquireTile(store.tiles, column, row, store);
      const duplicateIndex = replaceDuplicate ? findDuplicateStamp(tile, stamp) : -1;
      if (duplicateIndex < 0 && tile.stampCount === MAX_TILE_STAMPS) evictOldestStamps(store, terrain, tile);
      writeStamp(tile, duplicateIndex < 0 ? tile.stampCount++ : duplicateIndex, stamp);
      tile.expiryTime = store.recoveryTime + 1;
    }
  }
  return true;
}

/** Returns the index of a recent stamp with the same start that is no longer, wider or deeper than `stamp`, or -1. */
function findDuplicateStamp(tile: Tile, stamp: CapsuleStamp): number {
  const { stamps } = tile;
  const x = stamp.x - tile.column * TILE_SIZE;
  const z = stamp.z - tile.row * TILE_SIZE;
  for (let i = tile.stampCount - 1; i >= Math.max(tile.stampCount - DUPLICATE_SEARCH_COUNT, 0); i--) {
    const offset = i * StoredStamp.stride;
    if (Math.abs(stamps[offset + StoredStamp.x] - x) > DUPLICATE_TOLERANCE) continue;
    if (Math.abs(stamps[offset + StoredStamp.z] - z) > DUPLICATE_TOLERANCE) continue;
    // Project the end of the stored axis onto the new axis.
    const spanX = stamps[offset + StoredStamp.spanX];
    const spanZ = stamps[offset + StoredStamp.spanZ];
    const projection = (spanX * stamp.spanX + spanZ * stamp.spanZ) / (stamp.spanX ** 2 + stamp.spanZ ** 2 + 1e-12);
    const t = Math.min(Math.max(projection, 0), 1);
    const endDistance = Math.abs(spanX - stamp.spanX * t) + Math.abs(spanZ - stamp.spanZ * t);
    const isWider = stamps[offset + StoredStamp.radius] - stamp.radius >= 1e-4;
    const isDeeper = stamp.clearance - stamps[offset + StoredStamp.clearance] >= 1e-3;
    if (endDistance < DUPLICATE_TOLERANCE * 2 && !isWider && !isDeeper) return i;
  }
  return -1;
}

function evictOldestStamps(store: DeformationStore, terrain: Terrain, tile: Tile): void {
  for (let i = 0; i < EVICTION_BATCH_SIZE; i++) rasterizeStamp(store, terrain, tile, readStamp(tile, i, storedStamp));
  tile.stamps.copyWithin(0, EVICTION_BATCH_SIZE * StoredStamp.stride);
  tile.stampCount -= EVICTION_BATCH_SIZE;
}

/** Merges a stamp into the tile's cells, unless it has expired. May increase `stamp.radius`. */
function rasterizeStamp(store: DeformationStore, terrain: Terrain, tile: Tile, stamp: CapsuleStamp): void {
  if (stamp.recoveryTime + 1 <= store.recoveryTime) return;
  stamp.radius = Math.max(stamp.radius, MIN_RASTERIZED_RADIUS);
  computeStampRect(stamp, store, evictedRect);
  const firstColumn = tile.column * TILE_RESOLUTION;
  const firstRow = tile.row * TILE_RESOLUTION;
  const left = Math.max(Math.ceil(evictedRect.minX / CELL_SIZE - 0.5) - firstColumn, 0) | 0;
  const right = Math.min(Math.floor(evictedRect.maxX / CELL_SIZE - 0.5) - firstColumn, TILE_RESOLUTION - 1) | 0;
  const top = Math.max(Math.ceil(evictedRect.minZ / CELL_SIZE - 0.5) - firstRow, 0) | 0;
  const bottom = Math.min(Math.floor(evictedRect.maxZ / CELL_SIZE - 0.5) - firstRow, TILE_RESOLUTION - 1) | 0;
  const cells = ensureCells(tile);
  for (let row = top; row <= bottom; row++) {
    cellSample.z = tile.row * TILE_SIZE + (row + 0.5) * CELL_SIZE;
    for (let column = left; column <= right; column++) {
      cellSample.x = tile.column * TILE_SIZE + (column + 0.5) * CELL_SIZE;
      if (!evaluateStamp(store, terrain, stamp, cellSample)) continue;
      const index = row * TILE_RESOLUTION + column;
      cells[index] = Math.max(cells[index], stamp.recoveryTime - tile.epoch + evaluation.depthFraction);
    }
  }
  tile.cellsExpiryTime = Math.max(tile.cellsExpiryTime, stamp.recoveryTime + 1);
}

/** Deforms the cell that contains `point` to at least `point.depthFraction` of the depth. */
export function recordCell(store: DeformationStore, point: { x: number; z: number; depthFraction: number }): void {
  const column = Math.floor(point.x / CELL_SIZE) | 0;
  const row = Math.floor(point.z / CELL_SIZE) | 0;
  const tileColumn = Math.floor(column / TILE_RESOLUTION) | 0;
  const tileRow = Math.floor(row / TILE_RESOLUTION) | 0;
  const tile = acquireTile(store.tiles, tileColumn, tileRow, store);
  const cells = ensureCells(tile);
  const index = (row & (TILE_RESOLUTION - 1)) * TILE_RESOLUTION + (column & (TILE_RESOLUTION - 1));
  cells[index] = Math.max(cells[index], store.recoveryTime - tile.epoch + point.depthFraction);
  tile.expiryTime = tile.cellsExpiryTime = store.recoveryTime + 1;
}

/**
 * Sets `evaluation.depthFraction` to a stamp's initial deformation at `sample`, with the wall profile of the GPU's
 * brush. Returns false if there is none.
 */
function evaluateStamp(store: DeformationStore, terrain: Terrain, stamp: CapsuleStamp, sample: GroundSample): boolean {
  const dx = sample.x - stamp.x;
  const dz = sample.z - stamp.z;
  const projection = (dx * stamp.spanX + dz * stamp.spanZ) / (stamp.spanX ** 2 + stamp.spanZ ** 2 + 1e-12);
  const t = Math.min(Math.max(projection, 0), 1);
  const distanceSq = (dx - stamp.spanX * t) ** 2 + (dz - stamp.spanZ * t) ** 2;
  if (distanceSq >= (stamp.radius + store.wallWidth) ** 2) return false;
  const isHorizontal = !Number.isNaN(stamp.y);
  if (isHorizontal && !sampleGround(terrain.ground, sample)) return false;
  const clearance = isHorizontal ? stamp.y - sample.y : stamp.clearance;
  if (clearance > 0) sampleSnowDepth(terrain, sample);
  const penetration = clearance > 0 ? 1 - clearance / sample.depth : 1;
  if (!(penetration > 0)) return false;
  const wall = Math.min(Math.max((Math.sqrt(distanceSq) - stamp.radius) / (store.wallWidth * penetration), 0), 1);
  evaluation.depthFraction = penetration * (1 - wall * wall * (3 - 2 * wall));
  return true;
}

/** Sets `sample.deformation`. It may be non-zero where there is no ground. */
export function sampleDeformation(store: DeformationStore, terrain: Terrain, sample: GroundSample): void {
  sample.deformation = 0;
  const tile = findTile(store.tiles, Math.floor(sample.x / TILE_SIZE) | 0, Math.floor(sample.z / TILE_SIZE) | 0);
  if (tile === null || tile.expiryTime <= store.recoveryTime) return;
  const x = sample.x - tile.column * TILE_SIZE;
  const z = sample.z - tile.row * TILE_SIZE;
  const { stamps, cells } = tile;
  let expiryTime = cells ? cells[Math.floor(z / CELL_SIZE) * TILE_RESOLUTION + Math.floor(x / CELL_SIZE)] : 0;
  for (let i = tile.stampCount - 1; i >= 0; i--) {
    const offset = i * StoredStamp.stride;
    const radius = stamps[offset + StoredStamp.radius] + store.wallWidth;
    if (Math.abs(x - stamps[offset + StoredStamp.x]) > radius + Math.abs(stamps[offset + StoredStamp.spanX])) continue;
    if (Math.abs(z - stamps[offset + StoredStamp.z]) > radius + Math.abs(stamps[offset + StoredStamp.spanZ])) continue;
    const stampTime = stamps[offset + StoredStamp.recoveryTime];
    if (stampTime + 1 <= expiryTime || !evaluateStamp(store, terrain, readStamp(tile, i, storedStamp), sample))
      continue;
    expiryTime = Math.max(expiryTime, stampTime + evaluation.depthFraction);
  }
  const depthFraction = Math.min(expiryTime + tile.epoch - store.recoveryTime, 1);
  if (!(depthFraction > 1e-6)) return;
  sampleSnowDepth(terrain, sample);
  sample.deformation = depthFraction * sample.depth;
}

/** Moves each horizontal stamp vertically, so that it keeps its clearance over a changed `ground`. */
export function reprojectStamps({ slots }: TileTable, ground: Ground): void {
  for (const tile of slots) {
    for (let i = 0; tile && i < tile.stampCount; i++) {
      if (Number.isNaN(readStamp(tile, i, storedStamp).y)) continue;
      cellSample.x = storedStamp.x + storedStamp.spanX / 2;
      cellSample.z = storedStamp.z + storedStamp.spanZ / 2;
      if (!sampleGround(ground, cellSample)) continue;
      tile.stamps[i * StoredStamp.stride + StoredStamp.y] = cellSample.y + storedStamp.clearance;
    }
  }
}
