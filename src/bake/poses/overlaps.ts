import type { SampledPart } from '../layers/sample-part.ts';
import { poseSamples } from './pose-samples.ts';

/** In millimeters. Samples are binned in columns of this width along each axis, and in slices of this depth. */
const COLUMN_WIDTH = 40;
const SLICE_DEPTH = 10;
/** A power of 2 above the number of columns that `poseSamples` can span. */
const GRID_SIZE = 1024;
/** In millimeters: the distance up to which a surface covers another, and up to which a solid across an air gap does. */
const MAX_COVER_DISTANCE = 200;
const MAX_AIR_GAP = 40;
/** In millimeters, diagonally. */
const MIN_OVERLAP_SIZE = 40;
/** A sample with this much weight on a joint follows it. */
const MIN_FOLLOWING_WEIGHT = 0.25;

/** Surface of one joint that covers surface of another, like a visor over a face or a cloak over a back. */
export interface JointOverlap {
  innerJoint: number;
  outerJoint: number;
  /** Bind-pose bounds of the covering samples. */
  min: number[];
  max: number[];
  /** True if the covered part itself bends with the outer joint, as skin does at a shoulder or a hip. */
  isFold: boolean;
}

/** The first sample of one dominant joint and facing in one bin. */
interface Surfel {
  part: SampledPart;
  sample: number;
  joint: number;
  /** Along the column's axis, in millimeters. */
  depth: number;
  /** Sign of the normal along the column's axis. */
  facing: number;
}

/** Finds the pairs of joints whose relative motion can uncover a surface, within a part or between parts. */
export function findJointOverlaps(
  parts: SampledPart[],
  pose: Float32Array,
  unitsPerMillimeter: number,
): JointOverlap[] {
  const blendedJoints = new Map(parts.map((part) => [part, findBlendedJoints(part)]));
  const overlaps = new Map<number, JointOverlap>();
  function addOverlap(inner: Surfel, outer: Surfel): void {
    const key = inner.joint * pose.length + outer.joint;
    const position = outer.part.positions.subarray(outer.sample * 3, outer.sample * 3 + 3);
    const overlap = overlaps.get(key) ?? {
      innerJoint: inner.joint,
      outerJoint: outer.joint,
      min: [...position],
      max: [...position],
      isFold: false,
    };
    overlaps.set(key, overlap);
    overlap.isFold ||= blendedJoints.get(inner.part)?.has(outer.joint) === true;
    const { min, max } = overlap;
    for (let k = 0; k < 3; k++) {
      min[k] = Math.min(min[k], position[k]);
      max[k] = Math.max(max[k], position[k]);
    }
  }

  for (const column of binSamples(parts, pose, unitsPerMillimeter)) {
    column.sort((a, b) => a.depth - b.depth);
    column.forEach((inner, start) => {
      for (let i = start + inner.facing; i >= 0 && i < column.length; i += inner.facing) {
        const outer = column[i];
        const isSameFacing = outer.facing === inner.facing;
        if (Math.abs(outer.depth - inner.depth) > (isSameFacing ? MAX_COVER_DISTANCE : MAX_AIR_GAP)) break;
        if (isSameFacing && !followsJoint(inner, outer.joint) && !followsJoint(outer, inner.joint))
          addOverlap(inner, outer);
      }
    });
  }
  return [...overlaps.values()].filter(
    ({ min, max }) => Math.hypot(...max.map((value, k) => value - min[k])) >= MIN_OVERLAP_SIZE * unitsPerMillimeter,
  );
}

/** Returns the joints that share a vertex with another joint. */
function findBlendedJoints({ joints, weights, vertexCount }: SampledPart): Set<number> {
  const blendedJoints = new Set<number>();
  for (let i = 0; i < vertexCount * 4; i++) if (weights[i] > 0 && weights[i] < 1) blendedJoints.add(joints[i]);
  return blendedJoints;
}

function followsJoint({ part: { joints, weights }, sample }: Surfel, joint: number): boolean {
  for (let i = sample * 4; i < sample * 4 + 4 && weights[i] >= MIN_FOLLOWING_WEIGHT; i++)
    if (joints[i] === joint) return true;
  return false;
}

/** Sorts the samples into columns along the dominant axis of their normals. */
function binSamples(parts: SampledPart[], pose: Float32Array, unitsPerMillimeter: number): Iterable<Surfel[]> {
  const columns = new Map<number, Surfel[]>();
  const getCell = (coordinate: number) => Math.floor(coordinate / unitsPerMillimeter / COLUMN_WIDTH) & (GRID_SIZE - 1);
  poseSamples(parts, pose, unitsPerMillimeter).forEach(({ positions, normals }, partIndex) => {
    const part = parts[partIndex];
    for (let sample = 0, offset = 0; offset < positions.length; sample++, offset += 3) {
      let axis = 0;
      for (let k = 1; k < 3; k++) if (Math.abs(normals[offset + k]) > Math.abs(normals[offset + axis])) axis = k;
      const [joint, facing] = [part.joints[sample * 4], Math.sign(normals[offset + axis])];
      if (!facing) continue;
      const u = getCell(positions[offset + ((axis + 1) % 3)]);
      const v = getCell(positions[offset + ((axis + 2) % 3)]);
      const key = (axis * GRID_SIZE + u) * GRID_SIZE + v;
      const column = columns.get(key) ?? [];
      if (column.length === 0) columns.set(key, column);
      const depth = positions[offset + axis] / unitsPerMillimeter;
      const isDuplicate = (other: Surfel) =>
        other.joint === joint && other.facing === facing && Math.abs(other.depth - depth) < SLICE_DEPTH;
      if (!column.some(isDuplicate)) column.push({ part, sample, joint, depth, facing });
    }
  });
  return columns.values();
}
