// Filtered reads of the clipmap, and the rims around deformations. `sampleSpacing` is the distance in meters between
// the vertices or pixels that sample.

const float SNOW_SQRT_HALF = 0.707;
// The level that the rim filter reads. Its coarse texels make rims wide and smooth.
const float SNOW_RIM_LEVEL = 2.0;

// Returns one level's deformation, and its gradient per meter.
vec3 snowFilterLevel(sampler2D deformationMap, vec2 wrapOffset, float recoveryTime, vec2 positionXZ, float level, float sampleSpacing) {
  vec2 uv = snowPositionToUv(wrapOffset, positionXZ, level);
  float texelSize = snowGetTexelSize(level);
  float radiusTexels = clamp(sampleSpacing * 0.4 / texelSize, 0.6, SNOW_GUTTER_WIDTH * 0.5);
  float radius = radiusTexels / SNOW_CLIPMAP_TEXTURE_SIZE;
  float a = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(-radius, -radius), level);
  float b = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(radius, -radius), level);
  float c = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(-radius, radius), level);
  float d = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(radius, radius), level);
  return vec3((a + b + c + d) * 0.25, vec2(b + d - a - c, c + d - a - b) / (4.0 * radiusTexels * texelSize));
}

// snowFilterLevel for a fractional `level` from snowSelectLevel.
vec3 snowFilterClipmap(sampler2D deformationMap, vec2 wrapOffset, float recoveryTime, vec2 positionXZ, float level, float sampleSpacing) {
  vec3 filtered = snowFilterLevel(deformationMap, wrapOffset, recoveryTime, positionXZ, min(floor(level), SNOW_LAST_LEVEL), sampleSpacing);
  if (fract(level) > 0.0 && level < SNOW_LAST_LEVEL) {
    vec3 coarser = snowFilterLevel(deformationMap, wrapOffset, recoveryTime, positionXZ, floor(level) + 1.0, sampleSpacing);
    filtered = mix(filtered, coarser, fract(level));
  }
  return filtered * min(SNOW_LAST_LEVEL + 1.0 - level, 1.0);
}

// A Roberts cross of `rimRadius` meters. The result points into the deformation, and its length is the edge mask.
vec2 snowComputeEdgeGradient(sampler2D deformationMap, vec2 wrapOffset, float recoveryTime, vec2 positionXZ, float rimRadius) {
  vec2 uv = snowPositionToUv(wrapOffset, positionXZ, SNOW_RIM_LEVEL);
  float radius = rimRadius * SNOW_SQRT_HALF / (snowGetTexelSize(SNOW_RIM_LEVEL) * SNOW_CLIPMAP_TEXTURE_SIZE);
  float a = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(-radius, -radius), SNOW_RIM_LEVEL);
  float b = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(radius, -radius), SNOW_RIM_LEVEL);
  float c = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(-radius, radius), SNOW_RIM_LEVEL);
  float d = snowSampleDeformation(deformationMap, recoveryTime, uv + vec2(radius, radius), SNOW_RIM_LEVEL);
  return vec2(d - a + (b - c), d - a - (b - c)) * SNOW_SQRT_HALF;
}

// Suppresses rims inside a deformation.
float snowComputeRimWeight(float deformation) {
  return 1.0 - smoothstep(0.0, 0.5, deformation);
}

// The height scale of lumps. They thin out away from a rim, in patches that follow `noiseHeight`.
float snowComputeLumpWeight(float edgeMask, float noiseHeight, float edgeNoise) {
  return smoothstep(0.0, 0.5, edgeMask + (noiseHeight - 0.62) * min(edgeMask * 8.0, 1.0)) * edgeNoise * 22.0;
}

// The height of the displaced snow along an edge, in units of the rim height: an uneven ridge, plus lumps.
float snowComputeRimProfile(float edgeMask, sampler2DArray detailMap, float edgeNoise, vec2 positionXZ, float sampleSpacing) {
  // One mip level finer than the vertex spacing.
  vec2 heights = snowSampleLumps(detailMap, positionXZ, log2(sampleSpacing) + SNOW_DETAIL_MIP_OFFSET - 1.0).ba;
  float ridge = smoothstep(0.0, 0.9, edgeMask) * (1.0 + (heights.y - 0.5) * edgeNoise * 30.0);
  return ridge + heights.x * snowComputeLumpWeight(edgeMask, heights.y, edgeNoise);
}
