// Addressing of the deformation clipmap: four toroidal levels, each four times as coarse as the previous one. They are
// the quadrants of one texture or, if SNOW_LEVELS_IN_CHANNELS is 1, its four channels.
//
// Positions are in meters from `origin`. A texel stores the time at which its deformation expires, in recovery periods.
// Column i of `levelRects` is level i's minimum XZ corner, then the texel to which that corner wraps.

// Level 0 is sampled out to four times this distance from the center, in meters.
const float SNOW_LEVEL_BASE_DISTANCE = 1.875;
// The last level fades out over this range of distances from the center, in meters.
const float SNOW_FADE_START = 435.0;
const float SNOW_FADE_LENGTH = 45.0;

float snowGetTexelSize(float level) {
  return exp2(2.0 * level) * SNOW_FINEST_TEXEL_SIZE;
}

// One-hot vector. `level` may carry interpolation error.
vec4 snowGetLevelMask(float level) {
  return step(abs(vec4(0.0, 1.0, 2.0, 3.0) - level), vec4(0.5));
}

vec4 snowGetLevelRect(mat4 levelRects, float level) {
  return levelRects * snowGetLevelMask(level);
}

// `texel` is relative to the level, and may lie in its gutter.
vec2 snowTexelToUv(vec2 texel, float level) {
  vec2 quadrant = vec2(fract(level * 0.5), floor(level * 0.5) * 0.5) * (1.0 - SNOW_LEVELS_IN_CHANNELS);
  return quadrant + (texel + SNOW_GUTTER_WIDTH) / SNOW_CLIPMAP_TEXTURE_SIZE;
}

// `wrapOffset` is `origin` modulo the width of the last level, which is a period of every level.
vec2 snowPositionToUv(vec2 wrapOffset, vec2 positionXZ, float level) {
  float inverseWidth = exp2(level * -2.0) / (SNOW_LEVEL_RESOLUTION * SNOW_FINEST_TEXEL_SIZE);
  return snowTexelToUv(fract((positionXZ + wrapOffset) * inverseWidth) * SNOW_LEVEL_RESOLUTION, level);
}

// Returns the deformation as a fraction of the snow depth.
float snowSampleDeformation(sampler2D deformationMap, float recoveryTime, vec2 uv, float level) {
  vec4 channels = textureLod(deformationMap, uv, 0.0);
  float expiryTime = channels.r;
  if (SNOW_LEVELS_IN_CHANNELS > 0.5) {
    expiryTime = dot(channels, snowGetLevelMask(level));
  }
  return clamp(expiryTime - recoveryTime, 0.0, 1.0);
}

// The color that writes `value` to one level. `identity` must leave the other levels unchanged under the blend equation.
vec4 snowEncodeLevelValue(float value, float level, float identity) {
  vec4 channels = vec4(value);
  if (SNOW_LEVELS_IN_CHANNELS > 0.5) {
    vec4 levelMask = snowGetLevelMask(level);
    channels = levelMask * value + (1.0 - levelMask) * identity;
  }
  return channels;
}

// Returns the finest level, at least `minLevel`, that covers a position. The fractional part is the weight of the next
// level; it is 0 over most of a level, so that only one is sampled. Beyond the last level the result is 4.
float snowSelectLevel(vec2 positionXZ, vec2 clipmapCenter, float minLevel) {
  vec2 offset = abs(positionXZ - clipmapCenter);
  float centerDistance = max(offset.x, offset.y);
  float level = clamp(max(0.5 * log2(centerDistance / SNOW_LEVEL_BASE_DISTANCE + 0.01), minLevel), 0.0, SNOW_LAST_LEVEL);
  float nextLevelWeight = max(fract(level) * 5.0 - 4.0, 0.0);
  return floor(level) + nextLevelWeight + clamp((centerDistance - SNOW_FADE_START) / SNOW_FADE_LENGTH, 0.0, 1.0);
}
