// An image is { width, height, data } with sRGB bytes, top row first, as ImageData has them.

export const BACKGROUND = 0x767676;

const srgbToLinear = (byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
const LINEAR = Array.from({ length: 256 }, (_, byte) => srgbToLinear(byte));
const applyLabCurve = (t) => (t > 0.008856 ? Math.cbrt(t) : 7.787 * t + 16 / 116);

function srgbToLab(red, green, blue) {
  const [r, g, b] = [LINEAR[red], LINEAR[green], LINEAR[blue]];
  const x = applyLabCurve((0.4124 * r + 0.3576 * g + 0.1805 * b) / 0.95047);
  const y = applyLabCurve(0.2126 * r + 0.7152 * g + 0.0722 * b);
  const z = applyLabCurve((0.0193 * r + 0.1192 * g + 0.9505 * b) / 1.08883);
  return [116 * y - 16, 500 * (x - y), 200 * (y - z)];
}

const getPackedColor = ({ data }, offset) => (data[offset] << 16) | (data[offset + 1] << 8) | data[offset + 2];
const isDrawn = (image, offset) => getPackedColor(image, offset) !== BACKGROUND;

/**
 * The mean CIE76 ΔE over the pixels that either image covers: those that differ from `empty`, or by default from the
 * background. Two empty images prove nothing, so they throw.
 */
export function computePixelError(a, b, empty = undefined) {
  const isCovered = empty
    ? (image, offset) => getPackedColor(image, offset) !== getPackedColor(empty, offset)
    : isDrawn;
  let sum = 0;
  let count = 0;
  for (let offset = 0; offset < a.data.length; offset += 4) {
    if (!isCovered(a, offset) && !isCovered(b, offset)) continue;
    const [p, q] = [a, b].map(({ data }) => srgbToLab(data[offset], data[offset + 1], data[offset + 2]));
    sum += Math.hypot(p[0] - q[0], p[1] - q[1], p[2] - q[2]);
    count++;
  }
  if (count === 0) throw new Error('Both images are empty.');
  return sum / count;
}

/** Counts the pixels that pass `predicate(red, green, blue, x, y)`, by default those that are not background. */
export function countPixels(image, predicate) {
  const { data, width } = image;
  let count = 0;
  for (let offset = 0; offset < data.length; offset += 4) {
    if (
      predicate
        ? predicate(
            data[offset],
            data[offset + 1],
            data[offset + 2],
            (offset / 4) % width,
            Math.floor(offset / 4 / width),
          )
        : isDrawn(image, offset)
    )
      count++;
  }
  return count;
}

/** The mean sRGB bytes of the pixels that are not background. */
export function computeMeanColor(image) {
  const sum = [0, 0, 0];
  for (let offset = 0; offset < image.data.length; offset += 4) {
    for (let i = 0; i < 3 && isDrawn(image, offset); i++) sum[i] += image.data[offset + i];
  }
  const count = countPixels(image);
  return sum.map((channel) => channel / count);
}

export const isRed = (r, g, b) => r > 1.8 * g && r > 1.8 * b;
export const isGreen = (r, g, b) => g > 1.6 * r && g > 1.6 * b;
export const isBlue = (r, g, b) => b > 1.6 * r && b > 1.6 * g;
