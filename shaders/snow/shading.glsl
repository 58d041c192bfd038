// Shading gives the application's material a normal, a tint and a gloss; the material does the lighting. These
// functions run on most of the screen, so they take few samples and skip detail that is smaller than a pixel.
//
// `deformationSlope` is (deformation, XZ slope that it gives the surface). `depthSample` is (undisturbed depth, its XZ
// gradient). `pixelFootprint` is (meters per pixel, mip level of `detailMap` tiled once per meter).

// The weight of the longer axis in the pixel footprint. It is small, to keep grazing views sharp.
const float SNOW_ANISOTROPY_WEIGHT = 0.12;
// Self-shadowing marches toward the sun in this level, for at most this many meters.
const float SNOW_SHADOW_LEVEL = 1.0;
const float SNOW_MAX_SHADOW_DISTANCE = 0.5;
// Powder and glints fade out at these pixel footprints, in meters.
const float SNOW_MAX_POWDER_FOOTPRINT = 0.04;
const float SNOW_MAX_GLINT_FOOTPRINT = 0.05;
// The fraction of cells that hold a crystal, at a sparkle of 1.
const float SNOW_CRYSTAL_DENSITY = 0.028;
// Cell coordinates wrap at this, to keep the hash precise.
const float SNOW_CRYSTAL_PERIOD = 4096.0;

vec2 snowComputePixelFootprint(vec3 localPosition) {
  vec3 dx = dFdx(localPosition);
  vec3 dy = dFdy(localPosition);
  vec2 lengthsSquared = vec2(dot(dx, dx), dot(dy, dy));
  float sizeSquared = mix(min(lengthsSquared.x, lengthsSquared.y), max(lengthsSquared.x, lengthsSquared.y), SNOW_ANISOTROPY_WEIGHT);
  float logSize = 0.5 * log2(sizeSquared + 0.000000001);
  return vec2(exp2(logSize), logSize + SNOW_DETAIL_MIP_OFFSET);
}

float snowSelectPixelLevel(vec3 localPosition, vec2 clipmapCenter, vec2 pixelFootprint) {
  // A clipmap level spans two mip levels.
  return snowSelectLevel(localPosition.xz, clipmapCenter, pixelFootprint.y * 0.5 - 0.3);
}

vec3 snowComputeDeformationSlope(vec3 localPosition, float level, vec2 pixelFootprint, vec3 depthSample, sampler2D deformationMap, vec2 wrapOffset, float recoveryTime) {
  vec3 filtered = snowFilterClipmap(deformationMap, wrapOffset, recoveryTime, localPosition.xz, level, pixelFootprint.x);
  return vec3(filtered.x, filtered.yz * -depthSample.x);
}

// The fraction of sunlight that a deformation's walls occlude. Shadow maps are too coarse for a footprint.
float snowComputeSelfShadow(
  vec3 localPosition, vec3 deformationSlope, vec3 depthSample, vec3 baseNormal, float level, vec3 sunDirection,
  sampler2D deformationMap, vec2 wrapOffset, float recoveryTime
) {
  float deformation = deformationSlope.x;
  float baseDepth = depthSample.x;
  float sunLengthXZ = length(sunDirection.xz) + 0.001;
  float sunSlope = max(dot(sunDirection, baseNormal) / (baseNormal.y * sunLengthXZ), 0.05);

  // Coarse levels do not resolve a footprint's walls, so they use an estimate of its mean occlusion.
  float coarseWeight = smoothstep(SNOW_SHADOW_LEVEL, SNOW_SHADOW_LEVEL + 1.0, level);
  float occlusion = coarseWeight * min(deformation * 1.1, 0.6) * min(baseDepth * 4.0 / sunSlope, 1.0);

  if (deformation > 0.01 && level < SNOW_SHADOW_LEVEL + 1.0) {
    vec3 distances = min(deformation * baseDepth / sunSlope, SNOW_MAX_SHADOW_DISTANCE) * vec3(0.25, 0.55, 0.9);
    vec2 uv = snowPositionToUv(wrapOffset, localPosition.xz, SNOW_SHADOW_LEVEL);
    vec2 uvPerMeter = sunDirection.xz / (sunLengthXZ * (snowGetTexelSize(SNOW_SHADOW_LEVEL) * SNOW_CLIPMAP_TEXTURE_SIZE));
    vec3 rises = deformation - vec3(
      snowSampleDeformation(deformationMap, recoveryTime, uv + uvPerMeter * distances.x, SNOW_SHADOW_LEVEL),
      snowSampleDeformation(deformationMap, recoveryTime, uv + uvPerMeter * distances.y, SNOW_SHADOW_LEVEL),
      snowSampleDeformation(deformationMap, recoveryTime, uv + uvPerMeter * distances.z, SNOW_SHADOW_LEVEL)
    );
    vec3 heightsAboveRay = rises * baseDepth - distances * sunSlope;
    vec3 occlusions = clamp(heightsAboveRay * 35.0 + 0.3, vec3(0.0), vec3(1.0)) * clamp(rises * 20.0, vec3(0.0), vec3(1.0));
    occlusion += max(occlusions.x, max(occlusions.y, occlusions.z)) * (1.0 - coarseWeight);
  }
  return occlusion;
}

