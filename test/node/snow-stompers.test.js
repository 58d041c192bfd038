import {
  addComponent,
  createEntityIndex,
  createWorld,
  entityExists,
  hasComponent,
  query,
  removeComponent,
  removeEntity,
  withVersioning,
} from 'bitecs';
import * as THREE from 'three';
import { getComponents } from 'three-parka/snow';
import { describe, expect, test } from 'vitest';
import { addDisc, countTiles, createCube, createHeadlessSnow, queueStep } from '../support/headless-snow.js';
import { DEPTH } from '../support/snow.js';

const DT = 1 / 60;
const NON_FINITE_VALUES = [Number.NaN, Infinity, -Infinity];
const HUGE_VALUES = [1e9, -1e17, 1e300];

function expectTrail(snow, startX, endX) {
  for (let x = startX; x <= endX; x += 0.05) expect(snow.dentAt(x, 0), `x = ${x}`).toBeCloseTo(DEPTH);
}

describe.each([
  ['unversioned ids', () => createWorld()],
  ['versioned ids', () => createWorld(createEntityIndex(withVersioning(8)))],
])('in a world with %s', (_name, createTestWorld) => {
  test('a disc leaves a continuous trail in every snow, but none across a teleport', () => {
    const world = createTestWorld();
    removeEntity(world, addDisc(world, 1).entity);
    const snows = [createHeadlessSnow({ world }), createHeadlessSnow({ world })];
    const disc = addDisc(world, 0.1);
    for (const x of [0, 3, 3.1, 20]) {
      disc.setPosition([x, 0, 0]);
      for (const snow of snows) snow.update(DT);
    }
    for (const snow of snows) {
      expectTrail(snow, 0, 3.1);
      expect([snow.dentAt(10, 0), snow.dentAt(20, 0)]).toEqual([0, DEPTH]);
    }
    snows[0].dispose();
    addDisc(world, 0.1, [0, 0, 5]);
    snows[1].update(DT);
    expect(snows[1].dentAt(0, 5)).toBe(DEPTH);
  });

  test('a recycled id, or a radius that was 0, starts a new trail', () => {
    const snow = createHeadlessSnow({ world: createTestWorld() });
    const removed = addDisc(snow.world, 0.1);
    snow.update(DT);
    removeEntity(snow.world, removed.entity);
    const disc = addDisc(snow.world, 0.1, [2, 0, 0]);
    snow.update(DT);
    disc.setRadius(0);
    snow.update(DT);
    disc.setRadius(0.1);
    disc.setPosition([4, 0, 0]);
    snow.update(DT);
    expect([0, 1, 2, 3, 4].map((x) => snow.dentAt(x, 0))).toEqual([DEPTH, 0, DEPTH, 0, DEPTH]);
  });

  test('addStomper and removeStomper maintain the StomperMesh component', () => {
    const world = createTestWorld();
    const snow = createHeadlessSnow({ world });
    const { Stomper, StomperMesh, rowOf } = getComponents(world);
    const cube = createCube(0.5);
    const { entity } = addDisc(world, 0);
    const ownedEntity = snow.addStomper(cube);
    expect([snow.addStomper(cube), snow.addStomper(cube, entity)]).toEqual([ownedEntity, entity]);
    expect([...query(world, [StomperMesh])]).toEqual([entity]);
    expect([entityExists(world, ownedEntity), StomperMesh.object[rowOf(entity)]]).toEqual([false, cube]);

    snow.removeStomper(cube);
    expect(entityExists(world, entity)).toBe(true);
    expect([Stomper, StomperMesh].map((component) => hasComponent(world, entity, component))).toEqual([false, false]);

    removeComponent(world, snow.addStomper(cube, entity), Stomper);
    addComponent(world, entity, Stomper);
    removeEntity(world, snow.addStomper(cube));
    const recycled = addDisc(world, 0);
    snow.removeStomper(cube);
    snow.update(0);
    expect([snow.dentAt(0, 0), snow.stats.presses, entityExists(world, recycled.entity)]).toEqual([0, 0, true]);
  });
});

test('a radius written at any time applies in the next update, among 10,000 stompers', () => {
  const snow = createHeadlessSnow();
  const discs = Array.from({ length: 10_000 }, (_, i) => addDisc(snow.world, 0, [i / 100, 0, 0]));
  snow.update(DT);
  for (const index of [9999, 5000, 0]) {
    discs[index].setRadius(0.1);
    snow.update(DT);
    expect([snow.dentAt(index / 100, 0), snow.stats.presses]).toEqual([DEPTH, 1]);
  }
});

