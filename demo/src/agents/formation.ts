import { MathUtils } from 'three';
import { type AgentState, GAIT_FADE_SECONDS, IDLE, RUN, WALK } from './agent-state.ts';
import type { GaitController } from './gait-controller.ts';

/** Lateral distance between the members of a group, in meters. */
const FORMATION_SPACING = 0.8;
/** Distances from its slot, in meters, at which a follower starts and stops running. */
const [START_RUN_DISTANCE, STOP_RUN_DISTANCE] = [6, 1.5];
/** How far ahead of its slot a follower aims, in meters. */
const LOOK_AHEAD_DISTANCE = 2.5;

function isLeftOfLeader({ positions, directions, leaders }: AgentState, i: number): boolean {
  const leader = leaders[i];
  const offsetX = positions[3 * i] - positions[3 * leader];
  const offsetZ = positions[3 * i + 2] - positions[3 * leader + 2];
  return offsetX * directions[2 * leader + 1] > offsetZ * directions[2 * leader];
}

/** The slot of follower `i`: ±1 or ±2, positive on the leader's left. It stays on its side, so paths never cross. */
function getFormationSlot(agents: AgentState, i: number): number {
  const isLeft = isLeftOfLeader(agents, i);
  const isOuter = i - agents.leaders[i] === 2 && isLeftOfLeader(agents, i - 1) === isLeft;
  return (isLeft ? 1 : -1) * (isOuter ? 2 : 1);
}

/** Positions follower `i` beside its leader, with the same heading. */
export function initializeFollower(agents: AgentState, i: number): void {
  const { positions, directions, headings, leaders } = agents;
  const leader = leaders[i];
  const lateralOffset = i - leader === 1 ? FORMATION_SPACING : -FORMATION_SPACING;
  positions[3 * i] = positions[3 * leader] + directions[2 * leader + 1] * lateralOffset;
  positions[3 * i + 2] = positions[3 * leader + 2] - directions[2 * leader] * lateralOffset;
  headings[i] = headings[leader];
}

/** Sets the goal, gait and speed that keep follower `i` in its slot. If the leader is idle, the follower faces it. */
export function updateFollower(
  agents: AgentState,
  i: number,
  gaitController: GaitController,
  fade = GAIT_FADE_SECONDS,
): void {
  const { positions, directions, goals, gaits, targetSpeeds, leaders } = agents;
  const leader = leaders[i];
  const forwardX = directions[2 * leader];
  const forwardZ = directions[2 * leader + 1];
  const lateralOffset = getFormationSlot(agents, i) * FORMATION_SPACING;
  const toSlotX = positions[3 * leader] + forwardZ * lateralOffset - positions[3 * i];
  const toSlotZ = positions[3 * leader + 2] - forwardX * lateralOffset - positions[3 * i + 2];
  const slotDistance = Math.sqrt(toSlotX * toSlotX + toSlotZ * toSlotZ);

  let gait = gaits[leader];
  if (slotDistance > (gaits[i] === RUN ? STOP_RUN_DISTANCE : START_RUN_DISTANCE)) gait = RUN;
  else if (gait === IDLE && slotDistance > (gaits[i] === IDLE ? 2 : 1) * STOP_RUN_DISTANCE) gait = WALK;

  let playbackRate = 1;
  if (gaits[leader] === IDLE) {
    goals[2 * i] = positions[3 * leader];
    goals[2 * i + 1] = positions[3 * leader + 2];
  } else {
    goals[2 * i] = positions[3 * i] + toSlotX + forwardX * LOOK_AHEAD_DISTANCE;
    goals[2 * i + 1] = positions[3 * i + 2] + toSlotZ + forwardZ * LOOK_AHEAD_DISTANCE;
    const speedFactor = 1 + MathUtils.clamp((toSlotX * forwardX + toSlotZ * forwardZ) * 0.3, -0.25, 0.25);
    if (gait === gaits[leader]) {
      playbackRate = (speedFactor * targetSpeeds[leader]) / gaitController.getBaseSpeed(i, gait);
    }
  }
  if (gait !== gaits[i] || !fade) gaitController.setGait(i, gait, playbackRate, fade);
  else if (gait !== IDLE) gaitController.setPlaybackRate(i, playbackRate);
}
