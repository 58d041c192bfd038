// Vertex pulling for the merged LODs. src/crowd/batching/draw-list.ts describes the run lists and quad words, and
// src/render/crowd/vertex-formats.ts the vertex texel.

const uint PARKA_NO_QUAD = 4294967295u;

// The word of the quad that `vertexIndex` belongs to, or PARKA_NO_QUAD past the outfit's last quad.
// `instance.y` is the address of the outfit's run list, which has four runs in each texel and ends with a 0.
uint parkaFetchQuad(usampler2D quadListBuffer, uvec2 instance, uint vertexIndex) {
  uint address = instance.y;
  uint remaining = vertexIndex >> 2u;
  uvec4 runs = parkaFetchUint4(quadListBuffer, address);
  uvec4 lengths = runs & uvec4(PARKA_RUN_LENGTH_MASK);
  while (runs.w != 0u && remaining >= lengths.x + lengths.y + lengths.z + lengths.w) {
    remaining -= lengths.x + lengths.y + lengths.z + lengths.w;
    address += 1u;
    runs = parkaFetchUint4(quadListBuffer, address);
    lengths = runs & uvec4(PARKA_RUN_LENGTH_MASK);
  }
  uint run = runs.x;
  if (remaining >= lengths.x + lengths.y) {
    remaining -= lengths.x + lengths.y;
    run = remaining < lengths.z ? runs.z : runs.w;
    remaining -= remaining < lengths.z ? 0u : lengths.z;
  } else if (remaining >= lengths.x) {
    remaining -= lengths.x;
    run = runs.y;
  }
  uint quad = PARKA_NO_QUAD;
  if (remaining < (run & PARKA_RUN_LENGTH_MASK)) {
    uvec4 quads = parkaFetchUint4(quadListBuffer, (run >> PARKA_RUN_LENGTH_BITS) + (remaining >> 2u));
    uvec2 pair = (remaining & 2u) == 0u ? quads.xy : quads.zw;
    quad = (remaining & 1u) == 0u ? pair.x : pair.y;
  }
  return quad;
}

// A batch draws as many quads for each instance as its longest outfit has.
bool parkaIsPaddingQuad(uint quad) {
  return quad == PARKA_NO_QUAD;
}

uint parkaGetQuadPart(uint quad) {
  return quad >> PARKA_QUAD_INDEX_BITS;
}

// `vertexStride` is in texels.
uint parkaGetVertexAddress(uint quad, uint vertexIndex, uint vertexStride) {
  return PARKA_FIRST_ADDRESS + ((quad & PARKA_QUAD_INDEX_MASK) * 4u + (vertexIndex & 3u)) * vertexStride;
}

// `positionGrid` holds the origin of the quantization grid in xyz, and its step in w.
vec3 parkaGetMergedPosition(uvec4 vertexTexel, vec4 positionGrid) {
  uvec3 cell = uvec3(parkaUnpackUint2x16(vertexTexel.x), parkaUnpackUint2x16(vertexTexel.y).x);
  return positionGrid.xyz + vec3(cell) * positionGrid.w;
}

vec3 parkaGetMergedNormal(uvec4 vertexTexel) {
  return parkaUnpackOctahedral(parkaUnpackUint2x16(vertexTexel.y).y);
}

vec2 parkaGetMergedUv(uvec4 vertexTexel) {
  return vec2(parkaUnpackUint2x16(vertexTexel.z)) / PARKA_UNORM16_MAX;
}

uvec4 parkaGetMergedJoints(uvec4 vertexTexel) {
  return uvec4(vertexTexel.w & PARKA_JOINT_MASK, (vertexTexel.w >> PARKA_JOINT_BITS) & PARKA_JOINT_MASK, 0u, 0u);
}

vec4 parkaGetMergedWeights(uvec4 vertexTexel) {
  float secondWeight = float((vertexTexel.w >> PARKA_WEIGHT_SHIFT) & PARKA_WEIGHT_MASK) / PARKA_WEIGHT_SCALE;
  return vec4(1.0 - secondWeight, secondWeight, 0.0, 0.0);
}

float parkaGetMergedDepthOffset(uvec4 vertexTexel, float depthOffsetStep) {
  return float(vertexTexel.w >> PARKA_DEPTH_OFFSET_SHIFT) * depthOffsetStep;
}

// The last texel of a vertex, in a wardrobe that needs four joints or indirect morph deltas.
uvec4 parkaFetchExtensionTexel(usampler2D geometryBuffer, uint vertexAddress, uint vertexStride) {
  return parkaFetchUint4(geometryBuffer, vertexAddress + vertexStride - 1u);
}

uvec4 parkaGetExtendedJoints(uvec4 vertexTexel, uvec4 extensionTexel) {
  return uvec4(parkaGetMergedJoints(vertexTexel).xy, parkaUnpackUint2x16(extensionTexel.x));
}

vec4 parkaGetExtendedWeights(uvec4 extensionTexel) {
  vec3 others = parkaUnpack10x3(extensionTexel.w) / PARKA_EXTENDED_WEIGHT_SCALE;
  return vec4(1.0 - others.x - others.y - others.z, others);
}
