import type { NodeBuilder, WebGPURenderer } from 'three/webgpu';
import { countFragmentBindings } from '../compat/sampler-usage.ts';
import { getGpuDevice } from '../compat/webgpu-internals.ts';
import { getDeviceCapabilities } from '../device.ts';
import { createSamplerMonitor, type SamplerMonitor } from '../sampler-monitor.ts';

export function createWebGPUSamplerMonitor(renderer: WebGPURenderer): SamplerMonitor<NodeBuilder> {
  return createSamplerMonitor((builder) => {
    const counts = countFragmentBindings(builder);
    if (!counts) return undefined;
    for (const [name, limit, count] of getBindingLimits(renderer, counts.textureCount, counts.samplerCount)) {
      if (count > limit) return `it needs ${count}, but this device's ${name} is ${limit}`;
    }
    return null;
  });
}

/** Pairs each count with its limit. WebGPU limits textures and samplers separately. */
function getBindingLimits(
  renderer: WebGPURenderer,
  textureCount: number,
  samplerCount: number,
): [name: string, limit: number, count: number][] {
  const limits = getGpuDevice(renderer)?.limits;
  if (!limits) return [['MAX_TEXTURE_IMAGE_UNITS', getDeviceCapabilities(renderer).maxFragmentSamplers, textureCount]];
  return [
    ['maxSampledTexturesPerShaderStage', limits.maxSampledTexturesPerShaderStage, textureCount],
    ['maxSamplersPerShaderStage', limits.maxSamplersPerShaderStage, samplerCount],
  ];
}
