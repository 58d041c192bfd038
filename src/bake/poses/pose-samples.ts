import type { SampledPart } from '../layers/sample-part.ts';
import { clamp, computeQuantile } from '../mesh/arrays.ts';
import { type PosedVertices, skinVertices } from '../mesh/skin.ts';

/** In millimeters from the median position, along each axis. */
const MAX_CENTER_DISTANCE = 2500;
/** The median is estimated from one sample in this many. */
const MEDIAN_STRIDE = 61;

/**
 * Skins the samples of each part, or `morphedParts[part]` in their stead. Positions are clamped to a cube around the
 * character, so that a parked prop does not lower the resolution of a view. That flattens the prop, which exposes all of it.
 */
export function poseSamples(
  parts: SampledPart[],
  pose: Float32Array,
  unitsPerMillimeter: number,
  morphedParts: (PosedVertices | null)[] = [],
): PosedVertices[] {
  const posedParts = parts.map((part, i) => skinVertices({ ...part, ...morphedParts[i] }, pose));
  const maxDistance = MAX_CENTER_DISTANCE * unitsPerMillimeter;
  for (let axis = 0; axis < 3; axis++) {
    const coordinates: number[] = [];
    for (const { positions } of posedParts) {
      for (let i = axis; i < positions.length; i += MEDIAN_STRIDE * 3) coordinates.push(positions[i]);
    }
    const center = computeQuantile(coordinates, 0.5);
    for (const { positions } of posedParts) {
      for (let i = axis; i < positions.length; i += 3)
        positions[i] = clamp(positions[i], center - maxDistance, center + maxDistance);
    }
  }
  return posedParts;
}
