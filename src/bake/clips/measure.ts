import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { type ClipMetrics, NO_CLUSTER, type SampledClip } from '../clip-types.ts';
import { skinVectors } from '../mesh/skin.ts';
import { getDistance } from '../mesh/triangles.ts';
import { computePoseBounds, PoseBounds } from './bounds.ts';
import { computeWeightedQuantile } from './geometry.ts';
import { computeRmsDistance, skinProbes } from './probes.ts';
import { getFramePhases } from './sample.ts';
import { MIN_SCALE } from './size.ts';
import { evaluateFrame, type SkeletonProxy } from './skeleton-proxy.ts';

/** The magnification is the largest scale that at least 30% of the posed surface has. */
const MAGNIFICATION_QUANTILE = 0.7;
/** A magnification within this factor of 1 is the stretch of ordinary skinning, and is ignored. */
const MAGNIFICATION_TOLERANCE = 1.15;
/** The largest distance between a pose and the representative of its cluster, in effective heights. */
const CLUSTER_RADIUS = 0.04;
const MAX_CLUSTER_COUNT = 64;

/** Returns the perimeter of each probe triangle. */
const computePerimeters = (points: Float32Array) =>
  Array.from(
    { length: points.length / 9 },
    (_, i) =>
      getDistance(points, i * 3, points, i * 3 + 1) +
      getDistance(points, i * 3 + 1, points, i * 3 + 2) +
      getDistance(points, i * 3 + 2, points, i * 3),
  );

/**
 * Returns the scale of the posed probes, or 1 if all of them have collapsed. Each is weighted by its posed area, so one
 * that is scaled to 0 is ignored.
 */
function measureScale(points: Float32Array, bindPerimeters: number[]): number {
  const scales = computePerimeters(points).map((perimeter, i) => perimeter / bindPerimeters[i]);
  const areas = scales.map((scale) => scale ** 2);
  const scale = computeWeightedQuantile(scales, areas, MAGNIFICATION_QUANTILE);
  return scale > MIN_SCALE ? scale : 1;
}

/** Subtracts the centroid. Blending matrices is exact for translations, so they do not distinguish poses. */
function centerPoints(points: Float32Array): Float32Array {
  const centered = new Float32Array(points.length);
  for (let axis = 0; axis < 3; axis++) {
    let mean = 0;
    for (let i = axis; i < points.length; i += 3) mean += (points[i] * 3) / points.length;
    for (let i = axis; i < points.length; i += 3) centered[i] = points[i] - mean;
  }
  return centered;
}

/** Measures each frame's bounds, and the errors by which a crowd decides how precisely to pose a character. */
export async function measureClip(
  { rig, probes, boundsProxy, height }: SkeletonProxy,
  clip: SampledClip,
  slicer: TimeSlicer,
): Promise<ClipMetrics> {
  const phases = getFramePhases(clip);
  const channelCount = (clip.morphWeights?.length ?? 0) / phases.length;
  const singleJointSkin = { joints: probes.joints, weights: probes.weights.map((_, i) => Number(i % 4 === 0)) };
  const bindPerimeters = computePerimeters(probes.positions);
  const pose = evaluateFrame(rig, rig.restPose);
  const restScale = measureScale(skinProbes(probes, pose.joints), bindPerimeters);
  const metrics: ClipMetrics = {
    frameBounds: new Float32Array(phases.length * PoseBounds.size),
    frameDistances: new Float32Array(phases.length),
    nearestFrameError: 0,
    singleJointError: 0,
    clusterIndices: new Uint8Array(phases.length),
    clusterFrames: [],
  };

  const clusterPoints: Float32Array[] = [];
  /** Leader clustering: a pose that is near no representative becomes one. */
  const assignCluster = (frame: number, unmorphedPoints: Float32Array): number => {
    const centered = centerPoints(unmorphedPoints);
    const cluster = clusterPoints.findLastIndex(
      (other) => computeRmsDistance(centered, other) <= CLUSTER_RADIUS * height,
    );
    if (cluster >= 0) return cluster;
    if (clusterPoints.length === MAX_CLUSTER_COUNT) return NO_CLUSTER;
    const singleJointPoints = skinVectors(singleJointSkin, probes.positions, pose.joints);
    metrics.singleJointError = Math.max(
      metrics.singleJointError,
      computeRmsDistance(unmorphedPoints, singleJointPoints),
    );
    metrics.clusterFrames.push(frame);
    return clusterPoints.push(centered) - 1;
  };

  const bounds = new Float64Array(PoseBounds.size);
  let previous: { frame: number; points: Float32Array } | undefined;
  // The distances between the frames since the last uniform one.
  let intervalDistances: number[] = [];
  for (const frame of [...phases.keys()].sort((a, b) => phases[a] - phases[b])) {
    await slicer.yieldIfNeeded();
    const { joints } = evaluateFrame(rig, clip.localTransforms, frame, pose);
    const morphWeights =
      clip.morphWeights?.subarray(frame * channelCount, (frame + 1) * channelCount) ?? new Float32Array();
    const points = skinProbes(probes, joints, morphWeights);

    computePoseBounds(bounds, boundsProxy, joints, morphWeights);
    if (!bounds.every(Number.isFinite)) throw new Error(`Parka: clip "${clip.name}" has a key that is not finite.`);
    const scale = measureScale(points, bindPerimeters) / restScale;
    const magnification = Math.max(scale, 1 / scale) > MAGNIFICATION_TOLERANCE ? scale : 1;
    bounds[PoseBounds.magnification] = magnification;
    metrics.frameBounds.set(bounds, frame * PoseBounds.size);
    // Morph weights also blend exactly.
    metrics.clusterIndices[frame] = assignCluster(frame, channelCount ? skinProbes(probes, joints) : points);

    if (previous) {
      // LODs are selected by the magnified height, to which their error budgets are relative.
      metrics.frameDistances[previous.frame] = computeRmsDistance(previous.points, points) / magnification;
      intervalDistances.push(metrics.frameDistances[previous.frame]);
    }
    if (previous && frame < clip.frameCount) {
      // Half of the path, and at a subframe the other half of its longest segment, which may be a step.
      const pathLength = intervalDistances.reduce((sum, distance) => sum + distance);
      const stepLength = intervalDistances.length > 1 ? Math.max(...intervalDistances) : 0;
      metrics.nearestFrameError = Math.max(metrics.nearestFrameError, (pathLength + stepLength) / 2);
      intervalDistances = [];
    }
    previous = { frame, points };
  }
  return metrics;
}
