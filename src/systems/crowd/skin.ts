import { PoseSource } from '../../components/character.ts';
import { clearCpuPoses, ensureCpuPose } from '../../crowd/animation/cpu-pose.ts';
import { defineSystem } from './state.ts';

/**
 * Evaluates the poses of visible characters that the baked frames cannot supply: bound skeletons, fades from a
 * snapshot, and cross-fades at per-part LODs. The vertex shader reads other poses directly from the baked frames,
 * unless `batchCrowd` finds that the error of doing so would be visible.
 */
export const skin = defineSystem(
  { name: 'skin', reads: ['LODState', 'Transform', 'BoundSkeleton', 'PoseSnapshot'], writes: ['Animation'] },
  (components, { resources: { asset, cpuPoses, view } }) => {
    const { visible, level } = components.LODState;
    const { poseSource, fade } = components.Animation;
    const { visibleIndices, visibleCount } = view;
    const { clips } = PoseSource;
    clearCpuPoses(cpuPoses, components, asset);

    for (let i = 0; i < visibleCount; i++) {
      const entityIndex = visibleIndices[i];
      const needsCpuPose =
        poseSource[entityIndex] !== clips || (fade[entityIndex] > 0 && level[entityIndex] < asset.firstMergedLod);
      if (needsCpuPose && visible[entityIndex]) ensureCpuPose(cpuPoses, components, asset, entityIndex);
    }
  },
);
