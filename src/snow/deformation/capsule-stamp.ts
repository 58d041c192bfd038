import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import type { Rect } from '../rect.ts';

/** A footprint, a disc or one segment of a disc's trail: a capsule in the world's XZ plane. Lengths are in meters. */
export interface CapsuleStamp {
  /** The start of the capsule's axis: for a foot, the heel. */
  x: number;
  z: number;
  /** The vector from the start of the axis to its end. */
  spanX: number;
  spanZ: number;
  radius: number;
  /** The height of a horizontal underside, or NaN for a foot, whose underside is parallel to the ground. */
  y: number;
  /** The height of the underside above the ground, at the capsule's center. */
  clearance: number;
  /** `DeformationStore.recoveryTime` when it was applied. */
  recoveryTime: number;
}

export function createCapsuleStamp(): CapsuleStamp {
  return {
    x: DOUBLE_ZERO,
    z: DOUBLE_ZERO,
    spanX: DOUBLE_ZERO,
    spanZ: DOUBLE_ZERO,
    radius: DOUBLE_ZERO,
    y: DOUBLE_ZERO,
    clearance: DOUBLE_ZERO,
    recoveryTime: DOUBLE_ZERO,
  };
}

/** Copies field by field, because `Object.assign` would box each double. */
export function copyCapsuleStamp(target: CapsuleStamp, source: CapsuleStamp): void {
  target.x = source.x;
  target.z = source.z;
  target.spanX = source.spanX;
  target.spanZ = source.spanZ;
  target.radius = source.radius;
  target.y = source.y;
  target.clearance = source.clearance;
  target.recoveryTime = source.recoveryTime;
}

/** Computes the bounds of a stamp and its walls. They exclude a foot's scuff marks, which exist only on the GPU. */
export function computeStampRect(stamp: CapsuleStamp, store: { readonly wallWidth: number }, target: Rect): Rect {
  const halfSizeX = stamp.radius + store.wallWidth + Math.abs(stamp.spanX) / 2;
  const halfSizeZ = stamp.radius + store.wallWidth + Math.abs(stamp.spanZ) / 2;
  target.minX = stamp.x + stamp.spanX / 2 - halfSizeX;
  target.minZ = stamp.z + stamp.spanZ / 2 - halfSizeZ;
  target.maxX = stamp.x + stamp.spanX / 2 + halfSizeX;
  target.maxZ = stamp.z + stamp.spanZ / 2 + halfSizeZ;
  return target;
}
