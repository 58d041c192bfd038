import type { WebGLRenderer } from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import { type GpuDevice, getGpuDevice } from './compat/webgpu-internals.ts';

type FloatFormat = 'float16' | 'float32';
type TextureUsage = 'render' | 'blend' | 'filter';

/** The limits and optional features that Parka depends on, for either renderer. */
export interface DeviceCapabilities extends Readonly<Record<FloatFormat, Readonly<Record<TextureUsage, boolean>>>> {
  /** The API behind the renderer. It is 'webgl' for the fallback of `WebGPURenderer` too. */
  readonly api: 'webgl' | 'webgpu';
  /** The maximum width and height of a 2D texture, in texels. */
  readonly maxTextureSize: number;
  /** The maximum number of textures that a vertex shader can sample. */
  readonly maxVertexSamplers: number;
  /** The maximum number of textures that a fragment shader can sample. */
  readonly maxFragmentSamplers: number;
}

/** What a feature needs of a device. */
export interface DeviceRequirements extends Readonly<Partial<Record<FloatFormat, readonly TextureUsage[]>>> {
  readonly textureSize?: number;
  readonly vertexSamplerCount?: number;
  readonly fragmentSamplerCount?: number;
}

const FLOAT16_COLOR_BUFFER = ['EXT_color_buffer_float', 'EXT_color_buffer_half_float'];

/** For each usage, the extensions or features of which any one enables it. An empty list means that it is core. */
const FLOAT_EXTENSIONS = {
  webgl: {
    float16: { render: FLOAT16_COLOR_BUFFER, blend: FLOAT16_COLOR_BUFFER, filter: [] },
    float32: { render: ['EXT_color_buffer_float'], blend: ['EXT_float_blend'], filter: ['OES_texture_float_linear'] },
  },
  webgpu: {
    float16: { render: [], blend: [], filter: [] },
    float32: { render: [], blend: ['float32-blendable'], filter: ['float32-filterable'] },
  },
} satisfies Record<DeviceCapabilities['api'], Record<FloatFormat, Record<TextureUsage, string[]>>>;

const WEBGPU_SAMPLER_LIMITS = 'maxSamplersPerShaderStage or maxSampledTexturesPerShaderStage';

const LIMIT_NAMES = {
  webgl: { size: 'MAX_TEXTURE_SIZE', vertex: 'MAX_VERTEX_TEXTURE_IMAGE_UNITS', fragment: 'MAX_TEXTURE_IMAGE_UNITS' },
  webgpu: { size: 'maxTextureDimension2D', vertex: WEBGPU_SAMPLER_LIMITS, fragment: WEBGPU_SAMPLER_LIMITS },
} as const;

const USAGE_VERBS = { render: 'render to', blend: 'blend into', filter: 'filter' };

/** Queries the renderer's device, and enables the extensions that it reports. A `WebGPURenderer` must be initialized. */
export function getDeviceCapabilities(renderer: WebGLRenderer | WebGPURenderer): DeviceCapabilities {
  if ('initialized' in renderer && !renderer.initialized) {
    throw new Error('Parka: the WebGPURenderer has no device yet. Await renderer.init() first.');
  }
  const device = getGpuDevice(renderer);
  return device ? getWebGPUCapabilities(device) : getWebGLCapabilities(renderer.getContext() as WebGL2RenderingContext);
}

/** A lost context reports no limit and no extension. It draws nothing either, so it passes every assertion. */
function getWebGLCapabilities(gl: WebGL2RenderingContext): DeviceCapabilities {
  const getLimit = (stage: keyof typeof LIMIT_NAMES.webgl) => gl.getParameter(gl[LIMIT_NAMES.webgl[stage]]) ?? Infinity;
  return {
    api: 'webgl',
    maxTextureSize: getLimit('size'),
    maxVertexSamplers: getLimit('vertex'),
    maxFragmentSamplers: getLimit('fragment'),
    ...getFloatSupport('webgl', (name) => gl.isContextLost() || gl.getExtension(name) !== null),
  };
}

function getWebGPUCapabilities({ limits, features }: GpuDevice): DeviceCapabilities {
  const maxSamplers = Math.min(limits.maxSamplersPerShaderStage, limits.maxSampledTexturesPerShaderStage);
  return {
    api: 'webgpu',
    maxTextureSize: limits.maxTextureDimension2D,
    maxVertexSamplers: maxSamplers,
    maxFragmentSamplers: maxSamplers,
    ...getFloatSupport('webgpu', (name) => features.has(name)),
  };
}

function getFloatSupport(api: DeviceCapabilities['api'], hasExtension: (name: string) => boolean) {
  const hasAny = (names: string[]) => names.length === 0 || names.some(hasExtension);
  const getSupport = ({ render, blend, filter }: Record<TextureUsage, string[]>) => ({
    render: hasAny(render),
    blend: hasAny(blend),
    filter: hasAny(filter),
  });
  return { float16: getSupport(FLOAT_EXTENSIONS[api].float16), float32: getSupport(FLOAT_EXTENSIONS[api].float32) };
}

/** Throws an error that names the limit or extension, unless `device` meets the `requirements` of `featureName`. */
export function assertDeviceSupports(
  device: DeviceCapabilities,
  featureName: string,
  requirements: DeviceRequirements,
): void {
  const { textureSize = 0, vertexSamplerCount = 0, fragmentSamplerCount = 0 } = requirements;
  const names = LIMIT_NAMES[device.api];
  const limits = [
    [textureSize, 'texels along a side of a texture', device.maxTextureSize, names.size],
    [vertexSamplerCount, 'samplers in a vertex shader', device.maxVertexSamplers, names.vertex],
    [fragmentSamplerCount, 'samplers in a fragment shader', device.maxFragmentSamplers, names.fragment],
  ] as const;
  for (const [required, unit, limit, limitName] of limits) {
    if (required <= limit) continue;
    throw new Error(`Parka: ${featureName} needs ${required} ${unit}, but this device's ${limitName} is ${limit}.`);
  }

  for (const format of ['float16', 'float32'] as const) {
    const usage = requirements[format]?.find((usage) => !device[format][usage]);
    if (!usage) continue;
    const operation = `${USAGE_VERBS[usage]} ${format.slice(-2)}-bit float textures`;
    const extensions = FLOAT_EXTENSIONS[device.api][format][usage].join(' and ');
    throw new Error(`Parka: ${featureName} needs to ${operation}, but this device lacks ${extensions}.`);
  }
}
