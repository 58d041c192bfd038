import { Vector3 } from 'three';
import { applyHorizontalStamp, type StampTarget } from '../../snow/deformation/apply-stamp.ts';
import { createCapsuleStamp } from '../../snow/deformation/capsule-stamp.ts';
import { LEVEL_COUNT } from '../../snow/deformation/clipmap.ts';
import { scrollClipmap } from '../../snow/deformation/scroll-clipmap.ts';
import { MAX_STAMP_RADIUS } from '../../snow/limits.ts';
import { applyImpulse, createImpulse, type ImpulseTarget } from '../../snow/particles/impulse.ts';
import { containsPoint } from '../../snow/rect.ts';
import type { SnowSettings } from '../../snow/settings.ts';
import {
  assertKnownKeys,
  assertPositive,
  type OptionKeys,
  readVector3,
  throwInvalidArgument,
  type Vector3Like,
} from '../../utils/validation.ts';

/** The argument of `snow.stamp`: a horizontal disc. */
export interface Stamp {
  /** The center of its underside, in world space. */
  position: Vector3Like;
  /** In meters, at most 100. */
  radius: number;
}

const STAMP_KEYS: OptionKeys<Stamp> = { position: true, radius: true };
/** In meters. If `follow` has moved farther since the last update, it has teleported. */
const FOLLOW_TELEPORT_DISTANCE = 16;
/** The spray of a stamp, per meter of radius up to 1 m. */
const PARTICLES_PER_METER = 200;

const position = new Float64Array(3);
const followPosition = new Vector3();
const stamp = createCapsuleStamp();
const impulse = createImpulse();

/** Validates and applies `snow.stamp`'s argument. */
export function stampDisc(
  target: StampTarget & ImpulseTarget & { readonly settings: Pick<SnowSettings, 'follow'> },
  disc: Stamp,
): void {
  assertKnownKeys('stamp', disc, STAMP_KEYS);
  readVector3('position', disc?.position, position);
  if (assertPositive('radius', disc.radius) > MAX_STAMP_RADIUS) {
    throwInvalidArgument('radius', `at most ${MAX_STAMP_RADIUS}`, disc.radius);
  }
  stamp.x = position[0];
  stamp.y = position[1];
  stamp.z = position[2];
  stamp.radius = disc.radius;

  // A distant stamp may be next to a `follow` that has just teleported, and must not be dropped as outside the clipmap.
  const { levelRects, center } = target.clipmap;
  if (!containsPoint(levelRects[LEVEL_COUNT - 2], stamp)) {
    const { x, z } = target.settings.follow.getWorldPosition(followPosition);
    const hasTeleported = Math.abs(x - center.x) + Math.abs(z - center.z) > FOLLOW_TELEPORT_DISTANCE;
    if (hasTeleported) scrollClipmap(target, followPosition);
  }

  if (!applyHorizontalStamp(target, stamp) || target.weather.particles === null) return;
  impulse.x = stamp.x;
  impulse.y = stamp.y - stamp.clearance + target.terrain.maxDepth;
  impulse.z = stamp.z;
  impulse.radius = stamp.radius;
  impulse.particleCount = Math.min(stamp.radius, 1) * PARTICLES_PER_METER;
  applyImpulse(target, impulse);
}
