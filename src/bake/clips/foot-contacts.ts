import type { BakedClip, FootContact } from '../clip-types.ts';
import type { FootFrame, FootTracks } from './foot-tracks.ts';
import { dotXZ, estimateMode, getDeltaXZ, getDistanceXZ, getLengthXZ, sumXZ, type VectorXZ } from './geometry.ts';

/** The motion of the feet in one clip. */
export interface Gait {
  duration: number;
  tracks: FootTracks;
  characterHeight: number;
  groundHeight: number;
  /** Root motion of the source clip. */
  rootMotion: VectorXZ | null;
  /** The root motion that `tracks` still contain: all of it, or zero if it was removed. */
  remainingRootMotion: VectorXZ;
  /** True if the character ends where it started. */
  endsInPlace: boolean;
}

/** Inclusive frame range. In a looping clip, `last` may exceed the last frame. */
interface FrameRange {
  first: number;
  last: number;
}

// Fractions of the character's height.
/** A foot is low below this height above its floor. */
const CONTACT_HEIGHT = 0.02;
/** A foot takes a step if it rises above this height or advances by this distance. */
const MIN_STEP_HEIGHT = 0.04;
const MIN_STEP_LENGTH = 0.08;
/** A foot that never gets this close to the ground has no contacts. */
const MAX_HOVER_HEIGHT = 0.05;
/** A foot track loops if its ends are within this distance, plus the distance that it moves in `LOOP_GAP_SECONDS`. */
const LOOP_TOLERANCE = 0.04;

// Character heights per second.
const MAX_STATIONARY_FOOT_SPEED = 0.15;
const MIN_GROUND_SPEED = 0.06;

/** Many loops omit the last frame or two. */
const LOOP_GAP_SECONDS = 0.1;
/** Feet slide in most clips, so a foot is planted if it moves with at least this fraction of the ground's speed. */
const MIN_TRACTION = 0.25;
/** The quantile of a foot's heights that is its floor, if it sinks into the ground. */
const FLOOR_QUANTILE = 0.1;

/** Finds when each foot is planted, and the speed of the ground relative to the character. */
export function findFootContacts(gait: Gait): Pick<BakedClip, 'footContacts' | 'groundSpeed'> {
  const { duration, tracks, characterHeight, rootMotion, remainingRootMotion } = gait;
  if (!tracks.length) return { footContacts: [], groundSpeed: rootMotion ? getLengthXZ(rootMotion) / duration : 0 };
  const frameDuration = duration / (tracks[0].length - 1);
  const floors = tracks.map((track) => estimateFloorHeight(track, gait));
  const isLow = (foot: number, { height }: FootFrame) => height < floors[foot] + CONTACT_HEIGHT * characterHeight;
  const isLooping = tracks.map((track) => isLoopingTrack(track, gait));

  let groundVelocity: VectorXZ = [0, 0];
  if (rootMotion) {
    groundVelocity = [-rootMotion[0] / duration, -rootMotion[1] / duration];
  } else if (gait.endsInPlace && isLooping.every(Boolean)) {
    const lowFrames = tracks.flatMap((track, foot) => track.filter((frame) => isLow(foot, frame)));
    groundVelocity = estimateGroundVelocity(gait, lowFrames);
  }
  const groundSpeed = getLengthXZ(groundVelocity);

  /** Returns a foot's velocity relative to the ground. */
  const getSlip = ({ velocity }: FootFrame) =>
    velocity.map(
      (value, axis) => value - (rootMotion ? remainingRootMotion[axis] / duration : 0) - groundVelocity[axis],
    ) as VectorXZ;
  /** Returns the component along the walking direction, or the length if the character is stationary. */
  const getForwardSpeed = (slip: VectorXZ) =>
    groundSpeed ? -dotXZ(slip, groundVelocity) / groundSpeed : getLengthXZ(slip);
  const maxSlipSpeed = groundSpeed ? (1 - MIN_TRACTION) * groundSpeed : MAX_STATIONARY_FOOT_SPEED * characterHeight;
  const hasTraction = (frame: FootFrame) => getForwardSpeed(getSlip(frame)) < maxSlipSpeed;

  const footContacts = tracks.flatMap((track, footIndex) => {
    // Velocities are backward differences, so a landing first affects the next frame's.
    const isPlanted = track.map(
      (frame, i) => isLow(footIndex, frame) && (hasTraction(frame) || hasTraction(track[i + 1] ?? frame)),
    );
    const isStep = (gap: FootFrame[]) =>
      getForwardSpeed(sumXZ(gap.map(getSlip))) * frameDuration > MIN_STEP_LENGTH * characterHeight ||
      gap.some(({ height }) => height > floors[footIndex] + MIN_STEP_HEIGHT * characterHeight);
    return findPlantedRanges(track, isPlanted, isStep, isLooping[footIndex]).map(({ first, last }): FootContact => {
      const { position, heading } = track[first];
      return {
        footIndex,
        time: first * frameDuration,
        duration: Math.max(1, last - first) * frameDuration,
        position,
        heading,
      };
    });
  });
  return { footContacts: footContacts.sort((a, b) => a.time - b.time), groundSpeed };
}

