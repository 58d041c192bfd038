import type { PartSamples } from '../layers/sample-part.ts';
import type { SamplePass } from './sample-occlusion.ts';

/** Each pass has its own view directions, so even a character with a single pose needs several. */
export const MIN_REGULAR_PASS_COUNT = 7;
/** What a selected frame reveals is in no other pose, so it gets several passes if the total allows. */
const MAX_PASSES_PER_FRAME = 3;
const TARGET_FRAME_PASS_COUNT = 8;

/**
 * Returns the passes of the regular poses, followed by those of the selected frames. `samples` and `frameSamples` are
 * indexed by part, and have the morphs of each regular pass and of each frame.
 */
export function createPasses(
  regularPoses: Float32Array[],
  samples: PartSamples[],
  framePoses: Float32Array[],
  frameSamples: (PartSamples | null)[],
): SamplePass[] {
  const createPass = (pose: Float32Array, partSamples: (PartSamples | null)[], index: number) => ({
    pose,
    morphedParts: partSamples.map((result) => result?.morphedParts[index] ?? null),
  });
  const repeatCount = Math.min(Math.ceil(TARGET_FRAME_PASS_COUNT / framePoses.length), MAX_PASSES_PER_FRAME);
  return [
    ...samples[0].morphedParts.map((_, i) => createPass(regularPoses[i % regularPoses.length], samples, i)),
    ...framePoses.flatMap((pose, i) => Array.from({ length: repeatCount }, () => createPass(pose, frameSamples, i))),
  ].map((pass, seed) => ({ ...pass, seed }));
}
