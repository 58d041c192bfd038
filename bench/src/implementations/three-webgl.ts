import { type Camera, type Scene, WebGLRenderer } from 'three';
import type { CanvasOptions } from '../measure/gpu-monitor.ts';
import { createWebGLMonitor } from '../measure/webgl.ts';
import type { Implementation } from './implementation.ts';

/** A three.js renderer, and the members of an `Implementation` that depend on it. */
export interface ThreeBackend<Renderer> extends Pick<Implementation, 'gpu' | 'getDrawStats' | 'dispose'> {
  renderer: Renderer;
  render(scene: Scene, camera: Camera): void;
}

export type ThreeBackendFactory<Renderer> = (
  options: CanvasOptions,
  shadows: boolean,
) => ThreeBackend<Renderer> | Promise<ThreeBackend<Renderer>>;

export function createThreeWebGL(options: CanvasOptions, shadows: boolean): ThreeBackend<WebGLRenderer> {
  const gpu = createWebGLMonitor(options);
  const renderer = new WebGLRenderer({ canvas: gpu.canvas, context: gpu.gl });
  renderer.shadowMap.enabled = shadows;
  renderer.info.autoReset = false;
  return {
    gpu,
    renderer,
    render(scene, camera) {
      renderer.info.reset();
      renderer.render(scene, camera);
    },
    getDrawStats: () => ({ drawCallCount: renderer.info.render.calls, triangleCount: renderer.info.render.triangles }),
    dispose() {
      renderer.dispose();
      gpu.dispose();
    },
  };
}
