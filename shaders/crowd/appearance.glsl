// Reads a character's tints and morph weights. src/crowd/outfit/appearance-buffer.ts describes the `appearance` handle
// and the block that it addresses.

const float PARKA_TWO_PI = 6.2831853;
// In turns of hue. Steps of the golden angle keep all LODs distinct.
const float PARKA_LOD_HUE_STEP = 0.382;

// Looks `part` up in the hash table of tints, in a single fetch. An empty slot decodes to white.
uint parkaFetchTint(usampler2D appearanceBuffer, uint appearance, uint part) {
  uint texelCount = appearance & PARKA_TINT_TEXEL_COUNT_MASK;
  uint tint = PARKA_EMPTY_TINT;
  if (texelCount > 0u) {
    uint bucket = (((part * PARKA_TINT_HASH_MULTIPLIER) >> 16u) * texelCount) >> 16u;
    uvec4 slots = parkaFetchUint4(appearanceBuffer, (appearance >> PARKA_APPEARANCE_ADDRESS_SHIFT) + bucket);
    tint = (slots.w >> PARKA_TINT_COLOR_BITS) == part ? slots.w : tint;
    tint = (slots.z >> PARKA_TINT_COLOR_BITS) == part ? slots.z : tint;
    tint = (slots.y >> PARKA_TINT_COLOR_BITS) == part ? slots.y : tint;
    tint = (slots.x >> PARKA_TINT_COLOR_BITS) == part ? slots.x : tint;
  }
  return tint;
}

// A tint holds the square roots of a linear color.
vec3 parkaUnpackTint(uint tint) {
  uvec3 maxima = uvec3(PARKA_TINT_RED_BLUE_MAX, PARKA_TINT_GREEN_MAX, PARKA_TINT_RED_BLUE_MAX);
  vec3 root = vec3(uvec3(tint >> PARKA_TINT_RED_SHIFT, tint >> PARKA_TINT_GREEN_SHIFT, tint) & maxima) / vec3(maxima);
  return root * root;
}

vec3 parkaGetLodColor(uint pose) {
  float hue = float(pose >> PARKA_POSE_LOD_SHIFT) * PARKA_LOD_HUE_STEP;
  vec3 root = 0.55 + 0.45 * cos(PARKA_TWO_PI * (hue + vec3(0.0, 0.333, 0.667)));
  return root * root;
}

// The single word that decides a vertex's tint: its part's tint or, in the debug view, its pose, which holds the LOD.
uint parkaFetchTintWord(usampler2D appearanceBuffer, uint appearance, uint part, uint pose, float colorByLod) {
  return colorByLod > 0.0 ? pose : parkaFetchTint(appearanceBuffer, appearance, part);
}

vec3 parkaDecodeTintWord(uint tintWord, float colorByLod) {
  return colorByLod > 0.0 ? parkaGetLodColor(tintWord) : parkaUnpackTint(tintWord);
}

vec3 parkaGetInterpolatedTint(vec3 vertexTint) {
  return vertexTint;
}

bool parkaHasMorphWeights(uint appearance) {
  return (appearance & PARKA_APPEARANCE_MORPHS_FLAG) != 0u;
}

// The weights of morph targets `4 * group` to `4 * group + 3`. `appearance` must have morph weights.
vec4 parkaFetchMorphWeights(usampler2D appearanceBuffer, uint appearance, uint group) {
  uint address = (appearance >> PARKA_APPEARANCE_ADDRESS_SHIFT) + (appearance & PARKA_TINT_TEXEL_COUNT_MASK);
  return uintBitsToFloat(parkaFetchUint4(appearanceBuffer, address + group));
}
