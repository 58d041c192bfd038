/**
 * Word offsets within a character's instance data. It is stored in a texture buffer instead of attributes, because the
 * cost of a vertex grows with the number of its shader's inputs and outputs.
 */
export const InstanceData = {
  /** Three floats, relative to the view's origin. */
  position: 0,
  /** A pose address, `POSE_MORPHS_FLAG` and the LOD. */
  pose: 3,
  /** Four SNORM16 values. */
  quaternion: 4,
  scaleY: 6,
  /** A handle into the appearance buffer. */
  appearance: 7,
  /** The compact form ends here. It has one pose and a uniform scale. */
  compactSize: 8,
  /** Three floats. */
  scale: 8,
  /** The address of a second pose, and its blend weight. */
  nextPose: 11,
  extendedSize: 12,
  /** Only in a view with motion history: `position`, `pose` and `quaternion` in the previous render. */
  previous: 12,
  entityIndex: 18,
  previousNextPose: 19,
  motionSize: 20,
} as const;

/** Set in the address of instance data in the extended form. */
export const EXTENDED_FLAG = 1 << 24;
/** Set in the `pose` word if the pose has morph weights. */
export const POSE_MORPHS_FLAG = 1 << 24;
/** The position of the LOD index in the `pose` word. */
export const POSE_LOD_SHIFT = 25;
/** The position of the 8-bit blend weight in the `nextPose` word. */
export const POSE_WEIGHT_SHIFT = 24;
/** The stored value of a blend weight of 1. */
export const POSE_WEIGHT_SCALE = 255;