// The XZ slope of the dunes and ripples on undisturbed snow. `rippleParams` is (XZ wave vector, phase, slope).
vec2 snowComputeWindSlope(vec3 localPosition, vec3 origin, vec2 pixelFootprint, sampler2DArray detailMap, vec4 rippleParams) {
  // A low-frequency domain warp hides the tiling of the dunes.
  vec2 worldXZ = localPosition.xz + origin.xz;
  vec2 warp = sin(vec2(dot(worldXZ, vec2(0.023, 0.061)), dot(worldXZ, vec2(0.047, -0.017)))) * vec2(0.3, 0.45);
  vec2 duneUv = vec2(localPosition.x * 2.0 + localPosition.z, localPosition.z * 4.0 - localPosition.x * 2.0) / SNOW_ORIGIN_STEP;
  vec3 dunes = snowSampleNoise(detailMap, duneUv + warp, pixelFootprint.y - 4.0).rgb - 0.5;
  vec2 slope = dunes.xy * 0.11;

  float rippleWeight = min(1.4 - pixelFootprint.x * length(rippleParams.xy) * 0.65, 1.0);
  if (rippleWeight > 0.0) {
    vec3 bumps = snowSampleNoise(detailMap, localPosition.xz * vec2(0.125, 0.25), pixelFootprint.y - 2.0).rgb - 0.5;
    float phase = dot(localPosition.xz, rippleParams.xy) - rippleParams.z + dunes.z * 42.0 + bumps.z * 9.0;
    float wave = cos(phase + 0.5 * cos(phase)) * clamp((dunes.z + bumps.z * 0.5) * 2.0 + 0.7, 0.0, 1.0);
    slope += (normalize(rippleParams.xy) * wave * rippleParams.w + bumps.xy * 0.06) * rippleWeight;
  }
  return slope;
}

// The weights of the projections along X, Y and Z. Y dominates except on steep walls.
vec3 snowComputeTriplanarWeights(vec3 deformationSlope, vec3 baseNormal) {
  vec3 direction = vec3(baseNormal.x - deformationSlope.y * baseNormal.y, baseNormal.y * 0.9, baseNormal.z - deformationSlope.z * baseNormal.y);
  vec3 squared = direction * direction;
  return squared * squared / dot(squared, squared);
}

// Powder everywhere, and lumps on rims and walls. Returns (normal perturbation, height). Noise shows no seams, so only
// the dominant projection is sampled.
vec4 snowComputeFineDetail(vec3 localPosition, vec2 pixelFootprint, vec3 deformationSlope, vec2 edgeGradient, vec3 triplanarWeights, sampler2DArray detailMap, float edgeNoise) {
  vec4 fineDetail = vec4(0.0);
  if (pixelFootprint.x < SNOW_MAX_POWDER_FOOTPRINT) {
    float facesX = step(max(triplanarWeights.y, triplanarWeights.z), triplanarWeights.x);
    float facesZ = step(triplanarWeights.y, triplanarWeights.z) * (1.0 - facesX);
    vec2 uv = vec2(mix(localPosition.x, localPosition.y, facesX), mix(localPosition.z, localPosition.y, facesZ));
    vec3 detail = (snowSampleNoise(detailMap, uv * 6.0, pixelFootprint.y + 2.3).rgb - 0.5) * 0.24;
    float lumpMask = max(length(edgeGradient) * snowComputeRimWeight(deformationSlope.x), (1.0 - triplanarWeights.y) * 0.3);
    if (lumpMask > 0.02) {
      vec4 lumps = snowSampleLumps(detailMap, uv, pixelFootprint.y);
      detail += vec3(lumps.xy * 2.0 - 1.0, lumps.z * 0.5) * snowComputeLumpWeight(lumpMask, lumps.w, edgeNoise) * 1.2;
    }
    vec3 perturbation = vec3(detail.x * (1.0 - facesX), detail.x * facesX + detail.y * facesZ, detail.y * (1.0 - facesZ));
    fineDetail = vec4(perturbation, detail.z) * min(2.0 - pixelFootprint.x * (2.0 / SNOW_MAX_POWDER_FOOTPRINT), 1.0);
  }
  return fineDetail;
}

// Three pseudorandom numbers in [0, 1).
vec3 snowHashCell(vec2 cell) {
  vec3 scaled = fract(vec3(cell.x, cell.y, cell.x) * vec3(0.1031, 0.103, 0.0973));
  vec3 mixed = scaled + dot(scaled, scaled.yxz + 33.33);
  return fract((mixed.xxy + mixed.yzz) * mixed.zyx);
}

