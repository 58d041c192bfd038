import {
  Color,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MeshBasicMaterial,
  RepeatWrapping,
  SRGBColorSpace,
} from 'three';

/** Panorama texels are divided by this, so that 8 bits can store sunlit snow, which is brighter than 1. */
const PANORAMA_RANGE = 1.6;

const LINEAR_TO_SRGB = Uint8Array.from(
  { length: 4096 },
  (_, i) => new Color().setScalar(i / 4095).convertLinearToSRGB().r * 255 + 0.5,
);

/** Writes the linear color of one texel to `color`, and optionally returns its alpha. */
type TexelFunction = (x: number, y: number, color: Color) => unknown;

/** Generates a mipmapped sRGB texture, in which the linear value `maxValue` is stored as white. */
export function generateTexture(width: number, height: number, computeTexel: TexelFunction, maxValue = 1): DataTexture {
  const texels = new Uint8Array(4 * width * height);
  const encodeSrgb = (value: number) => LINEAR_TO_SRGB[Math.min(4095, (value * 4095) / maxValue) | 0];
  const color = new Color();
  for (let i = 0; i < width * height; i++) {
    const alpha = computeTexel(i % width, Math.floor(i / width), color);
    texels[4 * i + 3] = typeof alpha === 'number' ? 255 * alpha : 255;
    texels[4 * i] = encodeSrgb(color.r);
    texels[4 * i + 1] = encodeSrgb(color.g);
    texels[4 * i + 2] = encodeSrgb(color.b);
  }
  return Object.assign(new DataTexture(texels, width, height), {
    colorSpace: SRGBColorSpace,
    wrapS: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 8,
    needsUpdate: true,
  });
}

/** Returns an unlit material with a generated texture: the cheapest way to shade a static background. */
/** Generates a mipmapped sRGB texture, in which the linear value `maxValue` is stored as white. */
export function createPanoramaMaterial(width: number, height: number, computeTexel: TexelFunction): MeshBasicMaterial {
  const map = generateTexture(width, height, computeTexel, PANORAMA_RANGE);
  return new MeshBasicMaterial({ map, color: new Color().setScalar(PANORAMA_RANGE), fog: false });
}
