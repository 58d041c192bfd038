/**
 * A linear sketch of float arrays: a few random projections of each chunk. Unlike a hash, it changes continuously with
 * the values, so two sketches can be compared with a tolerance that separates rounding differences from edits.
 */
import type { TimeSlicer } from '../../utils/time-slicer.ts';

const CHUNK_LENGTH = 4096;
/** An edit goes unnoticed only if it cancels in every projection. */
const PROJECTION_COUNT = 4;
/** Each chunk stores its tolerance, followed by its projections. */
const RECORD_SIZE = 1 + PROJECTION_COUNT;

/** In world units, or in heights of a character under 1 unit. Moving one vertex by a few times this is detected. */
const ABSOLUTE_TOLERANCE = 2 ** -13;
/** Relative to the chunk's largest value: 4 standard deviations if every float of the chunk is off by 1 ULP. */
const RELATIVE_TOLERANCE = 2 ** -15;

/** Magnitudes from 0.5 to 1.5 with random signs, from a linear congruential generator that is exact in every engine. */
function createWeights(): Float64Array {
  let state = 1;
  return Float64Array.from({ length: PROJECTION_COUNT * CHUNK_LENGTH }, () => {
    state = (Math.imul(state, 1664525) + 1013904223) | 0;
    return state / 2 ** 31 + (state < 0 ? -0.5 : 0.5);
  });
}

const WEIGHTS = createWeights();

function appendRecord(sketch: number[], chunk: Float32Array, absoluteTolerance: number): void {
  let maxMagnitude = 0;
  let [a, b, c, d] = [0, 0, 0, 0];
  for (let i = 0; i < chunk.length; i++) {
    const value = chunk[i];
    // Some exporters write NaN in UVs or tangents. It must not mask the rest of the chunk.
    if (!Number.isFinite(value)) continue;
    maxMagnitude = Math.max(maxMagnitude, Math.abs(value));
    a += value * WEIGHTS[i * PROJECTION_COUNT];
    b += value * WEIGHTS[i * PROJECTION_COUNT + 1];
    c += value * WEIGHTS[i * PROJECTION_COUNT + 2];
    d += value * WEIGHTS[i * PROJECTION_COUNT + 3];
  }
  sketch.push(absoluteTolerance + RELATIVE_TOLERANCE * maxMagnitude, a, b, c, d);
}

/** `height` is the character's, in world units. */
export async function computeSketch(arrays: Float32Array[], height: number, slicer: TimeSlicer): Promise<Float64Array> {
  const sketch: number[] = [];
  for (const array of arrays) {
    for (let offset = 0; offset < array.length; offset += CHUNK_LENGTH) {
      await slicer.yieldIfNeeded();
      appendRecord(sketch, array.subarray(offset, offset + CHUNK_LENGTH), ABSOLUTE_TOLERANCE * Math.min(1, height));
    }
  }
  return Float64Array.from(sketch);
}

export function areSketchesClose(a: Float64Array, b: Float64Array): boolean {
  return a.length === b.length && a.every((value, i) => Math.abs(value - b[i]) <= a[i - (i % RECORD_SIZE)]);
}

/** Returns the sum of each chunk's first projection. */
export function getSketchTotal(sketch: Float64Array): number {
  return sketch.reduce((sum, value, i) => (i % RECORD_SIZE === 1 ? sum + value : sum), 0);
}
