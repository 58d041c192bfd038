import { GPUTimer, type WebGPURenderer } from 'three/webgpu';
import type { GpuTimer } from '../../webgl/gpu-timer.ts';

/** Adapts three's `GPUTimer`. It measures nothing until the renderer is initialized. */
export function createGpuTimer(renderer: WebGPURenderer): GpuTimer {
  const passTimer = new GPUTimer(renderer);
  let isRunning = false;
  const timer = {
    milliseconds: null as number | null,
    begin() {
      isRunning = renderer.initialized;
      if (isRunning) passTimer.begin();
    },
    end() {
      if (isRunning) passTimer.end().then(recordSpan);
      isRunning = false;
    },
    dispose() {},
  };
  const recordSpan = (span: { delta: number } | null) => {
    timer.milliseconds = span?.delta ?? null;
  };
  return timer;
}
