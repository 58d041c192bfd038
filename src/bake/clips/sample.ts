import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { SampledClip } from '../clip-types.ts';
import { concat } from '../mesh/arrays.ts';
import { computeMaxMorphOffset, SPHERE_SIZE } from './bounds.ts';
import { transformComponent, transformPoint } from './geometry.ts';
import { computeRmsDistance, MAX_FRAME_ERROR, MAX_NEAREST_FRAME_HEIGHT, skinProbes } from './probes.ts';
import { BOX_SIZE, evaluateFrame, type SkeletonProxy } from './skeleton-proxy.ts';

/** One frame of a `SampledClip`. */
export interface ClipFrame {
  localTransforms: Float32Array;
  morphWeights: Float32Array;
}

/** A source clip, as a function of time in seconds. */
export interface ClipCurves {
  name: string;
  duration: number;
  sampleFrame(time: number): ClipFrame;
  /** Ascending: the times at which any track has a key. */
  keyTimes: number[];
  /** Ascending: the times at which a track's value jumps. */
  stepTimes: number[];
}

interface TimedFrame extends ClipFrame {
  time: number;
}

/** The time between two consecutive frames. */
interface Interval {
  start: TimedFrame;
  end: TimedFrame;
  /** True if its midpoint, or that of an interval that contains it, is within tolerance. */
  isLinear: boolean;
}

/** In frames per second. The rate doubles from the minimum until interpolation is within tolerance. */
const MIN_SAMPLE_RATE = 30;
const MAX_SAMPLE_RATE = 120;
/** A higher rate may use this fraction of the spare frames. The rest is for subframes and for later clips. */
const MAX_UNIFORM_SPARE_FRACTION = 0.5;
/** In seconds. Except at a step, subframes are at least this far from other frames. */
const MIN_FRAME_SPACING = 1e-4;
/** Maximum interpolation error of a position, as a fraction of the character's effective height. */
const POSITION_TOLERANCE = 0.002;
const MORPH_WEIGHT_TOLERANCE = 0.05;
/** In frames. Keeps the frames aligned with the keys of a clip whose duration was rounded up. */
const DURATION_TOLERANCE = 0.01;

/** Returns the number of intervals between a clip's frames at `MIN_SAMPLE_RATE`. */
export const getMinIntervalCount = (duration: number) =>
  Math.max(1, Math.ceil(duration * MIN_SAMPLE_RATE - DURATION_TOLERANCE));

/** Returns the time of each frame and subframe, as a fraction of the clip's duration. */
export const getFramePhases = ({ duration, frameCount, subframeTimes }: SampledClip): number[] => [
  ...Array.from({ length: frameCount }, (_, frame) => frame / (frameCount - 1)),
  ...Array.from(subframeTimes, (time) => time / duration),
];

/** Returns the largest 32-bit float below a positive `value`. A character's clip time has 32 bits. */
function getPreviousFloat32(value: number): number {
  const floats = Float32Array.of(value);
  new Uint32Array(floats.buffer)[0]--;
  return floats[0];
}

/** Returns the `times` in (`start`, `end`], by binary search. */
function sliceTimes(times: number[], start: number, end: number): number[] {
  const findUpperBound = (time: number) => {
    let [low, high] = [0, times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (times[middle] <= time) low = middle + 1;
      else high = middle;
    }
    return low;
  };
  return times.slice(findUpperBound(start), findUpperBound(end));
}

/** Returns functions that measure the errors of approximating a frame by others, as multiples of their tolerances. */
function createErrorMeters({ rig, jointBoxes, boundsProxy, probes, height }: SkeletonProxy) {
  const { jointSpheres, anchorJoint } = boundsProxy;
  const errors = new Float32Array(rig.inverseBindMatrices.length);
  const poses = Array.from({ length: 3 }, () => evaluateFrame(rig, rig.restPose));
  const evaluateJoints = (...frames: ClipFrame[]) =>
    frames.map(({ localTransforms }, i) => evaluateFrame(rig, localTransforms, 0, poses[i]).joints);
  return {
    measureInterpolation(start: TimedFrame, frame: TimedFrame, end: TimedFrame): number {
      const weight = (frame.time - start.time) / (end.time - start.time);
      const [matrices, a, b] = evaluateJoints(frame, start, end);
      const getCenter = (joint: number) => transformPoint(matrices, joint, jointSpheres, joint * SPHERE_SIZE);
      const [x, y, z] = getCenter(anchorJoint);
      // A joint that is far from the body, such as a parked prop, is seen from a proportional distance.
      const tolerances = jointBoxes.map((_, joint) => {
        const center = getCenter(joint);
        return POSITION_TOLERANCE * Math.max(height, Math.hypot(center[0] - x, center[1] - y, center[2] - z));
      });
      for (let i = 0; i < errors.length; i++) errors[i] = a[i] + (b[i] - a[i]) * weight - matrices[i];
      let maxError = 0;
      for (let joint = 0; joint < jointBoxes.length; joint++) {
        for (let i = 0; i < BOX_SIZE; i++) {
          const error = transformComponent(errors, joint, i % 3, jointBoxes[joint], i - (i % 3));
          maxError = Math.max(maxError, Math.abs(error) / tolerances[joint]);
        }
      }
      const weightErrors = frame.morphWeights.map((value, i) =>
        Math.abs(value - start.morphWeights[i] * (1 - weight) - end.morphWeights[i] * weight),
      );
      return Math.max(
        maxError,
        computeMaxMorphOffset(boundsProxy, weightErrors) / (POSITION_TOLERANCE * height),
        weightErrors.reduce((max, error) => Math.max(max, error), 0) / MORPH_WEIGHT_TOLERANCE,
      );
    },
    measureNearestFrame(start: ClipFrame, end: ClipFrame): number {
      const [a, b] = evaluateJoints(start, end);
      const distance = computeRmsDistance(
        skinProbes(probes, a, start.morphWeights),
        skinProbes(probes, b, end.morphWeights),
      );
      return distance / 2 / ((MAX_FRAME_ERROR * height) / MAX_NEAREST_FRAME_HEIGHT);
    },
  };
}

