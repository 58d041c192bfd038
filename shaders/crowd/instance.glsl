// Reads a character's InstanceData (src/crowd/batching/instance-data.ts).
// `instanceHandle` holds the data's address, and above it a flag for the extended layout.

uint parkaGetInstanceHandle(uvec2 instance) {
  return instance.x;
}

// The handle of the previous frame's data. It has the compact layout, but with the next pose as its last word.
uint parkaGetPreviousHandle(uint instanceHandle) {
  return (instanceHandle & PARKA_ADDRESS_MASK) + PARKA_PREVIOUS_FRAME_TEXEL;
}

// xyz: position. w: pose.
uvec4 parkaFetchPositionPose(usampler2D instanceBuffer, uint instanceHandle) {
  return parkaFetchUint4(instanceBuffer, instanceHandle & PARKA_ADDRESS_MASK);
}

// xy: quaternion. z: scale along Y. w: appearance handle.
uvec4 parkaFetchRotationAppearance(usampler2D instanceBuffer, uint instanceHandle) {
  return parkaFetchUint4(instanceBuffer, (instanceHandle & PARKA_ADDRESS_MASK) + PARKA_ROTATION_TEXEL);
}

// xyz: scale. w: next pose. The compact layout has a uniform scale and a single pose, and needs no fetch.
uvec4 parkaFetchScaleNextPose(usampler2D instanceBuffer, uint instanceHandle, uvec4 rotationAppearance) {
  uvec4 texel = uvec4(rotationAppearance.z, rotationAppearance.z, rotationAppearance.z, 0u);
  if (instanceHandle > PARKA_ADDRESS_MASK) {
    texel = parkaFetchUint4(instanceBuffer, (instanceHandle & PARKA_ADDRESS_MASK) + PARKA_SCALE_TEXEL);
  }
  return texel;
}

vec3 parkaGetFloatXyz(uvec4 texel) {
  return uintBitsToFloat(texel.xyz);
}

uint parkaGetUintW(uvec4 texel) {
  return texel.w;
}

vec4 parkaGetRotation(uvec4 rotationAppearance) {
  return vec4(parkaUnpackSnorm2x16(rotationAppearance.x), parkaUnpackSnorm2x16(rotationAppearance.y));
}
