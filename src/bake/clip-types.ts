/** Baked animation data. Lengths are in model space and times are in seconds. */

/** A foot, detected from ground contacts in the clips. */
export interface Foot {
  /** Index of the rig node that it is attached to. */
  node: number;
  /** In the local space of `node`. */
  soleCenter: [x: number, y: number, z: number];
  /** Front of the sole, in the local space of `node`. */
  toePosition: [x: number, y: number, z: number];
  length: number;
  width: number;
}

/** An interval during which a foot is planted. */
export interface FootContact {
  footIndex: number;
  /** Start of the contact, in clip time. */
  time: number;
  /** May extend past the end of a looping clip. Equals the clip's duration for a foot that never lifts. */
  duration: number;
  /** Center of the sole at `time`. */
  position: [x: number, y: number, z: number];
  /** Direction of the toes, in radians about +Y from +Z. */
  heading: number;
}

/**
 * A clip resampled at a uniform rate. Where the motion between two frames is not linear, subframes subdivide their
 * interval. Arrays by frame hold the `frameCount` uniform frames, followed by the subframes.
 */
export interface SampledClip {
  name: string;
  duration: number;
  /** At least 2. The uniform frames span 0 to `duration` inclusive. */
  frameCount: number;
  /** Ascending. A stepped key has two subframes: one at its time, and one at the preceding 32-bit float. */
  subframeTimes: Float32Array;
  /** Indexed by frame, then by node: 10 floats, as in `Rig.restPose`. */
  localTransforms: Float32Array;
  /** Indexed by frame, then by morph channel: the weight minus the rest weight. Null if all of them are 0. */
  morphWeights: Float32Array | null;
}

/** Measurements of a clip's poses. An error or a distance is an RMS displacement of the character's surface. */
export interface ClipMetrics {
  /** By frame: a `PoseBounds`. */
  frameBounds: Float32Array;
  /** By frame: the distance to the frame that follows it in time. */
  frameDistances: Float32Array;
  /** The largest error of using the nearest uniform frame. */
  nearestFrameError: number;
  /** The largest error of skinning each vertex with only its heaviest joint. */
  singleJointError: number;
  /** By frame: the index in `clusterFrames` of a similar pose, or `NO_CLUSTER`. */
  clusterIndices: Uint8Array;
  /** The frame that represents each cluster of similar poses. */
  clusterFrames: number[];
}

export const NO_CLUSTER = 255;

export interface BakedClip extends SampledClip, ClipMetrics {
  /** Speed at which the character must move for its feet not to slide, in units per second. */
  groundSpeed: number;
  /** Sorted by `time`. */
  footContacts: FootContact[];
}
