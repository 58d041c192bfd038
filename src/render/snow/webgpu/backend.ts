import { OrthographicCamera } from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import { assertDeviceNotLost } from '../../compat/webgpu-internals.ts';
import { assertDeviceSupports, type DeviceCapabilities, getDeviceCapabilities } from '../../device.ts';
import { renderOffscreen } from '../../render-offscreen.ts';
import { createTslLibrary } from '../../shader/webgpu/library.ts';
import { linkTsl } from '../../shader/webgpu/link.ts';
import { createPassMaterial } from '../../shader/webgpu/pass-material.ts';
import { runDryRender } from '../../webgpu/dry-run.ts';
import { createWebGPUSamplerMonitor } from '../../webgpu/sampler-monitor.ts';
import type { SnowBackend } from '../backend.ts';
import { DEVICE_REQUIREMENTS, selectClipmapLayout } from '../deformation/clipmap-layout.ts';
import { createShaderConstants } from '../shader-constants.ts';
import { createGpuTimer } from './gpu-timer.ts';
import { patchSurfaceMaterial } from './patch-surface.ts';

/** The lowest `maxTextureDimension2D` of WebGPU, which is that of its compatibility mode. */
const MIN_WEBGPU_TEXTURE_SIZE = 4096;

export function createWebGPUBackend(renderer: WebGPURenderer): SnowBackend {
  /** Null until the renderer is initialized. */
  let device: DeviceCapabilities | null = null;
  function queryDevice(): DeviceCapabilities | null {
    if (device || !renderer.initialized) return device;
    const capabilities = getDeviceCapabilities(renderer);
    assertDeviceSupports(capabilities, 'the snow', DEVICE_REQUIREMENTS);
    device = capabilities;
    return device;
  }

  const initialMaxTextureSize = queryDevice()?.maxTextureSize ?? getGuaranteedTextureSize();
  const clipmapLayout = selectClipmapLayout(initialMaxTextureSize);
  const library = createTslLibrary(
    import.meta.glob('../../../../shaders/snow/*.glsl', { query: '?tsl', import: 'default', eager: true }),
    createShaderConstants(clipmapLayout),
  );
  const passCamera = new OrthographicCamera();
  const { watch, assertSamplersFit } = createWebGPUSamplerMonitor(renderer);

  const backend: SnowBackend = {
    clipmapLayout,
    get maxTextureSize() {
      return device?.maxTextureSize ?? initialMaxTextureSize;
    },
    timer: createGpuTimer(renderer),
    onReset() {},
    createPassMaterial: (program, uniforms, toScreen) => createPassMaterial(library, program, uniforms, { toScreen }),
    patchMaterial(material, program, uniforms) {
      const linked = linkTsl(library, program, { uniforms });
      return patchSurfaceMaterial(renderer, material, linked, (builder) =>
        watch(builder, `the shader "${program.name}"`),
      );
    },
    renderPasses(passes, target) {
      if (renderer.initialized) renderOffscreen(renderer, passes, passCamera, target);
    },
    uploadRegion(staging, destination, position) {
      // The WebGL fallback copies through a framebuffer, so it needs the format to be renderable.
      if (device?.float32.render) renderer.copyTextureToTexture(staging, destination, null, position);
      else destination.needsUpdate = true;
    },
    async prewarm(object, scene, camera) {
      await renderer.compileAsync(object, camera, scene);
      runDryRender(renderer, scene, () => renderer.render(scene, camera));
    },
    waitUntilReady: () => renderer.init(),
    assertDeviceAvailable() {
      assertDeviceNotLost(renderer);
      queryDevice();
      assertSamplersFit();
    },
    dispose() {},
  };

  // The application may stamp before the renderer has a device. If initialization fails, the renderer reports that.
  if (!renderer.initialized) {
    renderer.init().then(
      () => backend.onReset(),
      () => {},
    );
  }
  return backend;
}

/** Returns a texture size that an uninitialized renderer will support, whether it gets WebGPU or falls back to WebGL. */
function getGuaranteedTextureSize(): number {
  const gl = new OffscreenCanvas(1, 1).getContext('webgl2');
  const webglSize: number = gl?.getParameter(gl.MAX_TEXTURE_SIZE) ?? Number.POSITIVE_INFINITY;
  gl?.getExtension('WEBGL_lose_context')?.loseContext();
  return Math.min(webglSize, MIN_WEBGPU_TEXTURE_SIZE);
}
