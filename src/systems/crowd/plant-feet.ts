import { commitRemovals } from 'bitecs';
import { PoseSource } from '../../components/character.ts';
import type { SkeletonBinding } from '../../components/references.ts';
import { emitBoundContacts, emitClipContact } from '../../crowd/animation/foot-contacts.ts';
import { clampDeltaTime } from '../../utils/validation.ts';
import { defineSystem } from './state.ts';

/** A grounded foot repeats its contact at this rate in Hz, so that the snow under it does not recover. */
const REPEAT_RATE = 3;
/** Repeats are staggered across this many ticks of a cycle, by a hash of the entity index. */
const TICKS_PER_CYCLE = 256;
const STAGGER_MULTIPLIER = 97;

/** Queues the foot contacts of every character with a `Stomper`, visible or not, for each snow in the world. */
export const plantFeet = defineSystem(
  { name: 'plantFeet', reads: ['Transform', 'BoundSkeleton'], writes: ['Animation', 'contactQueues'] },
  (components, { world, queries: { stompers }, registry, resources, contactCycle }, dt: number) => {
    const cycleStep = clampDeltaTime(dt) * REPEAT_RATE;
    if (components.contactQueues.length === 0) return;
    commitRemovals(world);
    const { clip, time, speed, loop, poseSource, contactTime } = components.Animation;
    const { entityIndexMask } = registry;
    const { footsteps, asset } = resources;
    const { steps, firstSteps, contactTimes, isStationary } = footsteps;
    const { data } = asset;
    const { durations } = asset.clipTable;

    const firstTick = (contactCycle.phase * TICKS_PER_CYCLE) | 0;
    contactCycle.phase += Math.min(cycleStep, 1);
    const tickCount = ((contactCycle.phase * TICKS_PER_CYCLE) | 0) - firstTick;
    contactCycle.phase %= 1;

    for (let i = 0; i < stompers.length; i++) {
      const entity = stompers[i];
      const entityIndex = entity & entityIndexMask;
      const isRepeatDue = ((entityIndex * STAGGER_MULTIPLIER - firstTick) & (TICKS_PER_CYCLE - 1)) < tickCount;
      if (poseSource[entityIndex] === PoseSource.external) {
        const binding = components.BoundSkeleton.binding[entityIndex] as SkeletonBinding;
        emitBoundContacts(components, data, footsteps, entity, entityIndex, binding, isRepeatDue);
        continue;
      }
      const clipIndex = clip[entityIndex] + 1;
      const previousTime = contactTime[entityIndex];
      const currentTime = time[entityIndex];
      if (!Number.isFinite(currentTime)) continue;
      contactTime[entityIndex] = currentTime;

      const emitsGrounded =
        previousTime < 0 || (isRepeatDue && (isStationary[clipIndex] === 1 || currentTime === previousTime));
      // The clip interval (start, end] of this update. It wraps around if start > end.
      const isReversed = speed[entityIndex] < 0;
      const start = isReversed ? currentTime : previousTime;
      const end = isReversed ? previousTime : currentTime;
      for (let j = firstSteps[clipIndex]; j < firstSteps[clipIndex + 1]; j++) {
        const stepTime = contactTimes[j];
        // One well-predicted branch for the common case, in which the step is outside the interval.
        if (start <= end && !emitsGrounded && (stepTime - start) * (end - stepTime) < 0) continue;
        const hasLanded =
          previousTime >= 0 &&
          (start <= end ? stepTime > start && stepTime <= end : stepTime > start || stepTime <= end);
        if (!hasLanded && !emitsGrounded) continue;

        const step = steps[j];
        const duration = durations[clipIndex];
        const elapsedTime = currentTime - stepTime + (currentTime < stepTime && loop[entityIndex] ? duration : 0);
        // A foot that is grounded for the whole clip never lands.
        if (hasLanded && step.duration < duration) {
          emitClipContact(components, data, entity, entityIndex, step, isReversed ? 0 : elapsedTime, 1);
        } else if (elapsedTime >= 0 && elapsedTime <= step.duration) {
          emitClipContact(components, data, entity, entityIndex, step, elapsedTime, 0);
        }
      }
    }
  },
);
