import { transfer } from 'comlink';
import { tasks } from '../bake/tasks.ts';

function collectBuffers(value: unknown, buffers = new Set<ArrayBuffer>()): Set<ArrayBuffer> {
  if (ArrayBuffer.isView(value)) buffers.add(value.buffer as ArrayBuffer);
  else if (typeof value === 'object' && value) for (const item of Object.values(value)) collectBuffers(item, buffers);
  return buffers;
}

/** The interface that a bake worker exposes through comlink. */
export const workerApi = {
  isReady: () => true,
  async runTask(name: keyof typeof tasks, argument: unknown) {
    // `transfer` requires an object, whatever the task returns.
    const response = { result: (await tasks[name](argument as never)) as unknown };
    return transfer(response, [...collectBuffers(response)]);
  },
};

export type WorkerApi = typeof workerApi;
