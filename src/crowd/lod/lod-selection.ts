import { NO_LEVEL } from '../../components/character.ts';
import type { CrowdAsset } from '../asset.ts';
import type { View } from '../view.ts';
import { type BoundsComponents, type BoundsResources, computeBounds, isMagnified } from './bounds.ts';
import { FrustumLayout, isPerspective, type ViewFrusta } from './frustum.ts';

/** A character keeps its LOD until its screen height is outside the LOD's range by this factor. */
const HYSTERESIS = 1.08;
/** A shadow's LOD is selected for this fraction of its height in the shadow map, which is filtered. */
export const SHADOW_MAP_DETAIL = 0.75;
/** It is also no finer than the LOD for this fraction of the character's screen height. */
export const SHADOW_SCREEN_DETAIL = 0.4;
/** If every clip stays within this many heights of the model's origin, the origin represents a character's position. */
const MAX_IN_PLACE_RADIUS = 2;
/** It also does if they stay within this many pixels of it. */
const MAX_ORIGIN_OFFSET = 100;

export interface LodSettings {
  /** The application's factor on screen heights. */
  quality: number;
  triangleBudget: number;
  /** A further factor of at most 1, which `batchCrowd` adjusts to meet `triangleBudget`. */
  budgetScale: number;
}

/**
 * Updates `lods` for each character in the view. `lods` and `pinned` are indexed by entity index.
 * `debugLod`, unless null, overrides the selection.
 */
export function selectLods(
  lods: Uint8Array,
  pinned: Uint8Array,
  { visibleIndices, screenHeights, visibleCount, isShadow }: View,
  { maxScreenHeights }: CrowdAsset,
  { quality, budgetScale }: LodSettings,
  debugLod: number | null,
): void {
  const lastLod = maxScreenHeights.length - 2;
  const heightScale = quality * budgetScale;
  const forcedLod = debugLod === null ? NO_LEVEL : Math.max(0, Math.min(lastLod, debugLod)) | 0;
  const pinnedLod = isShadow ? forcedLod : 0;

  for (let i = 0; i < visibleCount; i++) {
    const entityIndex = visibleIndices[i];
    const height = screenHeights[i] * heightScale;
    let lod = lods[entityIndex];
    if (
      lod > lastLod ||
      height > maxScreenHeights[lod] * HYSTERESIS ||
      height * HYSTERESIS < maxScreenHeights[lod + 1]
    ) {
      for (lod = lastLod; lod > 0 && height > maxScreenHeights[lod];) lod--;
    }
    const overrideLod = pinned[entityIndex] ? pinnedLod : forcedLod;
    lods[entityIndex] = overrideLod === NO_LEVEL ? lod : overrideLod;
  }
}

/** Lowers the `screenHeights` of a shadow view to the detail that `cameraView` can resolve in the shadows. */
export function limitShadowDetail(
  { visibleIndices, screenHeights, visibleCount }: View,
  { frusta, origin }: ViewFrusta,
  components: BoundsComponents,
  resources: BoundsResources,
): void {
  const { position, scale } = components.Transform;
  const { data, clipTable } = resources.asset;
  const { boundingRadius } = clipTable;
  const hasMagnifyingClips = clipTable.magnifyingClipCount > 0;
  const hasRootMotion = boundingRadius > MAX_IN_PLACE_RADIUS * data.height;
  const hasDepth = isPerspective(frusta, 0);
  const focalLength = frusta[FrustumLayout.focalLength];
  const detailHeight = data.height * SHADOW_SCREEN_DETAIL;
  for (let i = 0; i < visibleCount; i++) {
    const entityIndex = visibleIndices[i];
    const offset = entityIndex * 3;
    const x = position[offset] - origin.x;
    const y = position[offset + 1] - origin.y;
    const z = position[offset + 2] - origin.z;
    const scaledFocalLength = focalLength * Math.abs(scale[offset + 1]);
    let pixelsPerUnit = scaledFocalLength / (hasDepth ? Math.sqrt(x * x + y * y + z * z) : 1);
    if (
      (hasRootMotion && pixelsPerUnit * boundingRadius > MAX_ORIGIN_OFFSET) ||
      (hasMagnifyingClips && isMagnified(components, clipTable, entityIndex))
    ) {
      const { body, magnification } = computeBounds(components, resources, entityIndex);
      pixelsPerUnit = (scaledFocalLength * magnification) / (hasDepth ? body.center.distanceTo(origin) : 1);
    }
    screenHeights[i] = Math.min(pixelsPerUnit * detailHeight, screenHeights[i] * SHADOW_MAP_DETAIL);
  }
}
