import { DirectRenderPipeline, GPUTimer, WebGPURenderer } from 'three/webgpu';
import { type CanvasOptions, createCanvas, type GpuMonitor } from '../measure/gpu-monitor.ts';
import type { ThreeBackend } from './three-webgl.ts';

/** The members of `GPUDevice` that the monitor uses. */
interface Device {
  adapterInfo: { vendor: string; architecture: string };
  queue: { onSubmittedWorkDone(): Promise<unknown> };
}

/** Creates an instrumented `WebGPURenderer`. Its memory total includes the render targets that back the canvas. */
export async function createThreeWebGPU(
  options: CanvasOptions,
  shadows: boolean,
): Promise<ThreeBackend<WebGPURenderer>> {
  const canvas = createCanvas(options);
  const renderer = await new WebGPURenderer({ canvas, antialias: true, powerPreference: 'high-performance' }).init();
  const { device } = renderer.backend as { device?: Device };
  if (!device) throw new Error('This browser does not support WebGPU.');
  renderer.shadowMap.enabled = shadows;
  renderer.info.autoReset = false;
  renderer.frameAutoUpdate = false;
  // Render directly to the canvas, without an output pass, as `WebGLRenderer` does.
  const pipeline = new DirectRenderPipeline(renderer);
  const timer = renderer.hasFeature('timestamp-query') ? new GPUTimer(renderer) : null;
  const pendingSpans: ReturnType<GPUTimer['end']>[] = [];

  const gpu: GpuMonitor = {
    canvas,
    name: `WebGPU (${device.adapterInfo.vendor} ${device.adapterInfo.architecture})`,
    waitForIdle: () => device.queue.onSubmittedWorkDone(),
    flush() {},
    startTimer: () => timer?.begin(),
    stopTimer: () => timer && pendingSpans.push(timer.end()),
    async readTimes() {
      // three.js reads timestamps back only at the start of a frame.
      const interval = setInterval(() => renderer.updateFrame(), 5);
      const spans = await Promise.all(pendingSpans.splice(0)).finally(() => clearInterval(interval));
      return spans.flatMap((span) => span?.delta ?? []);
    },
    getAllocatedBytes: () => renderer.info.memory.total,
  };
  return {
    gpu,
    renderer,
    render(scene, camera) {
      renderer.info.reset();
      renderer.updateFrame();
      pipeline.render(scene, camera);
    },
    getDrawStats: () => ({
      drawCallCount: renderer.info.render.drawCalls,
      triangleCount: renderer.info.render.triangles,
    }),
    dispose: () => renderer.dispose(),
  };
}
