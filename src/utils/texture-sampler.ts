import {
  Color,
  DataUtils,
  HalfFloatType,
  MathUtils,
  NearestFilter,
  RepeatWrapping,
  SRGBColorSpace,
  type Texture,
  type TypedArray,
  Vector2,
} from 'three';

/** Returns one linear channel, from 0 for red to 3 for alpha, of a texture's base level at a mesh's UV. */
export type TextureSampler = (u: number, v: number, channel: number) => number;

interface Pixels {
  data: TypedArray;
  width: number;
  height: number;
}

const uv = new Vector2();
const color = new Color();

/** Returns null for a compressed texture, a render target, or an image that is not loaded or is cross-origin. */
function readPixels({ image }: Texture, maxSize: number): Pixels | null {
  const source = image as (Partial<Pixels> & ImageBitmap) | null;
  if (!source?.width || !source.height) return null;
  if (source.data) return source as Pixels;
  const [width, height] = [Math.min(source.width, maxSize), Math.min(source.height, maxSize)];
  try {
    const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
    if (!context) return null;
    context.imageSmoothingEnabled = false;
    context.drawImage(source, 0, 0, width, height);
    return context.getImageData(0, 0, width, height);
  } catch {
    return null;
  }
}

/** Samples a texture on the CPU, or returns null if it cannot. An image is point-sampled down to `maxSize` texels. */
export function createTextureSampler(
  texture: Texture,
  { maxSize = Infinity, filter = texture.magFilter } = {},
): TextureSampler | null {
  const pixels = readPixels(texture, maxSize);
  if (!pixels) return null;
  const { data, width, height } = pixels;
  const channelCount = Math.floor(data.length / (width * height));
  const maxValue = data instanceof Float32Array ? 1 : 2 ** (8 * data.BYTES_PER_ELEMENT) - 1;
  // WebGL ignores `flipY` for an ImageBitmap.
  const ignoresFlip = texture.flipY && typeof ImageBitmap !== 'undefined' && texture.image instanceof ImageBitmap;
  if (texture.matrixAutoUpdate) texture.updateMatrix();

  const wrapIndex = (index: number, size: number, wrapping: number) =>
    wrapping === RepeatWrapping ? (index + size) % size : MathUtils.clamp(index, 0, size - 1);

  function getTexel(x: number, y: number, channel: number): number {
    const texel = wrapIndex(y, height, texture.wrapT) * width + wrapIndex(x, width, texture.wrapS);
    const stored = data[texel * channelCount + channel];
    const value = texture.type === HalfFloatType ? DataUtils.fromHalfFloat(stored) : stored / maxValue;
    return channel < 3 && texture.colorSpace === SRGBColorSpace
      ? color.setScalar(value).convertSRGBToLinear().r
      : value;
  }

  return (u, v, channel) => {
    if (channel >= channelCount) return Number(channel === 3);
    texture.transformUv(uv.set(u, v));
    const x = uv.x * width - 0.5;
    const y = (ignoresFlip ? 1 - uv.y : uv.y) * height - 0.5;
    if (filter === NearestFilter) return getTexel(Math.round(x), Math.round(y), channel);
    const [x0, y0] = [Math.floor(x), Math.floor(y)];
    return MathUtils.lerp(
      MathUtils.lerp(getTexel(x0, y0, channel), getTexel(x0 + 1, y0, channel), x - x0),
      MathUtils.lerp(getTexel(x0, y0 + 1, channel), getTexel(x0 + 1, y0 + 1, channel), x - x0),
      y - y0,
    );
  };
}
