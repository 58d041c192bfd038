import type { Box3, Mesh } from 'three';
import type { Rect } from '../rect.ts';
import type { CapsuleStamp } from './capsule-stamp.ts';
import type { Tile } from './tiles.ts';

/** The `level` argument that selects every clipmap level. */
export const ALL_LEVELS = -1;

/** The stamp of one mesh stomper in one update. The same object is passed in every update. */
export interface MeshStamp {
  readonly meshes: readonly Mesh[];
  /** Of `meshes`, in world space. */
  readonly bounds: Box3;
  /** The ground height under the meshes. */
  groundY: number;
  /** The vector from their current position to that of their previous stamp. */
  sweepX: number;
  sweepY: number;
  sweepZ: number;
}

/** The systems' interface to the GPU. Draws are queued, and submitted when a queue is full or by `flush`. */
export interface DeformationRenderer {
  /** Reads the clipmap's new origin and level extents. Call `flush` before changing them. */
  updateClipmap(): void;
  /** Samples the ground into the heightfield. The edges of `rect` are whole meters. */
  updateHeightfield(rect: Rect): void;
  clearRect(rect: Rect, level: number): void;
  /** `wallScale` is the width of the stamp's walls, as a fraction of their width at rest. */
  drawStamp(stamp: CapsuleStamp, level: number, wallScale: number): void;
  /** Draws the tile's cells that are inside `rect`. */
  drawCells(tile: Tile, rect: Rect, level: number): void;
  /** Renders the meshes from below, and stamps the resulting heights along the sweep. */
  drawMeshes(stamp: MeshStamp): void;
  flush(): void;
  /** Flushes, and updates the surface, the particles and the debug view. */
  endFrame(): void;
}
