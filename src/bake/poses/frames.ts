/** Access to the frames of all clips as one sequence. */
import { AFFINE_SIZE, computeJointMatrices, computeNodeMatrices } from '../pose.ts';
import type { BakeInput, ClipFrames, Rig, SourcePart } from '../types.ts';

export interface AnimatedPart extends SourcePart {
  /** Indexed by frame, then by morph target: the weight minus the rest weight. Null if all of them are 0. */
  frameMorphWeights: Float32Array | null;
}

export const countFrames = (rig: Rig, clip: ClipFrames): number => clip.localTransforms.length / rig.restPose.length;

/** Distributes the morph channels of `clips` among the parts that they belong to. */
export function attachMorphWeights({ parts, rig, clips }: BakeInput): AnimatedPart[] {
  const channelCount = parts.reduce((sum, { morphNames }) => sum + morphNames.length, 0);
  const totalFrameCount = clips.reduce((sum, clip) => sum + countFrames(rig, clip), 0);
  let firstChannel = 0;
  return parts.map((part) => {
    const targetCount = part.morphNames.length;
    let frameMorphWeights: Float32Array | null = null;
    let firstFrame = 0;
    for (const clip of clips) {
      const [{ morphWeights }, frameCount] = [clip, countFrames(rig, clip)];
      for (let frame = 0; morphWeights && frame < frameCount; frame++) {
        for (let target = 0; target < targetCount; target++) {
          const weight = morphWeights[frame * channelCount + firstChannel + target];
          if (weight === 0) continue;
          frameMorphWeights ??= new Float32Array(totalFrameCount * targetCount);
          frameMorphWeights[(firstFrame + frame) * targetCount + target] = weight;
        }
      }
      firstFrame += frameCount;
    }
    firstChannel += targetCount;
    return { ...part, frameMorphWeights };
  });
}

/** Returns the weights of the part's morph targets in one frame, or none if it has no morph animation. */
export const getFrameMorphWeights = ({ morphNames, frameMorphWeights }: AnimatedPart, frame: number): Float32Array =>
  frameMorphWeights?.slice(frame * morphNames.length, (frame + 1) * morphNames.length) ?? new Float32Array();

/** Returns the largest magnitude of a target's weight in any frame. */
export function getMaxMorphWeight({ morphNames, frameMorphWeights }: AnimatedPart, target: number): number {
  let maxWeight = 0;
  for (let i = target; frameMorphWeights && i < frameMorphWeights.length; i += morphNames.length)
    maxWeight = Math.max(maxWeight, Math.abs(frameMorphWeights[i]));
  return maxWeight;
}

/** Returns the local transforms of each frame, as views into `clips`. */
export function listFrameTransforms(rig: Rig, clips: ClipFrames[]): Float32Array[] {
  const frameSize = rig.restPose.length;
  return clips.flatMap((clip) =>
    Array.from({ length: countFrames(rig, clip) }, (_, frame) =>
      clip.localTransforms.subarray(frame * frameSize, (frame + 1) * frameSize),
    ),
  );
}

/** Returns the joint matrices for each element of `frameTransforms`, as views into one buffer. */
export function evaluatePoses(rig: Rig, frameTransforms: Float32Array[]): Float32Array[] {
  const poseSize = rig.inverseBindMatrices.length;
  const nodeMatrices = new Float32Array(rig.parents.length * AFFINE_SIZE);
  const jointMatrices = new Float32Array(frameTransforms.length * poseSize);
  return frameTransforms.map((localTransforms, frame) => {
    computeNodeMatrices(nodeMatrices, rig, localTransforms);
    computeJointMatrices(jointMatrices, frame * poseSize, rig, nodeMatrices);
    return jointMatrices.subarray(frame * poseSize, (frame + 1) * poseSize);
  });
}
