import { computeCellUvs, layOutCells } from '../atlas/cells.ts';
import { clamp, concat, gather } from '../mesh/arrays.ts';
import { isUnpaired, pairTriangles, type Quads } from '../mesh/quads.ts';
import { SILHOUETTE_PIXEL_SIZE } from '../mesh/silhouettes.ts';
import { getCornerTriangle } from '../mesh/triangles.ts';
import { type BitsetLists, createBitsetLists, hashList, mergeList } from '../occlusion/bitset-lists.ts';
import { MAX_OCCLUDER_SETS } from '../types.ts';
import { assembleMeshes, type PartLod } from './assemble.ts';
import {
  addReversePairs,
  type Correspondences,
  computeSampleCounts,
  estimateDeviation,
  findCorrespondences,
} from './correspondences.ts';
import { fitMorphs, gatherMorphs } from './fit-morphs.ts';
import { fitPoses } from './fit-poses.ts';
import { fitSilhouettes } from './fit-silhouettes.ts';
import { fitNormals, fitPositions, resampleSkin } from './fit-surface.ts';
import { splitCrossIslandTriangles } from './islands.ts';
import { createSimplifiedMesh, gatherVertices, type SimplifiedMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';
import { createSplats } from './splats.ts';
import { transferFullVisibility, transferSidedVisibility } from './visibility.ts';

/** Spacing of the color samples. The fitting samples are at least twice as far apart. */
const SAMPLE_SPACING = { pixels: 0.55, minMillimeters: 8, maxMillimeters: 45 };
/** Samples per triangle. */
const FIT_SAMPLES = { minCount: 3, maxCount: 32 };
const COLOR_SAMPLES = { minCount: 4, maxCount: 2048 };
const UNIFORM_COLOR_SAMPLES = { minCount: 4, maxCount: 64 };
/** In millimeters. LODs with smaller pixels gain nothing from fitting silhouettes. */
const MIN_SILHOUETTE_FIT_PIXEL_SIZE = 2 * SILHOUETTE_PIXEL_SIZE;
/** In millimeters. LODs with larger pixels omit what is visible only at grazing angles, such as the inside of a sleeve. */
const MAX_GRAZING_PIXEL_SIZE = 13;
/** Visible area that a culled triangle may have: square millimeters, clamped to a range of square pixels. */
const IGNORED_AREA = { millimeters: 18_000, minPixels: 0.5, maxPixels: 3 };

const QUAD_INDICES = [0, 1, 2, 2, 1, 3];

/** The four vertices of each quad are followed by four for its back. */
const isBackVertex = (vertex: number) => (vertex & 4) !== 0;

/**
 * Builds a LOD that is textured from the atlas. It consists of quads, each with unshared vertices and one atlas cell.
 * `error` and `pixelSize` are in world units.
 */
export function buildMergedLod(
  source: SourceMesh,
  simplified: SimplifiedMesh,
  error: number,
  pixelSize: number,
): PartLod {
  const { unitsPerMillimeter, hasUniformColor } = source;
  const mesh = splitCrossIslandTriangles(source, simplified, source.vertexPrimitives, error);
  const spacing = clamp(
    pixelSize * SAMPLE_SPACING.pixels,
    SAMPLE_SPACING.minMillimeters * unitsPerMillimeter,
    SAMPLE_SPACING.maxMillimeters * unitsPerMillimeter,
  );
  const hasFourJoints =
    source.isStepEnabled('fit') && fitGeometry(source, mesh, error, pixelSize, Math.max(spacing * 2, error));

  const sampleCounts = computeSampleCounts(mesh, {
    spacing,
    ...(hasUniformColor ? UNIFORM_COLOR_SAMPLES : COLOR_SAMPLES),
  });
  const samples = findCorrespondences(source, mesh, sampleCounts, error);
  const visibility = computeVisibility(source, samples, pixelSize);
  const quads = pairTriangles(mesh, hashVisibility(visibility));

  const cells = layOutCells(mesh, quads, hasUniformColor ? Infinity : pixelSize);
  const uvs = computeCellUvs(cells, quads);
  const splats = createSplats(source, mesh, { cells, uvs, indices: quads.indices }, samples, error);
  // One normal per quad vertex, and one for the dummy vertex.
  const meshVertices = gather(mesh.indices, 1, quads.corners);
  const normals = concat([gather(mesh.normals, 3, meshVertices), new Float32Array(3)]);
  if (source.isStepEnabled('fit')) fitNormals(source, normals, quads.indices, samples);
  const morphs = fitMorphs(source, mesh, samples, { meshVertices, normals, indices: quads.indices });

  const { quadMesh, quadVertices } = buildDoubleSidedQuads(mesh, quads, normals, uvs);
  const quadVisibility = gatherQuadVisibility(quads, visibility);
  const lowAngleVisibility = gatherQuadVisibility(quads, transferFullVisibility(source.visibility.observed, samples));
  const quadMorphs = morphs && gatherMorphs(morphs, quadVertices, isBackVertex);
  return {
    meshes: assembleMeshes(source, quadMesh, quadVisibility, quadMorphs, lowAngleVisibility).map((partMesh) => ({
      ...partMesh,
      hasFourJoints,
    })),
    deviation: estimateDeviation(samples),
    patch: { cells, splats },
  };
}

/** Returns true if the mesh keeps four joints per vertex. */
function fitGeometry(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  error: number,
  pixelSize: number,
  spacing: number,
): boolean {
  const findPairs = () => {
    const forward = findCorrespondences(source, mesh, computeSampleCounts(mesh, { spacing, ...FIT_SAMPLES }), error);
    return addReversePairs(source, mesh, forward, error);
  };
  const isCoarse = pixelSize > MIN_SILHOUETTE_FIT_PIXEL_SIZE * source.unitsPerMillimeter;
  if (isCoarse) fitPositions(source, mesh, findPairs());
  resampleSkin(source, mesh, error);
  const hasFourJoints = fitPoses(source, mesh, findPairs(), pixelSize);
  if (isCoarse) fitSilhouettes(source, mesh, error);
  return hasFourJoints;
}

/** Returns a front and a back list per triangle. */
function computeVisibility(
  { visibility, sampleOutfits, unitsPerMillimeter }: SourceMesh,
  samples: Correspondences,
  pixelSize: number,
): BitsetLists {
  const sourceLists =
    pixelSize > MAX_GRAZING_PIXEL_SIZE * unitsPerMillimeter ? visibility.frontal : visibility.observed;
  const ignoredArea = clamp(
    IGNORED_AREA.millimeters * unitsPerMillimeter ** 2,
    IGNORED_AREA.minPixels * pixelSize ** 2,
    IGNORED_AREA.maxPixels * pixelSize ** 2,
  );
  return transferSidedVisibility(sourceLists, samples, sampleOutfits, ignoredArea);
}

/** Returns a hash of each triangle's front and back lists, or -1 if it is never visible. */
function hashVisibility(lists: BitsetLists): Int32Array {
  return new Int32Array(lists.lengths.length / 2).map((_, t) =>
    lists.lengths[t * 2] + lists.lengths[t * 2 + 1] ? hashList(lists, t * 2) ^ (hashList(lists, t * 2 + 1) >> 1) : -1,
  );
}

/** Converts two lists per triangle of the simplified mesh to one list per triangle of `buildDoubleSidedQuads`. */
function gatherQuadVisibility({ corners }: Quads, visibility: BitsetLists): BitsetLists {
  const faceCount = corners.length / 2;
  const quadVisibility = createBitsetLists(faceCount * 2, visibility.wordCount, MAX_OCCLUDER_SETS);
  for (let face = 0; face < faceCount; face++) {
    const [quad, side] = [face >> 1, face & 1];
    // Vertices 0 and 3 belong to different triangles. Both output triangles get the union of their conditions.
    for (const k of [0, 3])
      mergeList(quadVisibility, face * 2, visibility, getCornerTriangle(corners[quad * 4 + k]) * 2 + side);
    mergeList(quadVisibility, face * 2 + 1, quadVisibility, face * 2);
  }
  return quadVisibility;
}

/** Emits each quad followed by a copy with reversed winding and normals. `normals` and `uvs` are per quad vertex. */
function buildDoubleSidedQuads(mesh: SimplifiedMesh, quads: Quads, normals: Float32Array, uvs: Float32Array) {
  const { corners } = quads;
  const faceCount = corners.length / 2;
  const quadVertices = new Uint32Array(faceCount * 4);
  const indices = new Uint32Array(faceCount * 6);
  for (let face = 0; face < faceCount; face++) {
    const [quad, side] = [face >> 1, face & 1];
    const order = side ? [0, 2, 1, 3] : [0, 1, 2, 3];
    if (isUnpaired(quads, quad)) order[3] = order[2];
    for (let k = 0; k < 4; k++) quadVertices[face * 4 + k] = quad * 4 + order[k];
    for (let k = 0; k < 6; k++) indices[face * 6 + k] = face * 4 + QUAD_INDICES[k];
  }
  const vertexData = {
    ...gatherVertices(mesh, gather(mesh.indices, 1, gather(corners, 1, quadVertices))),
    normals: gather(normals, 3, quadVertices).map((value, i) => (isBackVertex(Math.floor(i / 3)) ? -value : value)),
    uvs: gather(uvs, 2, quadVertices),
  };
  return { quadMesh: createSimplifiedMesh(vertexData, indices), quadVertices };
}
