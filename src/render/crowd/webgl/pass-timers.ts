import type { WebGLRenderer } from 'three';
import { createGpuTimer, type GpuTimer } from '../../webgl/gpu-timer.ts';

/** Times the crowd's draws in each pass of a render: the shadow passes, and then the color pass. */
export interface PassTimers {
  /** Begins a new render. Returns the GPU milliseconds of a recent one, or null if there is no result yet. */
  beginRender(): number | null;
  beginPass(): void;
  endPass(): void;
  dispose(): void;
}

export function createPassTimers(renderer: WebGLRenderer): PassTimers {
  const timers: GpuTimer[] = [];
  let passCount = 0;
  return {
    beginRender() {
      let total: number | null = null;
      while (passCount > 0) {
        const { milliseconds } = timers[--passCount];
        if (milliseconds !== null) total = (total ?? 0) + milliseconds;
      }
      return total;
    },
    beginPass() {
      timers[passCount] ??= createGpuTimer(renderer);
      timers[passCount].begin();
    },
    endPass: () => timers[passCount++].end(),
    dispose() {
      for (const timer of timers) timer.dispose();
    },
  };
}
