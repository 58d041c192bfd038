// Brushes draw into the clipmap. An instance has one quad for each level and each side of that level's two wrap seams.
//
// `vertex` is (corner X, corner Y, level * SNOW_BRUSH_QUADS_PER_LEVEL + side), and `rect` is the XZ bounds.
// `brushParams` is (start time, the only level to draw or -1 for all, margin in texels, wall width at full depth).

// Larger than any expiry time, and exact as a half float.
const float SNOW_INFINITE_TIME = 32768.0;

float snowGetBrushLevel(vec3 vertex) {
  return floor(vertex.z / SNOW_BRUSH_QUADS_PER_LEVEL);
}

// Returns the corner's XZ position, then its texel. A quad with nothing to draw is degenerate.
vec4 snowComputeBrushCorner(vec3 vertex, float level, float texelSize, vec4 rect, vec4 brushParams, mat4 levelRects) {
  vec4 levelRect = snowGetLevelRect(levelRects, level);
  float isDrawn = max(step(brushParams.y, -0.5), step(abs(brushParams.y - level), 0.5));
  vec2 corner = vertex.xy * isDrawn;
  vec2 unwrappedTexel = (mix(rect.xy, rect.zw, corner) - levelRect.xy) / texelSize + (corner * 2.0 - 1.0) * brushParams.z;
  vec2 side = vec2(mod(vertex.z, 2.0), mod(floor(vertex.z / 2.0), 2.0));
  vec2 wrapShift = levelRect.zw - side * SNOW_LEVEL_RESOLUTION;
  vec2 wrappedTexel = clamp(unwrappedTexel, vec2(0.0), vec2(SNOW_LEVEL_RESOLUTION)) + wrapShift;
  vec2 texel = clamp(wrappedTexel, vec2(-SNOW_GUTTER_WIDTH), vec2(SNOW_LEVEL_RESOLUTION + SNOW_GUTTER_WIDTH));
  return vec4((texel - wrapShift) * texelSize + levelRect.xy, texel);
}

vec2 snowGetBrushUv(vec4 brushCorner, float level) {
  return snowTexelToUv(brushCorner.zw, level);
}

vec2 snowGetBrushPosition(vec4 brushCorner) {
  return brushCorner.xy;
}

// The undisturbed depth under a brush fragment. It is never 0, because brushes divide by it.
float snowSampleBrushDepth(sampler2D depthMap, vec4 depthMapTransform, float maxDepth, vec2 positionXZ) {
  return max(snowSampleDepthMap(depthMap, depthMapTransform, maxDepth, positionXZ).x, 0.0001);
}

// The deformation at `edgeDistance` meters outside a stamp. The CPU's deformation store has the same profile, without
// the widening to a texel.
float snowComputeWallProfile(float penetration, float edgeDistance, float wallWidth, float texelSize) {
  float filterRadius = max(texelSize * 1.2 - wallWidth * penetration, 0.0) * 0.5;
  return penetration * (1.0 - smoothstep(-filterRadius, wallWidth * penetration + filterRadius + 0.00001, edgeDistance));
}

// The output of a brush that deforms, for max blending.
vec4 snowEncodeExpiryTime(float deformation, vec4 brushParams, float level) {
  return snowEncodeLevelValue(brushParams.x + deformation, level, -SNOW_INFINITE_TIME);
}

// The output of the brush that clears, for min blending.
vec4 snowEncodeClearedTime(float level) {
  return snowEncodeLevelValue(0.0, level, SNOW_INFINITE_TIME);
}

// Reads deformation fractions from a texture. `sourceSlot` is the UV of the rect's minimum corner, and UV units per meter.
float snowSampleBrushSource(vec2 positionXZ, vec4 rect, vec3 sourceSlot, sampler2D sourceMap) {
  return textureLod(sourceMap, sourceSlot.xy + (positionXZ - rect.xy) * sourceSlot.z, 0.0).r;
}

// A quad that covers its target from the origin to the UV `extent`.
vec2 snowGetQuadUv(vec3 vertex, vec2 extent) {
  return vertex.xy * extent;
}

vec4 snowGetFillColor(float fillValue) {
  return vec4(fillValue);
}

// Copies the part of level 1 that lies under level 0, because a pass cannot sample its own target.
vec4 snowCopyCoarserLevel(sampler2D deformationMap, mat4 levelRects, vec2 wrapOffset, float recoveryTime, vec2 targetUv) {
  vec2 positionXZ = snowGetLevelRect(levelRects, 0.0).xy + targetUv * SNOW_LEVEL_COPY_WIDTH;
  return vec4(snowSampleDeformation(deformationMap, recoveryTime, snowPositionToUv(wrapOffset, positionXZ, 1.0), 1.0));
}
