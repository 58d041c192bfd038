/** Maximum duration of work between two yields. */
const SLICE_MILLISECONDS = 8;
/** Number of items processed between two reads of the clock. */
const CHUNK_SIZE = 4096;

/** Cooperative time slicing: splits main-thread work into short tasks, and rejects once the signal is aborted. */
export interface TimeSlicer {
  /** Yields to the event loop if the current slice has expired. */
  yieldIfNeeded(): Promise<void>;
  /** Calls `callback` on consecutive half-open ranges that cover [0, `count`), yielding between them. */
  forEachChunk(count: number, callback: (start: number, end: number) => void): Promise<void>;
}

/** A message, unlike a timer, is not throttled in a background tab. */
function waitForNextTask(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

export function createTimeSlicer(signal?: AbortSignal): TimeSlicer {
  let deadline = 0;
  const yieldIfNeeded = async () => {
    if (performance.now() > deadline) {
      await waitForNextTask();
      deadline = performance.now() + SLICE_MILLISECONDS;
    }
    signal?.throwIfAborted();
  };
  return {
    yieldIfNeeded,
    async forEachChunk(count, callback) {
      for (let start = 0; start < count; start += CHUNK_SIZE) {
        await yieldIfNeeded();
        callback(start, Math.min(count, start + CHUNK_SIZE));
      }
    },
  };
}
