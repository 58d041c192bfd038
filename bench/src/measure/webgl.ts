import { type CanvasOptions, createCanvas, type GpuMonitor } from './gpu-monitor.ts';
import { sleep } from './timing.ts';
import { trackAllocations } from './webgl-memory.ts';

const DRAW_METHODS = ['clear', 'drawArrays', 'drawElements', 'drawArraysInstanced', 'drawElementsInstanced'] as const;

/** Creates an instrumented WebGL 2 context, with the same attributes for every implementation. */
export function createWebGLMonitor(
  options: CanvasOptions,
): GpuMonitor & { gl: WebGL2RenderingContext; dispose(): void } {
  const canvas = createCanvas(options);
  const gl = canvas.getContext('webgl2', { antialias: true, stencil: false, powerPreference: 'high-performance' });
  if (!gl) throw new Error('This browser does not support WebGL 2.');
  if (options.dry) for (const name of DRAW_METHODS) gl[name] = () => {};
  const timer = gl.getExtension('EXT_disjoint_timer_query_webgl2');
  const queries: WebGLQuery[] = [];
  const pixel = new Uint8Array(4);

  return {
    gl,
    canvas,
    name: gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
    getAllocatedBytes: trackAllocations(gl),
    // In browsers, `gl.finish` only flushes. A read-back blocks until the GPU is idle.
    waitForIdle: async () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel),
    flush: () => gl.flush(),
    startTimer() {
      if (!timer) return;
      queries.push(gl.createQuery());
      gl.beginQuery(timer.TIME_ELAPSED_EXT, queries[queries.length - 1]);
    },
    stopTimer: () => timer && gl.endQuery(timer.TIME_ELAPSED_EXT),
    async readTimes() {
      const isPending = (query: WebGLQuery) => !gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE);
      while (!gl.isContextLost() && queries.some(isPending)) await sleep(5);
      const times = queries.map((query) => gl.getQueryParameter(query, gl.QUERY_RESULT) / 1e6);
      for (const query of queries.splice(0)) gl.deleteQuery(query);
      if (gl.isContextLost()) throw new Error('The GPU context was lost.');
      return timer && gl.getParameter(timer.GPU_DISJOINT_EXT) ? [] : times;
    },
    dispose: () => gl.getExtension('WEBGL_lose_context')?.loseContext(),
  };
}
