import { type LayerAnalysis, type LayerOrder, PROTRUDING, UNDER_DECLARED_LAYER } from '../layers/analyze.ts';
import type { SampledPart } from '../layers/sample-part.ts';
import { sortByKey } from '../mesh/arrays.ts';
import { createViewDirections, DEPTH_AXIS, DEPTH_RANGE, OrthographicRasterizer } from '../mesh/rasterizer.ts';
import type { PosedVertices } from '../mesh/skin.ts';
import { poseSamples } from '../poses/pose-samples.ts';
import { addSet, type BitsetLists, createBitsetLists, getWordCount } from './bitset-lists.ts';

const VIEWS_PER_PASS = 18;
/** A sample is tested in the views where N·V is at least this. */
const MIN_VIEW_COSINE = 0.2;
/** Views with a smaller N·V are grazing. */
const MIN_FRONTAL_COSINE = 0.75;
/** Maximum distance from a sample to its pixel's center, in pixels. */
const HALF_PIXEL_DIAGONAL = 0.71;

/** In millimeters. */
const PIXEL_SIZE = 7;
const VIEWPORT_MARGIN = 100;
/** Extra millimeters by which a sample under a declared layer is moved inward before it is tested. */
const DECLARED_INWARD_BIAS = 8;
/** Millimeters by which a part that is not an outer layer must be in front of a sample to occlude it. Exceeds the bias. */
const INNER_OCCLUDER_CLEARANCE = 25;

// A fragment id is `index << KIND_BITS | kind`. The index is a part for `OCCLUDER`, and a query otherwise.
const KIND_BITS = 2;
const KIND_MASK = (1 << KIND_BITS) - 1;
const OCCLUDER = 0;
const INNER_QUERY = 1;
const OUTER_QUERY = 2;

/** One pose and morph set, rendered from its own view directions. */
export interface SamplePass {
  /** Selects the view directions. */
  seed: number;
  pose: Float32Array;
  /** Each part's samples before skinning, or null if it is not morphed. */
  morphedParts: (PosedVertices | null)[];
}

export interface OcclusionJob extends LayerOrder {
  parts: SampledPart[];
  analyses: LayerAnalysis[];
  passes: SamplePass[];
  /** Maximum occluder sets per list. */
  setCapacity: number;
  unitsPerMillimeter: number;
}

/** The occluders of one part's samples, in frontal and in grazing views. The list index is `sample * sideCount + side`. */
export interface OccluderSets {
  frontal: BitsetLists;
  grazing: BitsetLists;
}

/**
 * For each side of each sample of each part, collects the set of parts that occlude it in each view where its own part
 * does not.
 *
 * Each view is one front-to-back sweep over its fragments: occluders set their part's bit in a per-pixel mask, and
 * queries read the mask. The cost of a query is therefore independent of the number of overlapping garments.
 */
