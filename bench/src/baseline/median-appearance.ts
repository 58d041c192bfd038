import { PerspectiveCamera, Scene, WebGLRenderer } from 'three';
import { createCrowd } from 'three-parka';
import type { Appearance } from '../../../demo/src/outfits.ts';
import { getMedian } from '../measure/timing.ts';
import type { CharacterSet } from '../scene/character-set.ts';

const CANDIDATE_COUNT = 101;

/** Returns the candidate appearance whose triangle counts, over all of Parka's LODs, are closest to the medians. */
export function findMedianAppearance({ wardrobe, createAppearance }: CharacterSet): Appearance {
  const renderer = new WebGLRenderer();
  const crowd = createCrowd({ renderer, scene: new Scene(), wardrobe });
  const camera = new PerspectiveCamera();
  const candidates = Array.from({ length: CANDIDATE_COUNT }, (_, seed) => createAppearance(seed));
  const countsByCandidate = candidates.map((candidate) => {
    const id = crowd.spawn({ ...candidate, position: [0, 0, -10] });
    const triangleCounts = wardrobe.levels.map((_, lodIndex) => {
      crowd.debug.level = lodIndex;
      crowd.update(0, camera);
      return crowd.stats.levels[lodIndex].triangles;
    });
    crowd.despawn(id);
    return triangleCounts;
  });
  crowd.dispose();
  renderer.dispose();
  renderer.forceContextLoss();

  const medians = wardrobe.levels.map((_, lodIndex) =>
    getMedian(countsByCandidate.map((triangleCounts) => triangleCounts[lodIndex])),
  );
  const deviations = countsByCandidate.map((triangleCounts) =>
    triangleCounts.reduce((sum, count, lodIndex) => sum + Math.log((count + 1) / (medians[lodIndex] + 1)) ** 2, 0),
  );
  return candidates[deviations.indexOf(Math.min(...deviations))];
}
