import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { BakedClip, Foot, SampledClip } from '../clip-types.ts';
import { concat } from '../mesh/arrays.ts';
import { findFeet } from './feet.ts';
import { findFootContacts } from './foot-contacts.ts';
import { estimateGroundHeight, trackFeet } from './foot-tracks.ts';
import type { VectorXZ } from './geometry.ts';
import { measureClip } from './measure.ts';
import { findRootMotion, isInPlace, removeRootMotion } from './root-motion.ts';
import type { SkeletonProxy } from './skeleton-proxy.ts';

/**
 * Detects the feet, and computes the metrics, foot contacts and ground speed of the rest pose and of each clip.
 * Removes the root motion of the clips named in `inPlaceNames`.
 */
export async function analyzeClips(
  proxy: SkeletonProxy,
  sampledClips: SampledClip[],
  inPlaceNames: ReadonlySet<string>,
  slicer: TimeSlicer,
): Promise<{ feet: Foot[]; restClip: BakedClip; clips: BakedClip[] }> {
  const { rig, restHeight: characterHeight } = proxy;
  const localTransforms = concat([rig.restPose, rig.restPose]);
  const restClip: SampledClip = {
    name: '',
    duration: 1,
    frameCount: 2,
    subframeTimes: new Float32Array(),
    localTransforms,
    morphWeights: null,
  };
  const sourceClips = [restClip, ...sampledClips];
  const feet = await findFeet(proxy, sourceClips, slicer);

  const motions = [];
  for (const source of sourceClips) {
    const rootMotion = findRootMotion(proxy, source);
    const clip =
      rootMotion && inPlaceNames.has(source.name) ? await removeRootMotion(rig, source, rootMotion, slicer) : source;
    const remainingRootMotion: VectorXZ = rootMotion && clip === source ? rootMotion : [0, 0];
    const tracks = await trackFeet(proxy, feet, clip, slicer);
    motions.push({ clip, rootMotion, remainingRootMotion, endsInPlace: isInPlace(proxy, clip), tracks });
  }

  const commonGroundHeight = estimateGroundHeight(motions.map(({ tracks }) => tracks));
  const bakedClips: BakedClip[] = [];
  for (const { clip, ...motion } of motions) {
    const metrics = await measureClip(proxy, clip, slicer);
    const groundHeight = clip === restClip ? estimateGroundHeight([motion.tracks]) : commonGroundHeight;
    const contacts = findFootContacts({ ...motion, duration: clip.duration, characterHeight, groundHeight });
    bakedClips.push({ ...clip, ...metrics, ...contacts });
  }
  return { feet: feet.map(({ joints, ...foot }) => foot), restClip: bakedClips[0], clips: bakedClips.slice(1) };
}
