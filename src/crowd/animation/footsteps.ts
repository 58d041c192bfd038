import { Vector3 } from 'three';
import type { BakedClip, FootContact } from '../../bake/clip-types.ts';
import { AFFINE_SIZE, computeNodeMatrices } from '../../bake/pose.ts';
import { transformPoint } from '../../math/affine.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';

/** A clip whose ground speed is below this many character heights per second is stationary. */
const MAX_STATIONARY_SPEED = 0.05;

export interface Footstep extends FootContact {
  /** The model-space velocity of the grounded sole, which moves backward in a clip that plays in place. */
  velocityX: number;
  velocityZ: number;
}

/** The foot contacts of all clips. Arrays by clip are indexed by `Animation.clip + 1`. */
export interface FootstepTable {
  steps: Footstep[];
  /** Each step's `time`, contiguous for the scan in `plantFeet`. */
  contactTimes: Float32Array;
  /** By clip: the index of its first step. One more element holds the step count. */
  firstSteps: Uint32Array;
  /** By clip: 1 if it has no ground speed. */
  isStationary: Uint8Array;
  /** In model space. */
  groundHeight: number;
}

export function createFootstepTable(data: WardrobeData, clips: readonly BakedClip[]): FootstepTable {
  const nodeMatrices = new Float32Array(data.rig.parents.length * AFFINE_SIZE);
  const steps = clips.flatMap((clip) =>
    clip.footContacts.map((contact) => createFootstep(data, clip, contact, nodeMatrices)),
  );
  const firstSteps = new Uint32Array(clips.length + 1);
  for (const [i, clip] of clips.entries()) firstSteps[i + 1] = firstSteps[i] + clip.footContacts.length;
  return {
    steps,
    contactTimes: Float32Array.from(steps, (step) => step.time),
    firstSteps,
    isStationary: Uint8Array.from(clips, (clip) => Number(clip.groundSpeed < MAX_STATIONARY_SPEED * data.restHeight)),
    groundHeight: steps[0]?.position[1] ?? 0,
  };
}

/** Measures the sole's velocity over the first half of the contact. */
function createFootstep(
  { feet, rig }: WardrobeData,
  clip: BakedClip,
  contact: FootContact,
  nodeMatrices: Float32Array,
): Footstep {
  const { node, soleCenter } = feet[contact.footIndex];
  const frameDuration = clip.duration / (clip.frameCount - 1);
  const getSolePosition = (frame: number) => {
    computeNodeMatrices(nodeMatrices, rig, clip.localTransforms, frame * rig.restPose.length);
    return transformPoint(new Vector3(...soleCenter), nodeMatrices, node * AFFINE_SIZE);
  };
  const firstFrame = Math.round(contact.time / frameDuration);
  const lastFrame = Math.min(clip.frameCount - 1, Math.round((contact.time + contact.duration / 2) / frameDuration));
  const velocity = new Vector3();
  if (lastFrame > firstFrame) {
    velocity.subVectors(getSolePosition(lastFrame), getSolePosition(firstFrame));
    velocity.divideScalar((lastFrame - firstFrame) * frameDuration);
  }
  return { ...contact, velocityX: velocity.x, velocityZ: velocity.z };
}
