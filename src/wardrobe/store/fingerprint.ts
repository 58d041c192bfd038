/**
 * A compact description of a bake's input, stored with the bake to detect when it is stale.
 *
 * The input's floats are computed, so they are not reproducible: JavaScript engines round `Math.sin` differently, and
 * revisions of three interpolate quaternions differently. A hash of them would change, even after quantization,
 * whenever one value crossed a step. So only integers are hashed, and floats are compared with a tolerance.
 */
import { REVISION } from 'three';
import type { BakeStep } from '../../bake/steps.ts';
import type { BakeInput, SourcePart } from '../../bake/types.ts';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { computeClipAmplitudes } from '../clip-amplitudes.ts';
import { sumBy } from '../sum-by.ts';
import { computeHash } from './hash.ts';
import { stringifyWithArrays, type TypedArray } from './serialize.ts';
import { computeSketch, getSketchTotal } from './sketch.ts';

export interface PartFingerprint extends Omit<SourcePart, 'primitives'> {
  /** For each primitive, its scalar properties, which all derive from its material. */
  materials: object[];
  indexHash: string;
  /** Covers the joint indices, and the presence and length of every array. */
  layoutHash: string;
  /** Of all float attributes and morph targets. */
  vertexSketch: Float64Array;
}

export interface BakeFingerprint extends Pick<BakeInput, 'poses' | 'height'> {
  /** See `computeClipAmplitudes`. */
  clipAmplitudes: Float32Array;
  parts: PartFingerprint[];
  disabledSteps: BakeStep[];
  /** Only for diagnostics. */
  threeRevision: string;
}

/** The quantization steps of the cache key, relative to the height. Both are far above the rounding differences. */
const CACHE_KEY_VERTEX_STEP = 2 ** -12;
const CACHE_KEY_POSE_STEP = 2 ** -5;

async function computePartFingerprint(
  { primitives, ...properties }: SourcePart,
  height: number,
  slicer: TimeSlicer,
): Promise<PartFingerprint> {
  const arrays: TypedArray[] = [];
  const layout = stringifyWithArrays(primitives, arrays);
  const indexArrays = primitives.map((primitive) => primitive.indices);
  const floatArrays = arrays.filter((array) => array instanceof Float32Array);
  const integerArrays = arrays.filter((array) => !(array instanceof Float32Array));
  return {
    ...properties,
    materials: primitives.map((primitive) =>
      Object.fromEntries(Object.entries(primitive).filter(([, value]) => typeof value !== 'object')),
    ),
    indexHash: await computeHash(indexArrays, slicer),
    layoutHash: await computeHash([layout, ...integerArrays], slicer),
    vertexSketch: await computeSketch(floatArrays, height, slicer),
  };
}

export async function computeFingerprint(
  input: BakeInput,
  disabledSteps: readonly BakeStep[],
  slicer: TimeSlicer,
): Promise<BakeFingerprint> {
  const parts: PartFingerprint[] = [];
  for (const part of input.parts) parts.push(await computePartFingerprint(part, input.height, slicer));
  return {
    poses: input.poses,
    height: input.height,
    clipAmplitudes: await computeClipAmplitudes(input, slicer),
    parts,
    disabledSteps: [...new Set(disabledSteps)].sort(),
    threeRevision: REVISION,
  };
}

/**
 * Reduces a fingerprint to a lookup key. Its floats become two coarsely quantized sums, so that similar fingerprints
 * almost always have the same key. The entry is validated after the lookup, so either kind of error only costs a bake.
 */
export async function computeCacheKey(fingerprint: BakeFingerprint, slicer: TimeSlicer): Promise<string> {
  const { parts, poses, height, disabledSteps } = fingerprint;
  const vertexTotal = sumBy(parts, (part) => getSketchTotal(part.vertexSketch));
  const poseTotal = getSketchTotal(await computeSketch(poses, height, slicer));
  // A power of 2, so that rounding differences in the height do not scale the sums.
  const scale = 2 ** Math.round(Math.log2(height));
  const quantizedTotals = [vertexTotal / CACHE_KEY_VERTEX_STEP, poseTotal / CACHE_KEY_POSE_STEP].map((total) =>
    Math.round(total / scale),
  );
  return computeHash([stringifyWithArrays([parts, disabledSteps, quantizedTotals], [])], slicer);
}
