import { MAX_CHARACTER_COUNT } from '../settings.ts';
import { type Circle, GRID_SIZE, getCellIndex, getSignedDistance, type Obstacles } from '../world/obstacles.ts';
import type { Terrain } from '../world/terrain.ts';
import { type AgentState, IDLE, PLAYER_INDEX } from './agent-state.ts';

/** The ground that agents walk on, and the obstacles that they avoid. */
export interface NavigationArea {
  terrain: Terrain;
  obstacles: Obstacles;
  /** Obstacles that may move in any frame. The player ignores them. */
  dynamicObstacles: Circle[];
}

/** Preferred distance between the centers of two agents, in meters: in different groups, and in the same group. */
const [SEPARATION_DISTANCE, GROUP_SEPARATION_DISTANCE] = [0.95, 0.7];
/** In meters. Agents with centers closer than this overlap. */
const AGENT_DIAMETER = 0.55;
/** Distance that an overlapping agent is pushed in each steering update, in meters. */
const DEPENETRATION_STEP = 0.04;
/** Time horizon of collision prediction, in seconds. */
const PREDICTION_SECONDS = 1.8;
/** In radians per second. */
const MAX_ANGULAR_VELOCITY = 2.6;

/** Sets the height of agent `i` from the terrain, and recomputes its direction and the slope along it. */
export function snapToTerrain(
  { positions, headings, directions, slopes }: AgentState,
  i: number,
  terrain: Terrain,
): void {
  const x = positions[3 * i];
  const z = positions[3 * i + 2];
  directions[2 * i] = Math.sin(headings[i]);
  directions[2 * i + 1] = Math.cos(headings[i]);
  positions[3 * i + 1] = terrain.getHeight(x, z);
  slopes[i] = (terrain.getHeight(x + directions[2 * i] / 4, z + directions[2 * i + 1] / 4) - positions[3 * i + 1]) * 4;
}

/** If agent `i` overlaps the circle, moves it radially until they only touch. */
export function resolveCircleCollision(positions: Float32Array, i: number, { x, z, radius }: Circle): void {
  const offsetX = positions[3 * i] - x;
  const offsetZ = positions[3 * i + 2] - z;
  const scale = (radius + AGENT_DIAMETER / 2) / (Math.sqrt(offsetX * offsetX + offsetZ * offsetZ) + 1e-4);
  if (scale <= 1) return;
  positions[3 * i] = x + offsetX * scale;
  positions[3 * i + 2] = z + offsetZ * scale;
}

/** A uniform grid with a linked list of agent indices in each cell. -1 ends a list. */
const createAgentGrid = () => ({
  heads: new Int32Array(GRID_SIZE * GRID_SIZE).fill(-1),
  next: new Int32Array(MAX_CHARACTER_COUNT),
});

/**
 * Returns a per-frame function that steers agents toward their goals and away from each other and from obstacles. It
 * processes a round-robin slice in each frame, so every agent is updated several times per second at a small,
 * constant cost. It calls `updateBehavior` for each agent in the slice.
 */
