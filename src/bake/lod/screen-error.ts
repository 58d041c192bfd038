/**
 * Estimates the screen error of a LOD by rasterizing it and its source. The bake has no texture data, so it compares
 * coverage and normals, and converts their differences to a color difference at a typical contrast.
 */
import {
  createOutfitMesh,
  type MeasuredMesh,
  OutfitRenderer,
  type PosedOutfit,
  VIEW_COUNT,
  type VisibleSamples,
} from './outfit-renderer.ts';

/** A LOD's pixel is a square block of samples. For a LOD with smaller pixels, the samples are a sparse subset. */
const SAMPLES_PER_HEIGHT = 200;
/** CIE76 ΔE per unit of difference in coverage, and in the normal. */
const COVERAGE_CONTRAST = 40;
const NORMAL_CONTRAST = 12;
/** A fault in one pose counts by this fraction of its error, however good the other poses are. */
const WORST_VIEW_WEIGHT = 0.75;
/** Floats per pixel: the sample count and the sum of the normals, for the source and then for the LOD. */
const PIXEL_STRIDE = 8;

/** For the layout of the meshes, see `createOutfitMesh`. */
export interface ScreenErrorJob extends PosedOutfit {
  sourceMeshes: MeasuredMesh[][];
  lods: { meshes: MeasuredMesh[][]; screenHeight: number }[];
}

/** Returns the estimated mean ΔE of each LOD, over the pixels that it or the source covers in each view. */
export function measureScreenErrors({ outfit, sourceMeshes, lods, poses, height }: ScreenErrorJob): number[] {
  const source = createOutfitMesh(sourceMeshes, outfit);
  const renderer = new OutfitRenderer(source, poses, height, SAMPLES_PER_HEIGHT);
  const references = Array.from({ length: VIEW_COUNT }, (_, view) => renderer.render(source, view));
  const pixelSums = new Float32Array(renderer.resolution ** 2 * PIXEL_STRIDE);
  return lods.map(({ meshes, screenHeight }) => {
    const mesh = createOutfitMesh(meshes, outfit);
    const blockSize = Math.max(Math.round(SAMPLES_PER_HEIGHT / screenHeight), 1);
    const errors = references.map((reference, view) =>
      compareSamples(reference, renderer.render(mesh, view), renderer.resolution, blockSize, pixelSums),
    );
    const meanError = errors.reduce((sum, error) => sum + error) / VIEW_COUNT;
    return Math.max(meanError, Math.max(...errors) * WORST_VIEW_WEIGHT);
  });
}

/** Averages blocks of samples to pixels, and returns their mean error. `sums` is scratch storage, which is 0 before and after. */
function compareSamples(
  expected: VisibleSamples,
  actual: VisibleSamples,
  resolution: number,
  blockSize: number,
  sums: Float32Array,
): number {
  const pixelOffsets: number[] = [];
  [expected, actual].forEach(({ indices, normals }, image) => {
    for (let i = 0; i < indices.length; i++) {
      const row = (indices[i] / resolution / blockSize) | 0;
      const column = ((indices[i] % resolution) / blockSize) | 0;
      const offset = (row * resolution + column) * PIXEL_STRIDE;
      if (sums[offset] + sums[offset + 4] === 0) pixelOffsets.push(offset);
      sums[offset + image * 4]++;
      for (let k = 0; k < 3; k++) sums[offset + image * 4 + 1 + k] += normals[i * 3 + k];
    }
  });
  let errorSum = 0;
  for (const offset of pixelOffsets) {
    const [expectedCount, actualCount] = [sums[offset], sums[offset + 4]];
    const commonCount = Math.min(expectedCount, actualCount);
    let squaredDistance = 0;
    for (let k = 1; k < 4 && commonCount > 0; k++)
      squaredDistance += (sums[offset + k] / expectedCount - sums[offset + 4 + k] / actualCount) ** 2;
    errorSum +=
      COVERAGE_CONTRAST * Math.abs(expectedCount - actualCount) +
      NORMAL_CONTRAST * commonCount * Math.sqrt(squaredDistance);
    for (let k = 0; k < PIXEL_STRIDE; k++) sums[offset + k] = 0;
  }
  return errorSum / blockSize ** 2 / (pixelOffsets.length || 1);
}
