import { evaluateFrame } from '../bake/clips/skeleton-proxy.ts';
import type { Rig } from '../bake/types.ts';
import type { TimeSlicer } from '../utils/time-slicer.ts';
import type { ClipSampler } from './clip-sampler.ts';
import type { ModelClip } from './read/source-model.ts';

const ANIMATED_POSE_COUNT = 6;
/** Its multiples modulo 1 are a low-discrepancy sequence, so any number of them covers a clip evenly. */
const GOLDEN_RATIO_CONJUGATE = 0.618034;

/** Returns the joint matrices of the rest pose, and of poses distributed over the clips and their durations. */
export async function sampleOcclusionPoses(
  rig: Rig,
  clips: ModelClip[],
  sampler: ClipSampler,
  slicer: TimeSlicer,
): Promise<Float32Array[]> {
  const poses = [evaluateFrame(rig, rig.restPose).joints];
  const animatedClips = clips.filter(({ clip }) => clip.tracks.length);
  if (!animatedClips.length) return poses;
  for (let i = 0; i < ANIMATED_POSE_COUNT; i++) {
    await slicer.yieldIfNeeded();
    const { name, clip } = animatedClips[Math.floor(((i + 0.5) * animatedClips.length) / ANIMATED_POSE_COUNT)];
    const time = clip.duration * (((i + 1) * GOLDEN_RATIO_CONJUGATE) % 1);
    const { joints } = evaluateFrame(rig, sampler.bindClip(clip)(time).localTransforms);
    if (!joints.every(Number.isFinite)) throw new Error(`Parka: clip "${name}" has a keyframe that is not finite.`);
    poses.push(joints);
  }
  return poses;
}
