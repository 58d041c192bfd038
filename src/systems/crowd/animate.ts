import { commitRemovals, removeComponent, type World } from 'bitecs';
import { NO_CLIP, PoseSource } from '../../components/character.ts';
import type { ComponentAccess, Components } from '../../components/index.ts';
import { dispatchClipEnds, enqueueClipEnd } from '../../crowd/animation/clip-end-queue.ts';
import { wrapClipTime } from '../../crowd/animation/clip-table.ts';
import { clampDeltaTime } from '../../utils/validation.ts';
import { defineSystem } from './state.ts';

/** Advances every character's clip and cross-fade by `dt` seconds, visible or not, and dispatches `clipend`. */
export const animate = defineSystem(
  { name: 'animate', reads: [], writes: ['Animation', 'PoseSnapshot'] },
  (components, { world, queries: { characters }, registry, resources, clipEnds }, dt: number) => {
    if (clampDeltaTime(dt) === 0) return;
    commitRemovals(world);
    const { Animation } = components;
    const { clip, time, speed, loop, fade } = Animation;
    const { entityIndexMask } = registry;
    const { durations } = resources.asset.clipTable;

    for (let i = 0; i < characters.length; i++) {
      const entityIndex = characters[i] & entityIndexMask;
      const nextTime = Math.fround(time[entityIndex] + dt * speed[entityIndex]);
      const duration = durations[clip[entityIndex] + 1];
      if (nextTime > 0 && nextTime < duration) {
        time[entityIndex] = nextTime;
      } else if (loop[entityIndex] && Number.isFinite(nextTime)) {
        time[entityIndex] = wrapClipTime(nextTime, duration, 1);
        Animation.endedClip[entityIndex] = NO_CLIP;
      } else if (advancePastBoundary(Animation, durations, entityIndex, dt)) {
        enqueueClipEnd(clipEnds, registry, characters[i], clip[entityIndex]);
      }
      if (fade[entityIndex] > 0 && advanceFade(Animation, durations, entityIndex, dt)) {
        releaseSnapshot(world, components, characters[i], entityIndex);
      }
    }

    if (clipEnds.events.length > 0) dispatchClipEnds(clipEnds, registry);
  },
);

/** Advances a one-shot at a boundary, or a clip whose time or speed is not finite. Returns true if it has just ended. */
function advancePastBoundary(
  { clip, time, speed, loop, endedClip, contactTime }: Components['Animation'],
  durations: Float32Array,
  entityIndex: number,
  dt: number,
): boolean {
  const duration = durations[clip[entityIndex] + 1];
  const rate = Number.isFinite(speed[entityIndex]) ? speed[entityIndex] : 0;
  const endTime = rate < 0 ? 0 : duration;
  const wasReported = endedClip[entityIndex] === clip[entityIndex];
  if (!Number.isFinite(time[entityIndex])) {
    time[entityIndex] = wasReported && !loop[entityIndex] ? endTime : duration - endTime;
    contactTime[entityIndex] = -1;
  }
  const wasBeforeEnd = rate < 0 ? time[entityIndex] > 0 : time[entityIndex] < duration;
  time[entityIndex] = wrapClipTime(Math.fround(time[entityIndex] + dt * rate), duration, loop[entityIndex]);

  if (loop[entityIndex] || clip[entityIndex] === NO_CLIP) return false;
  // A paused clip has no direction, and so no end, unless its length is zero.
  const isAtEnd = time[entityIndex] === endTime && (rate !== 0 || duration === 0);
  if (isAtEnd) endedClip[entityIndex] = clip[entityIndex];
  return isAtEnd && (wasBeforeEnd || !wasReported);
}

/** Advances the outgoing clip, unless the character is paused, and lowers its weight. Returns true when that is 0. */
function advanceFade(
  { speed, fade, fadeRate, fromClip, fromTime, fromSpeed, fromLoop }: Components['Animation'],
  durations: Float32Array,
  entityIndex: number,
  dt: number,
): boolean {
  if (speed[entityIndex] !== 0 && Number.isFinite(speed[entityIndex] + fromSpeed[entityIndex])) {
    const nextTime = fromTime[entityIndex] + dt * fromSpeed[entityIndex];
    fromTime[entityIndex] = wrapClipTime(nextTime, durations[fromClip[entityIndex] + 1], fromLoop[entityIndex]);
  }
  fade[entityIndex] = Math.max(0, fade[entityIndex] - dt * fadeRate[entityIndex]);
  return fade[entityIndex] === 0;
}

function releaseSnapshot(
  world: World,
  { Animation, PoseSnapshot }: ComponentAccess<never, 'Animation' | 'PoseSnapshot'>,
  entity: number,
  entityIndex: number,
): void {
  if (Animation.poseSource[entityIndex] !== PoseSource.snapshotBlend) return;
  Animation.poseSource[entityIndex] = PoseSource.clips;
  removeComponent(world, entity, PoseSnapshot);
}
