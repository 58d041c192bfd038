import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { AFFINE_SIZE } from '../pose.ts';
import { type Box, getBoxCenter, getBoxExtents, type PartGeometry } from './geometry.ts';

/** Offsets within the bounds of one pose. The bounds of a blend of two poses are the blend of their bounds. */
export const PoseBounds = {
  /** A sphere (x, y, z, radius) around the joints near the anchor. */
  body: 0,
  /**
   * A sphere around the other joints, such as a parked or thrown prop. It equals `body` if there are none, and contains
   * `body` if triangles connect the two, as a rope does.
   */
  detached: 4,
  maxJointScale: 8,
  /** The factor by which the pose scales most of the character's surface. */
  magnification: 9,
  size: 10,
} as const;

/** The data from which any pose is bounded. */
export interface BoundsProxy {
  /** Per joint: a bind-pose sphere around all vertices that it influences. */
  jointSpheres: Float32Array;
  /** Per joint: an id that is equal for joints that triangles connect. */
  jointComponents: Uint16Array;
  /** A joint of the body. */
  anchorJoint: number;
  /** A joint that is farther than this from the anchor is detached. */
  maxBodyRadius: number;
  /** By part, then by morph target: the length of its largest delta. */
  maxMorphDeltas: Float32Array[];
}

export const SPHERE_SIZE = 4;
/** In effective heights. */
const MAX_BODY_RADIUS = 1.5;
/** Covers the arcs that joints sweep between frames. */
const RADIUS_SCALE = 1.01;

let posedSpheres = new Float64Array(0);
/** Per joint: 1 if it is detached. */
let detachedFlags = new Uint8Array(0);

export async function createBoundsProxy(
  parts: PartGeometry[],
  jointBoxes: Box[],
  anchorJoint: number,
  height: number,
  slicer: TimeSlicer,
): Promise<BoundsProxy> {
  const maxMorphDeltas = parts.map(({ morphNames }) => new Float32Array(morphNames.length));
  for (const [part, { primitives }] of parts.entries()) {
    for (const [target, { positions }] of primitives.flatMap(({ morphTargets }) => [...morphTargets.entries()])) {
      await slicer.yieldIfNeeded();
      let maxSquared = 0;
      for (let i = 0; i < positions.length; i += 3)
        maxSquared = Math.max(maxSquared, positions[i] ** 2 + positions[i + 1] ** 2 + positions[i + 2] ** 2);
      maxMorphDeltas[part][target] = Math.max(maxMorphDeltas[part][target], Math.sqrt(maxSquared));
    }
  }
  const spheres = jointBoxes.flatMap((box) => [...getBoxCenter(box), Math.hypot(...getBoxExtents(box)) / 2]);
  return {
    jointSpheres: new Float32Array(spheres),
    jointComponents: await connectJoints(parts, jointBoxes.length, slicer),
    anchorJoint,
    maxBodyRadius: MAX_BODY_RADIUS * height,
    maxMorphDeltas,
  };
}

/** Labels the connected components of the graph in which the joints of a triangle's vertices are adjacent. */
async function connectJoints(parts: PartGeometry[], jointCount: number, slicer: TimeSlicer): Promise<Uint16Array> {
  let labels = new Uint16Array(jointCount).map((_, joint) => joint);
  for (const { indices, joints } of parts.flatMap((part) => part.primitives)) {
    await slicer.forEachChunk(indices.length, (start, end) => {
      for (let corner = start; corner < end; corner++) {
        const firstJoint = joints[indices[corner - (corner % 3)] * 4];
        for (let i = indices[corner] * 4; i < indices[corner] * 4 + 4; i++) {
          if (labels[joints[i]] !== labels[firstJoint])
            labels = replaceLabel(labels, labels[joints[i]], labels[firstJoint]);
        }
      }
    });
  }
  return labels;
}

const replaceLabel = (labels: Uint16Array, from: number, to: number) =>
  labels.map((label) => (label === from ? to : label));

/** Returns an upper bound on the distance that `weights`, one per morph channel, move a vertex in the bind pose. */
export function computeMaxMorphOffset({ maxMorphDeltas }: BoundsProxy, weights: Float32Array): number {
  let maxOffset = 0;
  for (let part = 0, channel = 0; part < maxMorphDeltas.length && channel < weights.length; part++) {
    let offset = 0;
    for (let i = 0; i < maxMorphDeltas[part].length; i++)
      offset += Math.abs(weights[channel++]) * maxMorphDeltas[part][i];
    maxOffset = Math.max(maxOffset, offset);
  }
  return maxOffset;
}

