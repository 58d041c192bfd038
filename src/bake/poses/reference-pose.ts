import { AFFINE_SIZE, computeNodeMatrices, TRS_SIZE } from '../pose.ts';
import type { ClipFrames, Rig } from '../types.ts';
import { evaluatePoses, listFrameTransforms } from './frames.ts';

/** A transform is collapsed if its scale is at most this fraction of its largest one in any frame. */
export const COLLAPSED_SCALE_RATIO = 0.2;
/** A node is parked if it is more millimeters from its parent, and a clip brings it at least twice as near. */
const MIN_PARKED_DISTANCE = 1700;
const SCALE_OFFSET = 7;

const getVolumeScale = (trs: Float32Array, offset: number) =>
  Math.abs(trs[offset + SCALE_OFFSET] * trs[offset + SCALE_OFFSET + 1] * trs[offset + SCALE_OFFSET + 2]);

const getSquaredDistance = (trs: Float32Array, offset: number) =>
  trs[offset] ** 2 + trs[offset + 1] ** 2 + trs[offset + 2] ** 2;

/**
 * Returns the joint matrices of a pose that shows every part where it is worn: the rest pose, in which each collapsed
 * or parked node has its local transform from the frame that shows it best. Returns null if there is no such node.
 */
export function createReferencePose(rig: Rig, clips: ClipFrames[], unitsPerMillimeter: number): Float32Array | null {
  const { parents, restPose } = rig;
  const frames = listFrameTransforms(rig, clips);
  const nodeMatrices = new Float32Array(parents.length * AFFINE_SIZE);
  computeNodeMatrices(nodeMatrices, rig, restPose);
  const getPosition = (node: number) => [3, 7, 11].map((k) => (node < 0 ? 0 : nodeMatrices[node * AFFINE_SIZE + k]));

  const pose = restPose.slice();
  for (let node = 0, offset = 0; node < parents.length; node++, offset += TRS_SIZE) {
    let [largest, nearest] = [restPose, restPose];
    for (const frame of frames) {
      if (getVolumeScale(frame, offset) > getVolumeScale(largest, offset)) largest = frame;
      if (getSquaredDistance(frame, offset) < getSquaredDistance(nearest, offset)) nearest = frame;
    }
    const parentPosition = getPosition(parents[node]);
    const isParked =
      Math.hypot(...getPosition(node).map((value, k) => value - parentPosition[k])) >
        MIN_PARKED_DISTANCE * unitsPerMillimeter &&
      getSquaredDistance(nearest, offset) * 4 < getSquaredDistance(restPose, offset);
    const isCollapsed =
      getVolumeScale(restPose, offset) <= getVolumeScale(largest, offset) * COLLAPSED_SCALE_RATIO ** 3;
    if (isParked || isCollapsed)
      pose.set((isCollapsed ? largest : nearest).subarray(offset, offset + TRS_SIZE), offset);
    // No clip shows this node, but the application or a clip that is added later may.
    for (let i = offset + SCALE_OFFSET; i < offset + TRS_SIZE; i++) pose[i] ||= 1;
  }
  return pose.every((value, i) => value === restPose[i]) ? null : evaluatePoses(rig, [pose])[0];
}
