// Turns the sums of splats into the texels of the atlas.

// A texel with less total weight than this lies beyond the long edge of its triangle.
const float PARKA_MIN_TEXEL_WEIGHT = 0.02;
const float PARKA_MIN_DIVISOR = 0.00001;

vec2 parkaGetFullscreenUv(vec3 position) {
  return position.xy;
}

// The weights of the surface sums, unlike those of the color sums, do not depend on coverage.
bool parkaIsTexelEmpty(sampler2D surfaceSums, vec2 fragmentCoord) {
  return texelFetch(surfaceSums, ivec2(fragmentCoord), 0).a < PARKA_MIN_TEXEL_WEIGHT;
}

// An empty texel is filled from its neighbors on the triangle's side.
vec4 parkaFetchSplatSum(sampler2D sums, vec2 fragmentCoord, bool isEmpty) {
  ivec2 texel = ivec2(fragmentCoord);
  vec4 sum = texelFetch(sums, texel, 0);
  if (isEmpty) {
    sum += texelFetch(sums, max(texel - ivec2(1, 0), ivec2(0)), 0);
    sum += texelFetch(sums, max(texel - ivec2(0, 1), ivec2(0)), 0);
  }
  return sum;
}

vec3 parkaGetSplatMean(sampler2D sums, vec2 fragmentCoord, bool isEmpty) {
  vec4 sum = parkaFetchSplatSum(sums, fragmentCoord, isEmpty);
  return sum.rgb / max(sum.a, PARKA_MIN_DIVISOR);
}

// An auxiliary map may use all four channels, so its weights are those of the surface sums.
vec4 parkaResolveAuxiliary(sampler2D sums, sampler2D surfaceSums, vec2 fragmentCoord, bool isEmpty) {
  float weight = parkaFetchSplatSum(surfaceSums, fragmentCoord, isEmpty).a;
  return parkaFetchSplatSum(sums, fragmentCoord, isEmpty) / max(weight, PARKA_MIN_DIVISOR);
}

vec3 parkaDecodeSrgb(vec3 encoded) {
  return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded));
}

vec4 parkaResolveColor(vec3 mean, vec3 surfaceMean, bool averagesInSrgb) {
  return vec4(averagesInSrgb ? parkaDecodeSrgb(mean) : mean, surfaceMean.r);
}

// three reads roughness from G and metalness from B.
vec4 parkaResolveSurface(vec3 surfaceMean) {
  return vec4(surfaceMean.bgb, 1.0);
}

vec4 parkaResolveOpaque(vec3 mean) {
  return vec4(mean, 1.0);
}
