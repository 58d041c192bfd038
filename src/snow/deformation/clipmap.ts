import { Vector3 } from 'three';
import { createRect, type Rect } from '../rect.ts';

/*
 * The GPU stores deformation in a clipmap: nested square levels around the followed object, each four times as wide
 * and as coarse as the previous one, and addressed toroidally.
 */
export const LEVEL_COUNT = 4;
/** The texels across one level, without the gutter that lets filtering cross the wrap. */
export const LEVEL_RESOLUTION = 2016;
/** A level scrolls in multiples of this many texels. */
export const SCROLL_STEP_TEXELS = 32;
/** By level, in meters: 0.8 cm, 3.1 cm, 12.5 cm and 50 cm. */
export const TEXEL_SIZES = Float64Array.from({ length: LEVEL_COUNT }, (_, level) => 4 ** level / 128);

/** The level that the ground heightfield scrolls with. */
export const HEIGHTFIELD_LEVEL = 1;
export const HEIGHTFIELD_RESOLUTION = 512;
/** In meters. */
export const HEIGHTFIELD_SPACING = 1 / 8;

/** In meters: the period of the heightfield. `Clipmap.origin` is a multiple of it. */
export const ORIGIN_STEP = HEIGHTFIELD_RESOLUTION * HEIGHTFIELD_SPACING;

export interface Clipmap {
  /** The world position of the followed object. */
  readonly center: Vector3;
  /** A floating origin near `center`. GPU coordinates are relative to it, to keep 32-bit floats precise. */
  readonly origin: Vector3;
  /** The world extent of each level. Deformation outside the last is not recorded. */
  readonly levelRects: readonly Rect[];
  /** Whether the GPU's levels and heightfield are invalid, as they are initially and after a context loss. */
  needsRedraw: boolean;
}

export function createClipmap(originY: number): Clipmap {
  return {
    center: new Vector3(),
    origin: new Vector3(0, originY, 0),
    levelRects: Array.from({ length: LEVEL_COUNT }, createRect),
    needsRedraw: true,
  };
}
