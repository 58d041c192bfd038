import { Worker as Thread, type WorkerOptions } from 'node:worker_threads';

/** Starts a Node worker thread, and adapts it to the subset of the web's `Worker` that comlink and DRACOLoader use. */
export function createThreadWorker(script: string, options?: WorkerOptions): Worker {
  const thread = new Thread(script, options);
  const worker = Object.assign(new EventTarget(), {
    postMessage: thread.postMessage.bind(thread),
    terminate: () => void thread.terminate(),
  }) as unknown as Worker;
  thread.on('message', (data) => {
    const event = new MessageEvent('message', { data });
    worker.onmessage?.(event);
    worker.dispatchEvent(event);
  });
  thread.on('error', (error: Error) =>
    worker.dispatchEvent(new ErrorEvent('error', { error, message: error.message })),
  );
  return worker;
}
