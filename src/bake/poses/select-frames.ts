/**
 * Selects the frames of the clips that the regular poses do not represent.
 *
 * A feature is one quantity that decides what is visible, as a vector per frame: the scale of a joint, the position of a
 * covering surface relative to the one beneath, the morph displacement of a vertex, or the error of skinning a part with
 * two joints. Farthest-point sampling adds frames until each feature of each frame is near that of a selected pose.
 */
import type { SampledPart } from '../layers/sample-part.ts';
import { concat } from '../mesh/arrays.ts';
import { AFFINE_SIZE, multiplyAffine } from '../pose.ts';
import type { ClipFrames, Rig } from '../types.ts';
import { getDeterminant, invertAffine } from './affine.ts';
import { evaluatePoses, listFrameTransforms } from './frames.ts';
import { findJointOverlaps, type JointOverlap } from './overlaps.ts';
import { COLLAPSED_SCALE_RATIO } from './reference-pose.ts';
import { estimateTwoJointErrors } from './two-joint-error.ts';

/**
 * The first stage adds what the poses barely sample. The second refines that while the total is small, because each frame
 * costs an occlusion pass. `tolerance` is a fraction of a feature's range over all frames.
 */
const STAGES = [
  { tolerance: 0.9, maxFrameCount: 48 },
  { tolerance: 0.5, maxFrameCount: 8 },
];
/** Lower bounds on the tolerance: a fraction of a joint's largest scale, and millimeters. */
const MIN_SCALE_TOLERANCE = 0.25;
const MIN_OVERLAP_TOLERANCE = 20;
const MIN_MORPH_TOLERANCE = 8;
const MIN_TWO_JOINT_TOLERANCE = 20;

export interface FrameSelectionJob {
  rig: Rig;
  clips: ClipFrames[];
  /** The regular poses, the first of which shows every part. They have no morph weights. */
  poses: Float32Array[];
  parts: SampledPart[];
  /** See `computeMorphTrajectories`. */
  morphTrajectories: Float32Array[];
  unitsPerMillimeter: number;
}

export interface SelectedFrame {
  /** Index among the frames of all clips. */
  frame: number;
  jointMatrices: Float32Array;
}

interface Feature {
  /** One vector for each regular pose, then for each frame. NaN where the feature is irrelevant. */
  values: Float32Array;
  itemSize: number;
  /** The largest distance from the first relevant vector. */
  range: number;
  minTolerance: number;
  /** For each vector, the distance to the nearest one that is selected. */
  distances: Float32Array;
}

export function selectFrames(job: FrameSelectionJob): SelectedFrame[] {
  const regularCount = job.poses.length;
  const poses = [...job.poses, ...evaluatePoses(job.rig, listFrameTransforms(job.rig, job.clips))];
  const getTolerance = ({ range, minTolerance }: Feature, fraction: number) => Math.max(range * fraction, minTolerance);
  const isUncovered = (feature: Feature, fraction: number) => {
    const tolerance = getTolerance(feature, fraction);
    return feature.distances.some((distance) => distance > tolerance);
  };

  // Most features are covered by the regular poses, and are released one by one.
  const features: Feature[] = [];
  for (const feature of generateFeatures(job, poses)) {
    for (let pose = 0; pose < regularCount; pose++) addSelectedPose(feature, pose);
    if (STAGES.some(({ tolerance }) => isUncovered(feature, tolerance))) features.push(feature);
  }

  const selectedFrames: SelectedFrame[] = [];
  for (const { tolerance: fraction, maxFrameCount } of STAGES) {
    while (selectedFrames.length < maxFrameCount) {
      const uncoveredFeatures = features.filter((feature) => isUncovered(feature, fraction));
      if (uncoveredFeatures.length === 0) break;
      // Summing over the features prefers a frame that is extreme in many of them.
      const scores = new Float64Array(poses.length);
      for (const feature of uncoveredFeatures) {
        const tolerance = getTolerance(feature, fraction);
        for (let pose = 0; pose < poses.length; pose++)
          scores[pose] += Math.max(feature.distances[pose] / tolerance - 1, 0);
      }
      const best = scores.indexOf(scores.reduce((a, b) => Math.max(a, b)));
      selectedFrames.push({ frame: best - regularCount, jointMatrices: poses[best].slice() });
      for (const feature of features) addSelectedPose(feature, best);
    }
  }
  return selectedFrames;
}

