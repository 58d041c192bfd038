import { SHADOW_MAP_DETAIL, SHADOW_SCREEN_DETAIL } from '../../../src/crowd/lod/lod-selection.ts';
import { SCENE_CONFIG } from '../scene/config.ts';
import type { BaselineAsset, BaselineLod, MatchCriterion } from './asset.ts';

export interface DistanceLod {
  lod: BaselineLod;
  /** Minimum distance from the camera at which `lod` is used, in meters. */
  distance: number;
}

/** Assigns distances so that, at the center of the viewport, the LODs switch where Parka's do. */
export function getCameraLods(asset: BaselineAsset, match: MatchCriterion, viewportHeight: number): DistanceLod[] {
  const focalLength = viewportHeight / 2 / Math.tan((SCENE_CONFIG.fieldOfView * Math.PI) / 360);
  return asset.lods[match].map((lod) => ({ lod, distance: (focalLength * asset.height) / lod.maxScreenHeight }));
}

/** Color error does not affect shadows, so they always use the LODs with Parka's triangle counts. */
export function getShadowLods(asset: BaselineAsset, viewportHeight: number): DistanceLod[] {
  const { shadowMapSize, shadowHalfWidth } = SCENE_CONFIG;
  const shadowMapHeight = (SHADOW_MAP_DETAIL * asset.height * shadowMapSize) / (2 * shadowHalfWidth);
  const lods = getCameraLods(asset, 'triangles', viewportHeight * SHADOW_SCREEN_DETAIL);
  const [first, ...others] = lods.slice(lods.findLastIndex(({ lod }) => lod.maxScreenHeight >= shadowMapHeight));
  return [{ ...first, distance: 0 }, ...others];
}

/** Returns a function that maps an offset from the camera to an index into `lods`. */
export function createLodSelector(lods: DistanceLod[]): (x: number, y: number, z: number) => number {
  const thresholds = Float64Array.from(lods, ({ distance }) => distance ** 2);
  return (x, y, z) => {
    const distanceSquared = x * x + y * y + z * z;
    let lodIndex = thresholds.length - 1;
    while (distanceSquared < thresholds[lodIndex]) lodIndex--;
    return lodIndex;
  };
}
