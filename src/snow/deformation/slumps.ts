import { type CapsuleStamp, copyCapsuleStamp, createCapsuleStamp } from './capsule-stamp.ts';
import { ALL_LEVELS, type DeformationRenderer } from './deformation-renderer.ts';

/** Stamps whose walls have not yet reached their resting angle. Each update redraws them with wider walls. */
export interface Slumps {
  readonly stamps: CapsuleStamp[];
  /** In seconds. */
  readonly ages: Float32Array;
  count: number;
}

const CAPACITY = 512;
const SLUMP_SECONDS = 0.7;
/** The width of a new stamp's walls, as a fraction of their width at rest. */
const INITIAL_WALL_SCALE = 0.3;

export function createSlumps(): Slumps {
  return { stamps: Array.from({ length: CAPACITY }, createCapsuleStamp), ages: new Float32Array(CAPACITY), count: 0 };
}

/** Draws a stamp with steep walls, and keeps a copy to animate. If `slumps` is full, does neither and returns false. */
export function startSlump(slumps: Slumps, stamp: CapsuleStamp, renderer: DeformationRenderer): boolean {
  if (slumps.count === CAPACITY) return false;
  copyCapsuleStamp(slumps.stamps[slumps.count], stamp);
  slumps.ages[slumps.count++] = 0;
  renderer.drawStamp(stamp, ALL_LEVELS, INITIAL_WALL_SCALE);
  return true;
}

export function advanceSlumps(slumps: Slumps, dt: number, renderer: DeformationRenderer): void {
  if (dt === 0) return;
  const { stamps, ages } = slumps;
  for (let i = slumps.count - 1; i >= 0; i--) {
    ages[i] += dt;
    const remaining = Math.max(1 - ages[i] / SLUMP_SECONDS, 0);
    const stamp = stamps[i];
    renderer.drawStamp(stamp, ALL_LEVELS, 1 - (1 - INITIAL_WALL_SCALE) * remaining * remaining);
    if (remaining > 0) continue;
    const lastIndex = --slumps.count;
    stamps[i] = stamps[lastIndex];
    stamps[lastIndex] = stamp;
    ages[i] = ages[lastIndex];
  }
}
