/** A texel address has this many bits, which leaves the top 8 bits of a word for flags or a weight. */
export const ADDRESS_BITS = 24;
export const ADDRESS_MASK = (1 << ADDRESS_BITS) - 1;
export const MAX_TEXEL_COUNT = 1 << ADDRESS_BITS;
/** Address 0 is never allocated, so it can mean "none". Its texel is all zeros. */
export const FIRST_ADDRESS = 1;
/** The widest texture that a buffer is uploaded to. Capacities are multiples of it, so that any row is complete. */
export const MAX_ROW_WIDTH = 4096;
export const WORDS_PER_TEXEL = 4;

const GROWTH_FACTOR = 1.25;

/** A growable linear buffer that the vertex shader reads as a texture. Growth replaces `words` and `floats`. */
export interface TextureBuffer {
  /** Names the contents in error messages. */
  name: string;
  words: Uint32Array;
  /** A view of the same bytes as `words`. */
  floats: Float32Array;
  /** The number of texels in use. Lowering it frees the rest. */
  texelCount: number;
  /** The range of texels to upload. It is empty if `dirtyStart >= dirtyEnd`. */
  dirtyStart: number;
  dirtyEnd: number;
}

export function createTextureBuffer(name: string): TextureBuffer {
  const words = new Uint32Array(MAX_ROW_WIDTH * WORDS_PER_TEXEL);
  const floats = new Float32Array(words.buffer);
  return { name, words, floats, texelCount: FIRST_ADDRESS, dirtyStart: MAX_TEXEL_COUNT, dirtyEnd: 0 };
}

/** Appends `count` texels with unspecified contents, marks them dirty, and returns the address of the first. */
export function allocateTexels(buffer: TextureBuffer, count: number): number {
  const address = reserveTexels(buffer, count);
  markDirty(buffer, address, count);
  return address;
}

/** Like `allocateTexels`, but leaves it to the caller to mark the texels that it writes. */
export function reserveTexels(buffer: TextureBuffer, count: number): number {
  const address = buffer.texelCount;
  const texelCount = address + count;
  if (texelCount * WORDS_PER_TEXEL > buffer.words.length) growBuffer(buffer, texelCount);
  buffer.texelCount = texelCount;
  return address;
}

function growBuffer(buffer: TextureBuffer, texelCount: number): void {
  if (texelCount > MAX_TEXEL_COUNT) {
    const toMegabytes = (count: number) => Math.ceil((count * WORDS_PER_TEXEL * 4) / 2 ** 20);
    throw new Error(
      `Parka: the crowd's ${buffer.name} buffer needs ${toMegabytes(texelCount)} MB, but the limit is ${toMegabytes(MAX_TEXEL_COUNT)} MB.`,
    );
  }
  const grownCount = Math.max(texelCount, (buffer.words.length / WORDS_PER_TEXEL) * GROWTH_FACTOR);
  const capacity = Math.min(MAX_TEXEL_COUNT, Math.ceil(grownCount / MAX_ROW_WIDTH) * MAX_ROW_WIDTH);
  const words = new Uint32Array(capacity * WORDS_PER_TEXEL);
  words.set(buffer.words);
  buffer.words = words;
  buffer.floats = new Float32Array(words.buffer);
}

export function markDirty(buffer: TextureBuffer, address: number, count: number): void {
  buffer.dirtyStart = Math.min(buffer.dirtyStart, address);
  buffer.dirtyEnd = Math.max(buffer.dirtyEnd, address + count);
}

export function markClean(buffer: TextureBuffer): void {
  buffer.dirtyStart = MAX_TEXEL_COUNT;
  buffer.dirtyEnd = 0;
}
