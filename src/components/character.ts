import type { Schema } from './stores.ts';

/** The `Animation.clip` of a character in its rest pose. */
export const NO_CLIP = -1;
/** The `LODState.level` of a character that no update has found in view yet. */
export const NO_LEVEL = 255;

/** The values of `Animation.poseSource`. */
export const PoseSource = {
  /** One clip, or a cross-fade between two. */
  clips: 0,
  /** The application's skeleton, in `BoundSkeleton`. */
  external: 1,
  /** A clip that fades in from the pose in `PoseSnapshot`. */
  snapshotBlend: 2,
} as const;

/** Clip playback. The application may write `clip`, `time`, `speed` and `loop`. */
export const animationSchema = {
  /** An index into `wardrobe.clips`, or `NO_CLIP`. */
  clip: [Int16Array, 1, [NO_CLIP]],
  /** Seconds into the clip. A value that is not finite restarts the clip, unless it has ended. */
  time: [Float32Array, 1],
  /** The playback rate. 0, or a value that is not finite, pauses both this clip and the outgoing one. */
  speed: [Float32Array, 1, [1]],
  /** 1 to loop, 0 to stop at the end. */
  loop: [Uint8Array, 1, [1]],
  /** The weight of the outgoing clip of a cross-fade, from 1 down to 0. */
  fade: [Float32Array, 1],
  /** The decrease of `fade` per second. */
  fadeRate: [Float32Array, 1],
  /** The outgoing clip's `clip`, `time`, `speed` and `loop`. */
  fromClip: [Int16Array, 1, [NO_CLIP]],
  fromTime: [Float32Array, 1],
  fromSpeed: [Float32Array, 1],
  fromLoop: [Uint8Array, 1],
  /** The clip for which `clipend` has been sent since the last `play`, or `NO_CLIP`. */
  endedClip: [Int16Array, 1, [NO_CLIP]],
  /** A `PoseSource`. */
  poseSource: [Uint8Array, 1],
  /** The address in the pose buffer of the pose evaluated on the CPU in this frame, or 0. */
  cpuPoseAddress: [Uint32Array, 1],
  /** `time` at the last `plantFeet`, or -1 after a discontinuity. */
  contactTime: [Float32Array, 1, [-1]],
} as const satisfies Schema;

export const outfitSchema = {
  /** An interned list of parts, from `crowd.outfitId`. */
  id: [Uint32Array, 1],
} as const satisfies Schema;

export const appearanceSchema = {
  /** A handle to the character's tints and morph weights in its crowd, or 0 for none. Read only. */
  look: [Uint32Array, 1],
} as const satisfies Schema;

/** The output of `selectLod` for the camera of the last update, and the input of `skin` and `batchCrowd`. */
export const lodStateSchema = {
  /** The character's height on screen in pixels, or 0 if it is culled. */
  pixels: [Float32Array, 1],
  /** The selected LOD, an index into `wardrobe.levels`. A culled character keeps its last one. */
  level: [Uint8Array, 1, [NO_LEVEL]],
  /** The LOD in the first shadow map. */
  shadowLevel: [Uint8Array, 1, [NO_LEVEL]],
  /** 1 inside the camera's frustum, 0 if culled. */
  visible: [Uint8Array, 1],
  /** Written by the application: 1 forces LOD 0 at any distance. */
  pinned: [Uint8Array, 1],
} as const satisfies Schema;
