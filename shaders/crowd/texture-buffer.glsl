// Reads a TextureBuffer (src/crowd/texture-buffer.ts): a 2D texture that is addressed as a linear array of texels.

ivec2 parkaGetTexelCoordinates(uint address) {
  return ivec2(int(address & PARKA_COLUMN_MASK), int(address >> PARKA_ROW_SHIFT));
}

uvec4 parkaFetchUint4(usampler2D source, uint address) {
  return texelFetch(source, parkaGetTexelCoordinates(address), 0);
}

vec4 parkaFetchFloat4(sampler2D source, uint address) {
  return texelFetch(source, parkaGetTexelCoordinates(address), 0);
}
