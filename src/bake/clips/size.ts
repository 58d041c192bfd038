import { type Box, computeWeightedQuantile, getBoxCenter, getBoxExtents, type Vector3 } from './geometry.ts';

/** The size of a character in its rest pose, in world units. */
export interface BodySize {
  /** The joints that it was measured over, largest first. A prop that is parked far away or scaled to 0 is omitted. */
  bodyJoints: number[];
  restHeight: number;
  /** The effective height, by which LODs are built and selected: `restHeight`, or more for a long, low character. */
  height: number;
}

/** Lower bound on the effective height, as a fraction of the length or width. A human with spread arms is above it. */
const MIN_HEIGHT_TO_LENGTH_RATIO = 0.75;
/** A model whose length is at least this many times its height is flat, and its length is used as its rest height. */
const MAX_ASPECT_RATIO = 100;
/** The body contains each box that starts within this multiple of the median radius. */
const MAX_MEDIAN_RADIUS_SCALE = 5;
/** It also contains each box that starts within this multiple of the radius of the nearer ones, such as a long tail. */
const MAX_RADIUS_GROWTH = 1.25;
/** Geometry that is scaled by less than this is hidden. Rounding keeps it from collapsing exactly. */
export const MIN_SCALE = 0.02;

const getDiagonal = (box: Box) => (box.min[0] > box.max[0] ? 0 : Math.hypot(...getBoxExtents(box)));
const sumDiagonals = (boxes: Box[]) => boxes.reduce((sum, box) => sum + getDiagonal(box), 0);

/**
 * Measures the body from a box around each joint's vertices, in the rest pose or, if that has collapsed, in the bind
 * pose. Throws if the boxes have no extent, or one that is not finite.
 */
export function measureBody(restBoxes: Box[], bindBoxes: Box[]): BodySize {
  const isCollapsed = sumDiagonals(restBoxes) < MIN_SCALE * sumDiagonals(bindBoxes);
  const jointBoxes = isCollapsed ? bindBoxes : restBoxes;
  const sizes = jointBoxes.map(getDiagonal);
  const maxSize = Math.max(...sizes);
  if (!(maxSize > 0 && maxSize < Infinity)) {
    throw new Error(`Parka: the source's meshes have a size of ${maxSize}. Expected a finite size above 0.`);
  }
  const joints = [...sizes.keys()]
    .filter((joint) => sizes[joint] > MIN_SCALE * Math.min(maxSize, getDiagonal(bindBoxes[joint])))
    .sort((a, b) => sizes[b] - sizes[a]);
  const isDetached = findDetachedBoxes(joints.map((joint) => jointBoxes[joint]));
  const bodyJoints = joints.filter((_, i) => !isDetached[i]);

  const [width, height, depth] = [0, 1, 2].map(
    (axis) =>
      Math.max(...bodyJoints.map((joint) => jointBoxes[joint].max[axis])) -
      Math.min(...bodyJoints.map((joint) => jointBoxes[joint].min[axis])),
  );
  const length = Math.max(width, depth);
  const restHeight = Math.fround(height > length / MAX_ASPECT_RATIO ? height : length);
  return { bodyJoints, restHeight, height: Math.max(restHeight, Math.fround(length * MIN_HEIGHT_TO_LENGTH_RATIO)) };
}

/** Flags the boxes that are far from the majority, in which each box is weighted by its diagonal. */
export function findDetachedBoxes(boxes: Box[]): boolean[] {
  const diagonals = boxes.map(getDiagonal);
  const computeMedian = (values: number[]) => computeWeightedQuantile(values, diagonals, 0.5);
  const centers = boxes.map(getBoxCenter);
  const median = [0, 1, 2].map((axis) => computeMedian(centers.map((center) => center[axis]))) as Vector3;
  const distances = centers.map((center) => Math.hypot(...center.map((value, axis) => value - median[axis])));
  const innerRadii = distances.map((distance, i) => distance - diagonals[i] / 2);
  const outerRadii = distances.map((distance, i) => distance + diagonals[i] / 2);

  let maxRadius = MAX_MEDIAN_RADIUS_SCALE * computeMedian(outerRadii);
  for (const i of [...boxes.keys()].sort((a, b) => innerRadii[a] - innerRadii[b])) {
    if (innerRadii[i] <= maxRadius) maxRadius = Math.max(maxRadius, MAX_RADIUS_GROWTH * outerRadii[i]);
  }
  return innerRadii.map((radius) => radius > maxRadius);
}
