// Mesh stompers are rendered from below into `stomperHeightMap`, which the mesh brush then samples. In that pass a
// mesh's world matrix maps X and Z to the target's UV, and Y to the height above the ground.

// Cosine and sine of the golden angle.
const vec2 SNOW_SPIRAL_ROTATION = vec2(-0.7374, 0.6755);
const float SNOW_SPIRAL_SAMPLE_COUNT = 20.0;
// Samples across the path of a sweep step.
const float SNOW_SWEEP_SAMPLES_PER_METER = 110.0;
const float SNOW_MIN_SWEEP_SAMPLE_COUNT = 7.0;
const float SNOW_MAX_SWEEP_SAMPLE_COUNT = 24.0;

vec2 snowGetCaptureUv(vec3 worldPosition) {
  return worldPosition.xz;
}

float snowGetCaptureHeight(vec3 worldPosition) {
  return worldPosition.y;
}

// Max blending accumulates the negated minimum height and the maximum height.
vec4 snowEncodeHeightRange(float captureHeight) {
  return vec4(-captureHeight, captureHeight, 0.0, 1.0);
}

// `captureSlot` is (U and V of the mesh's minimum corner, UV units per meter, padding of `rect` in meters).
// `sweepParams` is (height of the capture's zero, vertical offset of this step, XZ normal of the sweep's path).
//
// Walls come from dilating the capture. The step at the mesh's current position has a zero normal and samples a spiral.
// An earlier step samples only across the path, because its neighbors cover the other directions.
float snowComputeMeshDeformation(
  vec2 positionXZ, float texelSize, vec4 rect, vec4 captureSlot, vec4 sweepParams, vec4 brushParams, float baseDepth,
  sampler2D stomperHeightMap, sampler2D groundHeightfield, mat4 levelRects, sampler2DArray detailMap
) {
  float wallWidth = brushParams.w;
  float padding = captureSlot.w;
  // Rounding can make the size of a flat mesh negative, and clamp() is undefined for an inverted range.
  vec2 meshSize = max(rect.zw - rect.xy - padding * 2.0, vec2(0.0));
  float groundHeight = snowSampleGroundHeight(groundHeightfield, levelRects, positionXZ, sweepParams.x) - sweepParams.x - sweepParams.y;

  float isSweepStep = step(0.5, length(sweepParams.zw));
  float sweepSampleCount = clamp(floor(wallWidth * SNOW_SWEEP_SAMPLES_PER_METER), SNOW_MIN_SWEEP_SAMPLE_COUNT, SNOW_MAX_SWEEP_SAMPLE_COUNT);
  float sampleCount = mix(SNOW_SPIRAL_SAMPLE_COUNT, sweepSampleCount, isSweepStep);
  float randomAngle = snowSampleNoise(detailMap, positionXZ * 2.0, 0.0).b * 6.0;
  float jitter = fract(randomAngle + rect.x * 21.0 + rect.y * 13.0) * 2.0 * isSweepStep;
  vec2 direction = mix(vec2(cos(randomAngle), sin(randomAngle)), sweepParams.zw, isSweepStep);
  vec2 rotation = mix(SNOW_SPIRAL_ROTATION, vec2(-1.0, 0.0), isSweepStep);

  float deformation = 0.0;
  for (int i = 0; i < int(sampleCount); i++) {
    float sampleDistance = max(float(i) - jitter, 0.0) / sampleCount * (wallWidth + texelSize * 0.5);
    vec2 meshOffset = positionXZ + direction * sampleDistance - rect.xy - padding;
    vec2 uv = captureSlot.xy + clamp(meshOffset, vec2(0.0), meshSize) * captureSlot.z;
    vec2 heightRange = textureLod(stomperHeightMap, uv, 0.0).rg;
    float isAboveGround = step(groundHeight - 0.01, heightRange.y);
    float penetration = clamp(1.0 + (heightRange.x + groundHeight) / baseDepth, 0.0, 1.0) * isAboveGround;
    deformation = max(deformation, snowComputeWallProfile(penetration, sampleDistance - texelSize * 0.6, wallWidth, texelSize));
    direction = direction * rotation.x + vec2(-direction.y, direction.x) * rotation.y;
  }
  return deformation;
}
