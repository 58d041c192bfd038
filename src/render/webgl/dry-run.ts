import { type Scene, Vector4, type WebGLRenderer } from 'three';
import { invalidateShadowMaps } from '../invalidate-shadow-maps.ts';

/** Runs `draw` with every shadow map invalidated, and with an empty scissor so that the current target is unchanged. */
export function runDryRender(renderer: WebGLRenderer, scene: Scene, draw: () => void): void {
  const target = renderer.getRenderTarget();
  const previousScissor = target ? target.scissor.clone() : renderer.getScissor(new Vector4());
  const previousScissorTest = target ? target.scissorTest : renderer.getScissorTest();
  const setScissor = (scissor: Vector4, scissorTest: boolean) => {
    if (target) {
      target.scissor.copy(scissor);
      target.scissorTest = scissorTest;
      renderer.setRenderTarget(target, renderer.getActiveCubeFace(), renderer.getActiveMipmapLevel());
    } else {
      renderer.setScissor(scissor);
      renderer.setScissorTest(scissorTest);
    }
  };
  const invalidateShadows = () => {
    renderer.shadowMap.needsUpdate = true;
    invalidateShadowMaps(scene);
  };
  setScissor(new Vector4(0, 0, 0, 0), true);
  invalidateShadows();
  try {
    draw();
  } finally {
    setScissor(previousScissor, previousScissorTest);
    invalidateShadows();
  }
}
