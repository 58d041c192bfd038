/** Defers freeing GPU resources until nothing can still use them. */
export interface DisposalQueue {
  /** Runs `dispose` once `flush` has reached `frameIndex` and the queue is not suspended. */
  schedule(frameIndex: number, dispose: () => void): void;
  flush(frameIndex: number): void;
  /** Frees nothing until `compilation` settles, because three keeps reading the materials that it is compiling. */
  suspendUntil(compilation: Promise<unknown>): Promise<void>;
}

export function createDisposalQueue(): DisposalQueue {
  const pending: { frameIndex: number; dispose: () => void }[] = [];
  let suspensionCount = 0;
  let flushedFrameIndex = 0;

  function flush(frameIndex: number): void {
    flushedFrameIndex = frameIndex;
    while (suspensionCount === 0 && pending.length > 0 && pending[0].frameIndex <= frameIndex) {
      pending.shift()?.dispose();
    }
  }

  return {
    schedule: (frameIndex, dispose) => pending.push({ frameIndex, dispose }),
    flush,
    async suspendUntil(compilation) {
      suspensionCount++;
      try {
        await compilation;
      } finally {
        suspensionCount--;
        flush(flushedFrameIndex);
      }
    },
  };
}
