// The bake, the worker pool and the store are imported dynamically, so an application downloads only those it uses.
import type { BakeStep } from '../bake/steps.ts';
import type { BakeInput, BakeOutput } from '../bake/types.ts';
import { endSpan } from '../utils/profiling.ts';
import { createTimeSlicer, type TimeSlicer } from '../utils/time-slicer.ts';
import type { WardrobeSettings } from './options.ts';
import type { Wardrobe } from './types.ts';

type ProgressCallback = (fraction: number, phase: string) => void;

interface LoadOptions extends Pick<WardrobeSettings, 'baked' | 'cache' | 'worker' | 'disable'> {
  signal: AbortSignal;
  onProgress: ProgressCallback;
}

export interface LoadedLods {
  output: BakeOutput;
  origin: Wardrobe['origin'];
}

/** Wraps `onProgress` to record each phase as a profiler span that ends at the phase's last report. */
function tracePhases(onProgress: ProgressCallback): ProgressCallback {
  let span: { phase: string; start: number; end: number } | undefined;
  const bakeStart = performance.now();
  return (fraction, phase) => {
    if (span && span.phase !== phase) endSpan(span.phase, 'Bake', span.start, span.end);
    const start = span?.phase === phase ? span.start : (span?.end ?? bakeStart);
    span = { phase, start, end: performance.now() };
    if (fraction === 1) endSpan(phase, 'Bake', start);
    onProgress(fraction, phase);
  };
}

async function bakeOnPool(input: BakeInput, { worker, disable, signal, onProgress }: LoadOptions): Promise<BakeOutput> {
  const [{ bakeLods }, { createTaskPool }] = await Promise.all([
    import('../bake/pipeline.ts'),
    import('../workers/pool.ts'),
  ]);
  const pool = await createTaskPool(worker);
  const closePool = () => pool.close(signal.reason);
  signal.addEventListener('abort', closePool);
  try {
    signal.throwIfAborted();
    return await bakeLods(input, pool.runTask, { disable, onProgress: tracePhases(onProgress) });
  } finally {
    closePool();
  }
}

async function openStore(input: BakeInput, disabledSteps: readonly BakeStep[], slicer: TimeSlicer) {
  const { createBakeStore } = await import('./store/bake-store.ts');
  return createBakeStore(input, disabledSteps, slicer);
}

/** Reads the LODs from the `baked` file, else from the cache, else bakes and caches them. */
export async function loadLods(input: BakeInput, options: LoadOptions, slicer: TimeSlicer): Promise<LoadedLods> {
  const { baked, disable, signal } = options;
  const usesCache = options.cache && 'indexedDB' in globalThis;
  const store = baked !== undefined || usesCache ? await openStore(input, disable, slicer) : undefined;

  const fileOutput = baked === undefined ? undefined : await store?.readFile(baked, signal);
  if (fileOutput) return { output: fileOutput, origin: 'file' };
  const cachedOutput = usesCache ? await store?.readCache() : undefined;
  if (cachedOutput) return { output: cachedOutput, origin: 'cache' };

  const output = await bakeOnPool(input, options);
  if (usesCache) await store?.writeCache(output);
  return { output, origin: 'bake' };
}

/** Returns the bytes of a `baked` file. */
export async function saveLods(
  input: BakeInput,
  output: BakeOutput,
  disabledSteps: readonly BakeStep[],
): Promise<Uint8Array<ArrayBuffer>> {
  return (await openStore(input, disabledSteps, createTimeSlicer())).encodeFile(output);
}
