import { DEPTH_AXIS } from '../mesh/rasterizer.ts';
import { skinVectors } from '../mesh/skin.ts';
import { computeBounds } from '../mesh/triangles.ts';
import { type ABuffer, getFacePart, getFrontFaceId, isBackFace, isEnclosed, renderABuffers } from './a-buffer.ts';
import { type SeparatedPart, separateDecals } from './decals.ts';
import type { SampledPart } from './sample-part.ts';

/** In millimeters. */
const PIXEL_SIZE = 12;
/** Surfaces that are more millimeters apart are not layers of each other. */
const MAX_LAYER_DISTANCE = 90;
/** A surface that is more millimeters outside another is in front of it, not penetrating it. */
const MAX_PENETRATION_DEPTH = 50;
/** Millimeters from the top of a hat to the chin. */
const HEAD_HEIGHT = 290;
/** A sample is analyzed in the views where N·V is at least this. */
const MIN_VIEW_COSINE = 0.75;
const UINT8_MAX = 255;

// Bits of `LayerAnalysis.flags`.
/** The sample is close to a part that is declared to be outside it. */
export const UNDER_DECLARED_LAYER = 1;
/** The sample protrudes through a part that is only inferred to be outside it, which may be intentional. */
export const PROTRUDING = 2;
/** The sample is on a small part and inside another part, like an eyeball behind its lid. */
export const EMBEDDED = 4;
/** The sample is on the bare head, where errors are most noticeable. */
export const FACIAL = 8;
/** The sample is on a decal, or on a layer above one. */
export const DECAL_OR_ABOVE = 16;

/** The arrays are indexed by part. */
export interface LayerOrder {
  slots: number[];
  layerIndices: number[];
  /** Between two declared parts, the order overrides the geometry. Always false for small parts. */
  isDeclared: boolean[];
}

/** Per-sample results for one part. Distances are in reference millimeters, rounded up. */
export interface LayerAnalysis {
  /** Number of layers beneath the sample. */
  layerCounts: Uint8Array;
  /** Distance to the nearest layer beneath, or 0 if there is none. */
  layerGaps: Uint8Array;
  /** Distance by which the sample penetrates a part that is declared to be outside it. */
  penetrationDepths: Uint8Array;
  /** Offset toward the camera that puts the sample in front of the parts that penetrate it, after their own offsets. */
  depthOffsets: Uint8Array;
  flags: Uint8Array;
  /** See `SeparatedPart`. */
  decalPrimitives: number[];
}

export interface LayerAnalysisJob extends LayerOrder {
  parts: SampledPart[];
  pose: Float32Array;
  unitsPerMillimeter: number;
}

/** Finds the layers beneath and above each sample of each part. */
export function analyzeLayers(job: LayerAnalysisJob): LayerAnalysis[] {
  const { layerIndices, pose, unitsPerMillimeter } = job;
  const parts = separateDecals(job);
  const analyses = parts.map(({ positions, isDecalVertex, decalPrimitives }): LayerAnalysis => {
    const sampleCount = positions.length / 3;
    return {
      decalPrimitives,
      layerCounts: new Uint8Array(sampleCount),
      layerGaps: new Uint8Array(sampleCount),
      penetrationDepths: new Uint8Array(sampleCount),
      depthOffsets: new Uint8Array(sampleCount),
      flags: new Uint8Array(sampleCount).map((_, i) =>
        i < isDecalVertex.length ? isDecalVertex[i] * DECAL_OR_ABOVE : 0,
      ),
    };
  });
  for (const aBuffer of renderABuffers(parts, pose, unitsPerMillimeter, PIXEL_SIZE))
    analyzeView(parts, job, aBuffer, analyses);

  const heights = parts.map((part) => skinVectors(part, part.positions, pose).filter((_, i) => i % 3 === 1));
  const chinHeight = computeBounds(heights, 1).max[0] - HEAD_HEIGHT * unitsPerMillimeter;
  analyses.forEach(({ layerCounts, flags }, part) => {
    const canBeFacial = layerIndices[part] === 0 || parts[part].isSmall;
    for (let sample = 0; sample < layerCounts.length; sample++) {
      if (flags[sample] & EMBEDDED) layerCounts[sample] = 0;
      if (canBeFacial && heights[part][sample] > chinHeight) flags[sample] |= FACIAL;
    }
  });
  return analyses;
}

