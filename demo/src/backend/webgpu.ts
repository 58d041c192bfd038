import { DirectRenderPipeline, GPUTimer, WebGPURenderer } from 'three/webgpu';
import { createCrowd, createSnow } from 'three-parka/webgpu';
import type { Backend } from './backend.ts';
import { getContextMembers } from './webgl.ts';

function getDeviceMembers({ adapterInfo, queue }: GPUDevice): Pick<Backend, 'deviceName' | 'waitForGpu'> {
  return {
    deviceName: `${adapterInfo.vendor} ${adapterInfo.architecture}`,
    waitForGpu: () => queue.onSubmittedWorkDone(),
  };
}

export async function createWebGPUBackend(canvas: HTMLCanvasElement): Promise<Backend> {
  const renderer = await new WebGPURenderer({
    canvas,
    antialias: true,
    powerPreference: 'high-performance',
  }).init();
  // Without WebGPU, the renderer falls back to WebGL 2.
  const rendererBackend = renderer.backend as unknown as { device: GPUDevice } | { gl: WebGLRenderingContext };
  // Tone mapping in the materials, as in WebGLRenderer, saves a pass. On the fallback it would disable antialiasing.
  const pipeline = 'device' in rendererBackend ? new DirectRenderPipeline(renderer) : renderer;
  return {
    renderer,
    render: (scene, camera) => void pipeline.render(scene, camera),
    createCrowd: (options) => createCrowd({ renderer, ...options }),
    createSnow: (options) => createSnow({ renderer, ...options }),
    measureGpuTime(draw) {
      const timer = new GPUTimer(renderer);
      timer.begin();
      draw();
      const span = timer.end();
      return async () => (await span)?.delta;
    },
    ...('device' in rendererBackend ? getDeviceMembers(rendererBackend.device) : getContextMembers(rendererBackend.gl)),
  };
}
