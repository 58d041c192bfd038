// Undocumented behavior of WebGLRenderer. Checked against three r170 and r188.
import type { Mesh, WebGLRenderer } from 'three';

/**
 * Stops a false warning on each draw of `mesh`. three compares the textures of both shader stages with the limit of the
 * fragment stage, although each stage has a limit of its own. Call this after assigning the mesh's render callbacks.
 */
export function allowVertexSamplers(renderer: WebGLRenderer, mesh: Mesh): void {
  const { onBeforeRender, onAfterRender } = mesh;
  let fragmentLimit = 0;
  mesh.onBeforeRender = (caller, scene, camera, geometry, material, group) => {
    onBeforeRender.call(mesh, caller, scene, camera, geometry, material, group);
    // A restored context replaces `capabilities`. A draw that throws leaves the limit raised, hence `||=`.
    fragmentLimit ||= renderer.capabilities.maxTextures;
    renderer.capabilities.maxTextures = fragmentLimit + renderer.capabilities.maxVertexTextures;
  };
  mesh.onAfterRender = (caller, scene, camera, geometry, material, group) => {
    onAfterRender.call(mesh, caller, scene, camera, geometry, material, group);
    renderer.capabilities.maxTextures = fragmentLimit;
  };
}

/** True if the renderer scales `image` down when it exceeds the maximum texture size. It cannot scale raw data. */
export function canDownscaleImage(image: unknown): boolean {
  const types = [globalThis.HTMLImageElement, globalThis.HTMLCanvasElement, globalThis.ImageBitmap];
  return types.some((type) => type && image instanceof type);
}

/** True if the current render target gets the same programs as the canvas, which a WebXR framebuffer does. */
export function isRenderingToScreen(renderer: WebGLRenderer): boolean {
  const target = renderer.getRenderTarget();
  return target === null || (target as { isXRRenderTarget?: boolean }).isXRRenderTarget === true;
}
