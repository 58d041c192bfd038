import { isPositionInRange } from '../limits.ts';
import { containsPoint } from '../rect.ts';
import { sampleSnowDepth } from '../terrain/depth-map.ts';
import { createGroundSample, MAX_GROUND_SLOPE, sampleGround } from '../terrain/ground.ts';
import type { Terrain } from '../terrain/terrain.ts';
import type { CapsuleStamp } from './capsule-stamp.ts';
import { type Clipmap, LEVEL_COUNT } from './clipmap.ts';
import { ALL_LEVELS, type DeformationRenderer } from './deformation-renderer.ts';
import { type DeformationStore, recordStamp } from './deformation-store.ts';
import { type Slumps, startSlump } from './slumps.ts';

/** In meters. A stomper whose underside is farther below the ground is in a tunnel. */
export const MIN_CLEARANCE = -0.3;

/** The state that a stamp reads and writes. */
export interface StampTarget {
  readonly terrain: Terrain;
  readonly clipmap: Clipmap;
  readonly deformation: DeformationStore;
  readonly slumps: Slumps | null;
  readonly renderer: DeformationRenderer;
}

const centerSample = createGroundSample();

/** Records and draws a stamp, if it overlaps the clipmap. Sets `stamp.recoveryTime`. */
export function applyStamp(target: StampTarget, stamp: CapsuleStamp, replaceDuplicate: boolean): void {
  const { terrain, deformation, slumps, renderer } = target;
  const { levelRects } = target.clipmap;
  stamp.recoveryTime = deformation.recoveryTime;
  if (!recordStamp(deformation, terrain, levelRects[LEVEL_COUNT - 1], stamp, replaceDuplicate)) return;
  deformation.stampCount++;
  const isSlumping = slumps !== null && containsPoint(levelRects[0], stamp) && startSlump(slumps, stamp, renderer);
  if (!isSlumping) renderer.drawStamp(stamp, ALL_LEVELS, 1);
}

/**
 * Applies a stamp with a horizontal underside at `stamp.y`, unless it is above the snow or in a tunnel. Sets
 * `stamp.clearance`. Returns whether its center is in the snow.
 */
export function applyHorizontalStamp(target: StampTarget, stamp: CapsuleStamp): boolean {
  if (!isPositionInRange(stamp)) return false;
  const { terrain } = target;
  centerSample.x = stamp.x + stamp.spanX / 2;
  centerSample.z = stamp.z + stamp.spanZ / 2;
  sampleSnowDepth(terrain, centerSample);
  // If its center is past the ground's edge, its rim may still be in snow: the brush tests each texel.
  stamp.clearance = sampleGround(terrain.ground, centerSample) ? stamp.y - centerSample.y : terrain.maxDepth;
  if (stamp.clearance < MIN_CLEARANCE || stamp.clearance > terrain.maxDepth + stamp.radius * MAX_GROUND_SLOPE) {
    return false;
  }
  applyStamp(target, stamp, true);
  return stamp.clearance < centerSample.depth;
}
