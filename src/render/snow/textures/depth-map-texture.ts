import { DataTexture, LinearFilter } from 'three';
import type { SnowDepthMap } from '../../../snow/terrain/depth-map.ts';
import type { SnowBackend } from '../backend.ts';
import type { SnowRenderInputs } from '../inputs.ts';

/** The byte that encodes a gradient of 0. The range is -1 to 1. */
export const GRADIENT_BIAS = 128;
/** In meters. Central differences over a shorter distance would show the map's 8-bit steps. */
const MIN_GRADIENT_RADIUS = 0.2;

/** The undisturbed snow depth, as `snowSampleDepthMap` reads it. */
export interface DepthMapTexture {
  readonly texture: DataTexture;
  /** Uploads the terrain's depth map, if it or the size at which it fits the device has changed. */
  update(): void;
  dispose(): void;
}

export function createDepthMapTexture(
  terrain: Pick<SnowRenderInputs['terrain'], 'depthMap' | 'maxDepth'>,
  device: Pick<SnowBackend, 'maxTextureSize'>,
): DepthMapTexture {
  const texture = new DataTexture();
  texture.minFilter = texture.magFilter = LinearFilter;
  let uploadedMap: SnowDepthMap | undefined;

  function update(): void {
    const { depthMap, maxDepth } = terrain;
    const width = Math.min(depthMap.columnCount, device.maxTextureSize);
    const height = Math.min(depthMap.rowCount, device.maxTextureSize);
    if (depthMap === uploadedMap && width === texture.image.width && height === texture.image.height) return;
    uploadedMap = depthMap;
    // three cannot resize a texture while it is allocated.
    texture.dispose();
    texture.image = { data: encodeTexels(downsampleDepthMap(depthMap, width, height), maxDepth), width, height };
    texture.needsUpdate = true;
  }

  update();
  return { texture, update, dispose: () => texture.dispose() };
}

/** Box-filters `source` to a size that is no larger along either axis. */
function downsampleDepthMap(source: SnowDepthMap, columnCount: number, rowCount: number): SnowDepthMap {
  if (columnCount === source.columnCount && rowCount === source.rowCount) return source;
  const scaleX = source.columnCount / columnCount;
  const scaleZ = source.rowCount / rowCount;
  const values = new Uint8Array(columnCount * rowCount);
  for (let row = 0; row < rowCount; row++) {
    const top = Math.round(row * scaleZ);
    const bottom = Math.round((row + 1) * scaleZ);
    for (let column = 0; column < columnCount; column++) {
      const left = Math.round(column * scaleX);
      const right = Math.round((column + 1) * scaleX);
      let sum = 0;
      for (let z = top; z < bottom; z++) {
        for (let x = left; x < right; x++) sum += source.values[z * source.columnCount + x];
      }
      values[row * columnCount + column] = Math.round(sum / ((bottom - top) * (right - left)));
    }
  }
  return { values, columnCount, rowCount, rect: source.rect };
}

/** Returns RGBA texels: the fraction of `maxDepth`, then the gradient of the depth along X and Z. */
function encodeTexels({ values, columnCount, rowCount, rect }: SnowDepthMap, maxDepth: number): Uint8Array {
  const texelSizeX = (rect.maxX - rect.minX) / columnCount;
  const texelSizeZ = (rect.maxZ - rect.minZ) / rowCount;
  const radiusX = Math.ceil(MIN_GRADIENT_RADIUS / texelSizeX);
  const radiusZ = Math.ceil(MIN_GRADIENT_RADIUS / texelSizeZ);
  const gradientScale = ((GRADIENT_BIAS - 1) * maxDepth) / 255 / 2;
  const texels = new Uint8ClampedArray(values.length * 4);
  for (let row = 0, i = 0; row < rowCount; row++) {
    const previousRowOffset = Math.max(row - radiusZ, 0) * columnCount;
    const nextRowOffset = Math.min(row + radiusZ, rowCount - 1) * columnCount;
    for (let column = 0; column < columnCount; column++, i++) {
      const deltaX = values[i + Math.min(radiusX, columnCount - 1 - column)] - values[i - Math.min(radiusX, column)];
      const deltaZ = values[nextRowOffset + column] - values[previousRowOffset + column];
      texels[i * 4] = values[i];
      texels[i * 4 + 1] = GRADIENT_BIAS + (deltaX * gradientScale) / (radiusX * texelSizeX);
      texels[i * 4 + 2] = GRADIENT_BIAS + (deltaZ * gradientScale) / (radiusZ * texelSizeZ);
    }
  }
  return new Uint8Array(texels.buffer);
}
