import type { World } from 'bitecs';
import type { ColorRepresentation, Scene } from 'three';
import type { OptionKeys, UnsizedArray, Vector3Like } from '../../utils/validation.ts';
import type { Wardrobe } from '../../wardrobe/types.ts';

/** The options of `createCrowd`. */
export interface CrowdOptions<Renderer, AppWorld extends World = World> {
  /** The renderer that draws `scene`. */
  renderer: Renderer;
  /** The scene that `crowd.object` is added to. */
  scene: Scene;
  /** The parts and clips of the characters, from `bakeWardrobe`. */
  wardrobe: Wardrobe;
  /**
   * The application's bitecs world.
   * @defaultValue a new world
   */
  world?: AppWorld;
  /**
   * The initial `crowd.quality`: a factor on screen heights for LOD selection.
   * @defaultValue 1
   */
  quality?: number;
  /**
   * The initial `crowd.triangleBudget`: the maximum triangle count for the camera of `update`.
   * @defaultValue Infinity
   */
  triangleBudget?: number;
}

export const CROWD_OPTION_KEYS: OptionKeys<CrowdOptions<unknown>> = {
  renderer: true,
  scene: true,
  wardrobe: true,
  world: true,
  quality: true,
  triangleBudget: true,
};

/** `[x, y, z, w]`, an array or typed array of four numbers, or an object with those keys, such as three's `Quaternion`. */
export type QuaternionLike =
  | readonly [x: number, y: number, z: number, w: number]
  | UnsizedArray
  | { readonly x: number; readonly y: number; readonly z: number; readonly w: number };

/** The options of `crowd.spawn`. */
export interface SpawnOptions {
  /** In world space. */
  position: Vector3Like;
  /**
   * The rotation about +Y, in radians.
   * @defaultValue 0
   */
  heading?: number;
  /** A full rotation, which replaces `heading`. It is normalized. */
  quaternion?: QuaternionLike;
  /**
   * One factor, or one per axis. A negative factor mirrors the character.
   * @defaultValue 1
   */
  scale?: number | Vector3Like;
  /**
   * Part names. Of two parts in one slot, the later is equipped.
   * @defaultValue the first visible part of each slot
   */
  outfit?: readonly string[];
  /**
   * The name of the clip to play, or null for the rest pose.
   * @defaultValue null
   */
  clip?: string | null;
  /**
   * The start time in the clip, in seconds.
   * @defaultValue 0, or the clip's duration for a one-shot with a negative `speed`
   */
  time?: number;
  /**
   * The playback rate. A negative rate plays backward.
   * @defaultValue 1
   */
  speed?: number;
  /**
   * If false, the clip holds its last frame and the crowd dispatches `clipend`.
   * @defaultValue true
   */
  loop?: boolean;
  /**
   * Whether the character's feet deform snow.
   * @defaultValue false
   */
  stomper?: boolean;
  /** Colors by part name, as in `crowd.setTint`. */
  tints?: Readonly<Record<string, ColorRepresentation>>;
  /** Weights by morph target name, as in `crowd.setShape`. */
  shape?: Readonly<Record<string, number>>;
  /**
   * An entity of the application to make a character. `despawn` leaves it in the world.
   * @defaultValue a new entity
   */
  entity?: number;
}

export const SPAWN_OPTION_KEYS: OptionKeys<SpawnOptions> = {
  position: true,
  heading: true,
  quaternion: true,
  scale: true,
  outfit: true,
  clip: true,
  time: true,
  speed: true,
  loop: true,
  stomper: true,
  tints: true,
  shape: true,
  entity: true,
};

/** The options of `crowd.play`. */
export interface PlayOptions extends Pick<SpawnOptions, 'time' | 'speed' | 'loop'> {
  /**
   * The duration of the cross-fade, in seconds. A character spawned since the last update does not fade.
   * @defaultValue 0.25
   */
  fade?: number;
}

export const PLAY_OPTION_KEYS: OptionKeys<PlayOptions> = { fade: true, time: true, speed: true, loop: true };

/** The events of a crowd. A listener may call any method, and `entity` is a live character whenever it is called. */
export interface CrowdEvents {
  /** A clip with `loop: false` has reached its end. */
  clipend: {
    /** The character. */
    entity: number;
    /** The clip's name. */
    clip: string;
  };
}
