import { DOUBLE_ZERO } from '../../../utils/double-zero.ts';

/** Maps a rectangle of world XZ to a region of a texture. */
export interface TextureSlot {
  /** The UV of the rectangle's minimum corner. */
  u: number;
  v: number;
  uvPerMeter: number;
}

export const createTextureSlot = (): TextureSlot => ({ u: DOUBLE_ZERO, v: DOUBLE_ZERO, uvPerMeter: DOUBLE_ZERO });
