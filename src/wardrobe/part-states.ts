/** Finds when clips hide, show or mirror parts. A crowd applies these changes to the outfit that it draws. */
import type { KeyframeTrack } from 'three';
import { TRS_SIZE } from '../bake/pose.ts';
import type { ClipSampler } from './clip-sampler.ts';
import type { ModelClip, SourceModel } from './read/source-model.ts';
import type { PartState } from './types.ts';

const REST_STATE: PartState = { startTime: 0, hiddenParts: [], shownParts: [], mirroredParts: [] };

const isSameState = (a: PartState, b: PartState) =>
  JSON.stringify({ ...a, startTime: 0 }) === JSON.stringify({ ...b, startTime: 0 });

/** Returns a function that lists the parts that `visible` tracks hide and show at a time. */
function createVisibilitySampler({ parts }: SourceModel, { visibilityTracks }: ModelClip) {
  const objects = parts.flatMap((part) => part.ancestry);
  const interpolants = new Map(
    visibilityTracks.flatMap(({ uuid, targetName, track }) => {
      const uuidMatches = objects.filter((object) => object.uuid === uuid);
      const targets = uuidMatches.length
        ? uuidMatches
        : objects.filter(({ name, isRoot }) => (targetName ? name === targetName : isRoot));
      const interpolant = track.InterpolantFactoryMethodDiscrete();
      return targets.map((target) => [target, interpolant] as const);
    }),
  );
  return (time: number) => {
    const [hiddenParts, shownParts]: number[][] = [[], []];
    for (const [part, { ancestry, visible }] of parts.entries()) {
      const flags = ancestry.map((object): unknown => interpolants.get(object)?.evaluate(time)[0]);
      // Like three's renderers, this treats every value but `false` as visible.
      if (flags.includes(false)) hiddenParts.push(part);
      else if (!visible && ancestry.every((object, i) => object.visible || flags[i] !== undefined))
        shownParts.push(part);
    }
    return { hiddenParts, shownParts };
  };
}

/** Returns, for each part, whether the determinant of its world matrix is negative. */
function findNegativeDeterminants({ nodes, parts }: SourceModel, localTransforms: Float32Array): boolean[] {
  const signs: number[] = [];
  for (const [node, { parent }] of nodes.entries()) {
    const [x, y, z] = localTransforms.subarray(node * TRS_SIZE + 7);
    signs.push((signs[parent] ?? 1) * Math.sign(x * y * z));
  }
  return parts.map(({ rigNode }) => signs[rigNode] < 0);
}

/** Returns the scale tracks of a clip, unless no scale in the clip or in the rest pose is negative. */
function findMirroringTracks({ nodes }: SourceModel, { clip }: ModelClip): KeyframeTrack[] {
  const tracks = clip.tracks.filter(({ name }) => name.includes('.scale'));
  const hasNegativeScale =
    nodes.some(({ scale }) => Math.min(...scale) < 0) || tracks.some(({ values }) => values.some((value) => value < 0));
  return hasNegativeScale ? tracks : [];
}

/** Returns the parts that are not drawn by default: at the start of the first clip that changes any, or else at rest. */
export function findHiddenParts({ parts }: SourceModel, statesByClip: PartState[][]): number[] {
  const changesVisibility = ({ hiddenParts, shownParts }: PartState) => hiddenParts.length + shownParts.length > 0;
  const [{ hiddenParts, shownParts }] = statesByClip.find((states) => states.some(changesVisibility)) ?? [REST_STATE];
  return [...parts.keys()].filter((part) =>
    parts[part].visible ? hiddenParts.includes(part) : !shownParts.includes(part),
  );
}

/** Returns a clip's states in order of time, or none if it changes no part. */
export function findPartStates(
  model: SourceModel,
  modelClip: ModelClip,
  restPose: Float32Array,
  sampler: ClipSampler,
): PartState[] {
  const { clip, visibilityTracks } = modelClip;
  const mirroringTracks = findMirroringTracks(model, modelClip);
  const tracks = [...mirroringTracks, ...visibilityTracks.map(({ track }) => track)];
  if (!tracks.length) return [];

  const sampleVisibility = createVisibilitySampler(model, modelClip);
  const sampleFrame = sampler.bindClip(clip);
  const isMirroredAtRest = findNegativeDeterminants(model, restPose);
  const sampleState = (time: number): PartState => {
    const pose = mirroringTracks.length ? sampleFrame(time).localTransforms : restPose;
    const mirroredParts = findNegativeDeterminants(model, pose).flatMap((isMirrored, part) =>
      isMirrored === isMirroredAtRest[part] ? [] : [part],
    );
    return { startTime: time, ...sampleVisibility(time), mirroredParts };
  };

  const states = [sampleState(0)];
  /** Appends the changes between two states, by bisection down to consecutive 32-bit times. */
  const appendChanges = (before: PartState, after: PartState): void => {
    if (isSameState(before, after)) return;
    const time = Math.fround((before.startTime + after.startTime) / 2);
    if (time === before.startTime || time === after.startTime || !mirroringTracks.length) {
      states.push(after);
      return;
    }
    const middle = sampleState(time);
    appendChanges(before, middle);
    appendChanges(middle, after);
  };
  const keyTimes = new Set(tracks.flatMap(({ times }) => [...times].map((time) => Math.min(time, clip.duration))));
  let previous = states[0];
  for (const time of Float32Array.from(keyTimes).sort()) {
    if (!(time > 0)) continue;
    const state = sampleState(time);
    appendChanges(previous, state);
    previous = state;
  }
  return states.length === 1 && isSameState(states[0], REST_STATE) ? [] : states;
}
