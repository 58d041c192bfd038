import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { applyImpulse, createImpulse, type ImpulseTarget } from '../particles/impulse.ts';
import { applyHorizontalStamp, type StampTarget } from './apply-stamp.ts';
import { createCapsuleStamp } from './capsule-stamp.ts';

/** A disc's path is stamped as straight, horizontal segments. This is the segment in progress. */
interface DiscTrail {
  startX: number;
  startY: number;
  startZ: number;
  /** `DeformationStore.recoveryTime` at the start of the segment. */
  startTime: number;
  /** The squared length of the segment when it was last stamped. */
  stampedLengthSq: number;
  /** The disc's position in the update `updateIndex`. */
  x: number;
  y: number;
  z: number;
  updateIndex: number;
}

export interface DiscTrails {
  /** By entity index. Empty until there is a disc. */
  readonly trails: (DiscTrail | null)[];
  /** Incremented by each update. A trail that misses one is interrupted. */
  updateIndex: number;
  /** Of the current update, in seconds. A double argument would be boxed for each disc. */
  deltaTime: number;
}

/** The nominal length of a segment, in meters. */
const SEGMENT_LENGTH = 0.25;
/** A stationary disc is stamped again after this fraction of a recovery period. */
const RESTAMP_INTERVAL = 0.01;
/** In meters from the clipmap's center. A farther disc stamps only complete segments while it moves. */
const MAX_PARTIAL_SEGMENT_DISTANCE = 16;
const PARTICLES_PER_METER = 80;

const stamp = createCapsuleStamp();
const impulse = createImpulse();

export function createDiscTrails(): DiscTrails {
  return { trails: [], updateIndex: 0, deltaTime: DOUBLE_ZERO };
}

export function removeDiscTrail({ trails }: DiscTrails, entityIndex: number): void {
  if (entityIndex < trails.length) trails[entityIndex] = null;
}

function ensureDiscTrail({ trails }: DiscTrails, entityIndex: number): DiscTrail {
  // Filling the gap keeps the array out of V8's dictionary mode.
  while (trails.length <= entityIndex) trails.push(null);
  trails[entityIndex] ??= {
    startX: DOUBLE_ZERO,
    startY: DOUBLE_ZERO,
    startZ: DOUBLE_ZERO,
    startTime: DOUBLE_ZERO,
    stampedLengthSq: DOUBLE_ZERO,
    x: DOUBLE_ZERO,
    y: DOUBLE_ZERO,
    z: DOUBLE_ZERO,
    updateIndex: -1,
  };
  return trails[entityIndex];
}

/** Stamps the path of one disc since the previous update. `positions` and `radii` are by entity index. */
export function extendDiscTrail(
  target: StampTarget & ImpulseTarget & { readonly settings: { readonly teleportDistance: number } },
  discTrails: DiscTrails,
  entityIndex: number,
  positions: Readonly<Float64Array>,
  radii: Readonly<Float32Array>,
): void {
  const { deformation, settings } = target;
  const { updateIndex, deltaTime } = discTrails;
  const trail = ensureDiscTrail(discTrails, entityIndex);
  const x = positions[entityIndex * 3];
  const y = positions[entityIndex * 3 + 1];
  const z = positions[entityIndex * 3 + 2];
  const distanceSq = (x - trail.x) ** 2 + (y - trail.y) ** 2 + (z - trail.z) ** 2;
  const isContinuous = trail.updateIndex === updateIndex - 1 && distanceSq <= settings.teleportDistance ** 2;
  impulse.velocityX = isContinuous && deltaTime > 0 ? (x - trail.x) / deltaTime : 0;
  impulse.velocityZ = isContinuous && deltaTime > 0 ? (z - trail.z) / deltaTime : 0;
  trail.x = x;
  trail.y = y;
  trail.z = z;
  trail.updateIndex = updateIndex;
  if (!isContinuous) startSegment(trail, deformation);

  const lengthSq = (x - trail.startX) ** 2 + (y - trail.startY) ** 2 + (z - trail.startZ) ** 2;
  const { center } = target.clipmap;
  const isNear = Math.max(Math.abs(x - center.x), Math.abs(z - center.z)) < MAX_PARTIAL_SEGMENT_DISTANCE;
  const isComplete = lengthSq > SEGMENT_LENGTH ** 2 || deformation.recoveryTime - trail.startTime > RESTAMP_INTERVAL;
  // A disc that has stopped stamps its partial segment at any distance.
  const needsPartialStamp = lengthSq !== trail.stampedLengthSq && (isNear || distanceSq === 0);
  if ((isContinuous && !isComplete && !needsPartialStamp) || !Number.isFinite(lengthSq)) return;

  const segmentCount = Math.max(Math.round(Math.sqrt(lengthSq) / SEGMENT_LENGTH), 1);
  stamp.radius = radii[entityIndex];
  stamp.spanX = (x - trail.startX) / segmentCount;
  stamp.spanZ = (z - trail.startZ) / segmentCount;
  let isInSnow = false;
  for (let i = 0; i < segmentCount; i++) {
    stamp.x = trail.startX + stamp.spanX * i;
    stamp.z = trail.startZ + stamp.spanZ * i;
    stamp.y = trail.startY + ((y - trail.startY) * (i + 1)) / segmentCount;
    isInSnow = applyHorizontalStamp(target, stamp);
  }
  trail.stampedLengthSq = lengthSq;
  if (isComplete) startSegment(trail, deformation);

  if (!isInSnow || target.weather.particles === null) return;
  impulse.x = x;
  impulse.y = y - stamp.clearance + target.terrain.maxDepth;
  impulse.z = z;
  impulse.radius = stamp.radius;
  impulse.particleCount = isContinuous ? Math.sqrt(distanceSq) * PARTICLES_PER_METER : 0;
  applyImpulse(target, impulse);
}

function startSegment(trail: DiscTrail, clock: { readonly recoveryTime: number }): void {
  trail.startX = trail.x;
  trail.startY = trail.y;
  trail.startZ = trail.z;
  trail.startTime = clock.recoveryTime;
  trail.stampedLengthSq = 0;
}