function* generateFeatures(job: FrameSelectionJob, poses: Float32Array[]): Generator<Feature> {
  const { parts, morphTrajectories, unitsPerMillimeter } = job;
  const jointScales = new Map<number, Float32Array>();
  for (const { joints } of parts) {
    for (let i = 0; i < joints.length; i += 4) {
      if (!jointScales.has(joints[i])) jointScales.set(joints[i], computeRelativeScales(poses, joints[i]));
    }
  }
  for (const scales of jointScales.values()) yield createFeature(scales, 1, MIN_SCALE_TOLERANCE);

  for (const overlap of findJointOverlaps(parts, poses[0], unitsPerMillimeter)) {
    const values = trackOverlap(poses, overlap, jointScales.get(overlap.innerJoint) as Float32Array);
    const feature = createFeature(values, AFFINE_SIZE, MIN_OVERLAP_TOLERANCE * unitsPerMillimeter);
    // A fold opens gradually and has a margin (`FOLD_MARGIN`), so it is not refined.
    if (overlap.isFold) feature.minTolerance = Math.max(feature.minTolerance, feature.range * STAGES[0].tolerance);
    yield feature;
  }
  for (const part of parts) {
    const errors = estimateTwoJointErrors(part, poses, unitsPerMillimeter);
    if (errors) yield createFeature(errors, 1, MIN_TWO_JOINT_TOLERANCE * unitsPerMillimeter);
  }
  for (const trajectory of morphTrajectories) {
    const values = concat([new Float32Array(job.poses.length * 3), trajectory]);
    yield createFeature(values, 3, MIN_MORPH_TOLERANCE * unitsPerMillimeter);
  }
}

/** Returns a joint's mean scale in each pose, as a fraction of the largest. It is negative where the joint is mirrored. */
function computeRelativeScales(poses: Float32Array[], joint: number): Float32Array {
  const scales = Float32Array.from(poses, (pose) => Math.cbrt(getDeterminant(pose, joint * AFFINE_SIZE)));
  const maxScale = scales.reduce((max, scale) => Math.max(max, Math.abs(scale)), 0);
  return scales.map((scale) => scale / maxScale);
}

/**
 * Returns the center and the half axes of the covering box in each pose, in the bind space of the covered joint. The
 * distance between two such vectors is the RMS displacement of the box's corners.
 */
function trackOverlap(poses: Float32Array[], overlap: JointOverlap, innerScales: Float32Array): Float32Array {
  const { innerJoint, outerJoint, min, max } = overlap;
  const boxMatrix = new Float32Array(AFFINE_SIZE);
  for (let k = 0; k < 3; k++) {
    boxMatrix[k * 4 + k] = (max[k] - min[k]) / 2;
    boxMatrix[k * 4 + 3] = (max[k] + min[k]) / 2;
  }
  const values = new Float32Array(poses.length * AFFINE_SIZE).fill(Number.NaN);
  poses.forEach((pose, index) => {
    if (Math.abs(innerScales[index]) <= COLLAPSED_SCALE_RATIO) return;
    const offset = index * AFFINE_SIZE;
    invertAffine(values, offset, pose, innerJoint * AFFINE_SIZE);
    multiplyAffine(values, offset, values, offset, pose, outerJoint * AFFINE_SIZE);
    multiplyAffine(values, offset, values, offset, boxMatrix, 0);
  });
  return values;
}

function getDistance(values: Float32Array, itemSize: number, a: number, b: number): number {
  let sum = 0;
  for (let k = 0; k < itemSize; k++) sum += (values[a * itemSize + k] - values[b * itemSize + k]) ** 2;
  return Math.sqrt(sum);
}

function createFeature(values: Float32Array, itemSize: number, minTolerance: number): Feature {
  const isRelevant = (pose: number) => Number.isFinite(getDistance(values, itemSize, pose, pose));
  const distances = new Float32Array(values.length / itemSize).map((_, pose) => (isRelevant(pose) ? Infinity : 0));
  const first = distances.indexOf(Infinity);
  let range = 0;
  for (let pose = 0; pose < distances.length; pose++) {
    if (distances[pose] > 0) range = Math.max(range, getDistance(values, itemSize, first, pose));
  }
  return { values, itemSize, distances, range, minTolerance };
}

function addSelectedPose({ values, itemSize, distances }: Feature, selected: number): void {
  for (let pose = 0; pose < distances.length; pose++) {
    const distance = getDistance(values, itemSize, pose, selected);
    if (distance < distances[pose]) distances[pose] = distance;
  }
}
