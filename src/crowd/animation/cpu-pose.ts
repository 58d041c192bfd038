import type { ComponentAccess } from '../../components/index.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import type { CrowdAsset } from '../asset.ts';
import { compactMorphWeights } from '../outfit/morph-layout.ts';
import { allocateTexels } from '../texture-buffer.ts';
import { type PoseComponents, writePose } from './pose-evaluation.ts';

/** The characters whose pose was evaluated on the CPU in this frame, and appended to the pose buffer. */
export interface CpuPoseList {
  entityIndices: Uint32Array;
  count: number;
}

export type CpuPoseComponents = PoseComponents & ComponentAccess<never, 'Animation'>;

export function createCpuPoseList(): CpuPoseList {
  return { entityIndices: new Uint32Array(16), count: 0 };
}

/** Returns the address of the character's CPU pose in the pose buffer. It is evaluated at most once per frame. */
export function ensureCpuPose(
  cpuPoses: CpuPoseList,
  components: CpuPoseComponents,
  asset: CrowdAsset,
  entityIndex: number,
): number {
  const { cpuPoseAddress } = components.Animation;
  if (cpuPoseAddress[entityIndex] === 0) {
    const { poses } = asset.clipTable;
    cpuPoseAddress[entityIndex] = allocateTexels(poses, asset.morphLayout.poseTexelCount);
    writePose(poses.floats, cpuPoseAddress[entityIndex] * 4, components, asset, entityIndex);
    compactMorphWeights(poses, cpuPoseAddress[entityIndex], asset.morphLayout);
    cpuPoses.entityIndices = ensureCapacity(cpuPoses.entityIndices, cpuPoses.count + 1);
    cpuPoses.entityIndices[cpuPoses.count++] = entityIndex;
  }
  return cpuPoseAddress[entityIndex];
}

export function clearCpuPoses(
  cpuPoses: CpuPoseList,
  { Animation }: ComponentAccess<never, 'Animation'>,
  { clipTable }: CrowdAsset,
): void {
  while (cpuPoses.count > 0) Animation.cpuPoseAddress[cpuPoses.entityIndices[--cpuPoses.count]] = 0;
  clipTable.poses.texelCount = clipTable.bakedTexelCount;
}