/**
 * Samples a clip uniformly, at the lowest rate at which both interpolation and the nearest frame are within tolerance.
 * Subframes resolve what remains: steps, keys between frames, and faster motion. The result has at most
 * `maxExtraFrameCount` frames more than at the minimum rate.
 */
export async function sampleClip(
  proxy: SkeletonProxy,
  { name, duration, sampleFrame, keyTimes, stepTimes }: ClipCurves,
  maxExtraFrameCount: number,
  slicer: TimeSlicer,
): Promise<SampledClip> {
  const { measureInterpolation, measureNearestFrame } = createErrorMeters(proxy);
  const sample = (time: number): TimedFrame => ({ time: Math.fround(time), ...sampleFrame(Math.fround(time)) });
  const getMidpoint = ({ start, end }: Interval) => (start.time + end.time) / 2;
  const getSteps = ({ start, end }: Interval) => sliceTimes(stepTimes, start.time, end.time);

  const minIntervalCount = getMinIntervalCount(duration);
  let intervals: Interval[] = [];
  for (let start = sample(0); intervals.length < minIntervalCount;) {
    await slicer.yieldIfNeeded();
    const end = sample((duration * (intervals.length + 1)) / minIntervalCount);
    intervals.push({ start, end, isLinear: duration === 0 });
    start = end;
  }

  const maxIntervalCount = minIntervalCount + maxExtraFrameCount * MAX_UNIFORM_SPARE_FRACTION;
  for (let rate = MIN_SAMPLE_RATE; rate < MAX_SAMPLE_RATE && 2 * intervals.length <= maxIntervalCount; rate *= 2) {
    const midpoints: TimedFrame[] = [];
    let isTooSparse = false;
    for (const [i, interval] of intervals.entries()) {
      // No rate resolves a step.
      if (getSteps(interval).length) continue;
      await slicer.yieldIfNeeded();
      if (!interval.isLinear) {
        midpoints[i] = sample(getMidpoint(interval));
        interval.isLinear = !(measureInterpolation(interval.start, midpoints[i], interval.end) > 1);
      }
      isTooSparse ||= !interval.isLinear || measureNearestFrame(interval.start, interval.end) > 1;
    }
    if (!isTooSparse) break;
    const halves: Interval[] = [];
    for (const [i, interval] of intervals.entries()) {
      await slicer.yieldIfNeeded();
      const midpoint = midpoints[i] ?? sample(getMidpoint(interval));
      halves.push({ ...interval, end: midpoint }, { ...interval, start: midpoint });
    }
    intervals = halves;
  }

  const subframes: TimedFrame[] = [];
  const maxSubframeCount = minIntervalCount + maxExtraFrameCount - intervals.length;
  /** Splits an interval at its steps, and then recursively where its error is largest. */
  const subdivide = (interval: Interval): void => {
    const { start, end, isLinear } = interval;
    if (subframes.length + 2 > maxSubframeCount) return;
    const [stepTime] = getSteps(interval);
    if (stepTime !== undefined) {
      const [before, after] = [sample(getPreviousFloat32(stepTime)), sample(stepTime)];
      subframes.push(before, after);
      subdivide({ start: after, end, isLinear: false });
      subdivide({ start, end: before, isLinear: false });
      return;
    }
    if (end.time - start.time < 2 * MIN_FRAME_SPACING) return;
    const candidateTimes = sliceTimes(keyTimes, start.time + MIN_FRAME_SPACING, end.time - MIN_FRAME_SPACING);
    const candidates = [...candidateTimes, ...(isLinear ? [] : [getMidpoint(interval)])].map(sample);
    const errors = candidates.map((frame) => measureInterpolation(start, frame, end));
    const maxError = Math.max(...errors);
    if (!(maxError > 1)) return;
    const worst = candidates[errors.indexOf(maxError)];
    subframes.push(worst);
    subdivide({ start, end: worst, isLinear: false });
    subdivide({ start: worst, end, isLinear: false });
  };
  // Steps come first, in case the spare frames run out.
  const hasSteps = (interval: Interval) => getSteps(interval).length > 0;
  for (const interval of [...intervals.filter(hasSteps), ...intervals.filter((other) => !hasSteps(other))]) {
    await slicer.yieldIfNeeded();
    subdivide(interval);
  }
  subframes.sort((a, b) => a.time - b.time);

  const frames = [intervals[0].start, ...intervals.map(({ end }) => end), ...subframes];
  const hasMorphWeights = frames.some(({ morphWeights }) => morphWeights.some((weight) => weight !== 0));
  return {
    name,
    duration,
    frameCount: intervals.length + 1,
    subframeTimes: Float32Array.from(subframes, ({ time }) => time),
    localTransforms: concat(frames.map((frame) => frame.localTransforms)),
    morphWeights: hasMorphWeights ? concat(frames.map((frame) => frame.morphWeights)) : null,
  };
}
