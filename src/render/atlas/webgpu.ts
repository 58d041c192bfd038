import { createTslLibrary } from '../shader/webgpu/library.ts';
import { createPassMaterial } from '../shader/webgpu/pass-material.ts';
import type { AtlasBackend } from './passes.ts';

export function createWebGPUAtlasBackend(): AtlasBackend {
  const library = createTslLibrary(
    import.meta.glob('../../../shaders/atlas/*.glsl', { query: '?tsl', import: 'default', eager: true }),
  );
  return {
    pointSize: 1,
    averagesInSrgb: false,
    createPassMaterial: (program, uniforms) => createPassMaterial(library, program, uniforms),
  };
}
