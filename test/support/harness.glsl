// Passes over a render target that is one texel high, for shaders.webgpu.test.js.

vec2 getTargetUv(vec3 position) {
  return position.xy * 0.5 + 0.5;
}

uint getColumn(vec2 targetUv, float columnCount) {
  return uint(targetUv.x * columnCount);
}

uvec4 createWords(uint column) {
  uvec4 words = (uvec4(1u, 2u, 3u, 4u) + column * 4u) * 2654435769u;
  return (words ^ (words >> uvec4(15u))) * 2246822519u;
}

ivec4 createIntegers(uvec4 u) {
  return ivec4((u >> uvec4(8u)) % uvec4(41u));
}

vec4 createFloats(uvec4 u) {
  return (vec4(u >> uvec4(24u)) + 0.5) / 32.0 - 4.0;
}

vec4 getZero() {
  return vec4(0.0);
}

vec4 selectCase(uint column, uint caseIndex, vec4 value, vec4 previous) {
  return column / SAMPLE_COUNT == caseIndex ? value : previous;
}

vec2 getPointUv(uint instanceIndex, float columnCount) {
  return vec2((float(instanceIndex) + 0.5) / columnCount, 0.5);
}

bool hasFirstFlag(uvec2 flags) {
  return flags.x != 0u;
}

bool hasSecondFlag(uvec2 flags) {
  return flags.y != 0u;
}

uint scaleIndex(uint instanceIndex, uint scale) {
  return instanceIndex * scale;
}

float getSlope(vec2 targetUv) {
  return dFdx(targetUv.x);
}

vec4 getPointColor(uint scaledIndex, float slope, sampler2D colors, int offset) {
  return vec4(int(scaledIndex) + offset, texelFetch(colors, ivec2(0), 0).x, slope, 1.0);
}
