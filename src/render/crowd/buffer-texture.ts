import { DataTexture, FloatType, RGBAFormat, RGBAIntegerFormat, UnsignedIntType } from 'three';
import {
  MAX_ROW_WIDTH,
  MAX_TEXEL_COUNT,
  markClean,
  type TextureBuffer,
  WORDS_PER_TEXEL,
} from '../../crowd/texture-buffer.ts';
import { assertDeviceSupports, type DeviceCapabilities } from '../device.ts';

/** The texture size that WebGL 2 guarantees. */
const MIN_ROW_WIDTH = 2048;

export interface TextureUploader {
  /** The width of every buffer texture, from `chooseRowWidth`. Shaders have it as a compile-time constant. */
  readonly rowWidth: number;
  /** Null until a `WebGPURenderer` is initialized. */
  getDevice(): DeviceCapabilities | null;
  /** Uploads rows of `texture.image`. */
  uploadRows(texture: DataTexture, firstRow: number, rowCount: number): void;
}

/** The GPU copy of a `TextureBuffer`. `texture` stays the same object when the buffer grows. */
export interface BufferTexture {
  texture: DataTexture;
  /** Uploads the dirty rows. Throws if the buffer does not fit in a texture on this device. */
  upload(): void;
}

/**
 * Uploads are whole rows, so narrow rows are preferred. Wide rows are for a device whose textures are too short to hold
 * the full address range in narrow ones, and for one that is not yet known.
 */
export function chooseRowWidth(device: DeviceCapabilities | null): number {
  const maxSize = device?.maxTextureSize ?? MAX_ROW_WIDTH;
  return maxSize >= MAX_ROW_WIDTH && maxSize * MIN_ROW_WIDTH < MAX_TEXEL_COUNT ? MAX_ROW_WIDTH : MIN_ROW_WIDTH;
}

/** `view` is the array of `buffer` to upload, which decides the texture's format. */
export function createBufferTexture(
  buffer: TextureBuffer,
  view: 'words' | 'floats',
  uploader: TextureUploader,
): BufferTexture {
  const { rowWidth } = uploader;
  const texture =
    view === 'words'
      ? new DataTexture(null, 1, 1, RGBAIntegerFormat, UnsignedIntType)
      : new DataTexture(null, 1, 1, RGBAFormat, FloatType);
  texture.name = `Parka ${buffer.name}`;

  function upload(): void {
    const device = uploader.getDevice();
    const usedRowCount = Math.ceil(buffer.texelCount / rowWidth);
    const textureSize = Math.max(rowWidth, usedRowCount);
    // Tested here first, as `assertDeviceSupports` allocates.
    if (device && textureSize > device.maxTextureSize) {
      assertDeviceSupports(device, `the crowd's ${buffer.name} buffer`, { textureSize });
    }

    if (texture.image.data !== buffer[view]) {
      // Spare capacity need not fit on the device.
      const rowCount = buffer.words.length / WORDS_PER_TEXEL / rowWidth;
      const height = Math.min(rowCount, device?.maxTextureSize ?? rowCount);
      texture.dispose();
      texture.image = { data: buffer[view], width: rowWidth, height };
      texture.needsUpdate = true;
    } else {
      const firstRow = Math.floor(buffer.dirtyStart / rowWidth);
      const endRow = Math.min(Math.ceil(buffer.dirtyEnd / rowWidth), texture.image.height);
      if (buffer.dirtyStart < buffer.dirtyEnd && firstRow < endRow) {
        uploader.uploadRows(texture, firstRow, endRow - firstRow);
      }
    }
    markClean(buffer);
  }

  upload();
  return { texture, upload };
}
