import { hash } from '../../../demo/src/random.ts';

/** Distance between adjacent agents, in meters. */
export const AGENT_SPACING = 1.4;
/** Every model is scaled to this height, in meters. */
export const CHARACTER_HEIGHT = 1.75;
const WALK_SPEED = 1.2;
const SWAY_AMPLITUDE = 0.25;

/** The application's state: a square grid of agents that walk along lanes, with a sinusoidal lateral sway. */
export interface Agents {
  count: number;
  /** Side length of the square, in meters. It is centered on the origin. */
  areaSize: number;
  positions: Float32Array;
  headings: Float32Array;
  /** Initial phase of each agent's clip, in [0, 1). */
  phases: Float32Array;
  /** Cosine and sine of the initial phase of each agent's sway. */
  swayPhases: Float32Array;
}

export function createAgents(count: number): Agents {
  const agents = {
    count,
    areaSize: Math.ceil(Math.sqrt(count)) * AGENT_SPACING,
    positions: new Float32Array(count * 3),
    headings: new Float32Array(count),
    phases: Float32Array.from({ length: count }, (_, i) => hash(i, 1)),
    swayPhases: Float32Array.from({ length: count * 2 }, (_, i) =>
      (i % 2 ? Math.sin : Math.cos)(100 * hash(i >> 1, 1)),
    ),
  };
  updateAgents(agents, 0);
  return agents;
}

/** Sets all positions and headings for `time` seconds. It must be cheap, because overlapped frame times include it. */
export function updateAgents({ count, areaSize, positions, headings, phases, swayPhases }: Agents, time: number): void {
  const laneCount = Math.round(areaSize / AGENT_SPACING);
  const [cosine, sine, distance] = [Math.cos(time), Math.sin(time), (WALK_SPEED * time) % areaSize];
  for (let i = 0, lane = 0, row = 0; i < count; i++) {
    const direction = (lane & 1) * 2 - 1;
    const lanePosition = (row + phases[i] / 2) * AGENT_SPACING + distance;
    const sway = SWAY_AMPLITUDE * (sine * swayPhases[i * 2] + cosine * swayPhases[i * 2 + 1]);
    const swaySpeed = SWAY_AMPLITUDE * (cosine * swayPhases[i * 2] - sine * swayPhases[i * 2 + 1]);
    positions[i * 3] = (lane + 0.5) * AGENT_SPACING - areaSize / 2 + sway;
    positions[i * 3 + 2] = direction * (lanePosition - (lanePosition < areaSize ? 0.5 : 1.5) * areaSize);
    headings[i] = ((1 - direction) * Math.PI) / 2 + (direction * swaySpeed) / WALK_SPEED;
    if (++lane === laneCount) [lane, row] = [0, row + 1];
  }
}
