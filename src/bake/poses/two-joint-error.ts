import type { SampledPart } from '../layers/sample-part.ts';
import { createSequence, gather } from '../mesh/arrays.ts';
import { skinVectors } from '../mesh/skin.ts';
import { computeFaceGeometry, getDistance } from '../mesh/triangles.ts';

const MAX_PROBE_COUNT = 32;
/** In square millimeters. On a larger part, a displacement counts in proportion to the area. */
const MAX_AVERAGING_AREA = 200_000;

/**
 * Estimates, for each pose, the mean displacement of a part's surface that keeping only the two heaviest joints of each
 * vertex causes. Returns null if no vertex has more.
 */
export function estimateTwoJointErrors(
  part: SampledPart,
  poses: Float32Array[],
  unitsPerMillimeter: number,
): Float32Array | null {
  const sampleCount = part.weights.length / 4;
  const candidates = createSequence(sampleCount).filter((sample) => part.weights[sample * 4 + 2] > 0);
  if (candidates.length === 0) return null;
  const stride = Math.ceil(candidates.length / MAX_PROBE_COUNT);
  const probes = candidates.filter((_, i) => i % stride === 0);
  const area = computeFaceGeometry(part).areas.reduce((sum, faceArea) => sum + faceArea, 0);
  const areaScale = Math.max(1, area / (MAX_AVERAGING_AREA * unitsPerMillimeter ** 2));
  const probeWeight = (areaScale * candidates.length) / sampleCount / probes.length;

  const positions = gather(part.positions, 3, probes);
  const joints = gather(part.joints, 4, probes);
  const weights = gather(part.weights, 4, probes);
  const pairWeights = weights.map((weight, i) => (i % 4 < 2 ? weight / (weights[i & ~3] + weights[(i & ~3) + 1]) : 0));
  return Float32Array.from(poses, (pose) => {
    const expected = skinVectors({ joints, weights }, positions, pose);
    const actual = skinVectors({ joints, weights: pairWeights }, positions, pose);
    return probes.reduce((sum, _, i) => sum + getDistance(actual, i, expected, i) * probeWeight, 0);
  });
}