export function computeOcclusion(job: OcclusionJob): OccluderSets[] {
  const { parts, analyses, setCapacity, unitsPerMillimeter } = job;
  const wordCount = getWordCount(parts.length);
  const { innerMasks, outerMasks } = buildOccluderMasks(job);
  const results = parts.map(({ positions, sideCount }): OccluderSets => {
    const listCount = (positions.length / 3) * sideCount;
    return {
      frontal: createBitsetLists(listCount, wordCount, setCapacity),
      grazing: createBitsetLists(listCount, wordCount, setCapacity),
    };
  });

  const sampleCount = analyses.reduce((sum, { flags }) => sum + flags.length, 0);
  /** The samples that are tested in the current view. */
  const queries = {
    count: 0,
    parts: new Uint16Array(sampleCount),
    lists: new Uint32Array(sampleCount),
    isFrontal: new Uint8Array(sampleCount),
    occluders: new Int32Array(sampleCount * wordCount),
  };

  /**
   * Draws a part, and adds an inner and an outer query fragment for each sample that is not self-occluded.
   * `selfDepths` is a scratch depth buffer, which is clear before and after the call.
   */
  function drawPart(
    rasterizer: OrthographicRasterizer,
    selfDepths: Uint16Array,
    part: number,
    { positions, normals }: PosedVertices,
  ) {
    const start = rasterizer.fragmentCount;
    rasterizer.drawMesh(parts[part], positions, (part << KIND_BITS) | OCCLUDER);
    const { fragmentCount: end, fragmentPixels, fragmentDepths } = rasterizer;
    for (let i = start; i < end; i++)
      selfDepths[fragmentPixels[i]] = Math.min(selfDepths[fragmentPixels[i]], fragmentDepths[i]);

    const { sideCount } = parts[part];
    const { penetrationDepths, depthOffsets, flags } = analyses[part];
    const pixelRadius = rasterizer.pixelSize * HALF_PIXEL_DIAGONAL;
    for (let sample = 0, offset = 0; sample < flags.length; sample++, offset += 3) {
      const signedCosine = rasterizer.getViewCosine(normals, offset);
      const cosine = sideCount === 2 ? Math.abs(signedCosine) : signedCosine;
      if (cosine < MIN_VIEW_COSINE) continue;
      const x = positions[offset];
      const y = positions[offset + 1];
      const z = positions[offset + 2];
      const pixel = rasterizer.getPixelIndex(x, y, z);
      const depth = rasterizer.projectAxis(DEPTH_AXIS, x, y, z);
      // Converts a distance along the normal to a depth difference along the ray.
      const slopeScale = 1 / (cosine * rasterizer.depthUnit);
      if (selfDepths[pixel] < depth - pixelRadius * slopeScale) continue;

      const declaredBias =
        flags[sample] & UNDER_DECLARED_LAYER
          ? (penetrationDepths[sample] + DECLARED_INWARD_BIAS) * unitsPerMillimeter
          : 0;
      const inwardBias = flags[sample] & PROTRUDING ? -pixelRadius : pixelRadius + declaredBias;
      const biasedX = x - normals[offset] * inwardBias;
      const biasedY = y - normals[offset + 1] * inwardBias;
      const biasedZ = z - normals[offset + 2] * inwardBias;
      const biasedDepth = rasterizer.projectAxis(DEPTH_AXIS, biasedX, biasedY, biasedZ);
      const clearanceDepth =
        depth - (depthOffsets[sample] + INNER_OCCLUDER_CLEARANCE) * unitsPerMillimeter * slopeScale;
      const query = queries.count++;
      // The inner query initializes the result, so it must not sort after the outer one.
      rasterizer.addFragment(pixel, Math.min(clearanceDepth, biasedDepth), (query << KIND_BITS) | INNER_QUERY);
      rasterizer.addFragment(
        rasterizer.getPixelIndex(biasedX, biasedY, biasedZ),
        biasedDepth,
        (query << KIND_BITS) | OUTER_QUERY,
      );
      queries.parts[query] = part;
      queries.isFrontal[query] = cosine < MIN_FRONTAL_COSINE ? 0 : 1;
      queries.lists[query] = sample * sideCount + (signedCosine < 0 ? 1 : 0);
    }
    for (let i = start; i < end; i++) selfDepths[fragmentPixels[i]] = DEPTH_RANGE;
  }

  /** `pixelMasks` must be zero-filled. */
  function resolveQueries(
    { fragmentPixels, fragmentIds, fragmentCount }: OrthographicRasterizer,
    depthOrder: Uint32Array,
    pixelMasks: Int32Array,
  ) {
    const { occluders } = queries;
    for (let i = 0; i < fragmentCount; i++) {
      const pixelOffset = fragmentPixels[depthOrder[i]] * wordCount;
      const kind = fragmentIds[depthOrder[i]] & KIND_MASK;
      const index = fragmentIds[depthOrder[i]] >>> KIND_BITS;
      if (kind === OCCLUDER) {
        pixelMasks[pixelOffset + (index >> 5)] |= 1 << index;
        continue;
      }
      const queryOffset = index * wordCount;
      const partOffset = queries.parts[index] * wordCount;
      if (kind === INNER_QUERY) {
        for (let w = 0; w < wordCount; w++)
          occluders[queryOffset + w] = pixelMasks[pixelOffset + w] & innerMasks[partOffset + w];
      } else {
        for (let w = 0; w < wordCount; w++)
          occluders[queryOffset + w] |= pixelMasks[pixelOffset + w] & outerMasks[partOffset + w];
      }
    }
    for (let query = 0; query < queries.count; query++) {
      const { frontal, grazing } = results[queries.parts[query]];
      addSet(queries.isFrontal[query] ? frontal : grazing, queries.lists[query], occluders, query * wordCount);
    }
  }

  for (const { seed, pose, morphedParts } of job.passes) {
    const posedParts = poseSamples(parts, pose, unitsPerMillimeter, morphedParts);
    const rasterizer = new OrthographicRasterizer(
      posedParts.map(({ positions }) => positions),
      PIXEL_SIZE * unitsPerMillimeter,
      VIEWPORT_MARGIN * unitsPerMillimeter,
    );
    const selfDepths = new Uint16Array(rasterizer.resolution ** 2).fill(DEPTH_RANGE);
    const pixelMasks = new Int32Array(rasterizer.resolution ** 2 * wordCount);
    let depthOrder = new Uint32Array(0);
    for (const direction of createViewDirections(VIEWS_PER_PASS, seed)) {
      rasterizer.beginView(direction);
      queries.count = 0;
      for (const [part, posedPart] of posedParts.entries()) drawPart(rasterizer, selfDepths, part, posedPart);
      const { fragmentDepths, fragmentCount } = rasterizer;
      if (depthOrder.length < fragmentCount) depthOrder = new Uint32Array(fragmentDepths.length);
      sortByKey(fragmentDepths, fragmentCount, DEPTH_RANGE, undefined, depthOrder);
      resolveQueries(rasterizer, depthOrder, pixelMasks.fill(0));
    }
  }
  return results;
}

/** For each part, splits the parts of other slots into a bitset of its outer layers and a bitset of the rest. */
function buildOccluderMasks({ parts, slots, layerIndices }: OcclusionJob) {
  const wordCount = getWordCount(parts.length);
  const innerMasks = new Int32Array(parts.length * wordCount);
  const outerMasks = new Int32Array(parts.length * wordCount);
  for (let part = 0; part < parts.length; part++) {
    for (let other = 0; other < parts.length; other++) {
      if (slots[other] === slots[part]) continue;
      const isOuter = layerIndices[other] > layerIndices[part] && !parts[other].isSmall;
      (isOuter ? outerMasks : innerMasks)[part * wordCount + (other >> 5)] |= 1 << other;
    }
  }
  return { innerMasks, outerMasks };
}
