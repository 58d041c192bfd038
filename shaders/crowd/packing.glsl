// Decodes the packed number formats.

const float PARKA_SNORM16_MAX = 32767.0;
const uint PARKA_UINT16_MASK = 65535u;
const uint PARKA_UINT8_MASK = 255u;

uvec2 parkaUnpackUint2x16(uint word) {
  return uvec2(word & PARKA_UINT16_MASK, word >> 16u);
}

// Unlike unpackSnorm2x16, it does not clamp. Converting a uint to an int keeps its bits, and >> extends the sign.
vec2 parkaUnpackSnorm2x16(uint word) {
  return vec2(float(int(word << 16u) >> 16), float(int(word) >> 16)) / PARKA_SNORM16_MAX;
}

// Three biased 10-bit integers, each from -511 to 511.
vec3 parkaUnpack10x3(uint word) {
  uvec3 biased = uvec3(word, word >> PARKA_DELTA_BITS, word >> (2u * PARKA_DELTA_BITS)) & uvec3(PARKA_DELTA_MASK);
  return vec3(biased) - PARKA_DELTA_BIAS;
}

// A unit vector from two bytes of an octahedral map.
vec3 parkaUnpackOctahedral(uint bytes) {
  vec2 folded = vec2(float(bytes & PARKA_UINT8_MASK), float(bytes >> 8u)) / PARKA_OCTAHEDRAL_SCALE - 1.0;
  float z = 1.0 - abs(folded.x) - abs(folded.y);
  return normalize(vec3(folded + max(-z, 0.0) * (1.0 - 2.0 * step(vec2(0.0), folded)), z));
}
