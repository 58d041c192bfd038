// The brush for feet and flat capsules. Sole coordinates are in stamp radii, from the heel's center, with the toe's
// center at (0, soleLength).

// How much shallower than the rest of a sole its arch and its tread are, as fractions of the deformation.
const float SNOW_ARCH_HEIGHT = 0.045;
const float SNOW_TREAD_HEIGHT = 0.03;
// Radians per stamp radius.
const float SNOW_TREAD_FREQUENCY = 8.5;
// Coarser levels than this, in meters per texel, would alias the tread.
const float SNOW_MAX_TREAD_TEXEL_SIZE = 0.02;
// The deformation of a stamp far smaller than a texel, as a fraction of its true deformation.
const float SNOW_MIN_COVERAGE = 0.15;

// Signed distance to the outline of a boot, in stamp radii.
float snowComputeBootDistance(vec2 solePosition, float soleLength) {
  float t = clamp(solePosition.y / soleLength, 0.0, 1.0);
  float waist = 0.2 * sin(min(t * 2.0, 1.0) * SNOW_PI);
  float halfWidth = 0.78 - waist + 0.24 * smoothstep(0.3, 0.7, t);
  float toeTaper = 0.14 * smoothstep(0.8, 1.0, t);
  return length(vec2(solePosition.x, solePosition.y - t * soleLength)) - halfWidth + toeTaper;
}

// The fraction by which the deformation is reduced under the arch and between the chevrons of the tread.
float snowComputeBootTread(vec2 solePosition, float soleLength, float texelSize) {
  float t = solePosition.y / soleLength;
  float arch = smoothstep(0.12, 0.16, t) * (1.0 - smoothstep(0.26, 0.46, t));
  float chevronPhase = (solePosition.y + abs(solePosition.x) * 0.55) * SNOW_TREAD_FREQUENCY;
  float chevrons = smoothstep(-0.5, 0.5, sin(chevronPhase)) * step(texelSize, SNOW_MAX_TREAD_TEXEL_SIZE);
  return max(arch * SNOW_ARCH_HEIGHT, chevrons * SNOW_TREAD_HEIGHT);
}

// The groove that a boot cuts as it lands and lifts, as a fraction of its penetration. `heelOffset` is in meters, in
// the sole's axes. The groove ends within SNOW_SCUFF_LENGTH_RATIO segment lengths.
float snowComputeScuff(vec2 heelOffset, float segmentLength, float radius, float baseDepth, float texelSize) {
  float scuffLength = min(segmentLength * SNOW_SCUFF_LENGTH_RATIO, baseDepth * 2.2);
  float falloff = clamp(1.0 - max(-heelOffset.y * 1.3, heelOffset.y - segmentLength) / scuffLength, 0.0, 1.0);
  float halfWidth = radius * (0.9 + falloff * 0.9) + texelSize * 0.5;
  return 0.5 * falloff * falloff * (1.0 - smoothstep(radius * 0.2, halfWidth, abs(heelOffset.x)));
}

// `segment` is the capsule's start and its vector to the end. `stampParams` is (radius, height of the underside,
// clearance of the underside above the ground at the center, 1 for a foot). `edgeNoise` is in meters.
float snowComputeCapsuleDeformation(
  vec2 positionXZ, float texelSize, vec4 segment, vec4 stampParams, vec4 brushParams, float baseDepth,
  sampler2D groundHeightfield, mat4 levelRects, sampler2DArray detailMap, float edgeNoise
) {
  float radius = stampParams.x;
  float bottomHeight = stampParams.y;
  float clearance = stampParams.z;
  float isFoot = stampParams.w;

  vec2 offset = positionXZ - segment.xy;
  float segmentLength = length(segment.zw) + 0.00001;
  vec2 direction = segment.zw / segmentLength;
  float axialOffset = dot(offset, direction);
  float capsuleDistance = length(offset - direction * clamp(axialOffset, 0.0, segmentLength)) - radius;

  // An elongated foot has the outline of a boot.
  float soleLength = segmentLength / radius;
  float bootWeight = isFoot * smoothstep(0.8, 1.6, soleLength);
  vec2 solePosition = vec2(offset.x * direction.y - offset.y * direction.x, axialOffset) / radius;
  float edgeDistance = mix(capsuleDistance, snowComputeBootDistance(solePosition, soleLength) * radius, bootWeight);
  float jitter = (snowSampleNoise(detailMap, positionXZ, 0.0).b - 0.5) * edgeNoise * smoothstep(-0.01, 0.03, edgeDistance);

  // A foot conforms to the ground; a capsule is level.
  float groundHeight = snowSampleGroundHeight(groundHeightfield, levelRects, positionXZ, bottomHeight - clearance);
  float penetration = clamp(1.0 - mix(bottomHeight - groundHeight, clearance, isFoot) / baseDepth, 0.0, 1.0);

  // A stamp that is smaller than a texel is dilated to fill it, and made shallower by its coverage.
  float dilation = max(texelSize * 0.6 - radius, 0.0);
  float coverage = clamp(sqrt(radius * (radius * 4.0 + segmentLength * 2.0)) / texelSize, 0.0, 1.0);

  float wall = snowComputeWallProfile(penetration, edgeDistance + jitter - dilation, brushParams.w, texelSize);
  float scuff = snowComputeScuff(solePosition * radius + jitter, segmentLength, radius, baseDepth, texelSize) * penetration * bootWeight;
  float tread = snowComputeBootTread(solePosition, soleLength, texelSize) * bootWeight * (1.0 - smoothstep(-0.008, 0.0, edgeDistance));
  return max(wall, scuff) * (1.0 - tread) * mix(SNOW_MIN_COVERAGE, 1.0, coverage);
}
