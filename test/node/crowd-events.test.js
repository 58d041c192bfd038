import * as bitecs from 'bitecs';
import { AnimationClip, QuaternionKeyframeTrack } from 'three';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createHeadlessCrowd, ORIGIN } from '../support/headless-crowd.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const source = createSmallCharacter();
source.animations.push(
  new AnimationClip('pose', 0, [new QuaternionKeyframeTrack('Head.quaternion', [0], [0, 0, 0, 1])]),
);
const wardrobe = await bakeMinimal(source);

const createVersionedWorld = () => bitecs.createWorld(bitecs.createEntityIndex(bitecs.withVersioning()));

/** Returns the array to which each `clipend` is appended as `[entity, clip]`. */
function recordClipEnds(crowd) {
  const events = [];
  crowd.addEventListener('clipend', ({ entity, clip }) => events.push([entity, clip]));
  return events;
}

/** A crowd whose `count` characters all end their clip in the next update of 0.1 seconds. */
function createEndingCrowd(count, options) {
  const fixture = createHeadlessCrowd(wardrobe, options);
  const spawnEnding = () => fixture.crowd.spawn({ position: ORIGIN, clip: 'wave', time: 0.95, loop: false });
  return { ...fixture, spawnEnding, ids: Array.from({ length: count }, spawnEnding) };
}

const toWaveEvents = (ids) => ids.map((id) => [id, 'wave']);

test('a one-shot sends clipend once, at any distance and in either direction', () => {
  const { crowd, runFrames } = createHeadlessCrowd(wardrobe);
  const ids = [0, -900, 900].map((z) => crowd.spawn({ position: [0, 0, z], clip: 'idle' }));
  const events = recordClipEnds(crowd);
  for (const id of ids) crowd.play(id, 'wave', { loop: false, speed: id === ids[2] ? -1 : 1 });
  runFrames(9);
  expect(events).toEqual([]);
  runFrames(20);
  expect(events.toSorted()).toEqual(toWaveEvents(ids).toSorted());
});

describe.for(['spawn', 'play'])('through %s', (method) => {
  test.for([
    ['pose', { loop: false }, 1],
    ['pose', { loop: false, speed: -1 }, 1],
    ['pose', { loop: false, speed: 0 }, 1],
    ['pose', {}, 0],
    ['wave', { loop: false, time: 1 }, 1],
    ['wave', { loop: false, time: 7 }, 1],
    ['wave', { loop: false, time: 0, speed: -1 }, 1],
    ['wave', { loop: false, time: -7, speed: -1 }, 1],
    ['wave', { loop: false, speed: -1 }, 0],
    ['wave', { loop: false, speed: 0 }, 0],
    ['wave', { time: 1 }, 0],
    [null, { loop: false, speed: 100 }, 0],
  ])('clip %s with %j sends %i clipend in the first frames', ([clip, options, expectedCount]) => {
    const { crowd, runFrames } = createHeadlessCrowd(wardrobe);
    const events = recordClipEnds(crowd);
    const id = crowd.spawn({ position: ORIGIN, ...(method === 'spawn' && { clip, ...options }) });
    if (method === 'play') crowd.play(id, clip, options);
    runFrames(1);
    expect(events).toEqual(Array(expectedCount).fill([id, clip]));
    runFrames(4);
    expect(events).toHaveLength(expectedCount);
  });
});

test('an ended clip sends clipend again when it is replayed, rewound or reversed', () => {
  const { crowd, components, runFrames, ids } = createEndingCrowd(1);
  const [id] = ids;
  const events = recordClipEnds(crowd);
  for (const [i, restart] of [
    () => {},
    () => crowd.play(id, 'wave', { loop: false, time: 1 }),
    () => components.Animation.time.fill(0),
    () => crowd.setSpeed(id, -1),
    () => components.Animation.clip.fill(wardrobe.clips.findIndex(({ name }) => name === 'pose')),
    () => crowd.play(id, 'pose', { loop: false }),
  ].entries()) {
    restart();
    runFrames(15);
    expect(events).toHaveLength(i + 1);
  }
});

test('setSpeed(id, 0) pauses the outgoing clip of a fade too, until the speed is restored', () => {
  const { crowd, components, runFrames } = createHeadlessCrowd(wardrobe);
  const { time, fromTime, fade } = components.Animation;
  const id = crowd.spawn({ position: ORIGIN, clip: 'walk', speed: 2 });
  const expectState = (expected) =>
    expect([time[id], fromTime[id], fade[id]]).toEqual(expected.map((value) => expect.closeTo(value, 5)));
  runFrames(1);
  crowd.play(id, 'idle', { fade: 1 });
  runFrames(1);
  crowd.setSpeed(id, 0);
  runFrames(2);
  expectState([0.1, 0.4, 0.7]);
  crowd.setSpeed(id, 1);
  runFrames(1);
  expectState([0.2, 0.6, 0.6]);
});

