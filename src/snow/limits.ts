/*
 * Components, transforms and the wind are written without validation. The snow ignores values beyond these limits, so
 * that one bad frame costs no time or memory and corrupts no state.
 */

/** In meters. Heightfield sample indices must fit in 32 bits. */
export const MAX_COORDINATE = 1e8;
/** In meters. A stamp is stored in every tile that it overlaps, so its cost grows with its area. */
export const MAX_STAMP_RADIUS = 100;
/** In meters, about the width of the clipmap. A longer move is a teleport at any `teleportDistance`. */
export const MAX_SWEEP_DISTANCE = 1000;
/** Of the wind and of impulses, in meters per second. */
export const MAX_AIR_SPEED = 1000;

/** Whether each coordinate is within `MAX_COORDINATE` of 0. False for NaN. */
export function isPositionInRange({ x, y, z }: { x: number; y: number; z: number }): boolean {
  return Math.abs(x) <= MAX_COORDINATE && Math.abs(y) <= MAX_COORDINATE && Math.abs(z) <= MAX_COORDINATE;
}
