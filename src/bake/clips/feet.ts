/** Detects feet from geometry and motion alone, so any number of them is supported and bone names are irrelevant. */
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { Foot, SampledClip } from '../clip-types.ts';
import { TRS_SIZE } from '../pose.ts';
import type { Rig } from '../types.ts';
import {
  clampLengthXZ,
  computeMedianXZ,
  getDeltaXZ,
  getNodePosition,
  inverseTransformVector,
  sumXZ,
  transformComponent,
  type Vector3,
  type VectorXZ,
} from './geometry.ts';
import { evaluateFrame, type PoseMatrices, type SkeletonProxy, skinVertexComponent } from './skeleton-proxy.ts';
import { computeBoundingRectangle, fitSole, type SoleRectangle } from './sole.ts';

export interface DetectedFoot extends Foot {
  /** The joints that move it, ancestors first. */
  joints: number[];
}

const STANCES_PER_CLIP = 12;
/** A foot joint is grounded in at least this fraction as many stances as the most often grounded joint. */
const MIN_GROUNDED_RATIO = 0.3;
/** A node is animated if a quaternion component differs from the rest pose by more than this. */
const ROTATION_EPSILON = 0.01;

// Fractions of the character's height.
/** A joint is grounded if it reaches this close to the character's lowest point. */
const GROUND_TOLERANCE = 0.02;
const SOLE_THICKNESS = 0.03;
const MIN_SOLE_SIZE = 0.02;
const MAX_ANKLE_HEIGHT = 0.2;
/** Per second. Slower clips do not indicate a walking direction. */
const MIN_WALKING_SPEED = 0.15;

/** A candidate is rejected if its pivot is higher than both multiples: of `MAX_ANKLE_HEIGHT`, and of a typical pivot. */
const MAX_PIVOT_HEIGHT_SCALES = { ankle: 1.25, typical: 3 };
/** Weights of the evidence for the forward direction. The toe offset, in sole lengths, is multiplied by its gain first. */
const FORWARD_WEIGHTS = { walking: 1, toeOffset: 0.8, toeOffsetGain: 4, positiveZ: 0.5 };

/** One sampled frame. */
interface Stance {
  clip: SampledClip;
  frame: number;
  groundedJoints: number[];
  /** Velocity of the lowest joint, relative to the whole character. */
  groundVelocity: VectorXZ;
}

interface FootCandidate extends SoleRectangle {
  joints: number[];
  node: number;
  solePoints: Vector3[];
  nodePosition: Vector3;
  /** Position of the nearest animated ancestor, or of the node itself. */
  pivot: Vector3;
}

/** Returns the offset in `extremePoints[joint]` and the height of the lowest point, or -1 and Infinity if there is none. */
export function findLowestPoint(
  { extremePoints }: SkeletonProxy,
  jointMatrices: Float32Array,
  joint: number,
): { offset: number; y: number } {
  const points = extremePoints[joint];
  const lowest = { offset: -1, y: Infinity };
  for (let offset = 0; offset < points.length; offset += 3) {
    const y = transformComponent(jointMatrices, joint, 1, points, offset);
    if (y < lowest.y) Object.assign(lowest, { offset, y });
  }
  return lowest;
}

