// A row of square panels along the bottom of the screen: the ground heightfield, the stomper capture, this frame's
// brushes, the edge mask and the deformation. `vertex` is (corner X, corner Y, panel index).

// The widths in meters that the ground panel and the clipmap panels show.
const float SNOW_GROUND_PANEL_WIDTH = 56.0;
const float SNOW_CLIPMAP_PANEL_WIDTH = 14.0;
const float SNOW_CONTOUR_INTERVAL = 0.5;
// As a fraction of a panel's width.
const float SNOW_PANEL_MARGIN = 0.03;

vec2 snowComputePanelUv(vec3 vertex, mat4 projectionMatrix) {
  float aspect = length((projectionMatrix * vec4(0.0, 1.0, 0.0, 0.0)).xy) / length((projectionMatrix * vec4(1.0, 0.0, 0.0, 0.0)).xy);
  vec2 corner = SNOW_PANEL_MARGIN + vertex.xy * (1.0 - 2.0 * SNOW_PANEL_MARGIN);
  return vec2(vertex.z + corner.x, corner.y * aspect) / SNOW_DEBUG_PANEL_COUNT;
}

// Returns the UV within the panel, from its top left, and the panel index.
vec3 snowGetPanelCoord(vec3 vertex) {
  return vec3(vertex.x, 1.0 - vertex.y, vertex.z);
}

// `captureExtent` is the UV extent of `stomperHeightMap` that is in use.
vec4 snowComputePanelColor(
  vec3 panelCoord, vec2 clipmapCenter, sampler2D groundHeightfield, sampler2D stomperHeightMap, vec2 captureExtent,
  sampler2D brushMap, sampler2D deformationMap, vec2 wrapOffset, float recoveryTime, float rimRadius
) {
  vec3 groundSample = snowSampleGround(groundHeightfield, clipmapCenter + (panelCoord.xy - 0.5) * SNOW_GROUND_PANEL_WIDTH);
  float relativeHeight = groundSample.x - snowSampleGround(groundHeightfield, clipmapCenter).x;
  float contour = 0.8 + 0.2 * step(0.12, fract(groundSample.x / SNOW_CONTOUR_INTERVAL));
  float groundValue = (0.5 + relativeHeight / (abs(relativeHeight) + 4.0) * 0.5) * contour * step(0.0, groundSample.y);

  vec2 captureUv = panelCoord.xy * max(captureExtent.x, captureExtent.y);
  vec2 isCaptured = step(captureUv, captureExtent);
  float captureValue = clamp(1.0 + textureLod(stomperHeightMap, captureUv, 0.0).r * 0.5, 0.0, 1.0) * isCaptured.x * isCaptured.y;

  vec2 positionXZ = clipmapCenter + (panelCoord.xy - 0.5) * SNOW_CLIPMAP_PANEL_WIDTH;
  vec2 uv = snowPositionToUv(wrapOffset, positionXZ, 0.0);
  float brushValue = snowSampleDeformation(brushMap, recoveryTime, uv, 0.0);
  float edgeMask = length(snowComputeEdgeGradient(deformationMap, wrapOffset, recoveryTime, positionXZ, rimRadius));
  float deformation = snowSampleDeformation(deformationMap, recoveryTime, uv, 0.0);

  vec4 panelMask = step(abs(vec4(1.0, 2.0, 3.0, 4.0) - panelCoord.z), vec4(0.5));
  float value = groundValue * step(panelCoord.z, 0.5) + dot(vec4(captureValue, brushValue, edgeMask, deformation), panelMask);
  return vec4(vec3(0.03, 0.04, 0.08) + value, 1.0);
}
