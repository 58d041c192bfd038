import type { CrowdAsset } from '../../crowd/asset.ts';
import type { CrowdDebug } from '../../crowd/stats.ts';
import type { TextureBuffer } from '../../crowd/texture-buffer.ts';
import type { WardrobeResources } from '../../crowd/wardrobe-resources.ts';
import { syncToonUniforms } from '../../utils/mtoon.ts';
import type { Atlas } from '../atlas/atlas.ts';
import type { BufferTextures, CrowdBackend, CrowdMaterials } from './backend.ts';
import { type BufferTexture, createBufferTexture } from './buffer-texture.ts';
import { type CrowdGeometry, createCrowdGeometry } from './crowd-geometry.ts';
import { assertTexturesFit, countLoadedTextures, listSourceTextures } from './source-textures.ts';
import { createCrowdUniforms, updateDebugUniforms } from './uniforms.ts';

/** The GPU resources of one asset, which all views share. */
export interface GpuResources {
  asset: CrowdAsset;
  instanceData: TextureBuffer;
  geometry: CrowdGeometry;
  atlas: Atlas;
  materials: CrowdMaterials;
  setDebug(debug: CrowdDebug): void;
  /** Uploads what has been written to the texture buffers. */
  uploadBuffers(): void;
  /** Renders the atlas on the first call, and again whenever another source texture has loaded. */
  syncAtlas(): void;
  dispose(): void;
}

export function createGpuResources(
  backend: CrowdBackend,
  {
    asset,
    drawLists,
    appearances,
    instanceData,
  }: Pick<WardrobeResources, 'asset' | 'drawLists' | 'appearances' | 'instanceData'>,
): GpuResources {
  const geometry = createCrowdGeometry(asset, backend.packAttributes);
  const bufferTextures: BufferTexture[] = [];
  const addTexture = (buffer: TextureBuffer, view: 'words' | 'floats') => {
    const bufferTexture = createBufferTexture(buffer, view, backend);
    bufferTextures.push(bufferTexture);
    return bufferTexture.texture;
  };
  const textures: BufferTextures = {
    poseBuffer: addTexture(asset.clipTable.poses, 'floats'),
    geometryBuffer: addTexture(geometry.buffer, 'words'),
    quadListBuffer: addTexture(drawLists.quadLists, 'words'),
    appearanceBuffer: addTexture(appearances.buffer, 'words'),
    instanceBuffer: addTexture(instanceData, 'words'),
  };
  const uniforms = createCrowdUniforms(geometry);
  const atlas = backend.createAtlas(asset);
  asset.data.materials.forEach(syncToonUniforms);
  const materials = backend.createMaterials({ asset, atlas, textures, uniforms });

  const sourceTextures = listSourceTextures(asset.data.materials);
  // The number of loaded textures at the last check of their sizes, and at the last render of the atlas.
  let checkedCount = -1;
  let renderedCount = -1;

  return {
    asset,
    instanceData,
    geometry,
    atlas,
    materials,
    setDebug: (debug) => updateDebugUniforms(uniforms, debug),
    uploadBuffers() {
      for (let i = 0; i < bufferTextures.length; i++) bufferTextures[i].upload();
    },
    syncAtlas() {
      const loadedCount = countLoadedTextures(sourceTextures);
      const device = backend.getDevice();
      if (device && loadedCount !== checkedCount) {
        assertTexturesFit(sourceTextures, device, backend.canDownscaleImage);
        checkedCount = loadedCount;
      }
      if (loadedCount !== renderedCount) atlas.render();
      renderedCount = loadedCount;
    },
    dispose() {
      for (const { texture } of bufferTextures) texture.dispose();
      atlas.dispose();
      materials.dispose();
    },
  };
}
