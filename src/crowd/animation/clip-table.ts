import { Sphere } from 'three';
import type { BakedClip } from '../../bake/clip-types.ts';
import { PoseBounds } from '../../bake/clips/bounds.ts';
import { MAX_FRAME_ERROR } from '../../bake/clips/probes.ts';
import { AFFINE_SIZE, computeJointMatrices, computeNodeMatrices } from '../../bake/pose.ts';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';
import { POSE_MORPHS_FLAG } from '../batching/instance-data.ts';
import { compactMorphWeights, type MorphLayout } from '../outfit/morph-layout.ts';
import { allocateTexels, createTextureBuffer, type TextureBuffer } from '../texture-buffer.ts';

/** The clips as a structure of arrays. Each array is indexed by `Animation.clip + 1`; index 0 is the rest pose. */
export interface ClipTable {
  clips: BakedClip[];
  /** In seconds. */
  durations: Float32Array;
  /** In frames per second. */
  frameRates: Float64Array;
  /** The address of the clip's first frame in `poses`, with `POSE_MORPHS_FLAG` if it has morph weights. */
  firstPoseWords: Uint32Array;
  /**
   * By clip, then by LOD: the duration if the nearest uniform frame is within the error budget at any time, and otherwise
   * -1. One comparison then tests both the LOD and the time.
   */
  nearestFrameDurations: Float32Array;
  /** A model-space sphere around every frame, or null if the character moves, scales or parts with a prop. */
  steadySpheres: (Sphere | null)[];
  /** 1 if a frame's magnification is not 1. */
  isMagnifying: Uint8Array;
  magnifyingClipCount: number;
  /** By LOD: the budget for the RMS displacement that approximating a pose causes, in model space. */
  maxErrors: Float64Array;
  /** The errors of cross-fading matrices, by pair of pose clusters. pose-precision.ts measures each on first use. */
  blendErrors: Map<number, Float32Array>;
  /** The radius around the model's origin that encloses every frame. */
  boundingRadius: number;
  maxJointScale: number;
  /** The pose buffer: every baked frame, followed by this frame's CPU poses. */
  poses: TextureBuffer;
  bakedTexelCount: number;
}

/** A time in a clip, as two frames that are consecutive in time. */
export interface FrameInterval {
  start: number;
  end: number;
  /** The weight of `end`, in [0, 1]. */
  weight: number;
}

/** One sphere stands for all frames of a clip if its radius is at most this multiple of their smallest. */
const MAX_STEADY_RADIUS_RATIO = 1.5;

const getTotalFrameCount = ({ frameCount, subframeTimes }: BakedClip) => frameCount + subframeTimes.length;

/** Returns the maximum of a function of the frames' `PoseBounds`. */
function findMaxOverFrames(clips: BakedClip[], getValue: (bounds: Float32Array, offset: number) => number): number {
  let max = 0;
  for (const { frameBounds } of clips) {
    for (let offset = 0; offset < frameBounds.length; offset += PoseBounds.size)
      max = Math.max(max, getValue(frameBounds, offset));
  }
  return max;
}

const getOuterRadius = (spheres: Float32Array, offset: number) =>
  Math.hypot(spheres[offset], spheres[offset + 1], spheres[offset + 2]) + spheres[offset + 3];

function computeSteadySphere({ frameBounds }: BakedClip): Sphere | null {
  const [union, sphere] = [new Sphere(), new Sphere()];
  let minRadius = Infinity;
  for (let frameOffset = 0; frameOffset < frameBounds.length; frameOffset += PoseBounds.size) {
    minRadius = Math.min(minRadius, frameBounds[frameOffset + PoseBounds.body + 3]);
    for (const offset of [frameOffset + PoseBounds.body, frameOffset + PoseBounds.detached]) {
      sphere.center.fromArray(frameBounds, offset);
      sphere.radius = frameBounds[offset + 3];
      union.union(sphere);
    }
  }
  return union.radius <= MAX_STEADY_RADIUS_RATIO * minRadius ? union : null;
}

