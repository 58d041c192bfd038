import {
  HEIGHTFIELD_LEVEL,
  HEIGHTFIELD_RESOLUTION,
  HEIGHTFIELD_SPACING,
  LEVEL_COUNT,
  LEVEL_RESOLUTION,
  ORIGIN_STEP,
  TEXEL_SIZES,
} from '../../snow/deformation/clipmap.ts';
import type { ShaderConstants } from '../shader/declarations.ts';
import { DEBUG_PANEL_COUNT } from './debug-view.ts';
import { BRUSH_QUADS_PER_LEVEL, LEVEL_COPY_WIDTH, SCUFF_LENGTH_RATIO } from './deformation/brush-renderer.ts';
import { type ClipmapLayout, GUTTER_WIDTH } from './deformation/clipmap-layout.ts';
import { COARSEST_RING_SPACING, INNER_RING_FLAG } from './surface/ring-geometry.ts';
import { GRADIENT_BIAS } from './textures/depth-map-texture.ts';
import { DETAIL_RESOLUTION, LUMP_LAYER, NOISE_LAYER } from './textures/detail-texture.ts';
import { MAX_DISCONTINUITY_DISTANCE, NORMAL_BIAS, NORMAL_RADIX } from './textures/ground-heightfield.ts';

/** The constants that shaders/snow/ shares with the TypeScript. */
export function createShaderConstants(layout: ClipmapLayout): ShaderConstants {
  return {
    float: {
      SNOW_PI: Math.PI,
      SNOW_ORIGIN_STEP: ORIGIN_STEP,

      SNOW_LAST_LEVEL: LEVEL_COUNT - 1,
      SNOW_LEVEL_RESOLUTION: LEVEL_RESOLUTION,
      SNOW_FINEST_TEXEL_SIZE: TEXEL_SIZES[0],
      SNOW_GUTTER_WIDTH: GUTTER_WIDTH,
      SNOW_CLIPMAP_TEXTURE_SIZE: layout.textureSize,
      SNOW_LEVELS_IN_CHANNELS: Number(layout.hasLevelsInChannels),

      SNOW_BRUSH_QUADS_PER_LEVEL: BRUSH_QUADS_PER_LEVEL,
      SNOW_LEVEL_COPY_WIDTH: LEVEL_COPY_WIDTH,
      SNOW_SCUFF_LENGTH_RATIO: SCUFF_LENGTH_RATIO,

      SNOW_HEIGHTFIELD_LEVEL: HEIGHTFIELD_LEVEL,
      SNOW_HEIGHTFIELD_RESOLUTION: HEIGHTFIELD_RESOLUTION,
      SNOW_HEIGHTFIELD_SPACING: HEIGHTFIELD_SPACING,
      SNOW_MAX_DISCONTINUITY_DISTANCE: MAX_DISCONTINUITY_DISTANCE,
      SNOW_NORMAL_RADIX: NORMAL_RADIX,
      SNOW_NORMAL_BIAS: NORMAL_BIAS,
      SNOW_GRADIENT_BIAS: GRADIENT_BIAS,

      SNOW_NOISE_LAYER: NOISE_LAYER,
      SNOW_LUMP_LAYER: LUMP_LAYER,
      SNOW_DETAIL_MIP_OFFSET: Math.log2(DETAIL_RESOLUTION),

      SNOW_COARSEST_RING_SPACING: COARSEST_RING_SPACING,
      SNOW_INNER_RING_FLAG: INNER_RING_FLAG,
      SNOW_DEBUG_PANEL_COUNT: DEBUG_PANEL_COUNT,
    },
  };
}
