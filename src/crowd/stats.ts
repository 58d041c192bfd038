import type { Camera } from 'three';
import type { Lod } from '../bake/types.ts';

/** What the camera of the last update draws at one LOD. */
export interface LevelStats {
  /** The screen height that the LOD was baked for, in pixels. */
  pixels: number;
  /** The number of characters. */
  characters: number;
  /** The number of triangles, including degenerate ones, as in `renderer.info`. */
  triangles: number;
  /** The number of draw calls. */
  draws: number;
}

/** The name of one of the crowd's systems. */
export type CrowdSystemName =
  'resolveOutfits' | 'followObjects' | 'animate' | 'selectLod' | 'skin' | 'batchCrowd' | 'plantFeet';

/** Measurements of the last frame. The same objects are overwritten in every frame. */
export interface CrowdStats {
  /** CPU milliseconds by system. `batchViews` is the work for shadow maps and other cameras, done while rendering. */
  cpu: Record<CrowdSystemName | 'batchViews', number>;
  /**
   * Enables the measurement of `gpu`, which has a small cost.
   * @defaultValue false
   */
  measureGpu: boolean;
  /** GPU milliseconds of the crowd's shadows and opaque draws in a recent frame; null if disabled or unsupported. */
  gpu: number | null;
  /** By LOD, finest first. */
  levels: LevelStats[];
}

/** Switches that visualize how the crowd is drawn. */
export interface CrowdDebug {
  /**
   * Forces this index of `stats.levels` on every character.
   * @defaultValue null
   */
  level: number | null;
  /**
   * Gives each LOD a color.
   * @defaultValue false
   */
  colorByLevel: boolean;
  /**
   * Applies the depth offset that moves outer layers toward the camera.
   * @defaultValue true
   */
  layerOffset: boolean;
  /**
   * Omits the triangles that an outfit occludes.
   * @defaultValue true
   */
  hideCovered: boolean;
  /**
   * Offsets layers toward this camera instead of the rendering one, which shows the offset from the side.
   * @defaultValue null
   */
  offsetCamera: Camera | null;
}

export function createStats(lods: readonly Lod[]): CrowdStats {
  return {
    cpu: {
      followObjects: 0,
      resolveOutfits: 0,
      selectLod: 0,
      animate: 0,
      skin: 0,
      batchCrowd: 0,
      plantFeet: 0,
      batchViews: 0,
    },
    measureGpu: false,
    gpu: null,
    levels: createLevelStats(lods),
  };
}

export function createLevelStats(lods: readonly Lod[]): LevelStats[] {
  return lods.map(({ screenHeight }) => ({ pixels: screenHeight, characters: 0, triangles: 0, draws: 0 }));
}