/** Accumulates one view into `analyses`. */
function analyzeView(
  parts: SeparatedPart[],
  { slots, layerIndices, isDeclared }: LayerOrder,
  aBuffer: ABuffer,
  analyses: LayerAnalysis[],
): void {
  const { rasterizer, pixelOffsets, depths, faceIds, posedParts, depthsPerMillimeter } = aBuffer;
  const maxLayerDistance = MAX_LAYER_DISTANCE * depthsPerMillimeter;
  /** Memoized layer count of each fragment plus 1, or 0 if it is not computed yet. */
  const cachedLayerCounts = new Uint16Array(faceIds.length);
  /** Depth offset of each fragment, in depth units. Computed with its layer count. */
  const fragmentDepthOffsets = new Uint16Array(faceIds.length);

  /** Visits the front faces of other slots within `maxLayerDistance` of `depth`, whose sorted index is `fragment`. */
  function forEachNeighbor(
    pixel: number,
    fragment: number,
    depth: number,
    part: number,
    visit: (neighbor: number) => void,
  ) {
    for (let step = -1; step <= 1; step += 2) {
      for (
        let i = step < 0 ? fragment - 1 : fragment;
        i >= pixelOffsets[pixel] && i < pixelOffsets[pixel + 1];
        i += step
      ) {
        if (Math.abs(depths[i] - depth) > maxLayerDistance) break;
        if (!isBackFace(faceIds[i]) && slots[getFacePart(faceIds[i])] !== slots[part]) visit(i);
      }
    }
  }

  /** True if fragment `front` protrudes through fragment `back`. Both are front faces. */
  const isPenetrating = (front: number, back: number) =>
    depths[back] - depths[front] < MAX_PENETRATION_DEPTH * depthsPerMillimeter && isEnclosed(aBuffer, front, back);

  /** True if `part`, at `fragment`, must be drawn over `neighbor`: by the order if it is declared, else by geometry. */
  function isBeneath(neighbor: number, fragment: number, part: number): boolean {
    const other = getFacePart(faceIds[neighbor]);
    if (parts[other].isSmall) return false;
    const isOrderDeclared = isDeclared[part] && isDeclared[other];
    if (layerIndices[other] < layerIndices[part]) {
      return neighbor >= fragment || (isOrderDeclared && isPenetrating(neighbor, fragment));
    }
    if (isOrderDeclared || parts[part].isSmall) return false;
    return neighbor > fragment && faceIds[fragment] === getFrontFaceId(part) && isPenetrating(fragment, neighbor);
  }

  function countLayersBeneath(pixel: number, fragment: number): number {
    if (cachedLayerCounts[fragment] === 0) {
      const part = getFacePart(faceIds[fragment]);
      let layerCount = 0;
      // Set before recursing, to terminate on cycles.
      cachedLayerCounts[fragment] = 1;
      forEachNeighbor(pixel, fragment, depths[fragment], part, (neighbor) => {
        if (!isBeneath(neighbor, fragment, part)) return;
        layerCount = Math.max(layerCount, countLayersBeneath(pixel, neighbor) + 1);
        const depthOffset = fragmentDepthOffsets[neighbor] + depths[fragment] - depths[neighbor];
        fragmentDepthOffsets[fragment] = Math.max(fragmentDepthOffsets[fragment], depthOffset);
      });
      cachedLayerCounts[fragment] = layerCount + 1;
    }
    return cachedLayerCounts[fragment] - 1;
  }

  /** A sample is slightly off its pixel's ray. Returns the depth of its own part on that ray, if one is within a pixel. */
  function snapDepth(pixel: number, part: number, sampleDepth: number): number {
    let depth = sampleDepth;
    let minDistance = rasterizer.pixelSize / rasterizer.depthUnit;
    for (let i = pixelOffsets[pixel]; i < pixelOffsets[pixel + 1] && depths[i] < sampleDepth + minDistance; i++) {
      if (faceIds[i] === getFrontFaceId(part) && Math.abs(depths[i] - sampleDepth) < minDistance) {
        minDistance = Math.abs(depths[i] - sampleDepth);
        depth = depths[i];
      }
    }
    return depth;
  }

  posedParts.forEach(({ positions, normals }, part) => {
    const { layerCounts, layerGaps, penetrationDepths, depthOffsets, flags } = analyses[part];
    for (let sample = 0; sample < layerCounts.length; sample++) {
      const cosine = rasterizer.getViewCosine(normals, sample * 3);
      if (cosine < MIN_VIEW_COSINE) continue;
      const [x, y, z] = [positions[sample * 3], positions[sample * 3 + 1], positions[sample * 3 + 2]];
      const pixel = rasterizer.getPixelIndex(x, y, z);
      const depth = snapDepth(pixel, part, rasterizer.projectAxis(DEPTH_AXIS, x, y, z));
      let fragment = pixelOffsets[pixel];
      while (fragment < pixelOffsets[pixel + 1] && depths[fragment] < depth) fragment++;

      forEachNeighbor(pixel, fragment, depth, part, (neighbor) => {
        const other = getFacePart(faceIds[neighbor]);
        const depthDelta = depths[neighbor] - depth;
        const distance = Math.ceil((Math.abs(depthDelta) * cosine) / depthsPerMillimeter);
        if (isBeneath(neighbor, Math.min(fragment, pixelOffsets[pixel + 1] - 1), part)) {
          const layerCount = countLayersBeneath(pixel, neighbor) + 1;
          const depthOffset = Math.ceil((fragmentDepthOffsets[neighbor] - depthDelta) / depthsPerMillimeter);
          layerCounts[sample] = Math.min(Math.max(layerCounts[sample], layerCount), UINT8_MAX);
          layerGaps[sample] = Math.max(1, Math.min(layerGaps[sample] || UINT8_MAX, distance));
          depthOffsets[sample] = Math.max(depthOffsets[sample], Math.min(depthOffset, UINT8_MAX));
          if (parts[other].isDecalPart) flags[sample] |= DECAL_OR_ABOVE;
        }
        const layerDelta = layerIndices[other] - layerIndices[part];
        if (parts[part].isSmall && depthDelta < 0 && layerDelta < 0 && isPenetrating(neighbor, fragment)) {
          flags[sample] |= EMBEDDED;
        } else if (layerDelta > 0) {
          const isOrderDeclared = isDeclared[part] && isDeclared[other];
          if (isOrderDeclared && distance < MAX_PENETRATION_DEPTH) flags[sample] |= UNDER_DECLARED_LAYER;
          if (depthDelta <= 0 || faceIds[fragment] !== getFrontFaceId(part) || !isPenetrating(fragment, neighbor))
            return;
          if (isOrderDeclared) penetrationDepths[sample] = Math.max(penetrationDepths[sample], distance);
          else flags[sample] |= PROTRUDING;
        }
      });
    }
  });
}
