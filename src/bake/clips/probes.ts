import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { concat, gather } from '../mesh/arrays.ts';
import { skinVectors } from '../mesh/skin.ts';
import { computeFaceGeometry } from '../mesh/triangles.ts';
import type { PartGeometry } from './geometry.ts';

/**
 * The vertices of a few source triangles, three for each, sampled in proportion to area. Their RMS displacement
 * estimates that of the whole surface, to which the mean pixel error is proportional.
 */
export interface SurfaceProbes {
  positions: Float32Array;
  joints: Uint16Array;
  weights: Float32Array;
  /** The deltas of one morph channel, for the range of `positions` that starts at `offset`. */
  morphs: { channel: number; offset: number; deltas: Float32Array }[];
}

/** The RMS displacement, in pixels, that approximating a clip's pose may cause. */
export const MAX_FRAME_ERROR = 0.35;
/** Clips are sampled so that the nearest frame is within that error up to this screen height in pixels. */
export const MAX_NEAREST_FRAME_HEIGHT = 51;

const PROBE_TRIANGLE_COUNT = 96;

export async function createSurfaceProbes(parts: PartGeometry[], slicer: TimeSlicer): Promise<SurfaceProbes> {
  const sources = [];
  let firstChannel = 0;
  let totalArea = 0;
  for (const { primitives, morphNames } of parts) {
    for (const primitive of primitives) {
      const { positions, indices } = primitive;
      const areas = new Float32Array(indices.length / 3);
      await slicer.forEachChunk(areas.length, (start, end) => {
        areas.set(computeFaceGeometry({ positions, indices: indices.subarray(start * 3, end * 3) }).areas, start);
        for (let triangle = start; triangle < end; triangle++) totalArea += areas[triangle];
      });
      sources.push({ primitive, areas, firstChannel });
    }
    firstChannel += morphNames.length;
  }

  const areaPerProbe = totalArea / PROBE_TRIANGLE_COUNT || Infinity;
  const morphs: SurfaceProbes['morphs'] = [];
  let remainingArea = areaPerProbe / 2;
  let offset = 0;
  const samples = sources.map(
    ({ primitive: { positions, joints, weights, indices, morphTargets }, areas, firstChannel }) => {
      const vertices: number[] = [];
      for (let triangle = 0; triangle < areas.length; triangle++) {
        for (remainingArea -= areas[triangle]; remainingArea < 0; remainingArea += areaPerProbe)
          vertices.push(...indices.subarray(triangle * 3, triangle * 3 + 3));
      }
      for (const [target, morphTarget] of morphTargets.entries()) {
        const deltas = gather(morphTarget.positions, 3, vertices);
        if (deltas.some((delta) => delta !== 0)) morphs.push({ channel: firstChannel + target, offset, deltas });
      }
      offset += vertices.length * 3;
      return {
        positions: gather(positions, 3, vertices),
        joints: gather(joints, 4, vertices),
        weights: gather(weights, 4, vertices),
      };
    },
  );
  return {
    positions: concat(samples.map((sample) => sample.positions)),
    joints: concat(samples.map((sample) => sample.joints)),
    weights: concat(samples.map((sample) => sample.weights)),
    morphs,
  };
}

/** Returns the posed positions of the probes. `morphWeights` has one weight per morph channel, or none. */
export function skinProbes(
  probes: SurfaceProbes,
  jointMatrices: Float32Array,
  morphWeights?: Float32Array,
): Float32Array {
  if (!morphWeights?.length) return skinVectors(probes, probes.positions, jointMatrices);
  const positions = probes.positions.slice();
  for (const { channel, offset, deltas } of probes.morphs) {
    const weight = morphWeights[channel];
    for (let i = 0; weight !== 0 && i < deltas.length; i++) positions[offset + i] += deltas[i] * weight;
  }
  return skinVectors(probes, positions, jointMatrices);
}

/** Returns the RMS distance between corresponding points, or 0 if there are none. */
export function computeRmsDistance(a: Float32Array, b: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) ** 2;
  return Math.sqrt((sum * 3) / (a.length || 1));
}
