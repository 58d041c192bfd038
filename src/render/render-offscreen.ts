import type { Camera, Object3D, WebGLRenderer, WebGLRenderTarget } from 'three';
import type { WebGPURenderer } from 'three/webgpu';

/** Draws the children of `passes` in order to `target`, without clearing it, and restores the renderer's state. */
export function renderOffscreen(
  renderer: WebGLRenderer | WebGPURenderer,
  passes: Object3D,
  camera: Camera,
  target: WebGLRenderTarget,
): void {
  const { autoClear, sortObjects, xr, info } = renderer;
  const isXrEnabled = xr.enabled;
  const { autoReset } = info;
  const previousTarget = renderer.getRenderTarget() as WebGLRenderTarget | null;
  const cubeFace = renderer.getActiveCubeFace();
  const mipLevel = renderer.getActiveMipmapLevel();
  const nodeRenderer = 'isWebGPURenderer' in renderer ? renderer : null;
  const mrt = nodeRenderer?.getMRT() ?? null;
  const renderObjectFunction = nodeRenderer?.getRenderObjectFunction() ?? null;
  renderer.autoClear = renderer.sortObjects = xr.enabled = info.autoReset = false;
  nodeRenderer?.setMRT(null).setRenderObjectFunction(null);
  try {
    renderer.setRenderTarget(target);
    renderer.render(passes, camera);
  } finally {
    renderer.autoClear = autoClear;
    renderer.sortObjects = sortObjects;
    xr.enabled = isXrEnabled;
    info.autoReset = autoReset;
    nodeRenderer?.setMRT(mrt).setRenderObjectFunction(renderObjectFunction);
    renderer.setRenderTarget(previousTarget, cubeFace, mipLevel);
  }
}
