import { ColorManagement, type ColorSpace, RenderTarget, type Scene } from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import { invalidateShadowMaps } from '../invalidate-shadow-maps.ts';

/** Runs `draw` with every shadow map invalidated, on a 1-pixel target of the same format as the current one. */
export function runDryRender(renderer: WebGPURenderer, scene: Scene, draw: () => void): void {
  const target = renderer.getRenderTarget();
  const [cubeFace, mipLevel] = [renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel()];
  const { samples, depth: depthBuffer, stencil: stencilBuffer } = renderer;
  const scratchTarget =
    target?.clone() ??
    new RenderTarget(1, 1, {
      type: renderer.getOutputBufferType(),
      colorSpace: ColorManagement.workingColorSpace as ColorSpace,
      samples,
      depthBuffer,
      stencilBuffer,
    });
  scratchTarget.setSize(1, 1);
  const invalidateShadows = () => {
    renderer.updateFrame(0);
    invalidateShadowMaps(scene);
  };
  renderer.setRenderTarget(scratchTarget);
  invalidateShadows();
  try {
    draw();
  } finally {
    invalidateShadows();
    renderer.setRenderTarget(target, cubeFace, mipLevel);
    scratchTarget.dispose();
  }
}
