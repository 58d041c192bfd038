// Morph targets. src/render/crowd/morph-deltas.ts writes the deltas, and src/crowd/outfit/morph-layout.ts describes the
// weights: a character's own come in groups of four that share a texel, and a pose lists only those that are not 0.
// A delta is returned as a mat3, with the position's in column 0 and the normal's in column 1.
// `vertexData.y` has the address and count of the part's morph groups, and `vertexData.z` the address of the deltas.

mat3 parkaGetZeroDelta() {
  return mat3(vec3(0.0), vec3(0.0), vec3(0.0));
}

mat3 parkaFetchWeightedDelta(usampler2D geometryBuffer, uint address, float weight) {
  mat3 delta = parkaGetZeroDelta();
  if (weight != 0.0) {
    uvec4 texel = parkaFetchUint4(geometryBuffer, address);
    vec3 normalDelta = parkaUnpack10x3(texel.w) * (weight / PARKA_NORMAL_DELTA_SCALE);
    delta = mat3(uintBitsToFloat(texel.xyz) * weight, normalDelta, vec3(0.0));
  }
  return delta;
}

mat3 parkaSumWeightedDeltas(usampler2D geometryBuffer, uvec4 addresses, vec4 weights) {
  mat3 delta = parkaFetchWeightedDelta(geometryBuffer, addresses.x, weights.x);
  delta += parkaFetchWeightedDelta(geometryBuffer, addresses.y, weights.y);
  delta += parkaFetchWeightedDelta(geometryBuffer, addresses.z, weights.z);
  delta += parkaFetchWeightedDelta(geometryBuffer, addresses.w, weights.w);
  return delta;
}

// The delta by the character's own weights.
mat3 parkaComputeShapeDelta(usampler2D geometryBuffer, usampler2D appearanceBuffer, uvec4 vertexData, uint appearance) {
  mat3 delta = parkaGetZeroDelta();
  uint groupCount = parkaHasMorphWeights(appearance) ? vertexData.y >> PARKA_ADDRESS_BITS : 0u;
  for (uint i = 0u; i < groupCount; i++) {
    uint group = parkaFetchUint4(geometryBuffer, (vertexData.y & PARKA_ADDRESS_MASK) + i).x;
    vec4 weights = parkaFetchMorphWeights(appearanceBuffer, appearance, group);
    delta += parkaSumWeightedDeltas(geometryBuffer, uvec4(vertexData.z + i * 4u) + uvec4(0u, 1u, 2u, 3u), weights);
  }
  return delta;
}

// The delta by the list of active targets at `listAddress`. The list ends at a weight of 0, or at a target that is too
// small for this LOD.
mat3 parkaComputePoseDelta(
  usampler2D geometryBuffer,
  sampler2D poseBuffer,
  uvec4 vertexData,
  uint listAddress,
  float poseWeight
) {
  mat3 delta = parkaGetZeroDelta();
  uint groupCount = vertexData.y >> PARKA_ADDRESS_BITS;
  for (uint i = 0u; i < groupCount; i++) {
    uvec4 entries = floatBitsToUint(parkaFetchFloat4(poseBuffer, listAddress + i));
    uvec4 slots = entries & uvec4(PARKA_MORPH_SLOT_MASK);
    vec4 weights = uintBitsToFloat(entries - slots) * step(vec4(slots), vec4(float(groupCount * 4u - 1u)));
    delta += parkaSumWeightedDeltas(geometryBuffer, uvec4(vertexData.z) + slots, weights * poseWeight);
    if (weights.w == 0.0) {
      break;
    }
  }
  return delta;
}

// Adds the deltas of both poses to `shapeDelta`.
mat3 parkaAddAnimatedDelta(
  usampler2D geometryBuffer,
  sampler2D poseBuffer,
  uvec4 vertexData,
  mat3 shapeDelta,
  uint pose,
  uint nextPose
) {
  mat3 delta = shapeDelta;
  if ((pose & PARKA_POSE_MORPHS_FLAG) != 0u && vertexData.y > PARKA_ADDRESS_MASK) {
    uint listOffset = parkaFetchUint4(geometryBuffer, vertexData.y & PARKA_ADDRESS_MASK).y;
    float nextWeight = parkaGetNextPoseWeight(nextPose);
    uint listAddress = (pose & PARKA_ADDRESS_MASK) + listOffset;
    delta += parkaComputePoseDelta(geometryBuffer, poseBuffer, vertexData, listAddress, 1.0 - nextWeight);
    if (nextWeight > 0.0) {
      uint nextListAddress = (nextPose & PARKA_ADDRESS_MASK) + listOffset;
      delta += parkaComputePoseDelta(geometryBuffer, poseBuffer, vertexData, nextListAddress, nextWeight);
    }
  }
  return delta;
}

// The delta of a merged vertex that has its deltas inline: of its position alone, and by the character's weights alone.
mat3 parkaComputeInlineMorphDelta(
  usampler2D geometryBuffer,
  usampler2D appearanceBuffer,
  uint vertexAddress,
  uint appearance,
  uint inlineGroupCount,
  float morphDeltaStep
) {
  vec3 delta = vec3(0.0);
  uint groupCount = parkaHasMorphWeights(appearance) ? inlineGroupCount : 0u;
  for (uint group = 0u; group < groupCount; group++) {
    vec4 weights = parkaFetchMorphWeights(appearanceBuffer, appearance, group);
    uvec4 deltas = parkaFetchUint4(geometryBuffer, vertexAddress + 1u + group);
    delta += parkaUnpack10x3(deltas.x) * weights.x + parkaUnpack10x3(deltas.y) * weights.y;
    delta += parkaUnpack10x3(deltas.z) * weights.z + parkaUnpack10x3(deltas.w) * weights.w;
  }
  return mat3(delta * morphDeltaStep, vec3(0.0), vec3(0.0));
}
