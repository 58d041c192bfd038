// The asset that every baseline implementation renders: one outfit, with conventional LODs and one texture atlas.

/** Whether the baseline's LODs have the pixel error of Parka's LODs, or their triangle counts. */
export type MatchCriterion = 'error' | 'triangles';

/** The bones that deform one outfit, and its walk clip. */
export interface Rig {
  /** Parents precede their children, so the first bone is the root. `restMatrix` is relative to the parent. */
  bones: { parent: number; restMatrix: number[] }[];
  tracks: { bone: number; property: string; times: number[]; values: number[] }[];
  duration: number;
}

/** Indexed triangles in meters, bound to the rig's rest pose, with four influences per vertex. */
export interface SkinnedGeometry {
  positions: Float32Array;
  normals: Float32Array;
  uvs: Float32Array;
  joints: Uint16Array;
  weights: Float32Array;
  indices: Uint32Array;
}

export interface IndexRange {
  start: number;
  count: number;
  /** Index into `BaselineAsset.materials`. */
  materialIndex: number;
}

/** The whole outfit at one LOD. Its `uvs` address the atlas. */
export interface BaselineLod extends SkinnedGeometry {
  /** The largest projected height at which this LOD is used, in pixels. */
  maxScreenHeight: number;
  /** One range per garment. */
  garmentRanges: IndexRange[];
  /** The same indices, with one range per material. */
  mergedRanges: IndexRange[];
}

/** The material state that an atlas cannot store. */
export interface MaterialFlags {
  doubleSided: boolean;
  alphaTested: boolean;
}

export interface LodMeasurement {
  triangleCount: number;
  pixelError: number;
}

/** Measurements at the projected height of one of Parka's LODs. */
export interface LodComparison extends Record<MatchCriterion | 'parka' | 'source', LodMeasurement> {
  screenHeight: number;
}

/** Plain data, so that it can be cloned between iframes. */
export interface BaselineAsset {
  outfit: string[];
  /** In meters. */
  height: number;
  /** The bounding sphere of the walk: the height of its center above the origin, and its radius. */
  centerHeight: number;
  radius: number;
  rig: Rig;
  /** The skinning matrices of each frame of the walk, sampled at `BAKED_FRAME_RATE`. */
  bakedFrames: Float32Array[];
  materials: MaterialFlags[];
  /** sRGB with alpha. The first row is v = 0. */
  atlas: { size: number; rgba: Uint8Array };
  /** Most detailed first. */
  lods: Record<MatchCriterion, BaselineLod[]>;
  lodComparisons: LodComparison[];
}

/** In frames per second. */
export const BAKED_FRAME_RATE = 60;
export const ROUGHNESS = 0.9;
