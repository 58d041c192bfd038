// Decodes the attributes of a per-part LOD, which src/render/crowd/vertex-formats.ts describes.

// `instance.y` has a bit for each visible triangle group. Groups share no vertex, so whole triangles are culled.
bool parkaIsGroupHidden(uvec2 instance, uvec4 vertexData) {
  return ((instance.y >> (vertexData.x & PARKA_TRIANGLE_GROUP_MASK)) & 1u) == 0u;
}

uint parkaGetVertexPart(uvec4 vertexData) {
  return vertexData.x >> PARKA_TRIANGLE_GROUP_BITS;
}

float parkaGetVertexDepthOffset(uvec4 vertexData) {
  return uintBitsToFloat(vertexData.w);
}

uvec4 parkaGetVertexJoints(uvec4 skinData) {
  return uvec4(parkaUnpackUint2x16(skinData.x), parkaUnpackUint2x16(skinData.y));
}

// The first weight is derived from the others, so that the sum is 1 despite quantization.
vec4 parkaGetVertexWeights(uvec4 skinData) {
  vec3 others = vec3(uvec3(parkaUnpackUint2x16(skinData.z).y, parkaUnpackUint2x16(skinData.w))) / PARKA_UNORM16_MAX;
  return vec4(1.0 - others.x - others.y - others.z, others);
}
