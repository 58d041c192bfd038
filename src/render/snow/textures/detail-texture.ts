import { DataArrayTexture, LinearFilter, LinearMipmapLinearFilter, MathUtils, RepeatWrapping } from 'three';

export const DETAIL_RESOLUTION = 256;
/** Smooth gradient noise. */
export const NOISE_LAYER = 0;
/** Scattered domes. */
export const LUMP_LAYER = 1;

const LAYER_COUNT = 2;
const TEXEL_COUNT = DETAIL_RESOLUTION ** 2;
const WRAP_MASK = DETAIL_RESOLUTION - 1;
const NOISE_OCTAVES = [
  { frequency: 8, amplitude: 0.55 },
  { frequency: 16, amplitude: 0.3 },
  { frequency: 32, amplitude: 0.12 },
  { frequency: 64, amplitude: 0.035 },
];
const LUMP_COUNT = 700;
/** In texels. */
const MAX_LUMP_RADIUS = 11;
/** Byte values per unit of height difference across two texels. */
const NOISE_GRADIENT_SCALE = 1400;
const LUMP_GRADIENT_SCALE = 330;

/**
 * Creates two tiling height maps, as the layers of one array texture so that they take one sampler. Each has its
 * gradient in red and green, its height in blue, and the height of the noise in alpha.
 */
export function createDetailTexture(): DataArrayTexture {
  const noiseHeights = new Float32Array(TEXEL_COUNT).fill(0.5);
  for (const { frequency, amplitude } of NOISE_OCTAVES) addNoiseOctave(noiseHeights, frequency, amplitude);

  const texels = new Uint8ClampedArray(LAYER_COUNT * TEXEL_COUNT * 4);
  const getLayer = (layer: number) => texels.subarray(layer * TEXEL_COUNT * 4);
  encodeLayer(getLayer(NOISE_LAYER), noiseHeights, NOISE_GRADIENT_SCALE, noiseHeights);
  encodeLayer(getLayer(LUMP_LAYER), createLumpHeights(), LUMP_GRADIENT_SCALE, noiseHeights);

  const texture = new DataArrayTexture(
    new Uint8Array(texels.buffer),
    DETAIL_RESOLUTION,
    DETAIL_RESOLUTION,
    LAYER_COUNT,
  );
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.magFilter = LinearFilter;
  texture.minFilter = LinearMipmapLinearFilter;
  texture.generateMipmaps = true;
  texture.needsUpdate = true;
  return texture;
}

const getTexelIndex = (x: number, y: number) => (y & WRAP_MASK) * DETAIL_RESOLUTION + (x & WRAP_MASK);

/** Returns a pseudorandom number in [0, 1). */
const hashIndex = (index: number, salt: number) => Math.abs(Math.sin(index * 12.9898 + salt) * 43758.5453) % 1;

function encodeLayer(texels: Uint8ClampedArray, heights: Float32Array, gradientScale: number, alphas: Float32Array) {
  for (let y = 0, i = 0; y < DETAIL_RESOLUTION; y++) {
    for (let x = 0; x < DETAIL_RESOLUTION; x++, i++) {
      texels[i * 4] = 127.5 + (heights[getTexelIndex(x + 1, y)] - heights[getTexelIndex(x - 1, y)]) * gradientScale;
      texels[i * 4 + 1] = 127.5 + (heights[getTexelIndex(x, y + 1)] - heights[getTexelIndex(x, y - 1)]) * gradientScale;
      texels[i * 4 + 2] = heights[i] * 255;
      texels[i * 4 + 3] = alphas[i] * 255;
    }
  }
}

/** Scatters paraboloids, most of them small. */
function createLumpHeights(): Float32Array {
  const heights = new Float32Array(TEXEL_COUNT);
  for (let lump = 0; lump < LUMP_COUNT; lump++) {
    const x = Math.floor(hashIndex(lump, 1) * DETAIL_RESOLUTION);
    const y = Math.floor(hashIndex(lump, 2) * DETAIL_RESOLUTION);
    const scale = 0.25 + 0.75 * hashIndex(lump, 3) ** 3;
    for (let dy = -MAX_LUMP_RADIUS; dy <= MAX_LUMP_RADIUS; dy++) {
      for (let dx = -MAX_LUMP_RADIUS; dx <= MAX_LUMP_RADIUS; dx++) {
        const index = getTexelIndex(x + dx, y + dy);
        heights[index] = Math.max(heights[index], scale - (dx * dx + dy * dy) / (scale * MAX_LUMP_RADIUS ** 2));
      }
    }
  }
  return heights;
}

/** Adds tiling gradient noise with `frequency` cells across the texture. */
function addNoiseOctave(heights: Float32Array, frequency: number, amplitude: number): void {
  const angles = Array.from({ length: frequency ** 2 }, (_, i) => hashIndex(i, frequency) * 2 * Math.PI);
  const gradientsX = angles.map(Math.cos);
  const gradientsY = angles.map(Math.sin);
  const dotGradient = (column: number, row: number, dx: number, dy: number) => {
    const index = (row % frequency) * frequency + (column % frequency);
    return gradientsX[index] * dx + gradientsY[index] * dy;
  };
  for (let i = 0; i < heights.length; i++) {
    const x = ((i % DETAIL_RESOLUTION) * frequency) / DETAIL_RESOLUTION;
    const y = (Math.floor(i / DETAIL_RESOLUTION) * frequency) / DETAIL_RESOLUTION;
    const column = Math.floor(x);
    const row = Math.floor(y);
    const u = x - column;
    const v = y - row;
    const weightX = MathUtils.smootherstep(u, 0, 1);
    const top = MathUtils.lerp(dotGradient(column, row, u, v), dotGradient(column + 1, row, u - 1, v), weightX);
    const bottom = MathUtils.lerp(
      dotGradient(column, row + 1, u, v - 1),
      dotGradient(column + 1, row + 1, u - 1, v - 1),
      weightX,
    );
    heights[i] += MathUtils.lerp(top, bottom, MathUtils.smootherstep(v, 0, 1)) * amplitude;
  }
}
