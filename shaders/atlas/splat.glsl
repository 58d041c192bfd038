// A splat is a point sample of a source material. Additive blending accumulates it into the four texels around it,
// with bilinear weights. Each sum holds its total weight in alpha.

// A sparse cut-out is tested at this many taps around a splat. The next two widths are relative to a splat's.
const int PARKA_CUTOUT_TAP_COUNT = 16;
const float PARKA_CUTOUT_FILTER_WIDTH = 1.5;
const float PARKA_CUTOUT_TAP_WIDTH = 0.45;
// Keeps the color defined where all splats are transparent.
const float PARKA_MIN_COLOR_WEIGHT = 0.01;

// In texels. `patchRect` is the patch's origin, then its size.
vec2 parkaGetSplatCenter(vec3 patchUv, vec4 patchRect) {
  return patchRect.xy + patchUv.xy * patchRect.zw;
}

// For a point of 2 × 2 pixels, which covers all four texels.
vec2 parkaGetSplatUv(vec2 splatCenter, vec2 atlasSize) {
  return splatCenter / atlasSize;
}

// For four instances of a 1-pixel point, each of which covers one texel.
vec2 parkaGetSplatTexelUv(vec2 splatCenter, vec2 atlasSize, uint instanceIndex) {
  vec2 texel = floor(splatCenter - 0.5) + vec2(float(instanceIndex & 1u), float(instanceIndex >> 1u));
  return (texel + 0.5) / atlasSize;
}

// Samples the mip level whose texels are as wide as a splat, which is `footprint` wide before `transform`.
vec4 parkaSampleMap(sampler2D map, mat3 transform, vec2 splatUv, float footprint) {
  vec2 texelsPerUv = vec2(length(transform[0].xy), length(transform[1].xy)) * vec2(textureSize(map, 0));
  float mipLevel = log2(max(footprint * min(texelsPerUv.x, texelsPerUv.y), 1.0));
  return textureLod(map, (transform * vec3(splatUv, 1.0)).xy, mipLevel);
}

vec4 parkaGetWhite() {
  return vec4(1.0);
}

vec4 parkaGetBaseColor(vec3 color, float opacity, vec4 mapTexel, vec4 alphaMapTexel, vec4 vertexColor) {
  return vec4(color, opacity * alphaMapTexel.g) * mapTexel * vertexColor;
}

float parkaGetCoverage(vec4 baseColor, float alphaCutoff, bool isBlended) {
  return step(alphaCutoff, baseColor.a) * (isBlended ? baseColor.a : 1.0);
}

// Returns the mean color of the covered taps, and the mean coverage. An alpha test after filtering would lose thin strands.
vec4 parkaSupersampleCutOut(
  sampler2D map,
  mat3 mapTransform,
  vec2 mapUv,
  float mapFootprint,
  sampler2D alphaMap,
  mat3 alphaMapTransform,
  vec2 alphaMapUv,
  float alphaMapFootprint,
  vec3 color,
  float opacity,
  vec4 vertexColor,
  float alphaCutoff,
  bool isBlended
) {
  vec4 sum = vec4(0.0);
  float coverageSum = 0.0;
  for (int i = 0; i < PARKA_CUTOUT_TAP_COUNT; i++) {
    // The R2 low-discrepancy sequence.
    vec2 offset = (fract(0.5 + float(i) * vec2(0.7548777, 0.5698403)) - 0.5) * PARKA_CUTOUT_FILTER_WIDTH;
    vec4 mapTexel =
      parkaSampleMap(map, mapTransform, mapUv + offset * mapFootprint, mapFootprint * PARKA_CUTOUT_TAP_WIDTH);
    vec4 alphaMapTexel = parkaSampleMap(
      alphaMap,
      alphaMapTransform,
      alphaMapUv + offset * alphaMapFootprint,
      alphaMapFootprint * PARKA_CUTOUT_TAP_WIDTH
    );
    vec4 baseColor = parkaGetBaseColor(color, opacity, mapTexel, alphaMapTexel, vertexColor);
    float coverage = parkaGetCoverage(baseColor, alphaCutoff, isBlended);
    sum += vec4(baseColor.rgb, 1.0) * max(coverage, PARKA_MIN_COLOR_WEIGHT);
    coverageSum += coverage;
  }
  return vec4(sum.rgb / sum.a, coverageSum / float(PARKA_CUTOUT_TAP_COUNT));
}

float parkaGetAlpha(vec4 baseColor) {
  return baseColor.a;
}

vec3 parkaEncodeSrgb(vec3 linear) {
  vec3 color = clamp(linear, 0.0, 1.0);
  return mix(color * 12.92, pow(color, vec3(1.0 / 2.4)) * 1.055 - 0.055, step(0.0031308, color));
}

vec4 parkaGetColorSplat(vec4 baseColor, float coverage, bool averagesInSrgb) {
  vec3 color = averagesInSrgb ? parkaEncodeSrgb(baseColor.rgb) : baseColor.rgb;
  return vec4(color, 1.0) * max(coverage, PARKA_MIN_COLOR_WEIGHT);
}

// Alpha, roughness and metalness.
vec4 parkaGetSurfaceSplat(
  float coverage,
  float coverageScale,
  float roughness,
  vec4 roughnessMapTexel,
  float metalness,
  vec4 metalnessMapTexel
) {
  return vec4(coverage * coverageScale, roughness * roughnessMapTexel.g, metalness * metalnessMapTexel.b, 1.0);
}

vec4 parkaGetEmissiveSplat(vec3 emissive, vec4 emissiveMapTexel) {
  return vec4(emissive * emissiveMapTexel.rgb, 1.0);
}

vec4 parkaGetOcclusionSplat(float aoMapIntensity, vec4 aoMapTexel) {
  return vec4(vec3(mix(1.0, aoMapTexel.r, aoMapIntensity)), 1.0);
}

vec4 parkaWeightSplat(vec4 splatValue, vec2 splatCenter, vec2 fragmentCoord) {
  vec2 weights = max(1.0 - abs(fragmentCoord - splatCenter), 0.0);
  return splatValue * (weights.x * weights.y);
}
