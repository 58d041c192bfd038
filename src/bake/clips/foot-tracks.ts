import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { SampledClip } from '../clip-types.ts';
import { type DetectedFoot, findLowestPoint } from './feet.ts';
import { computeMedian, getDeltaXZ, transformPoint, type Vector3, type VectorXZ } from './geometry.ts';
import { forEachFrame, type SkeletonProxy } from './skeleton-proxy.ts';

/** The state of one foot in one frame. */
export interface FootFrame {
  /** Height of the foot's lowest point. */
  height: number;
  /** Velocity of that point, by backward difference. */
  velocity: VectorXZ;
  /** Center of the sole. */
  position: Vector3;
  heading: number;
}

/** Indexed by foot, then by frame. */
export type FootTracks = FootFrame[][];

export async function trackFeet(
  proxy: SkeletonProxy,
  feet: DetectedFoot[],
  clip: SampledClip,
  slicer: TimeSlicer,
): Promise<FootTracks> {
  const { rig, extremePoints } = proxy;
  const tracks: FootTracks = feet.map(() => []);
  const frameRate = clip.duration > 0 ? (clip.frameCount - 1) / clip.duration : 0;
  const previousJoints = new Float32Array(rig.inverseBindMatrices.length);
  await forEachFrame(rig, clip, slicer, ({ nodes, joints }) => {
    for (const [footIndex, foot] of feet.entries()) {
      const { joint, offset, y } = foot.joints
        .map((footJoint) => ({ joint: footJoint, ...findLowestPoint(proxy, joints, footJoint) }))
        .reduce((lowest, point) => (point.y < lowest.y ? point : lowest));
      const [dx, dz] = getDeltaXZ(
        transformPoint(previousJoints, joint, extremePoints[joint], offset),
        transformPoint(joints, joint, extremePoints[joint], offset),
      );
      const position = transformPoint(nodes, foot.node, foot.soleCenter);
      const heading = Math.atan2(...getDeltaXZ(position, transformPoint(nodes, foot.node, foot.toePosition)));
      tracks[footIndex].push({ height: y, velocity: [dx * frameRate, dz * frameRate], position, heading });
    }
    previousJoints.set(joints);
  });
  for (const track of tracks) track[0].velocity = track[1].velocity;
  return tracks;
}

const getMinHeight = (track: FootFrame[]) => track.reduce((min, { height }) => Math.min(min, height), Infinity);

/** Returns the lower median, over clips, of the lowest foot height. */
export const estimateGroundHeight = (clipTracks: FootTracks[]) =>
  -computeMedian(clipTracks.map((tracks) => -Math.min(...tracks.map(getMinHeight))));
