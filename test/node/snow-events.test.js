import { addComponent, addEntity, removeComponent, removeEntity } from 'bitecs';
import { getComponents } from 'three-parka/snow';
import { expect, test, vi } from 'vitest';
import { createCube, createHeadlessSnow, queueStep } from '../support/headless-snow.js';
import { DEPTH } from '../support/snow.js';

/** A snow with one queued step for each of three characters, at x = 0, 1 and 2. `received` lists each event's x. */
function createFixture(onFirstStep) {
  const snow = createHeadlessSnow();
  const { world } = snow;
  const { Animation } = getComponents(world);
  const spawn = (x) => {
    const entity = addEntity(world);
    addComponent(world, entity, Animation);
    queueStep(world, entity, x);
    return entity;
  };
  const cube = createCube(0.5).translateZ(5);
  const fixture = { snow, world, Animation, cube, spawn, entities: [0, 1, 2].map(spawn), received: [] };
  snow.addStomper(cube);
  snow.stats.measureGpu = true;
  snow.addEventListener('step', ({ x }) => x === 0 && onFirstStep?.(fixture));
  snow.addEventListener('step', ({ x }) => fixture.received.push(x));
  return fixture;
}

test('a listener receives one reused event object, with the snow as its target, until it is removed', () => {
  const { snow, world, entities } = createFixture();
  const events = [];
  const listener = vi.fn((event) => events.push([event.target, JSON.parse(JSON.stringify(event))]));
  snow.addEventListener('step', listener);
  snow.addEventListener('step', listener);
  snow.update(0);
  const expected = entities.map((entity, x) => [snow, { type: 'step', entity, foot: 0, x, y: 0, z: 0, dent: DEPTH }]);
  expect(events).toEqual(expected);
  expect(new Set(listener.mock.calls.flat()).size).toBe(1);
  expect([listener.mock.contexts[0], snow.hasEventListener('step', listener)]).toEqual([snow, true]);

  snow.removeEventListener('step', listener);
  queueStep(world, entities[0], 3);
  snow.update(0);
  expect([events.length, snow.hasEventListener('step', listener)]).toEqual([3, false]);
});

test.each(
  Object.entries({
    stamp: ({ snow }) => snow.stamp({ position: [9, 0, 9], radius: 1 }),
    clear: ({ snow }) => snow.clear(),
    refreshGround: ({ snow }) => snow.refreshGround(),
    addStomper: ({ snow }) => snow.addStomper(createCube(1)),
    removeStomper: ({ snow, cube }) => snow.removeStomper(cube),
    update: ({ snow }) => snow.update(0.1),
    pressSnow: ({ snow }) => snow.systems.pressSnow(0.1),
  }),
)('%s in a listener loses no event', (_name, call) => {
  const { snow, received } = createFixture(call);
  snow.update(0);
  snow.update(0);
  expect(received).toEqual([0, 1, 2]);
});

test('steps that a listener queues are dispatched once, in order, with or without a nested update', () => {
  const { snow, received } = createFixture(({ snow, spawn }) => {
    spawn(3);
    snow.update(0);
    spawn(4);
  });
  snow.update(0);
  expect(received).toEqual([0, 1, 2, 3]);
  snow.update(0);
  expect(received).toEqual([0, 1, 2, 3, 4]);
});

test('a listener that throws loses no event, and update rethrows after it has drawn the frame', () => {
  const { snow, received, spawn } = createFixture(() => {
    throw new RangeError('listener');
  });
  expect(() => snow.update(0)).toThrow(RangeError);
  expect([received, snow.stats.presses]).toEqual([[0, 1, 2], 4]);
  spawn(3);
  snow.update(0);
  expect(received).toEqual([0, 1, 2, 3]);
});

test('dispose in a listener ends the dispatch and the update', () => {
  const { snow, received } = createFixture(({ snow }) => snow.dispose());
  snow.update(0);
  expect([snow.state, received]).toEqual([null, []]);
});

test("a listener that despawns the event's character hides it from the later listeners", () => {
  const { snow, received } = createFixture(({ world, entities }) => removeEntity(world, entities[0]));
  snow.update(0);
  expect(received).toEqual([1, 2]);
});

test.each(['before the update', 'in a listener'])('an id that is recycled %s gets only its new steps', (timing) => {
  const recycle = ({ world, entities, spawn }) => {
    queueStep(world, entities[1], 8);
    removeEntity(world, entities[1]);
    expect(spawn(9)).toBe(entities[1]);
  };
  const fixture = createFixture(timing === 'in a listener' ? recycle : undefined);
  if (timing === 'before the update') recycle(fixture);
  fixture.snow.update(0);
  fixture.snow.update(0);
  queueStep(fixture.world, fixture.entities[1], 10);
  fixture.snow.update(0);
  expect(fixture.received).toEqual([0, 2, 9, 10]);
});

test("a despawned character that keeps the application's entity gets no event, but leaves its footprint", () => {
  const { snow, world, Animation, entities, received } = createFixture();
  removeComponent(world, entities[1], Animation);
  snow.update(0);
  expect([received, snow.dentAt(1, 0)]).toEqual([[0, 2], DEPTH]);
});
