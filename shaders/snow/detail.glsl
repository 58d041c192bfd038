// The two tiling layers of `detailMap`. Each holds (gradient X, gradient Y, height, noise height), biased to [0, 1].
// Every UV scale must tile within SNOW_ORIGIN_STEP, so that the pattern stays fixed when `origin` moves.

vec4 snowSampleNoise(sampler2DArray detailMap, vec2 uv, float mipLevel) {
  return textureLod(detailMap, vec3(uv, SNOW_NOISE_LAYER), mipLevel);
}

vec4 snowSampleLumps(sampler2DArray detailMap, vec2 uv, float mipLevel) {
  return textureLod(detailMap, vec3(uv, SNOW_LUMP_LAYER), mipLevel);
}
