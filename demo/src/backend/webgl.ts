import { WebGLRenderer } from 'three';
import { createCrowd } from 'three-parka';
import { createSnow } from 'three-parka/snow';
import type { Backend } from './backend.ts';

export function getContextMembers(gl: WebGLRenderingContext): Pick<Backend, 'deviceName' | 'waitForGpu'> {
  const pixel = new Uint8Array(4);
  return {
    deviceName: gl.getParameter(gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER),
    // A read-back blocks until the GPU is idle, which `gl.finish` does not guarantee in browsers.
    waitForGpu: async () => gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel),
  };
}

function measureGpuTime(gl: WebGL2RenderingContext, draw: () => void): ReturnType<Backend['measureGpuTime']> {
  const queryTarget = gl.getExtension('EXT_disjoint_timer_query_webgl2')?.TIME_ELAPSED_EXT;
  if (!queryTarget) {
    draw();
    return async () => undefined;
  }
  const query = gl.createQuery();
  gl.beginQuery(queryTarget, query);
  draw();
  gl.endQuery(queryTarget);
  return async () => {
    while (!gl.getQueryParameter(query, gl.QUERY_RESULT_AVAILABLE)) await new Promise((resolve) => setTimeout(resolve));
    const nanoseconds = gl.getQueryParameter(query, gl.QUERY_RESULT);
    gl.deleteQuery(query);
    return nanoseconds / 1e6;
  };
}

export function createWebGLBackend(canvas: HTMLCanvasElement): Backend {
  const renderer = new WebGLRenderer({ canvas, antialias: true, powerPreference: 'high-performance' });
  const gl = renderer.getContext() as WebGL2RenderingContext;
  return {
    renderer,
    render: (scene, camera) => renderer.render(scene, camera),
    createCrowd: (options) => createCrowd({ renderer, ...options }),
    createSnow: (options) => createSnow({ renderer, ...options }),
    measureGpuTime: (draw) => measureGpuTime(gl, draw),
    ...getContextMembers(gl),
  };
}
