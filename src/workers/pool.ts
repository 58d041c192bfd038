import { type Remote, wrap } from 'comlink';
import type { TaskRunner } from '../bake/pipeline.ts';
import { createTimeSlicer } from '../utils/time-slicer.ts';
import type { WorkerApi } from './api.ts';

export interface TaskPool {
  runTask: TaskRunner;
  /** Terminates every worker immediately. Pending tasks reject with `reason`. */
  close(reason?: unknown): void;
}

type TaskName = Parameters<TaskRunner>[0];

/** More workers would add copies of the input to memory for little gain in speed. */
const MAX_WORKER_COUNT = 8;
const START_TIMEOUT_SECONDS = 20;

const CSP_HINT = "If a Content Security Policy blocks it, pass the `worker` option and allow 'wasm-unsafe-eval'.";

const createWorkerError = (message: string, cause?: unknown) => new Error(`Parka: a bake worker ${message}`, { cause });

const getErrorMessage = (error: unknown) => (error as Error | undefined)?.message || 'unknown error';

/** Runs tasks on workers that start on demand. The first error closes the pool. */
function createWorkerPool(createWorker: () => Worker): TaskPool {
  const maxWorkerCount = Math.min(MAX_WORKER_COUNT, globalThis.navigator?.hardwareConcurrency || 2);
  const workers: Worker[] = [];
  const startTimers: ReturnType<typeof setTimeout>[] = [];
  const idleRemotes: Remote<WorkerApi>[] = [];
  const queuedTasks: ((remote: Remote<WorkerApi>) => void)[] = [];
  const pendingRejects = new Set<(reason: unknown) => void>();
  let closed: { reason: unknown } | undefined;

  function close(reason: unknown = createWorkerError('was terminated.')) {
    closed ??= { reason };
    queuedTasks.length = 0;
    for (const worker of workers.splice(0)) worker.terminate();
    for (const timer of startTimers) clearTimeout(timer);
    for (const reject of pendingRejects) reject(closed.reason);
  }

  function dispatchNextTask(remote: Remote<WorkerApi>) {
    const startTask = queuedTasks.shift();
    if (startTask) startTask(remote);
    else idleRemotes.push(remote);
  }

  async function startWorker() {
    const worker = createWorker();
    workers.push(worker);
    worker.addEventListener('error', (event) =>
      close(createWorkerError(`failed: ${getErrorMessage(event)}. ${CSP_HINT}`, event)),
    );
    worker.addEventListener('messageerror', (event) =>
      close(createWorkerError('sent a message that could not be deserialized.', event)),
    );
    const timer = setTimeout(
      () => close(createWorkerError(`did not respond within ${START_TIMEOUT_SECONDS} seconds. ${CSP_HINT}`)),
      START_TIMEOUT_SECONDS * 1000,
    );
    startTimers.push(timer);
    const remote = wrap<WorkerApi>(worker);
    await remote.isReady();
    clearTimeout(timer);
    dispatchNextTask(remote);
  }

  const runTask = (name: TaskName, argument: unknown) =>
    new Promise((resolve, reject) => {
      if (closed) return reject(closed.reason);
      pendingRejects.add(reject);
      queuedTasks.push(async (remote) => {
        try {
          resolve((await remote.runTask(name, argument)).result);
          pendingRejects.delete(reject);
          dispatchNextTask(remote);
        } catch (error) {
          close(createWorkerError(`failed in task "${name}": ${getErrorMessage(error)}`, error));
        }
      });
      const idleRemote = idleRemotes.pop();
      if (idleRemote) dispatchNextTask(idleRemote);
      else if (workers.length < maxWorkerCount) {
        startWorker().catch((error) =>
          close(createWorkerError(`could not start: ${getErrorMessage(error)}. ${CSP_HINT}`, error)),
        );
      }
    });
  return { runTask: runTask as TaskRunner, close };
}

/** Runs tasks in sequence on the calling thread, for environments without web workers, such as Node. */
async function createSerialPool(): Promise<TaskPool> {
  const { tasks } = await import('../bake/tasks.ts');
  const controller = new AbortController();
  const slicer = createTimeSlicer(controller.signal);
  let queue: Promise<unknown> = Promise.resolve();
  const runTask = (name: TaskName, argument: unknown) => {
    queue = queue.then(slicer.yieldIfNeeded).then((): unknown => tasks[name](structuredClone(argument) as never));
    return queue;
  };
  return { runTask: runTask as TaskRunner, close: (reason) => controller.abort(reason) };
}

/** Uses the application's `createWorker` if there is one, else inline workers, else the calling thread. */
export async function createTaskPool(createWorker?: () => Worker): Promise<TaskPool> {
  if (createWorker) return createWorkerPool(createWorker);
  if (typeof Worker === 'undefined') return createSerialPool();
  const { InlineWorker } = await import('./inline-worker.ts');
  return createWorkerPool(() => new InlineWorker({ name: 'Parka bake' }));
}
