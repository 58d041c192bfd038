import { DECAL_OR_ABOVE } from '../layers/analyze.ts';
import { clamp } from '../mesh/arrays.ts';
import type { LodMesh } from '../types.ts';
import type { PartLod, PartLodMesh } from './assemble.ts';

/** In millimeters. */
const MIN_STEP = 0.5;
const MAX_STEP = 32;
const MAX_TOTAL_OFFSET = 80;
/** The step shrinks so that this many layers fit in `MAX_TOTAL_OFFSET`. */
const MAX_SEPARATED_LAYER_COUNT = 8;
/**
 * The limit of the offset that a stack of layers gets, and so the distance in front of it at which an object is never
 * hidden: in millimeters, or in pixels if that is more.
 */
const STACK_OFFSET_LIMIT = { millimeters: 30, pixels: 0.5 };
/** The fraction of that limit up to which each layer gets a full step. */
const LINEAR_FRACTION = 1 / 3;

/** Returns a LOD's depth step in millimeters: twice the mean deviation, as two layers can err toward each other. */
export function chooseDepthStep(partLods: PartLod[], unitsPerMillimeter: number): number {
  let [deviationSum, indexCount, maxLayerCount] = [0, 0, 1];
  for (const { meshes, deviation } of partLods) {
    for (const { indices, layers } of meshes) {
      deviationSum += deviation * indices.length;
      indexCount += indices.length;
      for (const layerCount of layers.layerCounts) maxLayerCount = Math.max(maxLayerCount, layerCount);
    }
  }
  const step = Math.max((2 * deviationSum) / (indexCount || 1) / unitsPerMillimeter, MIN_STEP);
  return Math.min(step, MAX_STEP, MAX_TOTAL_OFFSET / Math.min(maxLayerCount, MAX_SEPARATED_LAYER_COUNT));
}

/** Approaches `limit` but is strictly increasing, so that it keeps the order of any number of layers. */
function compressOffset(offset: number, limit: number): number {
  const knee = limit * LINEAR_FRACTION;
  return offset <= knee ? offset : limit - (limit - knee) * Math.exp((knee - offset) / (limit - knee));
}

/**
 * Computes the depth offset of each vertex. `step` and `pixelSize` are in millimeters.
 *
 * Most of what lies beneath a garment is culled, so its layers need much less than a step each, and their sum is
 * compressed. A decal culls little or nothing, so it gets a full step more. The depth of a penetration is added in full.
 */
export function applyDepthStep(meshes: PartLodMesh[], step: number, pixelSize: number): LodMesh[] {
  const limit = clamp(pixelSize * STACK_OFFSET_LIMIT.pixels, STACK_OFFSET_LIMIT.millimeters, MAX_TOTAL_OFFSET - step);
  return meshes.map(({ layers: { layerCounts, depthOffsets, flags }, ...mesh }) => ({
    ...mesh,
    depthOffsetSteps: mesh.depthOffsetSteps.map((_, i) => {
      const decalOffset = flags[i] & DECAL_OR_ABOVE ? step : 0;
      const offset = compressOffset(layerCounts[i] * step, limit) + decalOffset + depthOffsets[i];
      return Math.min(offset, MAX_TOTAL_OFFSET) / step;
    }),
  }));
}
