import type { Vector3 } from './geometry.ts';

/** A horizontal rectangle. Its length lies along `heading`, in radians about +Y from +Z. */
export interface SoleRectangle {
  heading: number;
  /** At the height of the lowest point. */
  center: Vector3;
  length: number;
  width: number;
}

/** Headings are searched in steps of 2°, up to 44° to either side. */
const ANGLE_STEP = Math.PI / 90;
const STEPS_PER_SIDE = 22;
/** Relative cost per radian from forward. It makes a round sole, which fits any heading, point forward. */
const ANGLE_PENALTY = 0.3;

export function computeBoundingRectangle(points: Vector3[], heading: number): SoleRectangle {
  const [sin, cos] = [Math.sin(heading), Math.cos(heading)];
  let [back, front, right, left, bottom] = [Infinity, -Infinity, Infinity, -Infinity, Infinity];
  for (const [x, y, z] of points) {
    back = Math.min(back, x * sin + z * cos);
    front = Math.max(front, x * sin + z * cos);
    right = Math.min(right, x * cos - z * sin);
    left = Math.max(left, x * cos - z * sin);
    bottom = Math.min(bottom, y);
  }
  const [longitudinal, lateral] = [(back + front) / 2, (right + left) / 2];
  const center: Vector3 = [longitudinal * sin + lateral * cos, bottom, longitudinal * cos - lateral * sin];
  return { heading, center, length: front - back, width: left - right };
}

/** Returns the bounding rectangle of least area whose heading is near `forwardHeading`. */
export function fitSole(points: Vector3[], forwardHeading: number): SoleRectangle {
  const angles = Array.from({ length: 2 * STEPS_PER_SIDE + 1 }, (_, i) => (i - STEPS_PER_SIDE) * ANGLE_STEP);
  const rectangles = angles.map((angle) => computeBoundingRectangle(points, forwardHeading + angle));
  const costs = rectangles.map(({ length, width }, i) => length * width * (1 + ANGLE_PENALTY * Math.abs(angles[i])));
  return rectangles[costs.indexOf(Math.min(...costs))];
}
