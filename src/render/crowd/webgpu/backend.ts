import { Vector4 } from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import { type Atlas, createAtlas } from '../../atlas/atlas.ts';
import { createWebGPUAtlasBackend } from '../../atlas/webgpu.ts';
import { isOutputPassTarget } from '../../compat/node-internals.ts';
import { assertDeviceNotLost, uploadRows } from '../../compat/webgpu-internals.ts';
import { type DeviceCapabilities, getDeviceCapabilities } from '../../device.ts';
import { runDryRender } from '../../webgpu/dry-run.ts';
import type { CrowdBackend } from '../backend.ts';
import { chooseRowWidth } from '../buffer-texture.ts';
import { resolveXrCamera } from '../xr-camera.ts';
import { rendersMotionVectors } from './crowd-nodes.ts';
import { interleaveAttributes } from './interleave-attributes.ts';
import { createNodeMaterials } from './materials.ts';
import { installRenderHooks } from './render-hooks.ts';

const viewport = new Vector4();

/** The application may create and update a crowd before `renderer` is initialized. */
export function createWebGPUBackend(renderer: WebGPURenderer): CrowdBackend {
  let device: DeviceCapabilities | null = null;
  function getDevice(): DeviceCapabilities | null {
    if (renderer.initialized) device ??= getDeviceCapabilities(renderer);
    return device;
  }
  const rowWidth = chooseRowWidth(getDevice());

  return {
    rowWidth,
    getDevice,
    uploadRows: (texture, firstRow, rowCount) => uploadRows(renderer, texture, firstRow, rowCount),
    canDownscaleImage: () => false,
    packAttributes: interleaveAttributes,
    getRenderCamera(camera) {
      assertDeviceNotLost(renderer);
      return resolveXrCamera(renderer.xr, camera);
    },
    getViewportHeight: () =>
      renderer.getRenderTarget()?.viewport.w ?? renderer.getViewport(viewport).w * renderer.getPixelRatio(),
    getRenderTargetKey() {
      const target = renderer.getRenderTarget();
      const targetKey = target && !isOutputPassTarget(target) ? 'target' : 'canvas';
      // three also keys programs by the context node, and a DirectRenderPipeline has its own.
      return `${renderer.getMRT()?.uuid ?? targetKey} ${renderer.contextNode.id}`;
    },
    rendersMotionVectors: () => rendersMotionVectors(renderer),
    createAtlas: (asset) =>
      deferUntilInitialized(
        renderer,
        createAtlas(renderer, { ...asset.data, surfaces: asset.shading.surfaces }, createWebGPUAtlasBackend),
      ),
    createMaterials: (inputs) => createNodeMaterials(renderer, inputs, rowWidth),
    installRenderHooks: (source) => installRenderHooks(renderer, source),
    compileAsync: (root, scene, camera) => renderer.compileAsync(root, camera, scene),
    renderDryRun: (scene, camera) => runDryRender(renderer, scene, () => renderer.render(scene, camera)),
  };
}

/** Wraps `atlas` so that `render` waits for the renderer's device. */
function deferUntilInitialized(renderer: WebGPURenderer, atlas: Atlas): Atlas {
  let isDisposed = false;
  const render = () => isDisposed || atlas.render();
  return {
    ...atlas,
    // The renderer itself reports a failed initialization to the application.
    render: () => (renderer.initialized ? render() : renderer.init().then(render, () => {})),
    dispose() {
      isDisposed = true;
      atlas.dispose();
    },
  };
}
