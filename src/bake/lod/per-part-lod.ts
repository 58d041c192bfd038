import { isSmallPart } from '../mesh/part-mesh.ts';
import { createBitsetLists, mergeList, setAlwaysVisible } from '../occlusion/bitset-lists.ts';
import { MAX_OCCLUDER_SETS } from '../types.ts';
import { assembleMeshes, type PartLod } from './assemble.ts';
import { computeSampleCounts, estimateDeviation, findCorrespondences } from './correspondences.ts';
import { fitMorphs } from './fit-morphs.ts';
import { fitNormals, fitPositions, resampleSkin } from './fit-surface.ts';
import { findIslands, splitCrossIslandTriangles } from './islands.ts';
import { resampleSecondaryUvs } from './secondary-uvs.ts';
import { type SimplifiedMesh, wrapSourceMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';
import { transferVisibility } from './visibility.ts';

/** Sample spacing as a multiple of the LOD's error, and its minimum in millimeters. */
const SAMPLE_SPACING = { errorScale: 1.5, minMillimeters: 10 };
const SAMPLES_PER_TRIANGLE = { minCount: 3, maxCount: 256 };

/** Builds LOD 0. Small parts such as eyes and teeth are never culled, because a morph target may expose them. */
export function buildSourceLod(source: SourceMesh): PartLod {
  const { conservative } = source.visibility;
  const triangleCount = source.indices.length / 3;
  const visibility = createBitsetLists(triangleCount, conservative.wordCount, MAX_OCCLUDER_SETS);
  const isSmall = isSmallPart(source, source.unitsPerMillimeter);
  for (let t = 0; t < triangleCount; t++) {
    if (isSmall) setAlwaysVisible(visibility, t);
    mergeList(visibility, t, conservative, t * 2);
    mergeList(visibility, t, conservative, t * 2 + 1);
  }
  return { meshes: assembleMeshes(source, wrapSourceMesh(source), visibility), deviation: 0 };
}

/** Builds a LOD that is drawn with the source's materials. `error` is in world units. */
export function buildPerPartLod(
  source: SourceMesh,
  simplified: SimplifiedMesh,
  error: number,
  lockVertices: boolean,
): PartLod {
  const islandIds = source.isStepEnabled('resample') ? findIslands(source) : source.vertexPrimitives;
  const mesh = splitCrossIslandTriangles(source, simplified, islandIds, error);
  const spacing = Math.max(
    error * SAMPLE_SPACING.errorScale,
    SAMPLE_SPACING.minMillimeters * source.unitsPerMillimeter,
  );
  const samples = findCorrespondences(
    source,
    mesh,
    computeSampleCounts(mesh, { spacing, ...SAMPLES_PER_TRIANGLE }),
    error,
  );
  if (!lockVertices && source.isStepEnabled('fit')) {
    fitPositions(source, mesh, samples);
    fitNormals(source, mesh.normals, mesh.indices, samples);
    resampleSkin(source, mesh, error);
  }
  const morphs = lockVertices ? undefined : fitMorphs(source, mesh, samples);
  const meshes = assembleMeshes(source, mesh, transferVisibility(source.visibility.observed, samples), morphs);
  if (!lockVertices) resampleSecondaryUvs(source, meshes, islandIds, error);
  return { meshes, deviation: estimateDeviation(samples) };
}
