import type { WebGLRenderer } from 'three';
import { createGlslLibrary } from '../shader/webgl/library.ts';
import { createPassMaterial } from '../shader/webgl/pass-material.ts';
import type { AtlasBackend } from './passes.ts';

export function createWebGLAtlasBackend(renderer: WebGLRenderer): AtlasBackend {
  const library = createGlslLibrary(
    import.meta.glob('../../../shaders/atlas/*.glsl', { query: '?raw', import: 'default', eager: true }),
  );
  const gl = renderer.getContext();
  // The specification guarantees only 1-pixel points. A lost context reports null.
  const pointSize = gl.getParameter(gl.ALIASED_POINT_SIZE_RANGE)?.[1] >= 2 ? 2 : 1;
  return {
    pointSize,
    averagesInSrgb: true,
    createPassMaterial: (program, uniforms) => createPassMaterial(library, program, uniforms, { pointSize }),
  };
}
