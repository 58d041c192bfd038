import { MAX_CHARACTER_COUNT } from '../settings.ts';

// Gaits.
export const IDLE = 0;
export const WALK = 1;
export const RUN = 2;

export const PLAYER_INDEX = 0;
export const NO_PATH = -1;

/** Duration of a gait change. The speed and the clip weights change over the same time, which prevents foot sliding. */
export const GAIT_FADE_SECONDS = 0.35;

export type AgentState = ReturnType<typeof createAgentState>;

/** The state of all agents, as a structure of arrays. */
export function createAgentState() {
  const createFloatArray = (componentCount = 1) => new Float32Array(MAX_CHARACTER_COUNT * componentCount);
  return {
    count: 0,
    entities: new Uint32Array(MAX_CHARACTER_COUNT),
    positions: createFloatArray(3),
    /** Radians about +Y. */
    headings: createFloatArray(),
    /** The heading as a unit vector in XZ. */
    directions: createFloatArray(2),
    /** Radians per second. */
    angularVelocities: createFloatArray(),
    /** Meters per second. Each speed approaches its target at the rate in `accelerations`. */
    speeds: createFloatArray(),
    targetSpeeds: createFloatArray(),
    accelerations: createFloatArray(),
    /** Terrain gradient along the heading. */
    slopes: createFloatArray(),
    gaits: new Uint8Array(MAX_CHARACTER_COUNT),
    scales: createFloatArray(),
    /** Destination in XZ. */
    goals: createFloatArray(2),
    /** Center of the area that the agent wanders in: XZ, or on a path, its path coordinate and lateral offset. */
    anchors: createFloatArray(2),
    /** Seconds until the agent chooses a new gait and goal. */
    decisionTimers: createFloatArray(),
    /** Index of the group's leader: an earlier agent, or the agent itself. */
    leaders: new Uint32Array(MAX_CHARACTER_COUNT),
    /** The path that the agent follows, or `NO_PATH`. */
    pathIndices: new Int8Array(MAX_CHARACTER_COUNT),
    /** Direction along the path: 1 or -1. */
    pathDirections: new Int8Array(MAX_CHARACTER_COUNT),
  };
}

/** Integrates speed, heading and position over `dt` seconds. No other code runs for every agent in every frame. */
export function integrateAgents(agents: AgentState, dt: number): void {
  const { count, positions, headings, directions, angularVelocities, speeds, targetSpeeds, accelerations, slopes } =
    agents;
  for (let i = 0; i < count; i++) {
    let speed = speeds[i];
    if (speed !== targetSpeeds[i]) {
      const maxDelta = accelerations[i] * dt;
      speed = speeds[i] = Math.min(Math.max(targetSpeeds[i], speed - maxDelta), speed + maxDelta);
    }
    // A small-angle rotation, which needs no sine or cosine. `snapToTerrain` removes the drift.
    const angle = angularVelocities[i] * dt;
    const x = directions[2 * i] + directions[2 * i + 1] * angle;
    const z = directions[2 * i + 1] - x * angle;
    directions[2 * i] = x;
    directions[2 * i + 1] = z;
    headings[i] += angle;
    const distance = speed * dt;
    positions[3 * i] += x * distance;
    positions[3 * i + 1] += slopes[i] * distance;
    positions[3 * i + 2] += z * distance;
  }
}