describe('an out-of-range value stamps nothing, allocates no tile and has no lasting effect', () => {
  function expectNoDeformation(snow) {
    snow.update(DT);
    expect([snow.stats.presses, countTiles(snow)]).toEqual([0, 0]);
  }

  test.each([...NON_FINITE_VALUES, -1, 101, 1e30])('Stomper.radius = %s', (radius) => {
    const snow = createHeadlessSnow();
    const disc = addDisc(snow.world, radius);
    expectNoDeformation(snow);
    disc.setRadius(0.1);
    snow.update(DT);
    expect([snow.dentAt(0, 0), snow.dentAt(1, 0)]).toEqual([DEPTH, 0]);
  });

  test.each([...NON_FINITE_VALUES, ...HUGE_VALUES])('a disc, mesh or foot coordinate of %s', (value) => {
    for (const axis of [0, 1, 2]) {
      const snow = createHeadlessSnow({ teleportDistance: Number.MAX_VALUE, spray: true });
      const position = [0, 0, 0].with(axis, value);
      const disc = addDisc(snow.world, 0.1, position);
      const cube = createCube(0.5);
      snow.addStomper(cube);
      cube.position.fromArray(position);
      queueStep(snow.world, 1, 0, { ['xyz'[axis]]: value });
      expectNoDeformation(snow);
      for (const x of [0, 1]) {
        disc.setPosition([x, 0, 0]);
        cube.position.set(x + 2, 0, 0);
        snow.update(DT);
      }
      expectTrail(snow, 0, 1);
      expectTrail(snow, 2, 3);
      expect(countTiles(snow)).toBe(4);
    }
  });

  test.each([...NON_FINITE_VALUES, ...HUGE_VALUES, 1000])('a mesh or foot scale of %s', (scale) => {
    const snow = createHeadlessSnow();
    const [scaledFirst, scaledLater] = [createCube(0.5), createCube(0.5).translateX(2).translateY(1)];
    scaledFirst.scale.setScalar(scale);
    for (const cube of [scaledFirst, scaledLater]) snow.addStomper(cube);
    expectNoDeformation(snow);
    scaledLater.position.y = 0;
    scaledLater.scale.set(scale, 1, scale);
    queueStep(snow.world, 1, 0, { length: Math.abs(scale), width: Math.abs(scale) / 3 });
    expectNoDeformation(snow);
    for (const cube of [scaledFirst, scaledLater]) cube.scale.setScalar(1);
    snow.update(DT);
    expect([0, 1, 2, 3].map((x) => snow.dentAt(x, 0))).toEqual([DEPTH, 0, DEPTH, 0]);
  });
});

test('an instance hidden with a scale of 0 does not disable the others', () => {
  const snow = createHeadlessSnow();
  const cubes = new THREE.InstancedMesh(createCube(0.5).geometry, undefined, 2);
  cubes.setMatrixAt(0, new THREE.Matrix4().makeScale(0, 0, 0).setPosition(0, 1, 0));
  snow.addStomper(cubes);
  snow.update(DT);
  expect(snow.dentAt(0, 0)).toBe(DEPTH);
});

describe.each([
  ['wind', (snow) => snow.wind],
  ['follow', (snow) => snow.follow.position],
])('%s', (name, getVector) => {
  test.each([...NON_FINITE_VALUES, ...HUGE_VALUES])('with an x of %s for one frame has no lasting effect', (value) => {
    const snow = createHeadlessSnow({ kind: 'sand', fog: 1, spray: true });
    snow.update(0);
    snow.stamp({ position: [0, 0, 0], radius: 0.3 });
    getVector(snow).x = value;
    if (Number.isFinite(value)) snow.update(DT);
    else expect(() => snow.update(DT)).toThrow(`Parka: ${name}`);
    snow.stamp({ position: [300, 0, 0], radius: 0.3 });
    getVector(snow).x = 0;
    snow.update(DT);

    const { weather, renderer } = snow.state;
    expect([snow.dentAt(0, 0), snow.dentAt(300, 0), weather.windOffset.x]).toEqual([DEPTH, DEPTH, 0]);
    expect([weather.particles.spray, weather.particles.fog].every(({ data }) => data.every(Number.isFinite))).toBe(
      true,
    );
    expect(renderer.callCounts.updateClipmap).toBe(1);
  });
});

test('a huge or a tiny dt leaves recovery and the velocity field intact', () => {
  const snow = createHeadlessSnow({ recoverSeconds: 10, spray: true });
  const disc = addDisc(snow.world, 0.1, [2, 0, 0]);
  snow.update(1e300);
  disc.setPosition([3, 0, 0]);
  snow.update(1e-300);
  snow.stamp({ position: [0, 0, 0], radius: 0.3 });
  snow.update(5);
  expect(snow.dentAt(0, 0)).toBeCloseTo(DEPTH / 2);
  expect(snow.state.weather.particles.velocityField.every(Number.isFinite)).toBe(true);
});