/** Retargeted feet sink or hover slightly, so each has its own floor. Returns -Infinity for an airborne foot. */
function estimateFloorHeight(track: FootFrame[], { characterHeight, groundHeight }: Gait): number {
  const heights = track.map(({ height }) => height).sort((a, b) => a - b);
  if (heights[0] > groundHeight + MAX_HOVER_HEIGHT * characterHeight) return -Infinity;
  return Math.max(heights[0], Math.min(heights[Math.floor(heights.length * FLOOR_QUANTILE)], groundHeight));
}

function isLoopingTrack(track: FootFrame[], { characterHeight, remainingRootMotion }: Gait): boolean {
  const meanSpeed = track.reduce((sum, { velocity }) => sum + getLengthXZ(velocity), 0) / track.length;
  const displacement = getDeltaXZ(track[0].position, track[track.length - 1].position);
  return (
    getDistanceXZ(displacement, remainingRootMotion) < LOOP_TOLERANCE * characterHeight + meanSpeed * LOOP_GAP_SECONDS
  );
}

/** Estimates the ground's velocity under an in-place clip: feet move with it while low, and against it while high. */
function estimateGroundVelocity({ tracks, characterHeight, duration }: Gait, lowFrames: FootFrame[]): VectorXZ {
  const minSpeed = MIN_GROUND_SPEED * characterHeight;
  // The negated covariance of height and velocity.
  const groundDirection = sumXZ(
    tracks.flatMap((track) => {
      const meanHeight = track.reduce((sum, { height }) => sum + height, 0) / track.length;
      return track.map(
        ({ height, velocity: [x, z] }): VectorXZ => [(meanHeight - height) * x, (meanHeight - height) * z],
      );
    }),
  );
  const samples = lowFrames
    .map(({ velocity }) => velocity)
    .filter((velocity) => dotXZ(velocity, groundDirection) >= 0 || getLengthXZ(velocity) < minSpeed);
  if (!samples.length) return [0, 0];
  const velocity = [0, 1].map((axis) => estimateMode(samples.map((sample) => sample[axis]))) as VectorXZ;
  const speed = getLengthXZ(velocity);
  // Feet that cover less than two steps per cycle are shuffling, not walking.
  return speed >= minSpeed && speed * duration > 2 * MIN_STEP_LENGTH * characterHeight ? velocity : [0, 0];
}

/** Returns the runs of planted frames, merged across the gaps that are not steps, including the gap at a loop's seam. */
function findPlantedRanges(
  track: FootFrame[],
  isPlanted: boolean[],
  isStep: (gap: FootFrame[]) => boolean,
  isLooping: boolean,
): FrameRange[] {
  const ranges: FrameRange[] = [];
  for (const frame of track.keys()) {
    if (!isPlanted[frame]) continue;
    const previous = ranges.at(-1);
    if (previous && !isStep(track.slice(previous.last + 1, frame))) previous.last = frame;
    else ranges.push({ first: frame, last: frame });
  }
  const [head, tail, lastFrame] = [ranges[0], ranges.at(-1), track.length - 1];
  if (tail && isLooping && !isStep([...track.slice(tail.last + 1), ...track.slice(0, head.first)])) {
    if (head === tail) return [{ first: 0, last: lastFrame }];
    if (tail.first === lastFrame) {
      head.first = 0;
    } else {
      tail.last = lastFrame + head.last;
      ranges.shift();
    }
  }
  return ranges.filter(({ first }) => first < lastFrame);
}
