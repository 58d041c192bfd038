import type { BakeStep } from '../bake/steps.ts';
import type { Wardrobe } from '../wardrobe/types.ts';

/** Options of `inspect`. */
export interface InspectOptions {
  /**
   * The wardrobe of the source, if it is already baked. It is not disposed.
   * @defaultValue A temporary wardrobe, baked with default options.
   */
  wardrobe?: Wardrobe;
  /**
   * Names of the parts to wear.
   * @defaultValue The first visible part of each slot.
   */
  outfit?: readonly string[];
  /**
   * Name of the clip to pose the character in, at 30% of its duration, or `null` for the rest pose.
   * @defaultValue The shortest clip name that contains "walk", or else `null`.
   */
  clip?: string | null;
  /**
   * Also measures a zoom from 480 pixels to 24, and each switch between LODs.
   * @defaultValue `false`
   */
  zoom?: boolean;
  /**
   * Also bakes the source once without each of `BAKE_STEPS`, and measures the results.
   * @defaultValue `false`
   */
  steps?: boolean;
  /** Called with the completed fraction of the measurements, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** Aborts the inspection, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

/** The difference between two images, over the pixels that either covers, in four views. */
export interface ImageDifference {
  /** Mean per-pixel CIE76 ΔE. */
  pixelError: number;
  /** CIE76 ΔE between the mean colors of the two images. */
  colorShift: number;
  /**
   * Largest CIE76 ΔE between the mean colors of any 3 × 3 pixels, in any view. It detects the loss of a small detail, such
   * as an eye, which barely changes `pixelError`.
   */
  localError: number;
}

/** A character at one screen height, compared with a supersampled image of the source. */
export interface Measurement extends ImageDifference {
  /** Screen height of the character, in pixels. */
  pixels: number;
  /** Number of triangles drawn, including padding. */
  triangles: number;
}

/** The measurement of one LOD, at the screen height that it was built for. */
export interface LevelReport extends Measurement {
  /** Pixel error of the source as three.js draws it at this height, without supersampling. */
  stockError: number;
  /**
   * Number of triangles that default meshoptimizer simplification needs for the same pixel error, or `null` if even the
   * unsimplified source has a larger error.
   */
  plainTriangles: number | null;
}

/** The difference between two consecutive LODs, at the screen height where they switch. */
export interface SwitchReport extends ImageDifference {
  /** Screen height of the switch, in pixels. */
  pixels: number;
  /** Pixel error between two frames of the more detailed LOD that are 1/60 s apart, for comparison. */
  frameError: number;
}

/** The measurements of a bake with one step disabled. */
export interface StepReport {
  /** The disabled step. */
  without: BakeStep;
  /** At screen heights of 400, 160, 64, 24 and 8 pixels. */
  levels: Measurement[];
}

/** The result of `inspect`. */
export interface Report {
  /** Names of the parts that were worn. */
  outfit: string[];
  /** Number of triangles in the outfit's source meshes. */
  sourceTriangles: number;
  /** Names of all parts, from the skin outward. */
  order: readonly string[];
  /** One per LOD, in order of decreasing detail. */
  levels: LevelReport[];
  /** In order of decreasing height. Empty unless the `zoom` option is set. */
  zoom: Measurement[];
  /** One per pair of consecutive LODs. Empty unless the `zoom` option is set. */
  switches: SwitchReport[];
  /** One per bake step. Empty unless the `steps` option is set. */
  steps: StepReport[];
  /** A magnified image of each LOD, beside the source and default meshoptimizer simplification. */
  sheet: HTMLCanvasElement;
}
