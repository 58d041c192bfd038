import type { NodeBuilder } from 'three/webgpu';

/** Returns from a node material's vertex shader, outside the clip volume. It names a variable of three's WGSL template. */
export function getVertexExitStatement({ renderer }: NodeBuilder): string {
  return 'isWebGPUBackend' in renderer.backend
    ? 'varyings.builtinClipSpace = vec4f(2, 2, 2, 1); return varyings;'
    : 'gl_Position = vec4(2, 2, 2, 1); return;';
}
