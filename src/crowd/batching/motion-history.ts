import { Vector3 } from 'three';
import type { ComponentAccess } from '../../components/index.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import { markDirty, type TextureBuffer } from '../texture-buffer.ts';
import type { MotionHistory, View } from '../view.ts';
import { InstanceData } from './instance-data.ts';

// The layout of an entry of `MotionHistory.words`. The words before RENDER_NUMBER are those of `InstanceData`.
const RENDER_NUMBER = InstanceData.entityIndex - InstanceData.previous;
const NEXT_POSE = InstanceData.previousNextPose - InstanceData.previous;
const ENTRY_SIZE = InstanceData.motionSize - InstanceData.previous;

/** Invalidates the view, so that its next fill reserves the `previous` block in each instance. */
export function enableMotionHistory(view: View): void {
  if (view.motion) return;
  view.motion = { words: new Uint32Array(0), renderNumber: 1, origin: new Vector3() };
  view.frameIndex = -1;
}

/** Writes each instance's transform and pose in the view's previous render, and records the current ones. */
export function writePreviousFrameData(
  instanceData: TextureBuffer,
  view: View,
  { Transform: { scale }, Animation: { cpuPoseAddress } }: ComponentAccess<'Transform' | 'Animation'>,
): void {
  const motion = view.motion as MotionHistory;
  const { words, floats } = instanceData;
  motion.words = ensureCapacity(motion.words, cpuPoseAddress.length * ENTRY_SIZE);
  const history = motion.words;
  const originShift = motion.origin.sub(view.origin);

  let instanceCount = 0;
  for (let lod = 0; lod < view.characterCounts.length; lod++) instanceCount += view.characterCounts[lod];

  for (let i = 0; i < instanceCount; i++) {
    const current = view.instanceDataAddress * 4 + i * InstanceData.motionSize;
    const previous = current + InstanceData.previous;
    const entityIndex = words[current + InstanceData.entityIndex];
    const entry = entityIndex * ENTRY_SIZE;
    const wasVisible = history[entry + RENDER_NUMBER] === motion.renderNumber;
    for (let j = 0; j < RENDER_NUMBER; j++) {
      words[previous + j] = wasVisible ? history[entry + j] : words[current + j];
      history[entry + j] = words[current + j];
    }
    words[previous + NEXT_POSE] = history[entry + NEXT_POSE];
    if (wasVisible) {
      const mirrorSign = Math.sign(scale[entityIndex * 3] * scale[entityIndex * 3 + 1] * scale[entityIndex * 3 + 2]);
      floats[previous] += originShift.x * mirrorSign;
      floats[previous + 1] += originShift.y;
      floats[previous + 2] += originShift.z;
    }
    if (!wasVisible || words[previous + InstanceData.pose] === 0) {
      words[previous + InstanceData.pose] = words[current + InstanceData.pose];
      words[previous + NEXT_POSE] = words[current + InstanceData.nextPose];
    }
    // A CPU pose is overwritten in the next frame, so its address cannot be kept.
    if (cpuPoseAddress[entityIndex] !== 0) history[entry + InstanceData.pose] = 0;
    history[entry + NEXT_POSE] = words[current + InstanceData.nextPose];
    history[entry + RENDER_NUMBER] = motion.renderNumber + 1;
  }
  writeMirroredPreviousData(instanceData, view, instanceCount);
  motion.renderNumber++;
  motion.origin.copy(view.origin);
  markDirty(instanceData, view.instanceDataAddress, view.instanceDataLength);
}

/**
 * The instances of the parts that clips mirror follow those of the `characterCount` characters, in the same order. Each
 * takes the previous data of its character's instance, mirrored in X.
 */
function writeMirroredPreviousData({ words, floats }: TextureBuffer, view: View, characterCount: number): void {
  const { motionSize, previous, entityIndex, position, quaternion } = InstanceData;
  const end = (view.instanceDataAddress + view.instanceDataLength) * 4;
  let source = view.instanceDataAddress * 4;
  for (let target = source + characterCount * motionSize; target < end; target += motionSize) {
    while (words[source + entityIndex] !== words[target + entityIndex]) source += motionSize;
    words.copyWithin(target + previous, source + previous, source + motionSize);
    floats[target + previous + position] *= -1;
    // Negates the SNORM16 values y and z.
    const xy = words[target + previous + quaternion];
    const zw = words[target + previous + quaternion + 1];
    words[target + previous + quaternion] = (xy & 0xffff) | (-(xy >> 16) << 16);
    words[target + previous + quaternion + 1] = (-zw & 0xffff) | (zw & ~0xffff);
  }
}
