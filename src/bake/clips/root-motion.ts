import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { SampledClip } from '../clip-types.ts';
import { TRS_SIZE } from '../pose.ts';
import type { Rig } from '../types.ts';
import {
  computeMedian,
  computeMedianXZ,
  dotXZ,
  getDeltaXZ,
  getDistanceXZ,
  getLengthXZ,
  getNodePosition,
  inverseTransformVector,
  type Vector3,
  type VectorXZ,
} from './geometry.ts';
import { getFramePhases } from './sample.ts';
import { evaluateFrame, type SkeletonProxy } from './skeleton-proxy.ts';

/** Fractions of the character's height. */
const MIN_ROOT_MOTION = 0.02;
const MAX_IN_PLACE_DISPLACEMENT = 0.1;
/** One joint in this many may be stationary during root motion, such as a root that has a stray skin weight. */
const JOINTS_PER_OUTLIER = 20;
/** A node follows the root motion if it is within this fraction of it. */
const ROOT_MOTION_TOLERANCE = 0.5;

/** Returns the displacement of each node from the first frame to the last. */
function computeNodeDisplacements(rig: Rig, clip: SampledClip): VectorXZ[] {
  const [first, last] = [0, clip.frameCount - 1].map((frame) => evaluateFrame(rig, clip.localTransforms, frame).nodes);
  return Array.from(rig.parents, (_, node) => getDeltaXZ(getNodePosition(first, node), getNodePosition(last, node)));
}

function computeJointDisplacements(rig: Rig, clip: SampledClip): VectorXZ[] {
  const displacements = computeNodeDisplacements(rig, clip);
  return Array.from(rig.jointNodes, (node) => displacements[node]);
}

/** True if most joints end near their start, as in a cycle that plays in place. */
export function isInPlace({ rig, restHeight }: SkeletonProxy, clip: SampledClip): boolean {
  return computeMedian(computeJointDisplacements(rig, clip).map(getLengthXZ)) < MAX_IN_PLACE_DISPLACEMENT * restHeight;
}

/** Returns the displacement of the whole character, or null if part of it stays behind, as in a bow or a fall. */
export function findRootMotion({ rig, restHeight }: SkeletonProxy, clip: SampledClip): VectorXZ | null {
  const displacements = computeJointDisplacements(rig, clip);
  const median = computeMedianXZ(displacements);
  const length = getLengthXZ(median);
  if (length < MIN_ROOT_MOTION * restHeight) return null;
  const fractions = displacements
    .map((displacement) => dotXZ(displacement, median) / length ** 2)
    .sort((a, b) => a - b);
  return fractions[Math.floor(fractions.length / JOINTS_PER_OUTLIER)] > 1 - ROOT_MOTION_TOLERANCE ? median : null;
}

/**
 * Subtracts `rootMotion`, at a constant velocity, from the topmost nodes that follow it. Sway and surge remain, so a
 * character that moves at a constant speed reproduces the original clip.
 */
export async function removeRootMotion(
  rig: Rig,
  clip: SampledClip,
  rootMotion: VectorXZ,
  slicer: TimeSlicer,
): Promise<SampledClip> {
  const { parents } = rig;
  const displacements = computeNodeDisplacements(rig, clip);
  const maxDistance = getLengthXZ(rootMotion) * ROOT_MOTION_TOLERANCE;
  const motionRoots: number[] = [];
  const isMoving = new Uint8Array(parents.length);
  for (const [node, parent] of parents.entries()) {
    isMoving[node] = isMoving[parent] ?? 0;
    if (isMoving[node] || getDistanceXZ(displacements[node], rootMotion) > maxDistance) continue;
    isMoving[node] = 1;
    motionRoots.push(node);
  }
  const localTransforms = clip.localTransforms.slice();
  const pose = evaluateFrame(rig, rig.restPose);
  for (const [frame, phase] of getFramePhases(clip).entries()) {
    await slicer.yieldIfNeeded();
    const { nodes } = evaluateFrame(rig, clip.localTransforms, frame, pose);
    const delta: Vector3 = [rootMotion[0] * phase, 0, rootMotion[1] * phase];
    for (const node of motionRoots) {
      const localDelta = parents[node] < 0 ? delta : inverseTransformVector(nodes, parents[node], delta);
      const offset = (frame * parents.length + node) * TRS_SIZE;
      for (let axis = 0; axis < 3; axis++) localTransforms[offset + axis] -= localDelta[axis];
    }
  }
  return { ...clip, localTransforms };
}
