import { computeMaxMorphDeltas } from '../bake/morphs.ts';
import { TRS_SIZE } from '../bake/pose.ts';
import type { BakeInput, ClipFrames } from '../bake/types.ts';
import type { TimeSlicer } from '../utils/time-slicer.ts';
import { sumBy } from './sum-by.ts';

/** Relative. It allows for rounding, and for a clip that is sampled at other times as a result of rounding. */
const AMPLITUDE_TOLERANCE = 0.05;
/** An added clip needs a new bake if an amplitude exceeds twice the baked one by this much. */
const MIN_NEW_AMPLITUDE = 0.25;
/** A morph track that moves no vertex by this fraction of the height, such as a smile, needs none. */
const MIN_MORPH_DISPLACEMENT = 0.02;

/**
 * Summarizes the extremes of the clips, from which the bake selects poses. Returns, for each node, the largest change of
 * its translation (relative to the skeleton's longest), rotation and scale, and then each morph channel's largest weight.
 */
export async function computeClipAmplitudes(
  { parts, rig, clips }: BakeInput,
  slicer: TimeSlicer,
): Promise<Float32Array> {
  const { restPose, parents } = rig;
  const channelCount = sumBy(parts, (part) => part.morphNames.length);
  const amplitudes = new Float32Array(parents.length * 3 + channelCount);
  const raiseAmplitude = (index: number, value: number) => {
    amplitudes[index] = Math.max(amplitudes[index], Math.abs(value));
  };
  const lengthScale = restPose.reduce((max, value, i) => (i % TRS_SIZE < 3 ? Math.max(max, Math.abs(value)) : max), 0);

  for (const { localTransforms, morphWeights } of clips) {
    await slicer.yieldIfNeeded();
    for (let offset = 0; offset < localTransforms.length; offset += TRS_SIZE) {
      const node = (offset / TRS_SIZE) % parents.length;
      const restOffset = node * TRS_SIZE;
      let dot = 0;
      for (let k = 3; k < 7; k++) dot += localTransforms[offset + k] * restPose[restOffset + k];
      raiseAmplitude(node * 3 + 1, 1 - Math.abs(dot));
      for (let k = 0; k < 3; k++) {
        raiseAmplitude(node * 3, (localTransforms[offset + k] - restPose[restOffset + k]) / (lengthScale || 1));
        raiseAmplitude(node * 3 + 2, localTransforms[offset + 7 + k] - restPose[restOffset + 7 + k]);
      }
    }
    for (let i = 0; morphWeights && i < morphWeights.length; i++)
      raiseAmplitude(parents.length * 3 + (i % channelCount), morphWeights[i]);
  }
  return amplitudes;
}

export const areAmplitudesClose = (a: Float32Array, b: Float32Array): boolean =>
  a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= AMPLITUDE_TOLERANCE * Math.max(1, value));

/**
 * Returns true if `clips` scale, morph or displace something far more than the clips of `baked` do, and so may reveal
 * geometry that its LODs omit. Rotations and root motion, which nearly every added clip has, do not count.
 */
export async function exceedsBakedMotion(baked: BakeInput, clips: ClipFrames[], slicer: TimeSlicer): Promise<boolean> {
  const { parents } = baked.rig;
  const subtreeSizes = new Uint32Array(parents.length).fill(1);
  for (let node = parents.length - 1; node >= 0; node--) {
    if (parents[node] >= 0) subtreeSizes[parents[node]] += subtreeSizes[node];
  }
  const maxMorphDeltas = baked.parts.flatMap(computeMaxMorphDeltas);

  /** `index` is that of `computeClipAmplitudes`. */
  function canReveal(index: number, amplitude: number): boolean {
    const channel = index - parents.length * 3;
    if (channel >= 0) return amplitude * maxMorphDeltas[channel] > MIN_MORPH_DISPLACEMENT * baked.height;
    const isRotation = index % 3 === 1;
    const isRootMotion = index % 3 === 0 && subtreeSizes[index / 3] > parents.length / 2;
    return !isRotation && !isRootMotion;
  }

  const bakedAmplitudes = await computeClipAmplitudes(baked, slicer);
  const amplitudes = await computeClipAmplitudes({ ...baked, clips }, slicer);
  return amplitudes.some((value, i) => value > 2 * bakedAmplitudes[i] + MIN_NEW_AMPLITUDE && canReveal(i, value));
}
