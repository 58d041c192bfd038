/** Keeps a wardrobe's clips within a crowd's pose buffer, leaving capacity for poses evaluated on the CPU. */

import type { SampledClip } from '../bake/clip-types.ts';
import { getMinIntervalCount } from '../bake/clips/sample.ts';
import { LIMITS } from '../utils/limits.ts';
import type { ModelClip, SourceModel } from './read/source-model.ts';
import { sumBy } from './sum-by.ts';

/** The bones times frames that all clips together may add by being sampled above the minimum rate. */
const SPARE_BONE_FRAME_COUNT = 1_000_000;
/** A joint matrix has 12 floats, and a morph weight has one. */
const MORPH_TARGETS_PER_BONE = 12;

/** Returns the size of one frame, in bones. */
export function computeFrameSize({ nodes, joints, parts }: SourceModel): number {
  const morphTargetCount = sumBy(parts, (part) => part.morphNames.length);
  return Math.max(nodes.length, joints.length + Math.ceil(morphTargetCount / MORPH_TARGETS_PER_BONE));
}

export function assertClipsWithinLimit(clips: ModelClip[], frameSize: number): void {
  const totalDuration = sumBy(clips, ({ clip }) => clip.duration);
  if (totalDuration * frameSize <= LIMITS.boneSeconds) return;
  const longest = clips.reduce((a, b) => (b.clip.duration > a.clip.duration ? b : a));
  throw new Error(
    `Parka: a wardrobe supports at most ${LIMITS.boneSeconds} boneSeconds, or ` +
      `${Math.floor(LIMITS.boneSeconds / frameSize)} s of clips with ${frameSize} bones, but this one has ` +
      `${Math.ceil(totalDuration)} s. The longest is clip "${longest.name}", at ${longest.clip.duration} s.`,
  );
}

/** Returns how many frames the next clip may have in addition to its minimum. */
export function computeSpareFrameCount(sampledClips: SampledClip[], frameSize: number): number {
  const usedCount = sumBy(
    sampledClips,
    ({ frameCount, subframeTimes, duration }) => frameCount + subframeTimes.length - 1 - getMinIntervalCount(duration),
  );
  return SPARE_BONE_FRAME_COUNT / frameSize - usedCount;
}
