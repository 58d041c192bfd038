import { OPAQUE } from '../mesh/rasterizer.ts';
import { computeFaceGeometry } from '../mesh/triangles.ts';
import { getFacePart, isBackFace, isExit, renderABuffers } from './a-buffer.ts';
import { separateDecals } from './decals.ts';
import type { SampledPart } from './sample-part.ts';

/** In millimeters. */
const PIXEL_SIZE = 16;
const MAX_ENCLOSURE_DISTANCE = 170;
/** In square millimeters. Pixels grow with the surface area of all parts beyond this, which bounds the fragment count. */
const MAX_FULL_RESOLUTION_AREA = 150e6;
/** A surface votes against at most this many beneath it, which bounds the cost per ray. Transitivity orders the rest. */
const MAX_VOTES_PER_SURFACE = 16;
/** A smaller margin of votes is treated as noise. */
const MIN_VOTE_MARGIN = 4;
/** A vote's weight grows from 1 to 2 over this many millimeters, because a shallow protrusion is rarely intended. */
const FULL_WEIGHT_DISTANCE = 20;
/** Weight of a vote for a cut-out outside an opaque part: hair and fur cards protrude through what is worn over them. */
const CUTOUT_VOTE_WEIGHT = 1 / 3;

export interface LayerOrderJob {
  parts: SampledPart[];
  slots: number[];
  declaredLayers: (number | null)[];
  pose: Float32Array;
  unitsPerMillimeter: number;
}

/** Returns the index of each value among the sorted distinct values. */
export function computeDenseRanks(values: number[]): number[] {
  const distinct = [...new Set(values)].sort((a, b) => a - b);
  return values.map((value) => distinct.indexOf(value));
}

/**
 * Returns the layer index of each part, from 0 at the skin. Uses ranked pairs voting: declared pairs are locked first,
 * then inferred pairs by decreasing margin, skipping any that would create a cycle.
 */
export function inferLayerOrder(job: LayerOrderJob): number[] {
  const { slots, declaredLayers } = job;
  const partCount = slots.length;
  const votes = countEnclosures(job);
  const pairs: { outer: number; inner: number; margin: number }[] = [];
  for (let outer = 0; outer < partCount; outer++) {
    for (let inner = 0; inner < partCount; inner++) {
      const [outerLayer, innerLayer] = [declaredLayers[outer], declaredLayers[inner]];
      const margin = votes[outer * partCount + inner] - votes[inner * partCount + outer];
      if (outerLayer !== null && innerLayer !== null) {
        if (outerLayer > innerLayer) pairs.push({ outer, inner, margin: Number.MAX_VALUE });
      } else if (margin >= MIN_VOTE_MARGIN && slots[outer] !== slots[inner]) {
        pairs.push({ outer, inner, margin });
      }
    }
  }

  // The transitive closure of the locked pairs: for each part, a bitset of the parts inside it.
  const partBits = slots.map((_, part) => 1n << BigInt(part));
  const innerParts = slots.map(() => 0n);
  for (const { outer, inner } of pairs.sort((a, b) => b.margin - a.margin)) {
    if (innerParts[inner] & partBits[outer] || innerParts[outer] & partBits[inner]) continue;
    const addedParts = innerParts[inner] | partBits[inner];
    for (let part = 0; part < partCount; part++) {
      if (part === outer || innerParts[part] & partBits[outer]) innerParts[part] |= addedParts;
    }
  }

  // A part's layer index is the length of the longest chain of parts inside it.
  const layerIndices: number[] = [];
  const getLayerIndex = (part: number): number => {
    layerIndices[part] ??= partBits.reduce(
      (max, bit, inner) => (innerParts[part] & bit ? Math.max(max, getLayerIndex(inner) + 1) : max),
      0,
    );
    return layerIndices[part];
  };
  return slots.map((_, part) => getLayerIndex(part));
}

/**
 * Sums, at `outer * partCount + inner`, the votes of the rays that enter `outer` and hit `inner` before they exit. A ray exits a
 * hand held in front of a coat before it hits the coat, so it casts no vote.
 */
function countEnclosures(job: LayerOrderJob): Float64Array {
  const parts = separateDecals(job);
  const isCutout = parts.map(
    ({ triangleFlags, isDecalPart }) =>
      !isDecalPart && triangleFlags.filter((flags) => flags & OPAQUE).length < triangleFlags.length / 2,
  );
  const area = parts.reduce(
    (total, part) => computeFaceGeometry(part).areas.reduce((sum, value) => sum + value, total),
    0,
  );
  const pixelSize = PIXEL_SIZE * Math.sqrt(Math.max(area / job.unitsPerMillimeter ** 2 / MAX_FULL_RESOLUTION_AREA, 1));
  const votes = new Float64Array(parts.length ** 2);
  for (const aBuffer of renderABuffers(parts, job.pose, job.unitsPerMillimeter, pixelSize)) {
    const { rasterizer, pixelOffsets, depths, faceIds } = aBuffer;
    const maxDistance = MAX_ENCLOSURE_DISTANCE * aBuffer.depthsPerMillimeter;
    for (let pixel = 0; pixel < rasterizer.resolution ** 2; pixel++) {
      const end = pixelOffsets[pixel + 1];
      for (let i = pixelOffsets[pixel]; i < end; i++) {
        if (isBackFace(faceIds[i])) continue;
        const outer = getFacePart(faceIds[i]);
        for (let j = i + 1, voteCount = 0; j < end && voteCount < MAX_VOTES_PER_SURFACE; j++) {
          if (depths[j] - depths[i] >= maxDistance || isExit(aBuffer, i, j)) break;
          const inner = getFacePart(faceIds[j]);
          if (isBackFace(faceIds[j]) || depths[j] <= depths[i] || job.slots[inner] === job.slots[outer]) continue;
          voteCount++;
          const weight = 1 + Math.min((depths[j] - depths[i]) / aBuffer.depthsPerMillimeter / FULL_WEIGHT_DISTANCE, 1);
          votes[outer * parts.length + inner] +=
            isCutout[outer] && !isCutout[inner] ? weight * CUTOUT_VOTE_WEIGHT : weight;
        }
      }
    }
  }
  return votes;
}
