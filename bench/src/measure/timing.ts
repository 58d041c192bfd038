/** The simulated duration of a frame, in seconds. */
export const DELTA_TIME = 1 / 60;

export interface Summary {
  median: number;
  p99: number;
}

export function summarizeSamples(samples: ArrayLike<number>): Summary {
  const sorted = Float64Array.from(samples).sort();
  const getQuantile = (fraction: number) => sorted[Math.ceil(fraction * sorted.length) - 1];
  return { median: getQuantile(0.5), p99: getQuantile(0.99) };
}

export const getMedian = (samples: ArrayLike<number>) => summarizeSamples(samples).median;

/** Returns the duration of `task`, in milliseconds. */
export function measureTime(task: () => unknown): number {
  const startTime = performance.now();
  task();
  return performance.now() - startTime;
}

export const sleep = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const channel = new MessageChannel();

/** Resolves in a new task, without the minimum delay of a timer or a wait for the display. */
export function yieldToEventLoop(): Promise<unknown> {
  return new Promise((resolve) => {
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}
