import { sleep } from './timing.ts';

/**
 * Collects garbage, and resolves to the size of all live JavaScript objects and typed arrays. Resolves to `null` unless
 * Chromium was started with `--js-flags=--expose-gc --enable-precise-memory-info`, as `npm run bench` does.
 */
export async function measureHeapBytes(): Promise<number | null> {
  const { gc, performance } = globalThis as { gc?: () => void; performance: { memory?: { usedJSHeapSize: number } } };
  if (!gc || !performance.memory) return null;
  // The storage of typed arrays is freed in a task after the collection.
  for (let i = 0; i < 3; i++) {
    gc();
    await sleep(5);
  }
  return performance.memory.usedJSHeapSize;
}

export async function measureHeapGrowth(initialBytes: number | null): Promise<number | null> {
  return initialBytes === null ? null : ((await measureHeapBytes()) ?? initialBytes) - initialBytes;
}
