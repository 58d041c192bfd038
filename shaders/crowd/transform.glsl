// From the bind pose to model space, and from there to batch space: world axes, with the camera at the origin.

vec3 parkaSkinPoint(vec3 point, mat4 skinMatrix) {
  return (vec4(point, 1.0) * skinMatrix).xyz;
}

vec3 parkaSkinDirection(vec3 direction, mat4 skinMatrix) {
  return (vec4(direction, 0.0) * skinMatrix).xyz;
}

vec3 parkaRotateVector(vec3 vector, vec4 rotation) {
  vec3 doubleCross = 2.0 * cross(rotation.xyz, vector);
  return vector + rotation.w * doubleCross + cross(rotation.xyz, doubleCross);
}

// For a normal, pass the reciprocal of the scale.
vec3 parkaTransformDirection(vec3 direction, vec3 scale, vec4 rotation) {
  return parkaRotateVector(direction * scale, rotation);
}

vec3 parkaTransformPoint(vec3 point, vec3 scale, vec4 rotation, vec3 translation) {
  return parkaTransformDirection(point, scale, rotation) + translation;
}