export function createSteering(
  agents: AgentState,
  { terrain, obstacles, dynamicObstacles }: NavigationArea,
  updateBehavior: (agentIndex: number) => void,
) {
  const { positions, directions, speeds, goals, angularVelocities, gaits, decisionTimers, leaders } = agents;
  // Double-buffered: queries read the previous pass while the current pass fills the other grid.
  let [readGrid, writeGrid] = [createAgentGrid(), createAgentGrid()];
  let cursor = 0;
  // These are object fields because V8 allocates a heap number for each write of a double to a closure variable.
  /** Desired direction of the current agent. */
  const desired = { x: 0, z: 0 };
  /** `interval` is the time between two updates of one agent, in seconds. */
  const schedule = { interval: 0 };

  function avoidAgents(i: number): void {
    const x = positions[3 * i];
    const z = positions[3 * i + 2];
    const forwardX = directions[2 * i];
    const forwardZ = directions[2 * i + 1];
    const speed = speeds[i];
    const centerCell = getCellIndex(x + forwardX * speed * 0.5, z + forwardZ * speed * 0.5);
    const { heads, next } = readGrid;
    for (let k = 0; k < 9; k++) {
      for (let j = heads[centerCell + (((k / 3) | 0) - 1) * GRID_SIZE + (k % 3) - 1]; j >= 0; j = next[j]) {
        if (j === i || j >= agents.count) continue;
        const offsetX = x - positions[3 * j];
        const offsetZ = z - positions[3 * j + 2];
        const velocityX = forwardX * speed - directions[2 * j] * speeds[j];
        const velocityZ = forwardZ * speed - directions[2 * j + 1] * speeds[j];
        // Time and relative position of the closest approach.
        const closestTime =
          -(offsetX * velocityX + offsetZ * velocityZ) / (velocityX * velocityX + velocityZ * velocityZ + 0.01);
        const time = Math.min(Math.max(closestTime, 0), PREDICTION_SECONDS);
        const closestX = offsetX + velocityX * time;
        const closestZ = offsetZ + velocityZ * time;
        const closestDistanceSquared = closestX * closestX + closestZ * closestZ;
        const separation = leaders[i] === leaders[j] ? GROUP_SEPARATION_DISTANCE : SEPARATION_DISTANCE;
        if (closestDistanceSquared > separation * separation) continue;
        const closestDistance = Math.sqrt(closestDistanceSquared) + 1e-4;
        const weight = ((separation - closestDistance) / closestDistance) * (2.6 / (time + 0.5));
        desired.x += closestX * weight;
        desired.z += closestZ * weight;
        const distance = Math.sqrt(offsetX * offsetX + offsetZ * offsetZ) + 1e-4;
        if (distance < AGENT_DIAMETER) {
          positions[3 * i] += (offsetX / distance) * DEPENETRATION_STEP;
          positions[3 * i + 2] += (offsetZ / distance) * DEPENETRATION_STEP;
        }
      }
    }
  }

  function avoidCircle(i: number, circle: Circle): void {
    const offsetX = positions[3 * i] - circle.x;
    const offsetZ = positions[3 * i + 2] - circle.z;
    const margin = 1.2 + speeds[i] * 0.7;
    const distanceSquared = offsetX * offsetX + offsetZ * offsetZ;
    if (distanceSquared > (circle.radius + margin) * (circle.radius + margin)) return;
    const distance = Math.sqrt(distanceSquared) + 1e-4;
    const normalX = offsetX / distance;
    const normalZ = offsetZ / distance;
    const proximity = 1 - (distance - circle.radius) / margin;
    // Redirect the inward component of `desired` along the tangent that is closer to the agent's heading.
    const inward = Math.max(0, -(desired.x * normalX + desired.z * normalZ)) * Math.min(1, proximity * 2);
    const tangential = directions[2 * i] * normalZ > directions[2 * i + 1] * normalX ? inward : -inward;
    const outward = inward + proximity * proximity * 1.5;
    desired.x += normalX * outward + normalZ * tangential;
    desired.z += normalZ * outward - normalX * tangential;
  }

  function isNearDynamicObstacle(i: number): boolean {
    for (let k = 0; k < dynamicObstacles.length; k++) {
      if (getSignedDistance(dynamicObstacles[k], positions[3 * i], positions[3 * i + 2]) < SEPARATION_DISTANCE) {
        return true;
      }
    }
    return false;
  }

  function steerAgent(i: number): void {
    const cell = getCellIndex(positions[3 * i], positions[3 * i + 2]);
    writeGrid.next[i] = writeGrid.heads[cell];
    writeGrid.heads[cell] = i;
    decisionTimers[i] -= schedule.interval;
    if (i !== PLAYER_INDEX && gaits[i] === IDLE && isNearDynamicObstacle(i)) decisionTimers[leaders[i]] = -1;
    updateBehavior(i);
    if (speeds[i] > 0) {
      resolveCircleCollision(positions, i, obstacles.getNearest(cell));
      snapToTerrain(agents, i, terrain);
    }
    if (gaits[i] === IDLE && speeds[i] === 0) {
      angularVelocities[i] = 0;
      return;
    }
    desired.x = desired.z = 0;
    avoidAgents(i);
    // An agent that is decelerating to idle only turns toward its goal.
    if (gaits[i] === IDLE) desired.x = desired.z = 0;
    const toGoalX = goals[2 * i] - positions[3 * i];
    const toGoalZ = goals[2 * i + 1] - positions[3 * i + 2];
    const goalDistance = Math.sqrt(toGoalX * toGoalX + toGoalZ * toGoalZ) + 1e-4;
    desired.x += toGoalX / goalDistance;
    desired.z += toGoalZ / goalDistance;
    if (i !== PLAYER_INDEX) for (let k = 0; k < dynamicObstacles.length; k++) avoidCircle(i, dynamicObstacles[k]);
    avoidCircle(i, obstacles.getNearest(cell));
    const left = directions[2 * i + 1] * desired.x - directions[2 * i] * desired.z;
    const forward = directions[2 * i] * desired.x + directions[2 * i + 1] * desired.z;
    const angularVelocity = Math.atan2(left, forward) / (schedule.interval + 0.18);
    angularVelocities[i] = Math.min(Math.max(angularVelocity, -MAX_ANGULAR_VELOCITY), MAX_ANGULAR_VELOCITY);
  }

  return (dt: number): void => {
    const { count } = agents;
    const updatesPerSecond = count > 30_000 ? 3 : 6;
    const sliceSize = Math.min(count, Math.ceil(count * dt * updatesPerSecond));
    schedule.interval = (dt * count) / sliceSize;
    for (let k = 0; k < sliceSize; k++) {
      if (cursor >= count) {
        cursor = 0;
        const completedGrid = writeGrid;
        writeGrid = readGrid;
        readGrid = completedGrid;
        writeGrid.heads.fill(-1);
      }
      steerAgent(cursor++);
    }
  };
}