/** Finds the joints that the character usually stands on in `clips`, of which the first is the rest pose. */
export async function findFeet(
  proxy: SkeletonProxy,
  clips: SampledClip[],
  slicer: TimeSlicer,
): Promise<DetectedFoot[]> {
  const { rig, restHeight: height } = proxy;
  const stances = await sampleStances(proxy, clips, slicer);
  const groundedCounts = proxy.extremePoints.map(() => 0);
  for (const { groundedJoints } of stances) for (const joint of groundedJoints) groundedCounts[joint]++;
  const minCount = MIN_GROUNDED_RATIO * Math.max(...groundedCounts);
  const supportJoints = groundedCounts.flatMap((count, joint) => (count >= minCount ? [joint] : []));

  // The feet are flat in the stance where the most support joints are grounded.
  const scores = stances.map(
    ({ groundedJoints }) => groundedJoints.filter((joint) => groundedCounts[joint] >= minCount).length,
  );
  const { clip, frame } = stances[scores.indexOf(Math.max(...scores))];
  const pose = evaluateFrame(rig, clip.localTransforms, frame);

  const candidates: FootCandidate[] = [];
  const jointGroups = groupFootJoints(proxy, supportJoints, pose);
  for (const [group, solePoints] of (await collectSolePoints(proxy, jointGroups, pose.joints, slicer)).entries()) {
    const joints = jointGroups[group];
    const node = rig.jointNodes[joints[0]];
    if (solePoints.length === 0) continue;
    const nodePosition = getNodePosition(pose.nodes, node);
    const pivot = getNodePosition(pose.nodes, findPivotNode(rig, node, stances));
    candidates.push({ joints, node, solePoints, nodePosition, pivot, ...computeBoundingRectangle(solePoints, 0) });
  }
  const accepted = filterCandidates(candidates, height);
  const forwardHeading = estimateForwardHeading(accepted, stances, height);

  const feet: DetectedFoot[] = [];
  for (const { joints, node, solePoints, nodePosition } of accepted) {
    await slicer.yieldIfNeeded();
    const sole = fitSole(solePoints, forwardHeading);
    const { center, heading } = sole;
    const [length, width] = [sole.length, sole.width].map((size) => Math.max(size, MIN_SOLE_SIZE * height));
    const toe: Vector3 = [
      center[0] + (Math.sin(heading) * length) / 2,
      center[1],
      center[2] + (Math.cos(heading) * length) / 2,
    ];
    const toLocalSpace = (point: Vector3) =>
      inverseTransformVector(pose.nodes, node, point.map((value, axis) => value - nodePosition[axis]) as Vector3);
    feet.push({ joints, node, soleCenter: toLocalSpace(center), toePosition: toLocalSpace(toe), length, width });
  }
  return feet;
}

async function sampleStances(proxy: SkeletonProxy, clips: SampledClip[], slicer: TimeSlicer): Promise<Stance[]> {
  const { rig, extremePoints, restHeight: height } = proxy;
  const stances: Stance[] = [];
  for (const clip of clips) {
    const frameRate = (clip.frameCount - 1) / (clip.duration || 1);
    for (let i = 0; i < STANCES_PER_CLIP; i++) {
      await slicer.yieldIfNeeded();
      const frame = Math.floor((i / STANCES_PER_CLIP) * (clip.frameCount - 1));
      const pose = evaluateFrame(rig, clip.localTransforms, frame);
      const nextPose = evaluateFrame(rig, clip.localTransforms, frame + 1);
      const jointHeights = extremePoints.map((_, joint) => findLowestPoint(proxy, pose.joints, joint).y);
      const minHeight = Math.min(...jointHeights);
      const deltas = Array.from(rig.jointNodes, (node) =>
        getDeltaXZ(getNodePosition(pose.nodes, node), getNodePosition(nextPose.nodes, node)),
      );
      const medianDelta = computeMedianXZ(deltas);
      const lowestDelta = deltas[jointHeights.indexOf(minHeight)] ?? medianDelta;
      stances.push({
        clip,
        frame,
        groundVelocity: lowestDelta.map((value, axis) => (value - medianDelta[axis]) * frameRate) as VectorXZ,
        groundedJoints: jointHeights.flatMap((y, joint) => (y < minHeight + GROUND_TOLERANCE * height ? [joint] : [])),
      });
    }
  }
  return stances;
}

/** Groups `supportJoints` by ancestry, so that each group is an ankle and its toes. */
function groupFootJoints(proxy: SkeletonProxy, supportJoints: number[], pose: PoseMatrices): number[][] {
  const { parents, jointNodes } = proxy.rig;
  const isInSubtree = (root: number, node: number): boolean =>
    node >= root && (node === root || isInSubtree(root, parents[node]));
  const isAncestorOrSelf = (ancestor: number, joint: number) => isInSubtree(jointNodes[ancestor], jointNodes[joint]);
  const isLeg = (joint: number) =>
    getNodePosition(pose.nodes, jointNodes[joint])[1] - findLowestPoint(proxy, pose.joints, joint).y >
      MAX_ANKLE_HEIGHT * proxy.restHeight &&
    supportJoints.some((other) => jointNodes[other] !== jointNodes[joint] && isAncestorOrSelf(joint, other));

  const footJoints = supportJoints.filter((joint) => !isLeg(joint)).sort((a, b) => jointNodes[a] - jointNodes[b]);
  const groups: number[][] = [];
  for (const joint of footJoints) {
    const group = groups.find((members) => members.some((other) => isAncestorOrSelf(other, joint)));
    if (group) group.push(joint);
    else groups.push([joint]);
  }
  return groups;
}

