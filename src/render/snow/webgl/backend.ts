import { OrthographicCamera, type WebGLRenderer } from 'three';
import { copyTexture } from '../../compat/copy-texture.ts';
import { assertDeviceSupports, getDeviceCapabilities } from '../../device.ts';
import { renderOffscreen } from '../../render-offscreen.ts';
import { createGlslLibrary } from '../../shader/webgl/library.ts';
import { createPassMaterial } from '../../shader/webgl/pass-material.ts';
import { runDryRender } from '../../webgl/dry-run.ts';
import { createGpuTimer } from '../../webgl/gpu-timer.ts';
import { createWebGLSamplerMonitor } from '../../webgl/sampler-monitor.ts';
import type { SnowBackend } from '../backend.ts';
import { DEVICE_REQUIREMENTS, selectClipmapLayout } from '../deformation/clipmap-layout.ts';
import { createShaderConstants } from '../shader-constants.ts';
import { patchSurfaceMaterial } from './patch-surface.ts';

export function createWebGLBackend(renderer: WebGLRenderer): SnowBackend {
  const device = getDeviceCapabilities(renderer);
  assertDeviceSupports(device, 'the snow', DEVICE_REQUIREMENTS);
  const clipmapLayout = selectClipmapLayout(device.maxTextureSize);
  const library = createGlslLibrary(
    import.meta.glob('../../../../shaders/snow/*.glsl', { query: '?raw', import: 'default', eager: true }),
    createShaderConstants(clipmapLayout),
  );
  const passCamera = new OrthographicCamera();
  const { watch, assertSamplersFit } = createWebGLSamplerMonitor(renderer);
  const onContextRestored = () => backend.onReset();

  const backend: SnowBackend = {
    clipmapLayout,
    maxTextureSize: device.maxTextureSize,
    timer: createGpuTimer(renderer),
    onReset() {},
    createPassMaterial: (program, uniforms) => createPassMaterial(library, program, uniforms),
    patchMaterial: (material, program, uniforms) =>
      patchSurfaceMaterial(material, { library, program, uniforms }, () =>
        watch(material, `the shader "${program.name}"`),
      ),
    renderPasses: (passes, target) => renderOffscreen(renderer, passes, passCamera, target),
    uploadRegion: (staging, destination, position) => copyTexture(renderer, staging, destination, null, position),
    async prewarm(object, scene, camera) {
      await renderer.compileAsync(object, camera, scene);
      runDryRender(renderer, scene, () => renderer.render(scene, camera));
    },
    waitUntilReady: async () => {},
    assertDeviceAvailable: assertSamplersFit,
    dispose() {
      backend.timer.dispose();
      renderer.domElement.removeEventListener('webglcontextrestored', onContextRestored);
    },
  };
  renderer.domElement.addEventListener('webglcontextrestored', onContextRestored);
  return backend;
}