// Returns the half vector between the sun and the camera, and how closely a crystal in this pixel is aligned with it.
// Cells scale with the pixel footprint, so that crystals stay about one pixel wide.
vec4 snowComputeGlint(vec3 localPosition, vec2 pixelFootprint, vec3 deformationSlope, vec3 triplanarWeights, vec3 sunDirection, vec3 cameraPosition, vec3 origin, float sparkle) {
  vec4 glint = vec4(0.0);
  if (pixelFootprint.x < SNOW_MAX_GLINT_FOOTPRINT && deformationSlope.x < 0.05) {
    vec2 cell = mod(localPosition.xz * exp2(SNOW_DETAIL_MIP_OFFSET - ceil(pixelFootprint.y + 0.3)), vec2(SNOW_CRYSTAL_PERIOD));
    vec3 cellHash = snowHashCell(floor(cell));
    if (cellHash.x < sparkle * SNOW_CRYSTAL_DENSITY) {
      vec3 halfVector = normalize(normalize(cameraPosition - origin - localPosition) + sunDirection);
      float alignment = 1.0 - abs(fract(cellHash.y + dot(halfVector, cellHash.zyx - 0.5) * 14.0) - 0.5) * 7.0;
      float coverage = step(length(fract(cell) - 0.5), 0.4) * step(0.9, triplanarWeights.y);
      float fade = 1.0 - smoothstep(0.012, SNOW_MAX_GLINT_FOOTPRINT, pixelFootprint.x);
      glint = vec4(halfVector, max(alignment, 0.0) * coverage * fade);
    }
  }
  return glint;
}

// Returns the world-space normal, and the gloss from 0 to 1.
vec4 snowComputeNormalGloss(
  vec3 baseNormal, vec3 deformationSlope, vec2 edgeGradient, vec3 depthSample, vec2 windSlope, vec4 fineDetail,
  float selfShadow, vec4 glint, vec3 sunDirection, float rimHeight, float rimRadius
) {
  float compaction = smoothstep(0.05, 0.7, deformationSlope.x);
  vec2 rimSlope = edgeGradient * snowComputeRimWeight(deformationSlope.x) * depthSample.x * rimHeight * 1.2 / rimRadius;
  vec2 slope = deformationSlope.yz + rimSlope + (depthSample.yz + windSlope) * (1.0 - compaction);
  // Walls are flattened to approximate subsurface scattering. Floors are exaggerated, so that a tread shows in shadow.
  float steepness = length(slope);
  slope *= (1.0 + compaction * clamp(2.0 - steepness * 1.7, 0.0, 1.5)) / (1.0 + steepness * 0.45);
  vec3 detailNormal = normalize(baseNormal - vec3(slope.x, 0.0, slope.y) * baseNormal.y) - fineDetail.xyz * (1.0 - compaction * 0.5);
  // Bending the normal away from the sun removes that light's contribution, and leaves the other lights'.
  vec3 bentNormal = normalize(detailNormal - sunDirection * max(dot(detailNormal, sunDirection), 0.0) * selfShadow * 0.9);
  return mix(vec4(bentNormal, compaction * 0.25), vec4(glint.xyz, 0.7 + glint.w * 0.3), step(0.05, glint.w));
}

// Compacted snow takes `compactedTint`, and the deepest grooves get ambient occlusion.
vec4 snowComputeTint(vec3 deformationSlope, vec4 fineDetail, vec3 compactedTint) {
  float ambientOcclusion = 1.0 - max(deformationSlope.x - 0.9, 0.0) * 1.6;
  vec3 albedo = mix(vec3(1.0), compactedTint, smoothstep(0.0, 0.7, deformationSlope.x));
  return vec4(albedo * ambientOcclusion * (1.0 + fineDetail.w * 0.12), 1.0);
}

// The application's color map projected along X, Y and Z, as columns. `colorMapTransform` is its repeat and offset.
// texture() needs derivatives, so this runs before the discard. It is separate from the tint, which can run after it.
mat3 snowSampleColorMap(vec3 localPosition, vec3 origin, sampler2D colorMap, vec4 colorMapTransform) {
  vec3 uvw = (localPosition + origin) * vec3(1.0, 1.0, -1.0);
  return mat3(
    texture(colorMap, uvw.zy * colorMapTransform.xy + colorMapTransform.zw).rgb,
    texture(colorMap, uvw.xz * colorMapTransform.xy + colorMapTransform.zw).rgb,
    texture(colorMap, uvw.xy * colorMapTransform.xy + colorMapTransform.zw).rgb
  );
}

vec4 snowComputeMappedTint(vec3 deformationSlope, vec4 fineDetail, vec3 compactedTint, mat3 triplanarColors, vec3 triplanarWeights) {
  return snowComputeTint(deformationSlope, fineDetail, compactedTint) * vec4(triplanarColors * triplanarWeights, 1.0);
}
