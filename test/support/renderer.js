import { WebGLRenderer } from 'three';
import { expect, inject, onTestFinished } from 'vitest';

/** 'webgl', 'webgpu' or 'webgpu-fallback'. vitest.config.ts says which files run on which. */
export const RENDERER = inject('renderer');
export const IS_WEBGL = RENDERER === 'webgl';

/** Returns the entry point for this run's renderer: `webglEntry` or 'three-parka/webgpu'. */
export const importEntryPoint = async (webglEntry) => (IS_WEBGL ? webglEntry : import('three-parka/webgpu'));

/** Creates this run's type of renderer, disposed when the test ends. A shader or validation error fails the test. */
export const createRenderer = async (options) =>
  IS_WEBGL ? createWebGLRenderer(options) : createWebGPURenderer(options);

/** `WebGPURenderer` draws shadows and passes once a frame, and a test's frames don't wait for the browser's. */
export const advanceFrame = (renderer) => renderer.updateFrame?.();

/** Returns the last frame's draw call count. `WebGPURenderer` counts its output pass too. */
export const getDrawCallCount = ({ info }) => info.render.drawCalls ?? info.render.calls;

function createWebGLRenderer(options) {
  const renderer = new WebGLRenderer(options);
  renderer.debug.onShaderError = (gl, program, vertex, fragment) => {
    throw new Error(
      [gl.getProgramInfoLog(program), gl.getShaderInfoLog(vertex), gl.getShaderInfoLog(fragment)].join('\n'),
    );
  };
  onTestFinished(() => {
    renderer.dispose();
    renderer.forceContextLoss();
  });
  return renderer;
}

async function createWebGPURenderer(options) {
  const { QuadMesh, WebGPURenderer, setConsoleFunction } = await import('three/webgpu');
  const renderer = await new WebGPURenderer({ forceWebGL: RENDERER === 'webgpu-fallback', ...options }).init();
  expect(Boolean(renderer.backend.isWebGPUBackend)).toBe(RENDERER === 'webgpu');
  renderer.frameAutoUpdate = false;

  const consoleMessages = [];
  setConsoleFunction((_level, message) => consoleMessages.push(message));
  onTestFinished(async () => {
    await renderer.backend.device?.queue.onSubmittedWorkDone();
    await renderer.dispose();
    // three leaves the camera that all renderers share for their output pass reversed.
    Object.assign(new QuadMesh().camera, { _reversedDepth: false }).updateProjectionMatrix();
    expect(consoleMessages).toEqual([]);
  });
  return renderer;
}
