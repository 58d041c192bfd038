// Spray, snowfall and fog are billboards, lit like level snow. `corner` runs from -1 to 1, `particle` is a center and a
// radius, and `uvOpacity` is the corner and the opacity. `advection` is the displacement by wind and gravity so far,
// modulo SNOW_ORIGIN_STEP.

// Snowflakes wrap within one of two boxes around the camera, of these widths in meters. The small one adds density
// near the camera, and takes this fraction of the flakes.
const float SNOW_FAR_BOX_WIDTH = 32.0;
const float SNOW_NEAR_BOX_WIDTH = 8.0;
const float SNOW_NEAR_FLAKE_RATIO = 0.3;
// The period of the fog's density noise, in meters.
const float SNOW_FOG_NOISE_PERIOD = 32.0;

vec3 snowComputeBillboardPosition(vec4 particle, vec2 corner, mat4 viewMatrix) {
  return particle.xyz + (vec4(corner * particle.w, 0.0, 0.0) * viewMatrix).xyz;
}

vec3 snowComputeParticleNormal(vec3 sunDirection) {
  return normalize(vec3(0.0, 1.0, 0.0) + sunDirection * 0.5);
}

vec4 snowComputeParticleTint(vec3 uvOpacity) {
  return vec4(vec3(1.0), uvOpacity.z * (1.0 - smoothstep(0.1, 1.0, length(uvOpacity.xy))));
}

// Small particles are opaque grains, and large ones are translucent powder.
vec3 snowComputeSprayUvOpacity(vec2 corner, vec4 particle, float normalizedAge) {
  float fade = min((1.0 - normalizedAge) * 2.5, 1.0);
  return vec3(corner, fade * mix(0.95, 0.2 * (1.0 - normalizedAge), smoothstep(0.015, 0.06, particle.w)));
}

// A snowflake is stateless: its center and radius are functions of four random numbers and `advection`.
vec4 snowComputeSnowflake(vec4 seed, vec3 cameraPosition, vec3 origin, vec3 advection) {
  float boxWidth = mix(SNOW_FAR_BOX_WIDTH, SNOW_NEAR_BOX_WIDTH, step(seed.w, SNOW_NEAR_FLAKE_RATIO));
  // A multiple of 0.5, so that a flake does not jump when `advection` wraps.
  float fallSpeedRatio = 1.0 + floor(fract(seed.w * 37.0) * 3.0) * 0.5;
  vec3 center = seed.xyz * SNOW_ORIGIN_STEP + advection * vec3(1.0, fallSpeedRatio, 1.0);
  float swayPhase = advection.y * SNOW_PI + seed.x * 400.0;
  vec3 sway = vec3(sin(swayPhase), 0.0, cos(swayPhase * 0.5 + seed.z * 90.0)) * 0.12;
  vec3 offset = (fract((center + sway - cameraPosition + origin) / boxWidth) - 0.5) * boxWidth;
  float cameraDistance = length(offset);
  float radius = (0.006 + fract(seed.w * 91.0) * 0.007) * (1.0 + cameraDistance * 0.1);
  float fade = (1.0 - smoothstep(0.4, 0.5, cameraDistance / boxWidth)) * smoothstep(0.3, 0.9, cameraDistance);
  return vec4(cameraPosition - origin + offset, radius * fade);
}

vec3 snowGetSnowflakeUvOpacity(vec2 corner) {
  return vec3(corner, 0.9);
}

// A fog billboard stands upright on the snow, and tilts toward horizontal as the camera pitches down.
vec3 snowComputeFogPosition(vec4 particle, vec2 corner, mat4 viewMatrix) {
  vec3 right = (vec4(1.0, 0.0, 0.0, 0.0) * viewMatrix).xyz;
  vec3 up = (vec4(0.0, 1.0, 0.0, 0.0) * viewMatrix).xyz;
  return particle.xyz + (right * corner.x + vec3(up.x, 0.0, up.z) * corner.y) * particle.w + vec3(0.0, 0.8 + corner.y * 0.9 * up.y, 0.0);
}

vec3 snowComputeFogUvOpacity(vec2 corner, vec4 particle, float normalizedAge, float fogDensity, vec3 cameraPosition, vec3 origin) {
  float nearFade = smoothstep(1.5, 7.0, length(cameraPosition - origin - particle.xyz));
  return vec3(corner, fogDensity * sin(normalizedAge * SNOW_PI) * nearFade);
}

// Fades out toward the snow, so that no line shows where the billboard intersects a slope.
vec4 snowComputeFogTint(vec3 uvOpacity, vec3 localPosition, vec3 advection, sampler2DArray detailMap, sampler2D groundHeightfield, mat4 levelRects, float maxDepth) {
  float groundHeight = snowSampleGroundHeight(groundHeightfield, levelRects, localPosition.xz, localPosition.y - 9.0);
  float groundFade = smoothstep(0.0, 0.45, localPosition.y - groundHeight - maxDepth);
  vec2 uv = (localPosition.xz - advection.xz + localPosition.y * vec2(2.0, 3.0)) / SNOW_FOG_NOISE_PERIOD;
  float density = smoothstep(0.25, 0.65, texture(detailMap, vec3(uv, SNOW_NOISE_LAYER)).b);
  return vec4(vec3(1.0), snowComputeParticleTint(uvOpacity).a * groundFade * density * 0.8);
}