export function createClipTable(data: WardrobeData, morphLayout: MorphLayout, firstNearestFrameLod: number): ClipTable {
  const { rig } = data;
  const { poseTexelCount, channelOffsets } = morphLayout;
  const clips = [data.restClip, ...data.clips];
  const poses = createTextureBuffer('poses');
  const nodeMatrices = new Float32Array(rig.parents.length * AFFINE_SIZE);
  const channelCount = channelOffsets.length;

  let address = allocateTexels(poses, clips.reduce((sum, clip) => sum + getTotalFrameCount(clip), 0) * poseTexelCount);
  const addresses = Uint32Array.from(clips, (clip) => {
    const { localTransforms, morphWeights } = clip;
    const firstAddress = address;
    for (let frame = 0; frame < getTotalFrameCount(clip); frame++, address += poseTexelCount) {
      computeNodeMatrices(nodeMatrices, rig, localTransforms, frame * rig.restPose.length);
      computeJointMatrices(poses.floats, address * 4, rig, nodeMatrices);
      for (let channel = 0; morphWeights && channel < channelCount; channel++) {
        poses.floats[address * 4 + channelOffsets[channel]] = morphWeights[frame * channelCount + channel];
      }
      if (morphWeights) compactMorphWeights(poses, address, morphLayout);
    }
    return firstAddress;
  });

  const maxErrors = Float64Array.from(data.lods, (lod) => (MAX_FRAME_ERROR * data.height) / lod.maxScreenHeight);
  const isMagnifying = Uint8Array.from(clips, (clip) =>
    Number(findMaxOverFrames([clip], (bounds, offset) => Math.abs(bounds[offset + PoseBounds.magnification] - 1)) > 0),
  );

  return {
    clips,
    durations: Float32Array.from(clips, (clip) => clip.duration),
    frameRates: Float64Array.from(clips, (clip) => (clip.duration > 0 ? (clip.frameCount - 1) / clip.duration : 0)),
    firstPoseWords: addresses.map((firstAddress, i) => firstAddress | (clips[i].morphWeights ? POSE_MORPHS_FLAG : 0)),
    nearestFrameDurations: Float32Array.from(
      clips.flatMap(({ duration, nearestFrameError }) =>
        Array.from(maxErrors, (maxError, lod) =>
          lod >= firstNearestFrameLod && nearestFrameError <= maxError ? duration : -1,
        ),
      ),
    ),
    steadySpheres: clips.map((clip, i) => (isMagnifying[i] ? null : computeSteadySphere(clip))),
    isMagnifying,
    magnifyingClipCount: isMagnifying.filter(Boolean).length,
    maxErrors,
    blendErrors: new Map(),
    boundingRadius: findMaxOverFrames(clips, (bounds, offset) =>
      Math.max(getOuterRadius(bounds, offset + PoseBounds.body), getOuterRadius(bounds, offset + PoseBounds.detached)),
    ),
    maxJointScale: findMaxOverFrames(clips, (bounds, offset) => bounds[offset + PoseBounds.maxJointScale]),
    poses,
    bakedTexelCount: poses.texelCount,
  };
}

export const createFrameInterval = (): FrameInterval => ({ start: 0, end: 0, weight: DOUBLE_ZERO });

export const getNearestFrame = ({ start, end, weight }: FrameInterval): number => (weight < 0.5 ? start : end);

/**
 * Finds the frames around a character's time, clamped to its clip. It takes the component arrays, because a double
 * that is passed to a call that is not inlined is boxed.
 */
export function locateFrames(
  target: FrameInterval,
  table: ClipTable,
  clips: Int16Array,
  times: Float32Array,
  entityIndex: number,
): FrameInterval {
  const clip = clips[entityIndex];
  if (clip < -1 || clip + 1 >= table.clips.length) {
    throwInvalidArgument('Animation.clip', 'an index of wardrobe.clips or NO_CLIP', clip);
  }
  const { frameCount, subframeTimes } = table.clips[clip + 1];
  const frameRate = table.frameRates[clip + 1];
  // Positions are times in units of uniform frames.
  const unclampedPosition = times[entityIndex] * frameRate;
  const position = unclampedPosition > 0 ? Math.min(unclampedPosition, frameCount - 1) : 0;
  target.start = Math.min(position | 0, frameCount - 2);
  target.end = target.start + 1;
  target.weight = position - target.start;
  if (subframeTimes.length === 0) return target;

  let next = 0;
  for (let high = subframeTimes.length; next < high;) {
    const middle = (next + high) >> 1;
    if (subframeTimes[middle] * frameRate <= position) next = middle + 1;
    else high = middle;
  }
  let startPosition = target.start;
  let endPosition = target.end;
  if (next > 0 && subframeTimes[next - 1] * frameRate >= startPosition) {
    startPosition = subframeTimes[next - 1] * frameRate;
    target.start = frameCount + next - 1;
  }
  if (next < subframeTimes.length && subframeTimes[next] * frameRate <= endPosition) {
    endPosition = subframeTimes[next] * frameRate;
    target.end = frameCount + next;
  }
  target.weight = endPosition > startPosition ? (position - startPosition) / (endPosition - startPosition) : 0;
  return target;
}

/** Wraps `time` into a looping clip, or clamps it to a one-shot. Returns 0 if `time` is not finite. */
export function wrapClipTime(time: number, duration: number, loop: number): number {
  if (time >= 0 && time < duration) return time;
  if (!(duration > 0 && Number.isFinite(time))) return 0;
  if (loop) return time - Math.floor(time / duration) * duration;
  return time > 0 ? duration : 0;
}