describe.for([
  ['plain', bitecs.createWorld],
  ['versioned', createVersionedWorld],
])('with %s ids', ([, createWorld]) => {
  test.for(['despawn', 'removeEntity'])('a listener may %s a character and recycle its id', (method) => {
    const { crowd, runFrames, ids } = createEndingCrowd(4, { world: createWorld() });
    const events = recordClipEnds(crowd);
    crowd.addEventListener('clipend', ({ entity }) => {
      crowd.play(entity, 'idle');
      if (entity !== ids[0]) return;
      if (method === 'despawn') crowd.despawn(ids[1]);
      else bitecs.removeEntity(crowd.world, ids[1]);
      crowd.spawn({ position: ORIGIN, clip: 'walk' });
    });
    runFrames(3);
    expect(events).toEqual(toWaveEvents(ids.toSpliced(1, 1)));
    expect(crowd.count).toBe(4);
  });

  test('a character that recycles an id between two calls of animate advances once', () => {
    const { crowd, components, spawnEnding, ids } = createEndingCrowd(1, { world: createWorld() });
    const events = recordClipEnds(crowd);
    crowd.despawn(ids[0]);
    const id = spawnEnding();
    crowd.systems.animate(0.03);
    expect(components.Animation.time[components.rowOf(id)]).toBeCloseTo(0.98);
    crowd.systems.animate(0.03);
    expect(events).toEqual(toWaveEvents([id]));
  });
});

test('a listener is not called for a character that an earlier listener despawned', () => {
  const { crowd, runFrames, ids } = createEndingCrowd(2);
  crowd.addEventListener('clipend', ({ entity }) => {
    if (entity !== ids[0]) return;
    crowd.despawn(entity);
    expect(crowd.spawn({ position: ORIGIN })).toBe(entity);
  });
  const events = recordClipEnds(crowd);
  runFrames(2);
  expect(events).toEqual(toWaveEvents([ids[1]]));
});

test('a listener may spawn enough characters to grow the component arrays', () => {
  const { crowd, runFrames, ids } = createEndingCrowd(3);
  const events = recordClipEnds(crowd);
  crowd.addEventListener('clipend', () => {
    for (let i = 0; i < 600; i++) crowd.spawn({ position: ORIGIN });
  });
  runFrames(2);
  expect(events).toEqual(toWaveEvents(ids));
  expect(crowd.stats.levels.reduce((sum, lod) => sum + lod.characters, 0)).toBe(1803);
});

test('a listener may dispose the crowd', () => {
  const { crowd, runFrames, ids } = createEndingCrowd(3);
  const events = recordClipEnds(crowd);
  crowd.addEventListener('clipend', () => crowd.dispose());
  crowd.addEventListener('clipend', ({ entity }) => crowd.play(entity, 'idle'));
  runFrames(1);
  expect(events).toEqual(toWaveEvents([ids[0]]));
  expect(bitecs.getAllEntities(crowd.world)).toEqual([]);
});

test('a listener may update the crowd: events stay in order, and dispatch does not recurse', () => {
  const { crowd, runFrames, ids } = createEndingCrowd(3);
  const laterId = crowd.spawn({ position: ORIGIN, clip: 'wave', time: 0.85, loop: false });
  const events = recordClipEnds(crowd);
  let depth = 0;
  crowd.addEventListener('clipend', () => {
    expect(++depth).toBe(1);
    runFrames(1);
    depth--;
  });
  runFrames(1);
  expect(events).toEqual(toWaveEvents([...ids, laterId]));
});

test('a listener may update another crowd', () => {
  const [first, second] = [createEndingCrowd(2), createEndingCrowd(3)];
  const events = [recordClipEnds(first.crowd), recordClipEnds(second.crowd)];
  first.crowd.addEventListener('clipend', () => second.runFrames(1));
  first.runFrames(1);
  expect(events).toEqual([toWaveEvents(first.ids), toWaveEvents(second.ids)]);
});

test('a listener that throws loses no event, and the update completes before it rethrows', () => {
  const logError = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => logError.mockRestore());
  const { crowd, components, runFrames, ids } = createEndingCrowd(2);
  crowd.addEventListener('clipend', ({ entity }) => {
    throw new Error(`listener ${entity}`);
  });
  const events = recordClipEnds(crowd);
  expect(() => runFrames(1)).toThrow(`listener ${ids[0]}`);
  expect(logError.mock.calls).toEqual([[new Error(`listener ${ids[1]}`)]]);
  expect(components.LODState.visible[ids[1]]).toBe(1);
  runFrames(2);
  expect(events).toEqual(toWaveEvents(ids));
});

test("listeners follow the contract of three's EventDispatcher", () => {
  const { crowd, runFrames } = createEndingCrowd(2);
  const listener = vi.fn(({ target }) => target.removeEventListener('clipend', listener));
  crowd.addEventListener('clipend', listener);
  crowd.addEventListener('clipend', listener);
  expect(crowd.hasEventListener('clipend', listener)).toBe(true);
  runFrames(1);
  expect(listener.mock.contexts.map((context) => context === crowd)).toEqual([true]);
  expect(crowd.hasEventListener('clipend', listener)).toBe(false);
});