/** Returns `node` or its nearest ancestor whose rotation is animated, or else the root. */
function findPivotNode({ parents, restPose }: Rig, node: number, stances: Stance[]): number {
  const isRotated = (offset: number) =>
    stances.some(({ clip, frame }) =>
      [3, 4, 5].some(
        (k) =>
          Math.abs(clip.localTransforms[frame * restPose.length + offset + k] - restPose[offset + k]) >
          ROTATION_EPSILON,
      ),
    );
  let pivot = node;
  while (parents[pivot] >= 0 && !isRotated(pivot * TRS_SIZE)) pivot = parents[pivot];
  return pivot;
}

/** Rejects a cape, which pivots far above any ankle, and a shoe or shin whose center lies within a larger sole. */
function filterCandidates(candidates: FootCandidate[], height: number): FootCandidate[] {
  const getPivotHeight = ({ pivot, center }: FootCandidate) => pivot[1] - center[1];
  const [, typicalPivotHeight = Infinity] = candidates.map(getPivotHeight).sort((a, b) => a - b);
  const { ankle, typical } = MAX_PIVOT_HEIGHT_SCALES;
  const maxPivotHeight = Math.max(ankle * MAX_ANKLE_HEIGHT * height, typical * typicalPivotHeight);
  const lowCandidates = candidates.filter((candidate) => !(getPivotHeight(candidate) > maxPivotHeight));
  const byArea = lowCandidates.toSorted((a, b) => b.length * b.width - a.length * a.width);
  const containsPoint = ({ center, length, width }: FootCandidate, point: Vector3) => {
    const [x, z] = getDeltaXZ(center, point);
    return Math.abs(x) < width / 2 && Math.abs(z) < length / 2;
  };
  return lowCandidates.filter(
    (candidate) =>
      !byArea.slice(0, byArea.indexOf(candidate)).some((larger) => containsPoint(larger, candidate.center)),
  );
}

/** Returns, for each group, the lowest skinned vertices among those whose dominant joint is in it. */
async function collectSolePoints(
  { primitives, restHeight: height }: SkeletonProxy,
  jointGroups: number[][],
  jointMatrices: Float32Array,
  slicer: TimeSlicer,
): Promise<Vector3[][]> {
  const pointsByGroup = jointGroups.map((): Vector3[] => []);
  const pointsByJoint = new Map(jointGroups.flatMap((joints, i) => joints.map((joint) => [joint, pointsByGroup[i]])));
  for (const primitive of primitives) {
    await slicer.forEachChunk(primitive.positions.length / 3, (start, end) => {
      for (let vertex = start; vertex < end; vertex++) {
        const points = pointsByJoint.get(primitive.joints[vertex * 4]);
        points?.push([0, 1, 2].map((axis) => skinVertexComponent(jointMatrices, primitive, vertex, axis)) as Vector3);
      }
    });
  }
  return pointsByGroup.map((points) => {
    const maxY = points.reduce((minY, point) => Math.min(minY, point[1]), Infinity) + SOLE_THICKNESS * height;
    return points.filter((point) => point[1] < maxY);
  });
}

/**
 * Returns the forward direction, rounded to a multiple of 90°. It combines three cues: grounded feet move backward in a
 * walk, soles extend ahead of ankles, and glTF models face +Z.
 */
function estimateForwardHeading(feet: FootCandidate[], stances: Stance[], height: number): number {
  const walkingDirections: VectorXZ[] = [];
  for (let start = 0; start < stances.length; start += STANCES_PER_CLIP) {
    const [x, z] = computeMedianXZ(
      stances.slice(start, start + STANCES_PER_CLIP).map((stance) => stance.groundVelocity),
    );
    const speed = Math.hypot(x, z);
    if (speed > MIN_WALKING_SPEED * height) walkingDirections.push([-x / speed, -z / speed]);
  }
  const toeOffsets = feet.map(({ nodePosition, center, length, width }) => {
    const soleSize = Math.max(length, width) || 1;
    return getDeltaXZ(nodePosition, center).map(
      (value) => (FORWARD_WEIGHTS.toeOffsetGain * value) / feet.length / soleSize,
    ) as VectorXZ;
  });
  const forward = sumXZ([
    clampLengthXZ(sumXZ(walkingDirections), FORWARD_WEIGHTS.walking),
    clampLengthXZ(sumXZ(toeOffsets), FORWARD_WEIGHTS.toeOffset),
    [0, FORWARD_WEIGHTS.positiveZ],
  ]);
  return Math.round(Math.atan2(...forward) / (Math.PI / 2)) * (Math.PI / 2);
}
