import type { Object3D, Vector3 } from 'three';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { isPositionInRange } from '../limits.ts';
import { copyRect, createRect, intersectsRect, type Rect, setRect } from '../rect.ts';
import { computeStampRect, createCapsuleStamp } from './capsule-stamp.ts';
import {
  type Clipmap,
  HEIGHTFIELD_LEVEL,
  LEVEL_COUNT,
  LEVEL_RESOLUTION,
  ORIGIN_STEP,
  SCROLL_STEP_TEXELS,
  TEXEL_SIZES,
} from './clipmap.ts';
import type { DeformationRenderer } from './deformation-renderer.ts';
import type { DeformationStore } from './deformation-store.ts';
import { findTile, readStamp, TILE_SIZE } from './tiles.ts';

/** A footprint's scuff marks extend at most this far, in meters, beyond the tiles that store it. */
const MAX_SCUFF_DISTANCE = 0.5;
/** Scuff marks are visible only in this many of the finest levels. */
const SCUFF_LEVEL_COUNT = 2;

/** The state that scrolling reads and writes. */
export interface ScrollTarget {
  readonly clipmap: Clipmap;
  readonly deformation: DeformationStore;
  readonly renderer: DeformationRenderer;
}

const previousRects = Array.from({ length: LEVEL_COUNT }, createRect);
const targetRects = Array.from({ length: LEVEL_COUNT }, createRect);
const exposedRects = Array.from({ length: 4 }, createRect);
const searchRect = createRect();
const stampRect = createRect();
const tileRect = createRect();
const stamp = createCapsuleStamp();

/** Returns the world position of `follow`. Throws if it is not finite. */
export function getFollowPosition(follow: Object3D, target: Vector3): Vector3 {
  const { x, y, z } = follow.getWorldPosition(target);
  if (!(Number.isFinite(x) && Number.isFinite(y) && Number.isFinite(z))) {
    throwInvalidArgument("follow's world position", 'three finite numbers', [x, y, z]);
  }
  return target;
}

/** Centers the levels on `position`, unless it is out of range, and redraws the strips that this exposes. */
export function scrollClipmap({ clipmap, deformation, renderer }: ScrollTarget, position: Vector3): void {
  const { center, origin, levelRects } = clipmap;
  if (isPositionInRange(position)) center.copy(position);

  let hasChanged = clipmap.needsRedraw;
  for (let level = 0; level < LEVEL_COUNT; level++) {
    const step = SCROLL_STEP_TEXELS * TEXEL_SIZES[level];
    const size = LEVEL_RESOLUTION * TEXEL_SIZES[level];
    const rect = targetRects[level];
    rect.minX = Math.round((center.x - size / 2) / step) * step;
    rect.minZ = Math.round((center.z - size / 2) / step) * step;
    rect.maxX = rect.minX + size;
    rect.maxZ = rect.minZ + size;
    hasChanged ||= rect.minX !== levelRects[level].minX || rect.minZ !== levelRects[level].minZ;
  }
  if (!hasChanged) return;

  if (!clipmap.needsRedraw) renderer.flush();
  for (let level = 0; level < LEVEL_COUNT; level++) {
    copyRect(previousRects[level], levelRects[level]);
    copyRect(levelRects[level], targetRects[level]);
  }
  origin.x = Math.round(center.x / ORIGIN_STEP) * ORIGIN_STEP;
  origin.z = Math.round(center.z / ORIGIN_STEP) * ORIGIN_STEP;
  renderer.updateClipmap();

  // Stamps sample the heightfield, and level 0 copies from level 1, so the order is heightfield, then coarse to fine.
  const heightfieldRectCount = computeExposedRects(clipmap, HEIGHTFIELD_LEVEL);
  for (let i = 0; i < heightfieldRectCount; i++) renderer.updateHeightfield(exposedRects[i]);
  for (let level = LEVEL_COUNT - 1; level >= 0; level--) {
    const rectCount = computeExposedRects(clipmap, level);
    for (let i = 0; i < rectCount; i++) renderer.clearRect(exposedRects[i], level);
    for (let i = 0; i < rectCount; i++) redrawRect(deformation, renderer, exposedRects[i], level);
  }
  clipmap.needsRedraw = false;
}

/** Writes to `exposedRects` the disjoint parts of a level that were outside its previous extent. Returns their count. */
function computeExposedRects({ levelRects, needsRedraw }: Clipmap, level: number): number {
  const rect = levelRects[level];
  const previous = previousRects[level];
  if (needsRedraw || !intersectsRect(rect, previous)) {
    copyRect(exposedRects[0], rect);
    return 1;
  }
  let count = 0;
  if (rect.minX < previous.minX) setRect(exposedRects[count++], rect.minX, rect.minZ, previous.minX, rect.maxZ);
  if (rect.maxX > previous.maxX) setRect(exposedRects[count++], previous.maxX, rect.minZ, rect.maxX, rect.maxZ);
  const minX = Math.max(rect.minX, previous.minX);
  const maxX = Math.min(rect.maxX, previous.maxX);
  if (rect.minZ < previous.minZ) setRect(exposedRects[count++], minX, rect.minZ, maxX, previous.minZ);
  if (rect.maxZ > previous.maxZ) setRect(exposedRects[count++], minX, previous.maxZ, maxX, rect.maxZ);
  return count;
}

/** Draws the stored stamps and cells that overlap `rect` into one level. */
function redrawRect(store: DeformationStore, renderer: DeformationRenderer, rect: Rect, level: number): void {
  const { tiles, recoveryTime } = store;
  const margin = level < SCUFF_LEVEL_COUNT ? MAX_SCUFF_DISTANCE : 0;
  searchRect.minX = rect.minX - margin;
  searchRect.minZ = rect.minZ - margin;
  searchRect.maxX = rect.maxX + margin;
  searchRect.maxZ = rect.maxZ + margin;
  for (let row = Math.floor(searchRect.minZ / TILE_SIZE); row * TILE_SIZE < searchRect.maxZ; row++) {
    for (let column = Math.floor(searchRect.minX / TILE_SIZE); column * TILE_SIZE < searchRect.maxX; column++) {
      const tile = findTile(tiles, column | 0, row | 0);
      if (tile === null || tile.expiryTime <= recoveryTime) continue;
      for (let i = 0; i < tile.stampCount; i++) {
        if (readStamp(tile, i, stamp).recoveryTime + 1 <= recoveryTime) continue;
        if (intersectsRect(computeStampRect(stamp, store, stampRect), searchRect)) renderer.drawStamp(stamp, level, 1);
      }
      tileRect.minX = Math.max(rect.minX, column * TILE_SIZE);
      tileRect.minZ = Math.max(rect.minZ, row * TILE_SIZE);
      tileRect.maxX = Math.min(rect.maxX, (column + 1) * TILE_SIZE);
      tileRect.maxZ = Math.min(rect.maxZ, (row + 1) * TILE_SIZE);
      if (tile.cellsExpiryTime > recoveryTime && intersectsRect(tileRect, rect)) {
        renderer.drawCells(tile, tileRect, level);
      }
    }
  }
}
