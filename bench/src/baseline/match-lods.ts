import { BufferAttribute, type Camera } from 'three';
import { createCrowd } from 'three-parka';
import type { Appearance } from '../../../demo/src/outfits.ts';
import { compareViews } from '../../../src/inspect/compare.ts';
import { createLitScene, createOffscreenRenderer } from '../../../src/inspect/offscreen-renderer.ts';
import { type CharacterSet, getWalkClip } from '../scene/character-set.ts';
import type { LodComparison, MatchCriterion } from './asset.ts';
import { createOutfitModel, type Garment } from './garments.ts';
import { countTriangles, createLodSeries, type SimplifiedOutfit, simplifyToTriangleCount } from './simplify.ts';

/**
 * A small character aliases even at full detail, so no baseline LOD may reach Parka's error. A LOD therefore also
 * passes if its error is within this ΔE of the error of the source at the same height.
 */
const ERROR_TOLERANCE = 1;
/** The largest height that fits the offscreen renderer, in pixels. */
const MAX_SCREEN_HEIGHT = 400;
/** The error is not monotonic in the triangle count, so a search stops only after this many consecutive failures. */
const MAX_FAILURE_COUNT = 2;

export interface MatchedLod extends Record<MatchCriterion, SimplifiedOutfit> {
  maxScreenHeight: number;
  comparison: LodComparison;
}

/** For each of Parka's LODs, finds the baseline LOD with the same pixel error, and the one with the same size. */
export async function matchLods(
  characterSet: CharacterSet,
  appearance: Appearance,
  garments: Garment[],
): Promise<MatchedLod[]> {
  const { wardrobe } = characterSet;
  const offscreen = createOffscreenRenderer();
  const walkClip = getWalkClip(characterSet);
  const time = 0.3 * walkClip.duration;
  const model = createOutfitModel(characterSet, appearance, time);
  const bounds = model.boundingBox;
  const scene = createLitScene();
  const crowd = createCrowd({ renderer: offscreen.renderer, scene, wardrobe });
  crowd.spawn({ ...appearance, scale: 1, position: [0, 0, 0], clip: walkClip.name, time });
  const parkaRenderable = { scene, prepare: (camera: Camera) => crowd.update(0, camera) };

  const indices = garments.map((garment) => garment.indices);
  const fullDetail = { indices, triangleCount: countTriangles(indices) };
  const searches = (await createLodSeries(garments)).map((series) => ({ series, cursor: 0 }));
  function applyIndices(outfit: SimplifiedOutfit) {
    for (const [i, { geometry }] of model.meshes.entries()) {
      geometry.setIndex(new BufferAttribute(outfit.indices[i], 1));
    }
    return model;
  }

  let sameError = fullDetail;
  const lods = wardrobe.data.lods.map(({ screenHeight, maxScreenHeight }, lodIndex) => {
    const renderHeight = Math.min(screenHeight, MAX_SCREEN_HEIGHT);
    const reference = offscreen.renderSupersampledViews(applyIndices(fullDetail), bounds, renderHeight).views;
    function measureOutfit(outfit: SimplifiedOutfit) {
      const { views } = offscreen.renderViews(applyIndices(outfit), bounds, renderHeight);
      return { triangleCount: outfit.triangleCount, pixelError: compareViews(views, reference).pixelError };
    }
    crowd.debug.level = lodIndex;
    const rendered = offscreen.renderViews(parkaRenderable, bounds, renderHeight);
    const parka = {
      triangleCount: rendered.triangleCount,
      pixelError: compareViews(rendered.views, reference).pixelError,
    };
    const source = measureOutfit(fullDetail);
    const maxError = Math.max(parka.pixelError, source.pixelError + ERROR_TOLERANCE);

    for (const search of lodIndex > 0 ? searches : []) {
      for (let i = search.cursor; i < search.series.length && i <= search.cursor + MAX_FAILURE_COUNT; i++) {
        const candidate = search.series[i];
        if (measureOutfit(candidate).pixelError > maxError) continue;
        search.cursor = i;
        if (candidate.triangleCount < sameError.triangleCount) sameError = candidate;
      }
    }
    const sameTriangles =
      parka.triangleCount < fullDetail.triangleCount
        ? simplifyToTriangleCount(garments, parka.triangleCount)
        : fullDetail;
    const comparison = {
      screenHeight,
      parka,
      source,
      error: measureOutfit(sameError),
      triangles: measureOutfit(sameTriangles),
    };
    return { maxScreenHeight, error: sameError, triangles: sameTriangles, comparison };
  });

  crowd.dispose();
  offscreen.dispose();
  return lods;
}
