// The layer depth offset moves a vertex along its view ray, so that only its depth changes. All is in view space.

// A vertex never moves more than this fraction of its distance to the eye.
const float PARKA_MAX_OFFSET_FRACTION = 0.5;
// inversesqrt(0.0) is undefined.
const float PARKA_MIN_SQUARED_DISTANCE = 0.000000000001;

// The homogeneous position of the eye: w is 1 for a point, and 0 for the direction of an orthographic camera.
// If `debugEye.w` is 1, that world-space point replaces the camera.
vec4 parkaGetEye(mat4 projectionMatrix, mat4 viewMatrix, vec4 debugEye) {
  vec4 eye = projectionMatrix[2].w == 0.0 ? vec4(0.0, 0.0, 1.0, 0.0) : vec4(0.0, 0.0, 0.0, 1.0);
  if (debugEye.w > 0.0) {
    eye = viewMatrix * debugEye;
  }
  return eye;
}

// From model units to world units. `depthOffsetFactor` is 0 while the offset is switched off for debugging.
float parkaScaleDepthOffset(float modelDepthOffset, vec3 scale, float depthOffsetFactor) {
  return modelDepthOffset * abs(scale.y) * depthOffsetFactor;
}

// The displacement that brings `viewPosition` nearer to `eye` by `depthOffset`.
vec3 parkaComputeDisplacement(vec3 viewPosition, vec4 eye, float depthOffset) {
  vec3 toEye = eye.xyz - viewPosition * eye.w;
  float fraction = depthOffset * inversesqrt(PARKA_MIN_SQUARED_DISTANCE + dot(toEye, toEye));
  return toEye * min(fraction, mix(depthOffset, PARKA_MAX_OFFSET_FRACTION, eye.w));
}