/**
 * Writes a `PoseBounds`, except for its magnification. A skinned vertex is a convex combination of points in its joints'
 * spheres, so a sphere around those contains it too.
 */
export function computePoseBounds(
  out: Float64Array,
  proxy: BoundsProxy,
  jointMatrices: Float32Array,
  morphWeights: Float32Array,
): void {
  const { jointSpheres, jointComponents, anchorJoint, maxBodyRadius } = proxy;
  const jointCount = jointSpheres.length / SPHERE_SIZE;
  if (detachedFlags.length < jointCount) {
    posedSpheres = new Float64Array(jointSpheres.length);
    detachedFlags = new Uint8Array(jointCount);
  }
  const morphOffset = computeMaxMorphOffset(proxy, morphWeights);
  const m = jointMatrices;
  out[PoseBounds.maxJointScale] = 0;
  for (let joint = 0; joint < jointCount; joint++) {
    const i = joint * SPHERE_SIZE;
    const j = joint * AFFINE_SIZE;
    let scaleSquared = 0;
    for (let axis = 0; axis < 3; axis++) {
      const row = j + axis * 4;
      posedSpheres[i + axis] =
        m[row] * jointSpheres[i] + m[row + 1] * jointSpheres[i + 1] + m[row + 2] * jointSpheres[i + 2] + m[row + 3];
      // Gershgorin's bound on the largest singular value. Unlike the longest column, it holds for a stretch along any axis.
      let rowSum = 0;
      for (let other = j; other < j + AFFINE_SIZE; other += 4)
        rowSum += Math.abs(m[row] * m[other] + m[row + 1] * m[other + 1] + m[row + 2] * m[other + 2]);
      scaleSquared = Math.max(scaleSquared, rowSum);
    }
    const scale = Math.sqrt(scaleSquared);
    posedSpheres[i + 3] = (jointSpheres[i + 3] + morphOffset) * scale;
    out[PoseBounds.maxJointScale] = Math.max(out[PoseBounds.maxJointScale], scale);
  }

  let hasDetachedJoints = false;
  let isConnected = false;
  for (let joint = 0; joint < jointCount; joint++) {
    const isDetached =
      getDistanceSquared(posedSpheres, joint * SPHERE_SIZE, posedSpheres, anchorJoint * SPHERE_SIZE) >
      maxBodyRadius ** 2;
    detachedFlags[joint] = Number(isDetached);
    isConnected ||= isDetached && jointComponents[joint] === jointComponents[anchorJoint];
    hasDetachedJoints ||= isDetached;
  }
  encloseJoints(out, PoseBounds.body, jointCount, 0);
  if (isConnected) detachedFlags.fill(1);
  if (hasDetachedJoints) encloseJoints(out, PoseBounds.detached, jointCount, 1);
  else out.copyWithin(PoseBounds.detached, PoseBounds.body, PoseBounds.body + SPHERE_SIZE);
}

export const getDistanceSquared = (a: Float64Array, i: number, b: Float64Array, j: number): number =>
  (a[i] - b[j]) ** 2 + (a[i + 1] - b[j + 1]) ** 2 + (a[i + 2] - b[j + 2]) ** 2;

/** Writes the sphere at `offset`, around the `posedSpheres` whose entry in `detachedFlags` is `flag`. */
function encloseJoints(out: Float64Array, offset: number, jointCount: number, flag: number): void {
  for (let axis = 0; axis < 3; axis++) {
    let min = Infinity;
    let max = -Infinity;
    for (let joint = 0, i = 0; joint < jointCount; joint++, i += SPHERE_SIZE) {
      if (detachedFlags[joint] !== flag) continue;
      min = Math.min(min, posedSpheres[i + axis] - posedSpheres[i + 3]);
      max = Math.max(max, posedSpheres[i + axis] + posedSpheres[i + 3]);
    }
    out[offset + axis] = (min + max) / 2;
  }
  let radius = 0;
  for (let joint = 0, i = 0; joint < jointCount; joint++, i += SPHERE_SIZE) {
    if (detachedFlags[joint] !== flag) continue;
    radius = Math.max(radius, Math.sqrt(getDistanceSquared(posedSpheres, i, out, offset)) + posedSpheres[i + 3]);
  }
  out[offset + 3] = radius * RADIUS_SCALE;
}
