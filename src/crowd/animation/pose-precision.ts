// Chooses the cheapest way to pose a character whose measured screen error is within its LOD's budget.
import { NO_CLUSTER } from '../../bake/clip-types.ts';
import { computeRmsDistance, skinProbes } from '../../bake/clips/probes.ts';
import { evaluateFrame } from '../../bake/clips/skeleton-proxy.ts';
import { blendPoses } from '../../bake/pose.ts';
import type { Components } from '../../components/index.ts';
import type { CrowdAsset } from '../asset.ts';
import { createFrameInterval, type FrameInterval, getNearestFrame, locateFrames } from './clip-table.ts';

/** In order of increasing cost. */
export const PoseMethod = {
  /** The vertex shader reads the nearest frame. */
  nearestFrame: 0,
  /** It blends the matrices of two consecutive frames. */
  frameBlend: 1,
  /** It blends the matrices of the nearest frames of two cross-fading clips. */
  clipBlend: 2,
  /** The CPU blends local transforms. */
  cpu: 3,
} as const;

/** The frames of the clip, and of the outgoing clip of a cross-fade, that the last `choosePoseMethod` found. */
export const currentFrames = createFrameInterval();
export const outgoingFrames = createFrameInterval();

/** A cross-fade is brief, so it may have this multiple of a LOD's error budget. */
const FADE_ERROR_SCALE = 2;
/** The matrix blend error that is assumed for a pose that is in no cluster, in effective heights. */
const UNMEASURED_BLEND_ERROR = 0.25;

const getNearestFrameWeight = ({ weight }: FrameInterval) => (weight < 0.5 ? weight : 1 - weight);

/** Returns the `PoseMethod` for a character whose pose source is its clips. */
export function choosePoseMethod(
  { clip, time, fade, fromClip, fromTime }: Components['Animation'],
  asset: CrowdAsset,
  entityIndex: number,
  lod: number,
): number {
  const { clipTable } = asset;
  locateFrames(currentFrames, clipTable, clip, time, entityIndex);
  const isCoarse = lod >= asset.firstNearestFrameLod;
  const outgoingWeight = fade[entityIndex];
  if (!(isCoarse || outgoingWeight > 0)) return PoseMethod.frameBlend;

  // The two-bone shader skins a vertex with one joint from each of two blended poses.
  const blendsSingleJoints = isCoarse && !asset.hasFourJoints[lod];
  const maxError = clipTable.maxErrors[lod];
  const current = clipTable.clips[clip[entityIndex] + 1];
  const currentError = current.frameDistances[currentFrames.start] * getNearestFrameWeight(currentFrames);
  if (!(outgoingWeight > 0)) {
    if (currentError <= maxError) return PoseMethod.nearestFrame;
    return blendsSingleJoints && current.singleJointError > maxError ? PoseMethod.cpu : PoseMethod.frameBlend;
  }

  locateFrames(outgoingFrames, clipTable, fromClip, fromTime, entityIndex);
  const outgoing = clipTable.clips[fromClip[entityIndex] + 1];
  const outgoingError = outgoing.frameDistances[outgoingFrames.start] * getNearestFrameWeight(outgoingFrames);
  const frameError = currentError + (outgoingError - currentError) * outgoingWeight;
  const jointError = blendsSingleJoints ? Math.max(current.singleJointError, outgoing.singleJointError) : 0;

  const cluster = current.clusterIndices[getNearestFrame(currentFrames)];
  const outgoingCluster = outgoing.clusterIndices[getNearestFrame(outgoingFrames)];
  let peakError = UNMEASURED_BLEND_ERROR * asset.data.height;
  if (cluster !== NO_CLUSTER && outgoingCluster !== NO_CLUSTER) {
    const errors = getBlendErrors(asset, clip[entityIndex] + 1, fromClip[entityIndex] + 1, cluster, outgoingCluster);
    peakError = errors[outgoingCluster];
  }
  // The blend moves a vertex along a chord, whose distance from the arc is nearly a parabola in the weight.
  const blendError = peakError * 4 * outgoingWeight * (1 - outgoingWeight);
  const isWithinBudget = frameError ** 2 + jointError ** 2 + blendError ** 2 < (FADE_ERROR_SCALE * maxError) ** 2;
  return isWithinBudget ? PoseMethod.clipBlend : PoseMethod.cpu;
}

/** Returns the errors of blending a cluster with each cluster of the outgoing clip, including `outgoingCluster`. */
function getBlendErrors(
  { data, clipTable: { clips, blendErrors } }: CrowdAsset,
  clipIndex: number,
  outgoingClipIndex: number,
  cluster: number,
  outgoingCluster: number,
): Float32Array {
  const key = (clipIndex * clips.length + outgoingClipIndex) * NO_CLUSTER + cluster;
  const current = clips[clipIndex];
  const outgoing = clips[outgoingClipIndex];
  let errors = blendErrors.get(key);
  if (!errors) {
    errors = new Float32Array(outgoing.clusterFrames.length).fill(-1);
    blendErrors.set(key, errors);
  }
  if (errors[outgoingCluster] < 0) {
    errors[outgoingCluster] = measureMatrixBlendError(
      data,
      current.localTransforms.subarray(current.clusterFrames[cluster] * data.rig.restPose.length),
      outgoing.localTransforms.subarray(outgoing.clusterFrames[outgoingCluster] * data.rig.restPose.length),
    );
  }
  return errors;
}

/** Returns the RMS distance between the mean of two poses' matrices and the mean of their local transforms. */
function measureMatrixBlendError({ rig, probes }: CrowdAsset['data'], a: Float32Array, b: Float32Array): number {
  const meanPose = new Float32Array(rig.restPose.length);
  blendPoses(meanPose, a, 0, b, 0, 0.5);
  const [expected, matricesA, matricesB] = [meanPose, a, b].map((pose) => evaluateFrame(rig, pose).joints);
  const actual = matricesA.map((value, i) => (value + matricesB[i]) / 2);
  return computeRmsDistance(skinProbes(probes, expected), skinProbes(probes, actual));
}
