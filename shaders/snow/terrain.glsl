// The undisturbed terrain: the toroidal ground heightfield, and the snow depth map.
//
// A heightfield texel is (ground height, distance to the nearest discontinuity, far-field offset, packed normal). The
// distance is at most SNOW_MAX_DISCONTINUITY_DISTANCE, and negative where there is no ground. Linear filtering of
// 32-bit floats is optional in WebGL and WebGPU, so the shader interpolates.

// `texel` may be any pair of integers.
vec4 snowFetchGroundTexel(sampler2D groundHeightfield, vec2 texel) {
  return texelFetch(groundHeightfield, ivec2(mod(texel, vec2(SNOW_HEIGHTFIELD_RESOLUTION))), 0);
}

// The four texels around a position, as columns.
mat4 snowGatherGround(sampler2D groundHeightfield, vec2 positionXZ) {
  vec2 texel = floor(positionXZ / SNOW_HEIGHTFIELD_SPACING);
  return mat4(
    snowFetchGroundTexel(groundHeightfield, texel),
    snowFetchGroundTexel(groundHeightfield, texel + vec2(1.0, 0.0)),
    snowFetchGroundTexel(groundHeightfield, texel + vec2(0.0, 1.0)),
    snowFetchGroundTexel(groundHeightfield, texel + vec2(1.0, 1.0))
  );
}

// The bilinear weights of the texels that snowGatherGround returns.
vec4 snowComputeGroundWeights(vec2 positionXZ) {
  vec2 upper = fract(positionXZ / SNOW_HEIGHTFIELD_SPACING);
  vec2 lower = 1.0 - upper;
  return vec4(lower.x * lower.y, upper.x * lower.y, lower.x * upper.y, upper.x * upper.y);
}

// Returns (ground height, discontinuity distance, far-field offset).
vec3 snowInterpolateGround(mat4 groundTexels, vec2 positionXZ) {
  return (groundTexels * snowComputeGroundWeights(positionXZ)).xyz;
}

// Unpacks the X and Z of each texel's normal, which are two biased digits in base SNOW_NORMAL_RADIX, and interpolates.
vec3 snowInterpolateGroundNormal(mat4 groundTexels, vec2 positionXZ) {
  vec4 packedNormals = vec4(0.0, 0.0, 0.0, 1.0) * groundTexels;
  vec4 highDigits = floor(packedNormals / SNOW_NORMAL_RADIX);
  vec4 lowDigits = packedNormals - highDigits * SNOW_NORMAL_RADIX;
  vec4 weights = snowComputeGroundWeights(positionXZ);
  vec2 normalXZ = vec2(dot(highDigits - SNOW_NORMAL_BIAS, weights), dot(lowDigits - SNOW_NORMAL_BIAS, weights)) / (SNOW_NORMAL_BIAS - 1.0);
  return vec3(normalXZ.x, sqrt(max(1.0 - dot(normalXZ, normalXZ), 0.01)), normalXZ.y);
}

vec3 snowSampleGround(sampler2D groundHeightfield, vec2 positionXZ) {
  return snowInterpolateGround(snowGatherGround(groundHeightfield, positionXZ), positionXZ);
}

// Returns `fallbackHeight` outside the heightfield and where there is no ground.
float snowSampleGroundHeight(sampler2D groundHeightfield, mat4 levelRects, vec2 positionXZ, float fallbackHeight) {
  // Stays 0.1 m inside the level's minimum edge and 0.3 m inside its maximum edge, where interpolation reads ahead.
  float halfWidth = 0.5 * SNOW_LEVEL_RESOLUTION * snowGetTexelSize(SNOW_HEIGHTFIELD_LEVEL) - 0.2;
  vec2 offset = abs(positionXZ - snowGetLevelRect(levelRects, SNOW_HEIGHTFIELD_LEVEL).xy - (halfWidth + 0.1));
  vec3 groundSample = snowSampleGround(groundHeightfield, positionXZ);
  return mix(fallbackHeight, groundSample.x, step(max(offset.x, offset.y), halfWidth) * step(-0.001, groundSample.y));
}

// Returns the undisturbed snow depth in meters, and its XZ gradient. `depthMapTransform` is a UV scale and offset.
vec3 snowSampleDepthMap(sampler2D depthMap, vec4 depthMapTransform, float maxDepth, vec2 positionXZ) {
  vec3 encoded = textureLod(depthMap, positionXZ * depthMapTransform.xy + depthMapTransform.zw, 0.0).rgb;
  return vec3(encoded.r * maxDepth, (encoded.gb * 255.0 - SNOW_GRADIENT_BIAS) / (SNOW_GRADIENT_BIAS - 1.0));
}
