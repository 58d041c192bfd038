import { expect, test } from 'vitest';
import { assertDeviceSupports, getDeviceCapabilities } from '../../src/render/device.ts';

function createWebGLRenderer({ extensions = [], isLost = false } = {}) {
  const limits = { MAX_TEXTURE_SIZE: 2048, MAX_VERTEX_TEXTURE_IMAGE_UNITS: 16, MAX_TEXTURE_IMAGE_UNITS: 18 };
  const gl = {
    ...Object.fromEntries(Object.keys(limits).map((name) => [name, name])),
    isContextLost: () => isLost,
    getParameter: (name) => (isLost ? null : limits[name]),
    getExtension: (name) => (extensions.includes(name) ? {} : null),
  };
  return { getContext: () => gl };
}

function createWebGPURenderer(features = []) {
  const limits = { maxTextureDimension2D: 4096, maxSamplersPerShaderStage: 16, maxSampledTexturesPerShaderStage: 48 };
  return { initialized: true, backend: { device: { limits, features: new Set(features) } } };
}

const assertSupports = (renderer, requirements) =>
  assertDeviceSupports(getDeviceCapabilities(renderer), 'the test', requirements);

const ALL_USAGES = ['render', 'blend', 'filter'];

test.for([
  [
    { textureSize: 2049 },
    "the test needs 2049 texels along a side of a texture, but this device's MAX_TEXTURE_SIZE is 2048",
  ],
  [{ vertexSamplerCount: 17 }, 'MAX_VERTEX_TEXTURE_IMAGE_UNITS is 16'],
  [{ fragmentSamplerCount: 19 }, 'MAX_TEXTURE_IMAGE_UNITS is 18'],
  [{ float16: ['blend'] }, 'lacks EXT_color_buffer_float and EXT_color_buffer_half_float'],
  [{ float32: ['render'] }, 'needs to render to 32-bit float textures, but this device lacks EXT_color_buffer_float.'],
  [{ float32: ['blend'] }, 'lacks EXT_float_blend'],
  [{ float32: ['filter'] }, 'lacks OES_texture_float_linear'],
])('a minimal WebGL device fails %j by name', ([requirements, message]) => {
  expect(() => assertSupports(createWebGLRenderer(), requirements)).toThrow(message);
});

test.for([
  [{ textureSize: 4097 }, 'maxTextureDimension2D is 4096'],
  [{ fragmentSamplerCount: 17 }, 'maxSampledTexturesPerShaderStage is 16'],
  [{ float32: ALL_USAGES }, 'lacks float32-blendable'],
  [{ float32: ['filter'] }, 'lacks float32-filterable'],
])('a minimal WebGPU device fails %j by name', ([requirements, message]) => {
  expect(() => assertSupports(createWebGPURenderer(), requirements)).toThrow(message);
});

test('a device passes requirements that equal its capabilities', () => {
  const requirements = { textureSize: 2048, vertexSamplerCount: 16, fragmentSamplerCount: 16, float16: ALL_USAGES };
  for (const renderer of [
    createWebGLRenderer({ extensions: ['EXT_color_buffer_float'] }),
    createWebGLRenderer({ extensions: ['EXT_color_buffer_half_float'] }),
    createWebGPURenderer(),
  ]) {
    expect(() => assertSupports(renderer, requirements)).not.toThrow();
  }
});

test('a lost context is not mistaken for a lesser device', () => {
  const requirements = { textureSize: 4096, float32: ALL_USAGES };
  expect(() => assertSupports(createWebGLRenderer({ isLost: true }), requirements)).not.toThrow();
});

test('a WebGPURenderer must be initialized', () => {
  expect(() => getDeviceCapabilities({ initialized: false })).toThrow('Await renderer.init() first');
});
