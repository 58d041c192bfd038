import { Box2, DataTexture, Vector4, type WebGLRenderer } from 'three';
import { createAtlas } from '../../atlas/atlas.ts';
import { createWebGLAtlasBackend } from '../../atlas/webgl.ts';
import { copyTexture } from '../../compat/copy-texture.ts';
import { canDownscaleImage, isRenderingToScreen } from '../../compat/webgl-internals.ts';
import { getDeviceCapabilities } from '../../device.ts';
import { runDryRender } from '../../webgl/dry-run.ts';
import type { CrowdBackend } from '../backend.ts';
import { chooseRowWidth } from '../buffer-texture.ts';
import { resolveXrCamera } from '../xr-camera.ts';
import { createPatchedMaterials } from './materials.ts';
import { installRenderHooks } from './render-hooks.ts';

const viewport = new Vector4();
const region = new Box2();

export function createWebGLBackend(renderer: WebGLRenderer): CrowdBackend {
  const device = getDeviceCapabilities(renderer);
  const rowWidth = chooseRowWidth(device);
  // three copies from CPU memory only if the source texture has never been uploaded.
  const stagingTexture = new DataTexture();

  return {
    rowWidth,
    getDevice: () => device,
    uploadRows(texture, firstRow, rowCount) {
      stagingTexture.image = texture.image;
      region.min.set(0, firstRow);
      region.max.set(rowWidth, firstRow + rowCount);
      copyTexture(renderer, stagingTexture, texture, region, region.min);
    },
    canDownscaleImage,
    packAttributes: (attributes) => attributes,
    getRenderCamera: (camera) => resolveXrCamera(renderer.xr, camera),
    getViewportHeight: () => renderer.getCurrentViewport(viewport).w,
    getRenderTargetKey: () => (isRenderingToScreen(renderer) ? 'canvas' : 'target'),
    createAtlas: (asset) =>
      createAtlas(renderer, { ...asset.data, surfaces: asset.shading.surfaces }, createWebGLAtlasBackend),
    createMaterials: (inputs) => createPatchedMaterials(renderer, inputs, rowWidth),
    installRenderHooks: (source) => installRenderHooks(renderer, source),
    compileAsync: (root, scene, camera) => renderer.compileAsync(root, camera, scene),
    renderDryRun: (scene, camera) => runDryRender(renderer, scene, () => renderer.render(scene, camera)),
  };
}
