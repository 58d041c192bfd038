import { expect, test } from 'vitest';
import { createPopulation } from '../../demo/src/agents/population.ts';
import { createPlayerAppearance, createRandomAppearance, PARTS_BY_SLOT } from '../../demo/src/outfits.ts';
import { ENVIRONMENTS } from '../../demo/src/world/environments.ts';
import { createScenery } from '../../demo/src/world/scenery.ts';
import { createTerrain } from '../../demo/src/world/terrain.ts';

const DELTA_TIME = 1 / 60;
const GAIT_CLIPS = [
  { name: 'idle', duration: 3, groundSpeed: 0 },
  { name: 'walk', duration: 1, groundSpeed: 1.1 },
  { name: 'run', duration: 0.7, groundSpeed: 4.5 },
];

const terrain = createTerrain(ENVIRONMENTS.valley);
const { obstacles } = createScenery(ENVIRONMENTS.valley, terrain, 0.25);

/** Simulates `agentCount` agents in the valley for `seconds`, with a mock crowd that records each character's state. */
function simulatePopulation(agentCount, seconds) {
  const characters = [];
  let time = 0;
  const crowd = {
    spawn: ({ scale }) => characters.push({ scale }) - 1,
    play: (id, clip, { speed }) => Object.assign(characters[id], { clip, speed, playTime: time }),
    setSpeed: (id, speed) => Object.assign(characters[id], { speed }),
    moveAll() {},
  };
  const characterSet = { gaitClips: GAIT_CLIPS, createRandomAppearance, createPlayerAppearance };
  const population = createPopulation(crowd, characterSet, { terrain, obstacles, dynamicObstacles: [] }, 'cold');
  population.resize(agentCount);
  for (; time < seconds; time += DELTA_TIME) population.update(DELTA_TIME);
  const { positions } = population.agents;
  const getPositions = () =>
    characters.map((_, i) => ({ x: positions[3 * i], y: positions[3 * i + 1], z: positions[3 * i + 2] }));
  return { characters, population, getPositions, time };
}

const getDistanceXZ = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.z - b.z) ** 2);

test('agents idle, walk and run on the terrain, and avoid each other and the scenery', () => {
  const { characters, getPositions } = simulatePopulation(3000, 40);
  const positions = getPositions();
  for (const { name } of GAIT_CLIPS) expect(characters.filter(({ clip }) => clip === name).length).toBeGreaterThan(50);
  expect(Math.max(...positions.map(({ x, y, z }) => Math.abs(y - terrain.getHeight(x, z))))).toBeLessThan(0.08);
  expect(positions.filter(({ x, z }) => obstacles.getClearance(x, z) < -0.2)).toEqual([]);
  const overlapping = positions.filter((a) => positions.some((b) => a !== b && getDistanceXZ(a, b) < 0.4));
  expect(overlapping.length / positions.length).toBeLessThan(0.01);
});

test('followers stay near their leaders', () => {
  const { population, getPositions } = simulatePopulation(500, 30);
  const positions = getPositions();
  const { leaders } = population.agents;
  const distances = positions.map((position, i) => getDistanceXZ(position, positions[leaders[i]])).filter(Boolean);
  expect(distances.length).toBeGreaterThan(150);
  expect(distances.filter((distance) => distance < 3).length / distances.length).toBeGreaterThan(0.8);
});

test('agents move at the ground speed of their clips', () => {
  const { characters, population, getPositions, time } = simulatePopulation(500, 10);
  const previousPositions = getPositions();
  population.update(DELTA_TIME);
  const errors = getPositions().flatMap((position, i) => {
    const { clip, speed, scale, playTime } = characters[i];
    const expectedSpeed = GAIT_CLIPS.find(({ name }) => name === clip).groundSpeed * speed * scale;
    const isFading = time - playTime <= 0.4;
    return isFading ? [] : Math.abs(getDistanceXZ(position, previousPositions[i]) / DELTA_TIME - expectedSpeed);
  });
  expect(errors.length).toBeGreaterThan(400);
  // The remainder were displaced by collision resolution.
  expect(errors.filter((error) => error < 0.02).length / errors.length).toBeGreaterThan(0.98);
});

test('random outfits fill the required slots, with at most one part in each slot', () => {
  for (let seed = 0; seed < 400; seed++) {
    const { outfit } = createRandomAppearance(seed, seed % 2 ? 'cold' : 'warm');
    const slots = outfit.map((part) => Object.keys(PARTS_BY_SLOT).find((slot) => PARTS_BY_SLOT[slot].includes(part)));
    expect(new Set(slots).size).toBe(outfit.length);
    expect(slots).toEqual(expect.arrayContaining(['body', 'top', 'trousers', 'boots', 'hair']));
  }
});
