import type { Random } from '../random.ts';
import { PLAZA } from '../world/environments.ts';
import { getPathCoordinate, getPathPoint, PATH_COUNT, PATH_HALF_WIDTH } from '../world/paths.ts';
import { WALKABLE_RADIUS } from '../world/terrain.ts';
import { type AgentState, NO_PATH } from './agent-state.ts';

/** Maximum distance of a goal from the agent's anchor, in meters: in open terrain, and along a path. */
const [WANDER_RANGE, PATH_RANGE] = [16, 40];
/** Only agents with an index below this are assigned to a path, which limits the density on paths. */
const PATH_AGENT_INDEX_LIMIT = 12_000;
const PATH_PROBABILITY = 0.2;
const MAX_ANCHOR_RADIUS = WALKABLE_RADIUS - WANDER_RANGE * 1.5;

const point = { x: 0, z: 0 };

/**
 * Assigns agent `i` an anchor, in open terrain or on a path, and moves it there. The anchor's radius grows with `i`,
 * so a crowd of any size is centered near the player and extends toward the village.
 */
export function assignAnchor(
  { positions, anchors, pathIndices, pathDirections }: AgentState,
  i: number,
  random: Random,
): void {
  const radiusJitter = 1 + 0.4 * random() ** 5;
  const radius = Math.min(Math.min(1.5 * Math.sqrt(i), 16 + 0.88 * Math.sqrt(i)) * radiusJitter, MAX_ANCHOR_RADIUS);
  const centerOffset = Math.min(radius * 0.55, -PLAZA.z, MAX_ANCHOR_RADIUS - radius);
  const isOnPath = i < PATH_AGENT_INDEX_LIMIT && random() < PATH_PROBABILITY;
  pathIndices[i] = isOnPath ? Math.floor(random() * PATH_COUNT) : NO_PATH;
  pathDirections[i] = random() < 0.5 ? 1 : -1;
  if (isOnPath) {
    anchors[2 * i] = getPathCoordinate(pathIndices[i], 0, -centerOffset) + (random() < 0.5 ? 1 : -1) * radius * 1.4;
    anchors[2 * i + 1] = 0.4 + random() * (PATH_HALF_WIDTH - 1);
    getPathPoint(pathIndices[i], anchors[2 * i], pathDirections[i] * anchors[2 * i + 1], point);
  } else {
    // Successive rings are farther apart on the side of the offset. Bias the angle that way for a uniform density.
    const uniformAngle = random() * 2 * Math.PI;
    const angle = uniformAngle + (centerOffset / (radius + 1)) * Math.sin(uniformAngle) * 0.8;
    anchors[2 * i] = point.x = Math.sin(angle) * radius;
    anchors[2 * i + 1] = point.z = Math.cos(angle) * radius - centerOffset;
  }
  positions[3 * i] = point.x;
  positions[3 * i + 2] = point.z;
}

/** Sets the goal of agent `i` to a random point near its anchor, or to the next waypoint on its path. */
export function chooseGoal(
  { positions, anchors, pathIndices, pathDirections, goals }: AgentState,
  i: number,
  random: Random,
): void {
  if (pathIndices[i] === NO_PATH) {
    point.x = anchors[2 * i] + (random() * 2 - 1) * WANDER_RANGE;
    point.z = anchors[2 * i + 1] + (random() * 2 - 1) * WANDER_RANGE;
  } else {
    const coordinate = getPathCoordinate(pathIndices[i], positions[3 * i], positions[3 * i + 2]);
    if ((coordinate - anchors[2 * i]) * pathDirections[i] > PATH_RANGE) pathDirections[i] *= -1;
    // The two directions use opposite sides of the path.
    getPathPoint(pathIndices[i], coordinate + pathDirections[i] * 9, pathDirections[i] * anchors[2 * i + 1], point);
  }
  goals[2 * i] = point.x;
  goals[2 * i + 1] = point.z;
}
