import { BufferAttribute, PlaneGeometry } from 'three';
import { describe, expect, test } from 'vitest';
import { computeDepthOffsets } from '../../src/crowd/outfit/depth-offsets.ts';
import { createTextureBuffer, MAX_TEXEL_COUNT, markDirty, reserveTexels } from '../../src/crowd/texture-buffer.ts';
import { chooseRowWidth, createBufferTexture } from '../../src/render/crowd/buffer-texture.ts';
import { interleaveAttributes } from '../../src/render/crowd/webgpu/interleave-attributes.ts';
import { createRandom } from '../support/random.js';

describe('buffer textures', () => {
  function createUploader(maxTextureSize) {
    const device = { api: 'webgl', maxTextureSize, maxVertexSamplers: 16, maxFragmentSamplers: 16 };
    const uploads = [];
    const uploadRows = (_texture, firstRow, rowCount) => uploads.push([firstRow, rowCount]);
    return { rowWidth: chooseRowWidth(device), getDevice: () => device, uploadRows, uploads };
  }

  test.for([4096, 8192, 16384])('every address fits in a texture of %i', (maxTextureSize) => {
    const { rowWidth } = createUploader(maxTextureSize);
    expect(Math.max(rowWidth, MAX_TEXEL_COUNT / rowWidth)).toBeLessThanOrEqual(maxTextureSize);
  });

  test('only the dirty rows are uploaded', () => {
    const [buffer, uploader] = [createTextureBuffer('test'), createUploader(4096)];
    reserveTexels(buffer, 5 * 4096);
    const { upload } = createBufferTexture(buffer, 'words', uploader);
    markDirty(buffer, 2 * 4096 - 1, 2);
    upload();
    upload();
    expect(uploader.uploads).toEqual([[1, 2]]);
  });

  test('a growing buffer fills the largest texture, and then throws an error that names the limit', () => {
    const buffer = createTextureBuffer('test');
    const { texture, upload } = createBufferTexture(buffer, 'words', createUploader(2048));
    reserveTexels(buffer, 4_000_000);
    reserveTexels(buffer, 2048 * 2048 - buffer.texelCount);
    upload();
    expect(texture.image).toMatchObject({ width: 2048, height: 2048 });
    reserveTexels(buffer, 1);
    expect(upload).toThrow(/test buffer needs 2049 texels.*MAX_TEXTURE_SIZE is 2048/);
  });

  test('a buffer beyond the address range throws, and is unchanged', () => {
    const buffer = createTextureBuffer('test');
    expect(() => reserveTexels(buffer, MAX_TEXEL_COUNT)).toThrow('test buffer needs 257 MB, but the limit is 256 MB');
    expect(buffer.texelCount).toBe(1);
  });
});

test('interleaving keeps every value, and splits a buffer that would be too large', () => {
  const random = createRandom(1);
  const attributes = Object.fromEntries(
    Array.from({ length: 12 }, (_, i) => {
      const itemSize = 1 + (i % 4);
      const array = (i < 2 ? Uint32Array : Float32Array).from({ length: 10 * itemSize }, () => random() * 1000);
      return [`attribute${i}`, new BufferAttribute(array, itemSize)];
    }),
  );
  for (const [maxBufferSize, expectedBufferCount] of [
    [Infinity, 2],
    [600, 3],
  ]) {
    const interleaved = interleaveAttributes(attributes, maxBufferSize);
    const buffers = new Set(Object.values(interleaved).map(({ data }) => data));
    expect(buffers.size).toBe(expectedBufferCount);
    for (const { array } of buffers) expect(array.byteLength).toBeLessThanOrEqual(maxBufferSize);
    for (const [name, { array, itemSize }] of Object.entries(attributes)) {
      expect(array.map((_, i) => interleaved[name].getComponent(Math.floor(i / itemSize), i % itemSize))).toEqual(
        array,
      );
    }
  }
});

describe('depth offsets', () => {
  const DEPTH_STEP = 0.002;

  /** Square layers that face +Z, baked in the listed order. Each is `{ z, x, size, slot }`. */
  function createLayers(layers, depthStep = DEPTH_STEP) {
    const meshes = layers.map(({ z, x = 0, size = 1 }, layerIndex) => {
      const { attributes, index } = new PlaneGeometry(size, size).translate(x, 0, z);
      const depthOffsetSteps = new Uint8Array(4).fill(layerIndex);
      const [positions, normals] = [attributes.position.array, attributes.normal.array];
      return [{ positions, normals, indices: Uint32Array.from(index.array), depthOffsetSteps }];
    });
    const sourceParts = layers.map(({ slot }, part) => ({ slot: slot ?? part, primitives: [{}] }));
    const data = {
      height: 1.7,
      layerIndices: [...layers.keys()],
      sourceParts,
      lods: [{ meshes, depthStep, screenHeight: Infinity }],
    };
    return (layerIndices) => meshes.map(([mesh]) => [...computeDepthOffsets(data, layerIndices, 0, mesh)]);
  }

  test('in any order, each layer is in front of those with a lower index', () => {
    const random = createRandom(2);
    const layers = Array.from({ length: 5 }, (_, i) => ({ z: i * 0.01 }));
    const getOffsets = createLayers(layers);
    for (let trial = 0; trial < 50; trial++) {
      const layerIndices = layers.map(() => random());
      const offsets = getOffsets(layerIndices);
      const order = [...layers.keys()].sort((a, b) => layerIndices[a] - layerIndices[b]);
      for (let i = 1; i < order.length; i++) {
        const [inner, outer] = [order[i - 1], order[i]];
        const lead = layers[outer].z + Math.min(...offsets[outer]) - layers[inner].z - Math.max(...offsets[inner]);
        expect(lead).toBeGreaterThan(DEPTH_STEP * 0.99);
      }
    }
  });

  test('a large triangle moves in front of a small part that is far from its vertices', () => {
    const [large, small] = createLayers([{ z: 0 }, { z: 0.01, size: 0.1 }])([1, 0]);
    expect(Math.min(...large)).toBeGreaterThan(0.01 + Math.max(...small));
  });

  test.for([
    ['the order is the baked one', [{ z: 0 }, { z: 0.01 }], [-5, 70]],
    ['the parts are alternatives', [{ z: 0 }, { z: 0.01, slot: 0 }], [1, 0]],
    ['the parts are side by side', [{ z: 0 }, { z: 0.01, x: 1.2 }], [1, 0]],
    ['the parts are far apart', [{ z: 0 }, { z: 0.08 }], [1, 0]],
  ])('they are the baked ones if %s', ([, layers, layerIndices]) => {
    expect(createLayers(layers)(layerIndices)).toEqual([Array(4).fill(0), Array(4).fill(DEPTH_STEP)]);
  });

  test('they stay 0 if the bake disabled them', () => {
    expect(createLayers([{ z: 0 }, { z: 0.01 }], 0)([1, 0]).flat()).toEqual(Array(8).fill(0));
  });
});
