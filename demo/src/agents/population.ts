import type { Crowd } from 'three-parka';
import type { CharacterSet } from '../character-set.ts';
import type { Appearance, Climate } from '../outfits.ts';
import { createRandom, hash } from '../random.ts';
import {
  createAgentState,
  GAIT_FADE_SECONDS,
  IDLE,
  integrateAgents,
  NO_PATH,
  PLAYER_INDEX,
  RUN,
  WALK,
} from './agent-state.ts';
import { initializeFollower, updateFollower } from './formation.ts';
import { createGaitController } from './gait-controller.ts';
import { assignAnchor, chooseGoal } from './navigation.ts';
import { createSteering, type NavigationArea, snapToTerrain } from './steering.ts';

/** Probability that an agent joins the group of the previous one. A group has at most three members. */
const GROUP_PROBABILITY = 0.45;
/** Scale of a group's third member, which is a child. */
const CHILD_SCALE = 0.7;
/** Distance at which a goal counts as reached, in meters. */
const GOAL_RADIUS = 3;

export type Population = ReturnType<typeof createPopulation>;

/** Simulates agents that idle, walk and run, alone or in groups. Each agent moves one character of `crowd`. */
export function createPopulation(crowd: Crowd, characterSet: CharacterSet, area: NavigationArea, climate: Climate) {
  const { terrain, obstacles } = area;
  const agents = createAgentState();
  const { entities, positions, headings, gaits, goals, decisionTimers, pathIndices, leaders } = agents;
  const random = createRandom(1);
  const gaitController = createGaitController(crowd, characterSet.gaitClips, agents, random);
  /** Agents that make no decisions: the player, and the one in the outfit editor. */
  const controlledAgents = new Set<number>();
  /** Appearances that were opened in the outfit editor, by agent index. They survive despawning. */
  const editedAppearances = new Map<number, Appearance>();
  /** Views of the first `agents.count` elements, for `moveAll`. */
  let active = { entities, positions, headings };

  function createAppearance(i: number): Appearance {
    if (i === PLAYER_INDEX) return characterSet.createPlayerAppearance(climate);
    const appearance = characterSet.createRandomAppearance(i, climate);
    if (i - leaders[i] === 2) appearance.scale *= CHILD_SCALE;
    return appearance;
  }

  function chooseGait(i: number, fade = GAIT_FADE_SECONDS): void {
    const sample = random();
    const idleProbability = pathIndices[i] === NO_PATH ? 0.22 : 0.03;
    const hasFollowers = leaders[i + 1] === i;
    const gait = sample < idleProbability ? IDLE : sample < 0.88 || hasFollowers ? WALK : RUN;
    decisionTimers[i] = (gait === RUN ? 3 : 6) + random() * (gait === RUN ? 4 : 12);
    if (gait !== gaits[i] || !fade) gaitController.setGait(i, gait, 0.84 + random() * 0.2, fade);
  }

  function updateBehavior(i: number): void {
    if (controlledAgents.has(i)) return;
    if (leaders[i] !== i) {
      updateFollower(agents, i, gaitController);
      return;
    }
    const isTimerExpired = decisionTimers[i] < 0;
    if (isTimerExpired) chooseGait(i);
    const toGoalX = goals[2 * i] - positions[3 * i];
    const toGoalZ = goals[2 * i + 1] - positions[3 * i + 2];
    const isAtGoal = toGoalX * toGoalX + toGoalZ * toGoalZ < GOAL_RADIUS * GOAL_RADIUS;
    if (gaits[i] !== IDLE && (isTimerExpired || isAtGoal)) chooseGoal(agents, i, random);
  }

  function spawnAgent(i: number): void {
    const isLeader = i < 2 || i - leaders[i - 1] > 2 || hash(i, 2) > GROUP_PROBABILITY;
    leaders[i] = isLeader ? i : leaders[i - 1];
    if (isLeader) {
      do assignAnchor(agents, i, random);
      while (i !== PLAYER_INDEX && obstacles.getClearance(positions[3 * i], positions[3 * i + 2]) < 1.4);
      chooseGoal(agents, i, random);
      headings[i] = Math.atan2(goals[2 * i] - positions[3 * i], goals[2 * i + 1] - positions[3 * i + 2]);
    } else {
      initializeFollower(agents, i);
    }
    snapToTerrain(agents, i, terrain);

    const appearance = editedAppearances.get(i) ?? createAppearance(i);
    agents.scales[i] = appearance.scale;
    const position = { x: positions[3 * i], y: positions[3 * i + 1], z: positions[3 * i + 2] };
    entities[i] = crowd.spawn({ ...appearance, position, stomper: true });
    if (isLeader) chooseGait(i, 0);
    else updateFollower(agents, i, gaitController, 0);
    decisionTimers[i] *= random();
  }

  const updateSteering = createSteering(agents, area, updateBehavior);
  return {
    agents,
    controlledAgents,
    setGait: gaitController.setGait,
    /** Returns the appearance of agent `i`. Changes to the returned object persist. */
    getAppearance: (i: number) => editedAppearances.getOrInsertComputed(i, createAppearance),
    /** Spawns or despawns agents until there are `count`, or until about `budgetMilliseconds` have passed. */
    resize(count: number, budgetMilliseconds = Infinity): void {
      const deadline = performance.now() + budgetMilliseconds;
      while (agents.count !== count && (agents.count % 64 || performance.now() < deadline)) {
        if (agents.count < count) spawnAgent(agents.count++);
        else crowd.despawn(entities[--agents.count]);
      }
      active = {
        entities: entities.subarray(0, agents.count),
        positions: positions.subarray(0, 3 * agents.count),
        headings: headings.subarray(0, agents.count),
      };
    },
    update(dt: number): void {
      updateSteering(dt);
      integrateAgents(agents, dt);
      crowd.moveAll(active.entities, active.positions, active.headings);
    },
  };
}
