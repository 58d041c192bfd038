import { type PixelFormat, RedFormat, RGBAFormat } from 'three';
import { LEVEL_RESOLUTION } from '../../../snow/deformation/clipmap.ts';
import type { DeviceRequirements } from '../../device.ts';

/** The texels on each side of a level that repeat its opposite edge, so that filters can cross the wrap seam. */
export const GUTTER_WIDTH = 16;
const PADDED_LEVEL_SIZE = LEVEL_RESOLUTION + 2 * GUTTER_WIDTH;

/** How the four clipmap levels share one half-float render target. Both layouts have the same resolution and memory. */
export interface ClipmapLayout {
  readonly textureSize: number;
  readonly format: PixelFormat;
  readonly hasLevelsInChannels: boolean;
}

/** Preferred, because a sample reads a quarter of the bytes. */
const QUADRANT_LAYOUT: ClipmapLayout = {
  textureSize: 2 * PADDED_LEVEL_SIZE,
  format: RedFormat,
  hasLevelsInChannels: false,
};

const CHANNEL_LAYOUT: ClipmapLayout = { textureSize: PADDED_LEVEL_SIZE, format: RGBAFormat, hasLevelsInChannels: true };

/** The clipmap is the snow's largest render target. The others are half float too. */
export const DEVICE_REQUIREMENTS: DeviceRequirements = {
  textureSize: CHANNEL_LAYOUT.textureSize,
  float16: ['render', 'blend', 'filter'],
};

export function selectClipmapLayout(maxTextureSize: number): ClipmapLayout {
  return maxTextureSize >= QUADRANT_LAYOUT.textureSize ? QUADRANT_LAYOUT : CHANNEL_LAYOUT;
}
