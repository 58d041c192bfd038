/**
 * Finds the parts that shift the character's color from one LOD to the next. In the coarsest LODs, a head or a boot is a
 * fraction of a pixel, so the simplifier removes it, but it is still a tenth of the character's color.
 */
import {
  createOutfitMesh,
  type MeasuredMesh,
  OutfitRenderer,
  type PosedOutfit,
  REGION_PART_SHIFT,
  VERTEX_COLOR_MASK,
  VIEW_COUNT,
} from './outfit-renderer.ts';

const SAMPLES_PER_HEIGHT = 96;
/** Limit on `Comparison.shift`. It is a ΔE of 2 between colors that differ by 50. */
const MAX_SHIFT = 0.04;
/** A light and a dark vertex color differ by about this many times that. */
const VERTEX_COLOR_CONTRAST = 2;
/** Samples per pixel of the application's antialiasing. */
const MSAA_SAMPLE_COUNT = 4;
/** The squared mean magnitude of a normal variable, divided by its variance. */
const NOISE_WEIGHT = 2 / Math.PI;
/** A part that gains area has usually been uncovered by one that lost it, which is the one to retain. */
const GAIN_WEIGHT = 0.25;
/** Each iteration retains the parts whose change is at least this fraction of the largest. */
const MIN_RETAINED_CHANGE = 0.7;

export interface SwitchShiftJob extends PosedOutfit {
  /** Consecutive LODs in order of decreasing detail. For the layout of `meshes`, see `createOutfitMesh`. */
  lods: { meshes: MeasuredMesh[][]; maxScreenHeight: number }[];
}

interface Comparison {
  /** Expected shift of the mean color of the covered pixels, as a fraction of the contrast between two regions. */
  shift: number;
  /** Each part's contribution to it, in arbitrary units. */
  changes: Float32Array;
}

/** For each of `lods`, returns parts that bring the shift within its limit if they retain their previous mesh. */
export function findRetainedParts({ outfit, lods, poses, height }: SwitchShiftJob): number[][] {
  let previousMeshes = lods[0].meshes;
  const partCount = previousMeshes.length;
  const renderer = new OutfitRenderer(createOutfitMesh(previousMeshes, outfit), poses, height, SAMPLES_PER_HEIGHT);
  /** Returns an image for each view, of regions. The background counts as the part `partCount`. */
  function renderRegions(meshes: MeasuredMesh[][]): Uint32Array[] {
    const mesh = createOutfitMesh(meshes, outfit);
    return Array.from({ length: VIEW_COUNT }, (_, view) => {
      const { indices, regions } = renderer.render(mesh, view);
      const image = new Uint32Array(renderer.resolution ** 2).fill(partCount << REGION_PART_SHIFT);
      for (let i = 0; i < indices.length; i++) image[indices[i]] = regions[i];
      return image;
    });
  }

  let previousImages = renderRegions(previousMeshes);
  const retainedParts = lods.slice(1).map((lod) => {
    const meshes = [...lod.meshes];
    const pixelWidth = SAMPLES_PER_HEIGHT / lod.maxScreenHeight;
    // This terminates, because the shift is 0 once all parts are retained.
    while (true) {
      const images = renderRegions(meshes);
      const { shift, changes } = compareImages(previousImages, images, renderer.resolution, pixelWidth, partCount);
      if (shift <= MAX_SHIFT) {
        [previousMeshes, previousImages] = [meshes, images];
        return [...outfit].filter((part) => meshes[part] !== lod.meshes[part]);
      }
      const candidates = [...outfit].filter((part) => meshes[part] !== previousMeshes[part]);
      const minChange = Math.max(...candidates.map((part) => changes[part])) * MIN_RETAINED_CHANGE;
      for (const part of candidates) if (changes[part] >= minChange) meshes[part] = previousMeshes[part];
    }
  });
  return [[], ...retainedParts];
}

/**
 * The bake has no texture data, so this takes the colors of the regions and of the background to be independent. The shift
 * has a bias, from the net change in each one's area, and noise, because the GPU has few samples in the area that changes.
 *
 * @param pixelWidth In samples.
 */
function compareImages(
  previousImages: Uint32Array[],
  images: Uint32Array[],
  resolution: number,
  pixelWidth: number,
  partCount: number,
): Comparison {
  const blockSize = Math.max(Math.round(pixelWidth), 1);
  const background = partCount << REGION_PART_SHIFT;
  const changes = new Float32Array(partCount + 1);
  let [deviationSum, coveredArea] = [0, 0];
  images.forEach((image, view) => {
    const previousImage = previousImages[view];
    const areaDeltas = new Map<number, number>();
    const addArea = (region: number, area: number) => areaDeltas.set(region, (areaDeltas.get(region) ?? 0) + area);
    const pixelAreas = new Uint16Array(image.length);
    let changedArea = 0;
    for (let i = 0; i < image.length; i++) {
      if (image[i] === background && previousImage[i] === background) continue;
      const pixel = ((i / resolution / blockSize) | 0) * resolution + (((i % resolution) / blockSize) | 0);
      // A pixel counts as covered by the probability that it has a covered MSAA sample.
      const addedArea = Math.min(MSAA_SAMPLE_COUNT, blockSize ** 2 - pixelAreas[pixel]);
      pixelAreas[pixel] += addedArea;
      coveredArea += addedArea;
      if (image[i] === previousImage[i]) continue;
      const isInterior = image[i] !== background && previousImage[i] !== background;
      const contrast = isInterior && (image[i] ^ previousImage[i]) & VERTEX_COLOR_MASK ? VERTEX_COLOR_CONTRAST : 1;
      changedArea += contrast ** 2;
      addArea(previousImage[i], -contrast);
      addArea(image[i], contrast);
      changes[previousImage[i] >> REGION_PART_SHIFT]++;
      changes[image[i] >> REGION_PART_SHIFT] += GAIN_WEIGHT;
    }
    const squaredBias = areaDeltas.values().reduce((sum, delta) => sum + delta ** 2, 0) / 2;
    const variance = (changedArea * pixelWidth ** 2) / MSAA_SAMPLE_COUNT;
    deviationSum += Math.sqrt(squaredBias + variance * NOISE_WEIGHT);
  });
  return { shift: deviationSum / (coveredArea || 1), changes };
}
