import type { ImageDifference } from './types.ts';

/** A square image, top row first, with three sRGB values in [0, 255] per pixel. */
export interface RgbImage {
  size: number;
  rgb: Float32Array;
}

/** The sRGB value of the gray background. */
export const BACKGROUND_GRAY = 118;
/** A pixel is covered if a channel differs from the background by more than this. */
const COVERAGE_THRESHOLD = 0.5;
/** Width of the window of `localError`, in pixels. A small eye fills it, but an edge that is off by a pixel does not. */
const LOCAL_WINDOW_SIZE = 3;

/** The D65 white point in CIE XYZ, and the constants of the CIELAB transfer function. */
const WHITE_X = 0.95047;
const WHITE_Z = 1.08883;
const LAB_EPSILON = 216 / 24389;
const LAB_KAPPA = 24389 / 27;

const srgbToLinear = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4);
const applyLabCurve = (t: number) => (t > LAB_EPSILON ? Math.cbrt(t) : (LAB_KAPPA * t + 16) / 116);

function srgbToLab(rgb: ArrayLike<number>, offset: number): [number, number, number] {
  const r = srgbToLinear(rgb[offset] / 255);
  const g = srgbToLinear(rgb[offset + 1] / 255);
  const b = srgbToLinear(rgb[offset + 2] / 255);
  const x = applyLabCurve((0.4124564 * r + 0.3575761 * g + 0.1804375 * b) / WHITE_X);
  const y = applyLabCurve(0.2126729 * r + 0.7151522 * g + 0.072175 * b);
  const z = applyLabCurve((0.0193339 * r + 0.119192 * g + 0.9503041 * b) / WHITE_Z);
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

function computeDeltaE(a: ArrayLike<number>, b: ArrayLike<number>, offset: number): number {
  const [p, q] = [srgbToLab(a, offset), srgbToLab(b, offset)];
  return Math.hypot(p[0] - q[0], p[1] - q[1], p[2] - q[2]);
}

export const isCovered = (rgb: Float32Array, offset: number): boolean =>
  Math.abs(rgb[offset] - BACKGROUND_GRAY) > COVERAGE_THRESHOLD ||
  Math.abs(rgb[offset + 1] - BACKGROUND_GRAY) > COVERAGE_THRESHOLD ||
  Math.abs(rgb[offset + 2] - BACKGROUND_GRAY) > COVERAGE_THRESHOLD;

/** Returns the mean color of the window whose top left pixel is at `rgb[offset]`. */
function averageWindow({ size, rgb }: RgbImage, offset: number): number[] {
  const mean = [0, 0, 0];
  for (let row = 0; row < LOCAL_WINDOW_SIZE; row++) {
    for (let i = 0; i < LOCAL_WINDOW_SIZE * 3; i++)
      mean[i % 3] += rgb[offset + row * size * 3 + i] / LOCAL_WINDOW_SIZE ** 2;
  }
  return mean;
}

function computeLocalError(a: RgbImage, b: RgbImage): number {
  let maxError = 0;
  for (let y = 0; y + LOCAL_WINDOW_SIZE <= a.size; y++) {
    for (let x = 0; x + LOCAL_WINDOW_SIZE <= a.size; x++) {
      const offset = (y * a.size + x) * 3;
      const centerOffset = offset + (LOCAL_WINDOW_SIZE >> 1) * (a.size + 1) * 3;
      if (!isCovered(a.rgb, centerOffset) && !isCovered(b.rgb, centerOffset)) continue;
      maxError = Math.max(maxError, computeDeltaE(averageWindow(a, offset), averageWindow(b, offset), 0));
    }
  }
  return maxError;
}

function compareImages({ rgb: a }: RgbImage, { rgb: b }: RgbImage): Omit<ImageDifference, 'localError'> {
  const colorSums = [new Float64Array(3), new Float64Array(3)];
  let [errorSum, pixelCount] = [0, 0];
  for (let offset = 0; offset < a.length; offset += 3) {
    if (!isCovered(a, offset) && !isCovered(b, offset)) continue;
    pixelCount++;
    errorSum += computeDeltaE(a, b, offset);
    for (let k = 0; k < 3; k++) {
      colorSums[0][k] += a[offset + k];
      colorSums[1][k] += b[offset + k];
    }
  }
  const [meanA, meanB] = colorSums.map((sum) => sum.map((value) => value / (pixelCount || 1)));
  return { pixelError: errorSum / (pixelCount || 1), colorShift: computeDeltaE(meanA, meanB, 0) };
}

/** Returns the difference between corresponding images: the largest `localError`, and the mean of the other metrics. */
export function compareViews(views: RgbImage[], references: RgbImage[]): ImageDifference {
  const differences = views.map((view, i) => compareImages(view, references[i]));
  const computeMean = (metric: 'pixelError' | 'colorShift') =>
    differences.reduce((sum, difference) => sum + difference[metric], 0) / differences.length;
  return {
    pixelError: computeMean('pixelError'),
    colorShift: computeMean('colorShift'),
    localError: Math.max(...views.map((view, i) => computeLocalError(view, references[i]))),
  };
}

/** Box-filters RGBA8 pixels from `readPixels`, bottom row first and `size * factor` wide, to an image `size` wide. */
export function downsampleImage(rgba: Uint8Array, size: number, factor: number): RgbImage {
  const rgb = new Float32Array(size * size * 3);
  for (let y = 0, sourceOffset = 0; y < size * factor; y++) {
    for (let x = 0; x < size * factor; x++, sourceOffset += 4) {
      const targetOffset = ((size - 1 - Math.floor(y / factor)) * size + Math.floor(x / factor)) * 3;
      for (let k = 0; k < 3; k++) rgb[targetOffset + k] += rgba[sourceOffset + k] / factor ** 2;
    }
  }
  return { size, rgb };
}
