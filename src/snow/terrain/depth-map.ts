import { DataUtils, HalfFloatType, type Texture, type TypedArray } from 'three';
import { throwInvalidArgument } from '../../utils/validation.ts';
import type { Rect } from '../rect.ts';
import type { GroundSample } from './ground.ts';
import { getImageSize, readRedChannel } from './read-image.ts';

/** The undisturbed snow depth, from `options.heightMap`. */
export interface SnowDepthMap {
  /** Fractions of the maximum depth, from 0 to 255. Rows run from `rect.minZ` to `rect.maxZ`. */
  readonly values: Uint8Array;
  readonly columnCount: number;
  readonly rowCount: number;
  readonly rect: Rect;
}

/** Copies the red channel of `heightMap`. Without one, the depth is uniform. */
export function readDepthMap(heightMap: Texture | null, rect: Rect): SnowDepthMap {
  if (!heightMap) return { values: Uint8Array.of(255), columnCount: 1, rowCount: 1, rect };
  const image = heightMap.image as (TexImageSource & { data?: TypedArray | null }) | null;
  const { width, height } = getImageSize(image);
  const isGpuOnly = 'isCompressedTexture' in heightMap || heightMap.isRenderTargetTexture;
  if (isGpuOnly || !image || image.data === null || !(width > 0 && height > 0)) {
    throwInvalidArgument('heightMap', 'a loaded image, canvas or DataTexture', isGpuOnly ? 'GPU only' : 'not loaded');
  }
  const values = image.data ? readTextureData(heightMap, image.data, width, height) : readRedChannel(image);
  return { values, columnCount: width, rowCount: height, rect };
}

/** Orients the rows as they would be on a `PlaneGeometry` rotated to face up, whose v increases toward -Z. */
function readTextureData(
  { type, flipY }: Texture,
  data: TypedArray,
  columnCount: number,
  rowCount: number,
): Uint8Array {
  const channelCount = data.length / (columnCount * rowCount);
  const maxValue = data instanceof Float32Array ? 1 : 256 ** data.BYTES_PER_ELEMENT - 1;
  const normalize = type === HalfFloatType ? DataUtils.fromHalfFloat : (value: number) => value / maxValue;
  const values = new Uint8ClampedArray(columnCount * rowCount);
  for (let row = 0; row < rowCount; row++) {
    const sourceOffset = (flipY ? row : rowCount - 1 - row) * columnCount;
    for (let column = 0; column < columnCount; column++) {
      values[row * columnCount + column] = normalize(data[(sourceOffset + column) * channelCount]) * 255;
    }
  }
  return new Uint8Array(values.buffer);
}

/** Sets `sample.depth` to the undisturbed depth in meters, with the GPU's bilinear filter and edge clamping. */
export function sampleSnowDepth(
  { depthMap, maxDepth }: { readonly depthMap: SnowDepthMap; readonly maxDepth: number },
  sample: GroundSample,
): void {
  const { values, columnCount, rowCount, rect } = depthMap;
  if (values.length === 1) {
    sample.depth = (maxDepth * values[0]) / 255;
    return;
  }
  const u = (sample.x - rect.minX) / (rect.maxX - rect.minX);
  const v = (sample.z - rect.minZ) / (rect.maxZ - rect.minZ);
  const x = Math.min(Math.max(u * columnCount - 0.5, 0), columnCount - 1);
  const z = Math.min(Math.max(v * rowCount - 0.5, 0), rowCount - 1);
  const top = Math.floor(z) * columnCount;
  const bottom = Math.ceil(z) * columnCount;
  const left = values[top + Math.floor(x)] * (1 - (z % 1)) + values[bottom + Math.floor(x)] * (z % 1);
  const right = values[top + Math.ceil(x)] * (1 - (z % 1)) + values[bottom + Math.ceil(x)] * (z % 1);
  sample.depth = (maxDepth * (left + (right - left) * (x % 1))) / 255;
}
