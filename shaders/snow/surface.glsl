// The surface's geometry. The near field is a geometry clipmap: nested rings of triangles around `clipmapCenter`. The
// far field is the ground's triangles, offset upward. It takes over beyond the rings, and at discontinuities (edges,
// steps and cliffs), which a regular grid cannot follow.
//
// `gridParams` is (vertex spacing of the finest ring, cells from a ring's center to its edge).

// The fraction of a ring's half-width at which its vertices start to morph to the next ring's.
const float SNOW_MORPH_START = 0.7;
// The snow that remains in a full deformation, in meters.
const float SNOW_MIN_THICKNESS = 0.01;
// Ground with less than this fraction of `maxDepth` is bare.
const float SNOW_BARE_DEPTH_RATIO = 0.015;
// The far field is drawn where snowComputeContinuity is below this.
const float SNOW_FAR_FIELD_CONTINUITY = 0.6;
// The far field is drawn everywhere beyond this result of snowComputeRingDistance.
const float SNOW_FAR_FIELD_START = 0.9;
// The far field is drawn where it lies this many meters below the topmost ground.
const float SNOW_OVERHANG_HEIGHT = 0.25;

// `vertex` is (column, ring, row). A column or row that has SNOW_INNER_RING_FLAG added moves with the ring inside it,
// so that the hole always fits that ring.
vec2 snowComputeRingPosition(vec3 vertex, vec2 clipmapCenter, vec2 gridParams) {
  float spacing = gridParams.x * exp2(vertex.y);
  vec2 centerCell = floor(clipmapCenter / (spacing * 2.0)) * 2.0;
  vec2 followsInnerRing = fract(vertex.xz) / SNOW_INNER_RING_FLAG;
  vec2 cell = centerCell + floor(vertex.xz) + followsInnerRing * (floor(clipmapCenter / spacing) - centerCell);
  // Toward a ring's edge, odd vertices morph onto even ones, so that it meets the next ring without cracks or popping.
  vec2 offset = abs(cell - clipmapCenter / spacing);
  float morphLength = gridParams.y * (1.0 - SNOW_MORPH_START) - 2.0;
  float morph = clamp((max(offset.x, offset.y) - gridParams.y * SNOW_MORPH_START) / morphLength, 0.0, 1.0);
  return (cell - mod(cell, vec2(2.0)) * morph) * spacing;
}

// The distance from the center, as a fraction of the distance that the rings cover however they are snapped.
float snowComputeRingDistance(vec2 positionXZ, vec2 clipmapCenter, vec2 gridParams) {
  vec2 offset = abs(positionXZ - clipmapCenter);
  return max(offset.x, offset.y) / ((gridParams.y - 2.0) * SNOW_COARSEST_RING_SPACING);
}

// 0 where a ring's triangles may touch a discontinuity, and 1 or more where they are well clear of any.
float snowComputeContinuity(vec3 groundSample, float ringDistance, vec2 gridParams) {
  float triangleRadius = min(max(ringDistance * 0.5, gridParams.x) + 0.01, 0.35);
  return (groundSample.y - triangleRadius) / min(0.12 + ringDistance * 0.5, SNOW_MAX_DISCONTINUITY_DISTANCE - triangleRadius);
}

// The edge gradient is smooth enough to compute per vertex. It fades out where the vertices are too far apart.
vec2 snowComputeRingEdgeGradient(vec2 positionXZ, float ringDistance, sampler2D deformationMap, vec2 wrapOffset, float recoveryTime, float rimRadius) {
  return snowComputeEdgeGradient(deformationMap, wrapOffset, recoveryTime, positionXZ, rimRadius) * (1.0 - smoothstep(0.55, 0.9, ringDistance));
}

