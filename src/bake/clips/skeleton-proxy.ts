import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { SampledClip } from '../clip-types.ts';
import { AFFINE_SIZE, computeJointMatrices, computeNodeMatrices, TRS_SIZE } from '../pose.ts';
import type { Rig, SourcePrimitive } from '../types.ts';
import { type BoundsProxy, createBoundsProxy } from './bounds.ts';
import { type Box, createEmptyBox, expandBox, type PartGeometry, transformComponent } from './geometry.ts';
import { createSurfaceProbes, type SurfaceProbes } from './probes.ts';
import { measureBody } from './size.ts';

/** A character reduced to a few points per joint, so that clip analysis need not skin every vertex in every frame. */
export interface SkeletonProxy {
  rig: Rig;
  primitives: SourcePrimitive[];
  /** See `BodySize`. */
  restHeight: number;
  height: number;
  /** Per joint: the corners of a bind-pose box around all vertices that it influences. */
  jointBoxes: Float32Array[];
  /** Per joint: the extreme vertices in 26 directions, among those whose dominant joint it is. Empty outside the body. */
  extremePoints: Float32Array[];
  boundsProxy: BoundsProxy;
  probes: SurfaceProbes;
}

/** The affine matrices of one frame: model-space transforms of the nodes, and skinning matrices of the joints. */
export interface PoseMatrices {
  nodes: Float32Array;
  joints: Float32Array;
}

/** Floats per entry of `jointBoxes`: eight corners. */
export const BOX_SIZE = 8 * 3;

/** The 13 axes of a 26-DOP: toward the faces, edges and corners of a cube. */
const DOP_AXES = [
  1, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, -1, 0, 1, 0, 1, 1, 0, -1, 0, 1, 1, 0, 1, -1, 1, 1, 1, 1, 1, -1, 1, -1, 1, 1,
  -1, -1,
];
const DOP_AXIS_COUNT = DOP_AXES.length / 3;
const FRAMES_PER_YIELD = 16;

/** Returns one component of a skinned vertex position. */
export function skinVertexComponent(
  jointMatrices: Float32Array,
  { positions, joints, weights }: SourcePrimitive,
  vertex: number,
  axis: number,
): number {
  let sum = 0;
  for (let i = vertex * 4; i < vertex * 4 + 4 && weights[i] > 0; i++) {
    sum += weights[i] * transformComponent(jointMatrices, joints[i], axis, positions, vertex * 3);
  }
  return sum;
}

/** Computes the matrices of one frame of `localTransforms`, in `target` if there is one. */
export function evaluateFrame(rig: Rig, localTransforms: Float32Array, frame = 0, target?: PoseMatrices): PoseMatrices {
  const pose = target ?? {
    nodes: new Float32Array(rig.parents.length * AFFINE_SIZE),
    joints: new Float32Array(rig.inverseBindMatrices.length),
  };
  computeNodeMatrices(pose.nodes, rig, localTransforms, frame * rig.parents.length * TRS_SIZE);
  computeJointMatrices(pose.joints, 0, rig, pose.nodes);
  return pose;
}

/** Calls `visit` for each frame in order. `pose` is overwritten between calls. */
export async function forEachFrame(
  rig: Rig,
  clip: SampledClip,
  slicer: TimeSlicer,
  visit: (pose: PoseMatrices, frame: number) => void,
): Promise<void> {
  let pose: PoseMatrices | undefined;
  for (let frame = 0; frame < clip.frameCount; frame++) {
    if (frame % FRAMES_PER_YIELD === 0) await slicer.yieldIfNeeded();
    pose = evaluateFrame(rig, clip.localTransforms, frame, pose);
    visit(pose, frame);
  }
}

/** Throws if the parts have no extent, or one that is not finite. */
export async function createSkeletonProxy(rig: Rig, parts: PartGeometry[], slicer: TimeSlicer): Promise<SkeletonProxy> {
  const primitives = parts.flatMap((part) => part.primitives);
  const restMatrices = evaluateFrame(rig, rig.restPose).joints;
  const allocatePerJoint = (length: number, value: number) =>
    Array.from(rig.jointNodes, () => new Float32Array(length).fill(value));
  const bindBoxes = Array.from(rig.jointNodes, createEmptyBox);
  const restBoxes = Array.from(rig.jointNodes, createEmptyBox);
  const maxProjections = allocatePerJoint(DOP_AXIS_COUNT * 2, -Infinity);
  const extremePoints = allocatePerJoint(DOP_AXIS_COUNT * 2 * 3, 0);

  for (const primitive of primitives) {
    const { positions, joints, weights } = primitive;
    await slicer.forEachChunk(positions.length / 3, (start, end) => {
      for (let vertex = start; vertex < end; vertex++) {
        const offset = vertex * 3;
        const dominantJoint = joints[vertex * 4];
        for (let axis = 0; axis < 3; axis++) {
          expandBox(restBoxes[dominantJoint], axis, skinVertexComponent(restMatrices, primitive, vertex, axis));
          for (let i = vertex * 4; i < vertex * 4 + 4 && weights[i] > 0; i++)
            expandBox(bindBoxes[joints[i]], axis, positions[offset + axis]);
        }
        updateExtremePoints(extremePoints[dominantJoint], maxProjections[dominantJoint], positions, offset);
      }
    });
  }

  const { bodyJoints, restHeight, height } = measureBody(restBoxes, bindBoxes);
  return {
    rig,
    primitives,
    restHeight,
    height,
    jointBoxes: bindBoxes.map(createBoxCorners),
    extremePoints: extremePoints.map((points, joint) => (bodyJoints.includes(joint) ? points : new Float32Array(0))),
    boundsProxy: await createBoundsProxy(parts, bindBoxes, bodyJoints[0], height, slicer),
    probes: await createSurfaceProbes(parts, slicer),
  };
}

/** Stores the point at `positions[offset]` for each signed DOP axis along which it is the new maximum. */
function updateExtremePoints(
  points: Float32Array,
  maxProjections: Float32Array,
  positions: Float32Array,
  offset: number,
): void {
  for (let i = 0; i < DOP_AXIS_COUNT; i++) {
    let projection =
      DOP_AXES[i * 3] * positions[offset] +
      DOP_AXES[i * 3 + 1] * positions[offset + 1] +
      DOP_AXES[i * 3 + 2] * positions[offset + 2];
    for (let direction = i * 2; direction < i * 2 + 2; direction++, projection = -projection) {
      if (projection <= maxProjections[direction]) continue;
      maxProjections[direction] = projection;
      for (let axis = 0; axis < 3; axis++) points[direction * 3 + axis] = positions[offset + axis];
    }
  }
}

const createBoxCorners = ({ min, max }: Box) =>
  Float32Array.from({ length: BOX_SIZE }, (_, i) => {
    const [corner, axis] = [Math.floor(i / 3), i % 3];
    return (corner >> axis) & 1 ? max[axis] : min[axis];
  });
