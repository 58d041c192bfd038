import { Matrix4, Quaternion, Vector3 } from 'three';
import { AFFINE_SIZE, blendPoses, computeJointMatrices, computeNodeMatrices, TRS_SIZE } from '../../bake/pose.ts';
import { PoseSource } from '../../components/character.ts';
import type { ComponentAccess } from '../../components/index.ts';
import type { SkeletonBinding } from '../../components/references.ts';
import { readAffine } from '../../math/affine.ts';
import { getWorldMatrix } from '../../math/transform.ts';
import type { CrowdAsset } from '../asset.ts';
import { type ClipTable, createFrameInterval, locateFrames } from './clip-table.ts';
import { readBoundPose } from './skeleton-binding.ts';

export type PoseComponents = ComponentAccess<'Transform' | 'Animation' | 'BoundSkeleton' | 'PoseSnapshot'>;

const matrix = new Matrix4();
const frames = createFrameInterval();

/** Returns each node's model-space matrix in the character's current pose. The next call overwrites the result. */
export function evaluateNodeMatrices(
  { Transform, Animation, BoundSkeleton, PoseSnapshot }: PoseComponents,
  { data, clipTable, scratch }: CrowdAsset,
  entityIndex: number,
): Float32Array {
  const { nodeMatrices, pose, outgoingPose } = scratch;
  if (Animation.poseSource[entityIndex] === PoseSource.external) {
    const worldToModel = getWorldMatrix(matrix, Transform, entityIndex).invert();
    readBoundPose(nodeMatrices, data.rig, BoundSkeleton.binding[entityIndex] as SkeletonBinding, worldToModel);
    return nodeMatrices;
  }
  sampleClip(pose, clipTable, Animation.clip, Animation.time, entityIndex);
  if (Animation.fade[entityIndex] > 0) {
    const outgoing =
      PoseSnapshot.localTransforms[entityIndex] ??
      sampleClip(outgoingPose, clipTable, Animation.fromClip, Animation.fromTime, entityIndex);
    blendPoses(pose, pose, 0, outgoing, 0, Animation.fade[entityIndex]);
  }
  computeNodeMatrices(nodeMatrices, data.rig, pose);
  return nodeMatrices;
}

function sampleClip(
  target: Float32Array,
  clipTable: ClipTable,
  clips: Int16Array,
  times: Float32Array,
  entityIndex: number,
): Float32Array {
  const { start, end, weight } = locateFrames(frames, clipTable, clips, times, entityIndex);
  const { localTransforms } = clipTable.clips[clips[entityIndex] + 1];
  blendPoses(target, localTransforms, start * target.length, localTransforms, end * target.length, weight);
  return target;
}

/** Writes the character's joint matrices and morph weights at `offset`, in the layout of the pose buffer. */
export function writePose(
  target: Float32Array,
  offset: number,
  components: PoseComponents,
  asset: CrowdAsset,
  entityIndex: number,
): void {
  const { poseSource, clip, time, fade, fromClip, fromTime } = components.Animation;
  const { rig } = asset.data;
  computeJointMatrices(target, offset, rig, evaluateNodeMatrices(components, asset, entityIndex));
  target.fill(0, offset + rig.jointNodes.length * AFFINE_SIZE, offset + asset.morphLayout.poseTexelCount * 4);
  if (poseSource[entityIndex] === PoseSource.external) {
    writeBoundMorphWeights(target, offset, asset, components.BoundSkeleton.binding[entityIndex] as SkeletonBinding);
    return;
  }
  addClipMorphWeights(target, offset, asset, clip, time, entityIndex, 1 - fade[entityIndex]);
  if (fade[entityIndex] > 0) {
    addClipMorphWeights(target, offset, asset, fromClip, fromTime, entityIndex, fade[entityIndex]);
  }
}

/** A pose stores each morph channel's weight relative to its rest weight. */
function writeBoundMorphWeights(
  target: Float32Array,
  offset: number,
  { data, morphLayout }: CrowdAsset,
  { morphChannels }: SkeletonBinding,
): void {
  for (let channel = 0; channel < morphChannels.length; channel++) {
    const { weights, index } = morphChannels[channel];
    if (!weights) continue;
    target[offset + morphLayout.channelOffsets[channel]] = weights[index] - data.morphChannels[channel].restWeight;
  }
}

function addClipMorphWeights(
  target: Float32Array,
  offset: number,
  { clipTable, morphLayout: { channelOffsets } }: CrowdAsset,
  clips: Int16Array,
  times: Float32Array,
  entityIndex: number,
  clipWeight: number,
): void {
  const { morphWeights } = clipTable.clips[clips[entityIndex] + 1];
  if (!morphWeights) return;
  const { start, end, weight } = locateFrames(frames, clipTable, clips, times, entityIndex);
  for (let channel = 0; channel < channelOffsets.length; channel++) {
    const previous = morphWeights[start * channelOffsets.length + channel];
    const next = morphWeights[end * channelOffsets.length + channel];
    target[offset + channelOffsets[channel]] += (previous + (next - previous) * weight) * clipWeight;
  }
}

/** Returns the character's current pose as local transforms, for a cross-fade to start from. */
export function createPoseSnapshot(components: PoseComponents, asset: CrowdAsset, entityIndex: number): Float32Array {
  const { parents } = asset.data.rig;
  const nodeMatrices = evaluateNodeMatrices(components, asset, entityIndex);
  const snapshot = new Float32Array(parents.length * TRS_SIZE);
  const [parent, position, quaternion, scale] = [new Matrix4(), new Vector3(), new Quaternion(), new Vector3()];
  for (let node = 0; node < parents.length; node++) {
    readAffine(matrix, nodeMatrices, node * AFFINE_SIZE);
    if (parents[node] >= 0) matrix.premultiply(readAffine(parent, nodeMatrices, parents[node] * AFFINE_SIZE).invert());
    const offset = node * TRS_SIZE;
    // A singular or NaN matrix has no decomposition: store a zero scale and the identity rotation.
    if (!(Math.abs(matrix.determinant()) > 0)) {
      snapshot[offset + 6] = 1;
      continue;
    }
    matrix.decompose(position, quaternion, scale);
    position.toArray(snapshot, offset);
    quaternion.toArray(snapshot, offset + 3);
    scale.toArray(snapshot, offset + 7);
  }
  return snapshot;
}