// The thickness of the deformed snow at a ring's vertex, in meters. `rimHeight` is a fraction of the depth.
float snowComputeThickness(
  vec2 positionXZ, float ringDistance, vec3 baseNormal, vec2 edgeGradient, vec2 clipmapCenter, vec2 gridParams,
  sampler2D deformationMap, vec2 wrapOffset, float recoveryTime, sampler2D depthMap, vec4 depthMapTransform,
  float maxDepth, sampler2DArray detailMap, float edgeNoise, float rimHeight
) {
  float spacing = max(ringDistance * 0.35, gridParams.x);
  float level = snowSelectLevel(positionXZ, clipmapCenter, log2(spacing / SNOW_FINEST_TEXEL_SIZE) * 0.5 - 0.1);
  float deformation = snowFilterClipmap(deformationMap, wrapOffset, recoveryTime, positionXZ, level, spacing).x;
  float rimProfile = snowComputeRimProfile(length(edgeGradient), detailMap, edgeNoise, positionXZ, spacing);
  float rim = rimHeight * rimProfile * snowComputeRimWeight(deformation);
  float baseDepth = snowSampleDepthMap(depthMap, depthMapTransform, maxDepth, positionXZ).x;
  // Keeps the ground hidden. Long triangles on slopes need more, because they cut across the ground's creases.
  float minThickness = min(SNOW_MIN_THICKNESS, maxDepth * 0.1) + spacing * length(baseNormal.xz) * 0.25;
  return max(baseDepth * (1.0 - deformation + rim), minThickness);
}

// At discontinuities and at their outer edge, the rings pass from just above the far field to just below it.
vec3 snowDisplaceRingVertex(vec2 positionXZ, vec3 groundSample, float thickness, float continuity, float ringDistance) {
  float farFieldOffset = groundSample.z;
  float innerOffset = mix(farFieldOffset + (continuity - 0.3) * 0.01, thickness, smoothstep(SNOW_FAR_FIELD_CONTINUITY, 1.0, continuity));
  float outerOffset = farFieldOffset + 0.01 - smoothstep(0.94, 1.0, ringDistance) * 0.04;
  float offset = mix(innerOffset, outerOffset, smoothstep(0.68, SNOW_FAR_FIELD_START - 0.01, ringDistance));
  return vec3(positionXZ.x, groundSample.x + offset, positionXZ.y);
}

// Returns the undisturbed depth, and its XZ gradient.
vec3 snowSampleSurfaceDepth(vec3 localPosition, sampler2D depthMap, vec4 depthMapTransform, float maxDepth) {
  return snowSampleDepthMap(depthMap, depthMapTransform, maxDepth, localPosition.xz);
}

bool snowIsRingDiscarded(float continuity, vec3 depthSample, float maxDepth) {
  return min(continuity, depthSample.x - maxDepth * SNOW_BARE_DEPTH_RATIO) < 0.0;
}

// `groundTranslation` is the ground's center relative to `origin`.
vec3 snowTransformFarFieldVertex(vec3 vertex, vec3 groundTranslation) {
  return vertex + groundTranslation;
}

vec3 snowGetFarFieldNormal(vec3 vertexNormal) {
  return vertexNormal;
}

// The far field has no rims.
vec2 snowGetFarFieldEdgeGradient() {
  return vec2(0.0);
}

// Within the rings, the far field is drawn only at discontinuities and under overhangs.
bool snowIsFarFieldDiscarded(vec3 localPosition, vec3 depthSample, vec2 clipmapCenter, vec2 gridParams, sampler2D groundHeightfield, float maxDepth) {
  float ringDistance = snowComputeRingDistance(localPosition.xz, clipmapCenter, gridParams);
  float clipValue = depthSample.x - maxDepth * SNOW_BARE_DEPTH_RATIO;
  if (ringDistance < SNOW_FAR_FIELD_START) {
    // Most of these fragments are discarded, so the nearest texel decides unless a discontinuity is near.
    vec3 groundSample = snowFetchGroundTexel(groundHeightfield, floor(localPosition.xz / SNOW_HEIGHTFIELD_SPACING + 0.5)).xyz;
    if (groundSample.y < SNOW_MAX_DISCONTINUITY_DISTANCE - 0.01) {
      groundSample = snowSampleGround(groundHeightfield, localPosition.xz);
    }
    float discontinuityMargin = SNOW_FAR_FIELD_CONTINUITY - snowComputeContinuity(groundSample, ringDistance, gridParams);
    float overhangMargin = groundSample.x - localPosition.y - SNOW_OVERHANG_HEIGHT;
    clipValue = min(clipValue, max(discontinuityMargin, overhangMargin));
  }
  return clipValue < 0.0;
}

// Texture coordinates for the application's maps: world X and -Z, in meters.
vec2 snowComputeMapUv(vec3 localPosition, vec3 origin) {
  return (localPosition.xz + origin.xz) * vec2(1.0, -1.0);
}
