import { Sphere } from 'three';
import { computePoseBounds, getDistanceSquared, PoseBounds, SPHERE_SIZE } from '../../bake/clips/bounds.ts';
import { PoseSource } from '../../components/character.ts';
import type { ComponentAccess } from '../../components/index.ts';
import { applyTransform } from '../../math/transform.ts';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { type ClipTable, createFrameInterval, locateFrames } from '../animation/clip-table.ts';
import { type PoseComponents, writePose } from '../animation/pose-evaluation.ts';
import type { CrowdAsset } from '../asset.ts';
import { getAppearanceAddress } from '../outfit/appearance-buffer.ts';
import type { WardrobeResources } from '../wardrobe-resources.ts';

export type BoundsComponents = PoseComponents & ComponentAccess<'Appearance'>;
export type BoundsResources = Pick<WardrobeResources, 'asset' | 'appearances'>;

/** The `PoseBounds` of a character, in world space. */
export interface CharacterBounds {
  body: Sphere;
  /** Empty if no joint is detached. */
  detached: Sphere;
  magnification: number;
}

/** How far a limb may reach beyond its bounds in both clips of a cross-fade, as a fraction of their radius. */
const FADE_MARGIN = 0.5;

const characterBounds: CharacterBounds = { body: new Sphere(), detached: new Sphere(), magnification: DOUBLE_ZERO };
const poseBounds = new Float64Array(PoseBounds.size);
const outgoingBounds = new Float64Array(PoseBounds.size);
const frames = createFrameInterval();

/** Bounds a character in its current pose, with its morph weights. The next call overwrites the result. */
export function computeBounds(
  components: BoundsComponents,
  { asset, appearances }: BoundsResources,
  entityIndex: number,
): CharacterBounds {
  const { Transform, Animation, Appearance } = components;
  const { scale } = Transform;
  const { body, detached } = characterBounds;
  const offset = entityIndex * 3;
  const maxScale = Math.max(Math.abs(scale[offset]), Math.abs(scale[offset + 1]), Math.abs(scale[offset + 2]));
  const morphOffset = appearances.morphOffsets[getAppearanceAddress(Appearance.look[entityIndex])];

  const steadySphere = asset.clipTable.steadySpheres[Animation.clip[entityIndex] + 1];
  if (steadySphere && Animation.fade[entityIndex] === 0 && Animation.poseSource[entityIndex] === PoseSource.clips) {
    applyTransform(body.center.copy(steadySphere.center), Transform, entityIndex);
    body.radius = (steadySphere.radius + morphOffset * asset.clipTable.maxJointScale) * maxScale;
    detached.radius = -1;
    characterBounds.magnification = 1;
    return characterBounds;
  }

  updatePoseBounds(components, asset, entityIndex);
  for (let i = PoseBounds.body; i <= PoseBounds.detached; i += SPHERE_SIZE) {
    const sphere = i === PoseBounds.body ? body : detached;
    applyTransform(sphere.center.fromArray(poseBounds, i), Transform, entityIndex);
    sphere.radius = (poseBounds[i + 3] + morphOffset * poseBounds[PoseBounds.maxJointScale]) * maxScale;
  }
  if (detached.equals(body)) detached.radius = -1;
  characterBounds.magnification = poseBounds[PoseBounds.magnification];
  return characterBounds;
}

function updatePoseBounds(components: PoseComponents, asset: CrowdAsset, entityIndex: number): void {
  const { Animation } = components;
  const { clipTable, scratch } = asset;
  sampleBounds(poseBounds, clipTable, Animation.clip, Animation.time, entityIndex);
  if (Animation.poseSource[entityIndex] !== PoseSource.clips) {
    // A ragdoll can be anywhere relative to its root, and so can a snapshot of one.
    const { channelOffsets } = asset.morphLayout;
    writePose(scratch.packedPose, 0, components, asset, entityIndex);
    for (let i = 0; i < channelOffsets.length; i++) scratch.morphWeights[i] = scratch.packedPose[channelOffsets[i]];
    computePoseBounds(poseBounds, asset.data.boundsProxy, scratch.packedPose, scratch.morphWeights);
    if (Animation.poseSource[entityIndex] === PoseSource.external) poseBounds[PoseBounds.magnification] = 1;
  } else if (Animation.fade[entityIndex] > 0) {
    sampleBounds(outgoingBounds, clipTable, Animation.fromClip, Animation.fromTime, entityIndex);
    blendOutgoingBounds(Animation.fade, entityIndex);
  }
}

function sampleBounds(
  target: Float64Array,
  clipTable: ClipTable,
  clips: Int16Array,
  times: Float32Array,
  entityIndex: number,
): void {
  const { start, end, weight } = locateFrames(frames, clipTable, clips, times, entityIndex);
  const { frameBounds } = clipTable.clips[clips[entityIndex] + 1];
  const { size } = PoseBounds;
  for (let i = 0; i < size; i++) {
    target[i] = frameBounds[start * size + i] + (frameBounds[end * size + i] - frameBounds[start * size + i]) * weight;
  }
}

/** Blends `outgoingBounds` into `poseBounds`, with a margin for the arcs on which a cross-fade moves the joints. */
function blendOutgoingBounds(fades: Float32Array, entityIndex: number): void {
  const weight = fades[entityIndex];
  for (let i = PoseBounds.body; i <= PoseBounds.detached; i += SPHERE_SIZE) {
    // An arc of at most 180° stays within half of its chord's length from the chord.
    const halfChord = Math.sqrt(getDistanceSquared(poseBounds, i, outgoingBounds, i)) / 2;
    const margin =
      4 * weight * (1 - weight) * (halfChord + FADE_MARGIN * Math.max(poseBounds[i + 3], outgoingBounds[i + 3]));
    poseBounds[i + 3] += margin;
    outgoingBounds[i + 3] += margin;
  }
  for (let i = 0; i < PoseBounds.size; i++) poseBounds[i] += (outgoingBounds[i] - poseBounds[i]) * weight;
}

/** Returns a radius around the model's origin that contains every frame of every clip, with any character's morph weights. */
export const getMaxBoundingRadius = ({ asset: { clipTable }, appearances }: BoundsResources): number =>
  clipTable.boundingRadius + appearances.maxMorphOffset * clipTable.maxJointScale;

/** True if the character's clip, or its outgoing clip, has a frame whose magnification is not 1. */
export const isMagnified = (
  { Animation: { clip, fade, fromClip } }: ComponentAccess<'Animation'>,
  { isMagnifying }: ClipTable,
  entityIndex: number,
): boolean =>
  isMagnifying[clip[entityIndex] + 1] === 1 || (fade[entityIndex] > 0 && isMagnifying[fromClip[entityIndex] + 1] === 1);
