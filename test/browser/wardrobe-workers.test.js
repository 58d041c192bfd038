import { bakeWardrobe } from 'three-parka';
import { afterEach, expect, test, vi } from 'vitest';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const createWorkerFactory = (script) => () =>
  new Worker(URL.createObjectURL(new Blob([script], { type: 'text/javascript' })));
const createModuleWorker = () =>
  new Worker(new URL('../../src/workers/worker.ts', import.meta.url), { type: 'module' });

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

test("the application's workers produce the same bake, and are terminated", async () => {
  const terminate = vi.spyOn(Worker.prototype, 'terminate');
  const worker = vi.fn(createModuleWorker);
  const wardrobe = await bakeMinimal(createSmallCharacter(), { worker });
  expect(worker.mock.calls.length).toBeLessThanOrEqual(navigator.hardwareConcurrency);
  expect(terminate).toHaveBeenCalledTimes(worker.mock.calls.length);
  expect(wardrobe.data.lods).toEqual((await bakeMinimal(createSmallCharacter())).data.lods);
});

test.each([
  ['throws as it loads', createWorkerFactory('throw new Error("syntax error")'), /worker failed.*syntax error/],
  ['is not found', () => new Worker('/missing-worker.js'), /worker failed.*`worker` option/],
  ['cannot be constructed', () => new Worker('http://['), 'worker could not start'],
])('a worker that %s rejects', (_, worker, message) =>
  expect(bakeMinimal(createSmallCharacter(), { worker })).rejects.toThrow(message),
);

test('a worker that never responds rejects', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const worker = () => {
    queueMicrotask(() => vi.runAllTimers());
    return createWorkerFactory('')();
  };
  await expect(bakeMinimal(createSmallCharacter(), { worker })).rejects.toThrow('did not respond');
});

test('an abort terminates every worker immediately', async () => {
  const terminate = vi.spyOn(Worker.prototype, 'terminate');
  const controller = new AbortController();
  const worker = vi.fn(createWorkerFactory('while (true);'));
  const bakePromise = bakeMinimal(createSmallCharacter(), { worker, signal: controller.signal });
  await vi.waitFor(() => expect(worker).toHaveBeenCalled(), 20_000);
  controller.abort();
  expect(terminate).toHaveBeenCalledTimes(worker.mock.calls.length);
  await expect(bakePromise).rejects.toMatchObject({ name: 'AbortError' });
});

test("the bake's phases are spans on Parka's tracks", async () => {
  const timeStamp = vi.spyOn(console, 'timeStamp');
  await bakeWardrobe(createSmallCharacter(), { cache: false });
  const labels = timeStamp.mock.calls.filter((call) => call[4] === 'Parka').map(([label]) => label);
  expect(labels).toEqual(expect.arrayContaining(['read meshes', 'clips', 'layers', 'cover', 'levels']));
});
