import { addComponent, removeComponent } from 'bitecs';
import type { Object3D } from 'three';
import { NO_CLIP, PoseSource } from '../../components/character.ts';
import type { Components } from '../../components/index.ts';
import { type ClipTable, wrapClipTime } from '../../crowd/animation/clip-table.ts';
import { createPoseSnapshot } from '../../crowd/animation/pose-evaluation.ts';
import { createSkeletonBinding, syncBoundTransform } from '../../crowd/animation/skeleton-binding.ts';
import { type CrowdAsset, getIndexByName } from '../../crowd/asset.ts';
import { getCharacterIndex } from '../../crowd/registry.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import { assertFinite, assertKnownKeys, assertNonNegative, throwInvalidArgument } from '../../utils/validation.ts';
import { PLAY_OPTION_KEYS, type PlayOptions } from './options.ts';
import { getCurrentResources } from './resources.ts';

type ClipOptions = Omit<PlayOptions, 'fade'>;

/** In seconds. */
const DEFAULT_FADE_DURATION = 0.25;
const NO_OPTIONS: PlayOptions = {};

/** Validates a clip's name and options, and returns its index. */
export function readClip({ clipByName }: CrowdAsset, name: string | null | undefined, options: ClipOptions): number {
  assertFinite('time', options.time ?? 0);
  assertFinite('speed', options.speed ?? 1);
  return name === null || name === undefined ? NO_CLIP : getIndexByName('clip', clipByName, name);
}

/** Cuts to `clip`, with options that `readClip` has validated. */
export function startClip(
  Animation: Components['Animation'],
  { durations }: ClipTable,
  entityIndex: number,
  clip: number,
  options: ClipOptions,
): void {
  const speed = options.speed ?? 1;
  const loop = (options.loop ?? true) ? 1 : 0;
  const time = options.time ?? (speed < 0 && !loop ? durations[clip + 1] : 0);
  Animation.clip[entityIndex] = clip;
  Animation.loop[entityIndex] = loop;
  Animation.time[entityIndex] = wrapClipTime(time, durations[clip + 1], loop);
  Animation.speed[entityIndex] = speed;
  Animation.endedClip[entityIndex] = NO_CLIP;
  Animation.contactTime[entityIndex] = -1;
}

export function playClip(state: CrowdState, entity: number, name: string | null, options = NO_OPTIONS): void {
  const { registry, frame } = state;
  const { Animation } = state.components;
  const entityIndex = getCharacterIndex(registry, entity);
  assertKnownKeys('the options of play', options, PLAY_OPTION_KEYS);
  const { asset } = getCurrentResources(state);
  const clip = readClip(asset, name, options);
  const fadeDuration = assertNonNegative('fade', options.fade ?? DEFAULT_FADE_DURATION);

  // An application may request the current loop in every frame, which must not restart it.
  const isCurrentLoop = clip === Animation.clip[entityIndex] && Animation.loop[entityIndex] && (options.loop ?? true);
  if (isCurrentLoop && options.time === undefined) {
    Animation.speed[entityIndex] = options.speed ?? 1;
    return;
  }
  if (Animation.poseSource[entityIndex] !== PoseSource.external) {
    const isNew = registry.spawnSerials[entityIndex] > frame.spawnCount;
    startFade(state, entity, entityIndex, isNew ? 0 : fadeDuration);
  }
  startClip(Animation, asset.clipTable, entityIndex, clip, options);
}

export function bindSkeleton(state: CrowdState, entity: number, root: Object3D | null): void {
  const { Transform, Animation, BoundSkeleton } = state.components;
  const entityIndex = getCharacterIndex(state.registry, entity);
  if (root === null) {
    if (Animation.poseSource[entityIndex] !== PoseSource.external) return;
    startFade(state, entity, entityIndex, DEFAULT_FADE_DURATION);
    // The clip ran on while it was not shown, so `contactTime` is stale.
    Animation.contactTime[entityIndex] = -1;
    removeComponent(state.world, entity, BoundSkeleton);
    return;
  }
  if (!root?.isObject3D) throwInvalidArgument('root', 'an Object3D or null', root);
  const binding = createSkeletonBinding(getCurrentResources(state).asset.data, root);
  startFade(state, entity, entityIndex, 0);
  BoundSkeleton.binding[entityIndex] = binding;
  Animation.poseSource[entityIndex] = PoseSource.external;
  syncBoundTransform(Transform, entityIndex, binding);
  addComponent(state.world, entity, BoundSkeleton);
}

/** Makes the character's current pose the outgoing one of a cross-fade of `duration` seconds. */
function startFade(
  { world, components, resources: { asset } }: CrowdState,
  entity: number,
  entityIndex: number,
  duration: number,
): void {
  const { Animation, LODState, PoseSnapshot } = components;
  const { fade, poseSource } = Animation;
  // No single clip reproduces an external pose or an interrupted fade. The dominant clip is enough at a coarse LOD, if
  // the two poses were close enough to be blended without a CPU pose.
  const isFineLod = LODState.visible[entityIndex] === 1 && LODState.level[entityIndex] <= asset.firstMergedLod;
  const needsExactPose = isFineLod || Animation.cpuPoseAddress[entityIndex] !== 0;
  if (duration > 0 && (poseSource[entityIndex] !== PoseSource.clips || (fade[entityIndex] > 0 && needsExactPose))) {
    PoseSnapshot.localTransforms[entityIndex] = createPoseSnapshot(components, asset, entityIndex);
    addComponent(world, entity, PoseSnapshot);
    poseSource[entityIndex] = PoseSource.snapshotBlend;
  } else {
    if (poseSource[entityIndex] === PoseSource.snapshotBlend) removeComponent(world, entity, PoseSnapshot);
    poseSource[entityIndex] = PoseSource.clips;
  }

  if (fade[entityIndex] < 0.5) {
    Animation.fromClip[entityIndex] = Animation.clip[entityIndex];
    Animation.fromTime[entityIndex] = Animation.time[entityIndex];
    Animation.fromSpeed[entityIndex] = Animation.speed[entityIndex];
    Animation.fromLoop[entityIndex] = Animation.loop[entityIndex];
  }
  fade[entityIndex] = duration > 0 ? 1 : 0;
  Animation.fadeRate[entityIndex] = duration > 0 ? 1 / duration : 0;
}
