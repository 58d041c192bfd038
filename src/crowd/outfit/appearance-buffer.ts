import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import { allocateTexels, createTextureBuffer, markDirty, type TextureBuffer } from '../texture-buffer.ts';
import type { MorphLayout } from './morph-layout.ts';

/**
 * Per-character tints and morph weights. A character's block of texels holds its tints, followed by one weight per
 * morph if it has any. A 32-bit handle packs the block's address, a flag for the weights and the tint texel count.
 * Handle 0 has neither tints nor weights.
 *
 * The tints form a hash table with four slots per texel, sized so that no texel overflows: a lookup is one fetch.
 */
export interface AppearanceBuffer {
  buffer: TextureBuffer;
  morphLayout: MorphLayout;
  /** By block size in texels: the addresses of freed blocks. */
  freeLists: number[][];
  /** By morph index: the length of its largest delta. */
  maxMorphDeltas: Float32Array;
  /** By block address: an upper bound on the distance that the block's weights move a vertex. */
  morphOffsets: Float32Array;
  /** The largest of `morphOffsets` so far. */
  maxMorphOffset: number;
}

export interface AppearanceChanges {
  /** Pairs of a part index and a packed color. `WHITE` removes the tint. */
  tints: number[];
  /** Pairs of a morph index and a weight relative to the rest weight. */
  morphWeights: number[];
}

// The fields of a handle.
export const APPEARANCE_ADDRESS_SHIFT = 10;
export const APPEARANCE_MORPHS_FLAG = 1 << 9;
export const TINT_TEXEL_COUNT_MASK = APPEARANCE_MORPHS_FLAG - 1;
const MAX_ADDRESS = 2 ** (32 - APPEARANCE_ADDRESS_SHIFT) - 1;

/** A tint word holds the part index above this many bits of color. */
export const COLOR_BITS = 22;
export const TINT_RED_SHIFT = 15;
export const TINT_GREEN_SHIFT = 7;
export const TINT_RED_BLUE_MAX = 127;
export const TINT_GREEN_MAX = 255;
export const WHITE = (1 << COLOR_BITS) - 1;
/** Decodes as white, so it changes no part that it matches. */
export const EMPTY_SLOT = 0xffffffff;
/** Fibonacci hashing spreads consecutive parts evenly, so a tint for every part fits in fewer than 512 texels. */
export const TINT_HASH_MULTIPLIER = 2654435769;

export const getAppearanceAddress = (handle: number) => handle >>> APPEARANCE_ADDRESS_SHIFT;
const getTintTexelCount = (handle: number) => handle & TINT_TEXEL_COUNT_MASK;
const hasMorphWeights = (handle: number) => (handle & APPEARANCE_MORPHS_FLAG) !== 0;
const getBlockSize = ({ morphLayout }: AppearanceBuffer, handle: number) =>
  getTintTexelCount(handle) + (hasMorphWeights(handle) ? morphLayout.groupCount : 0);
const getTintTexel = (tint: number, texelCount: number) =>
  ((Math.imul(tint >>> COLOR_BITS, TINT_HASH_MULTIPLIER) >>> 16) * texelCount) >>> 16;

let tints = new Uint32Array(16);
let weights = new Float32Array(16);
const usedSlotCounts = new Uint8Array(TINT_TEXEL_COUNT_MASK + 1);

export function createAppearanceBuffer(morphLayout: MorphLayout, maxMorphDeltas: Float32Array): AppearanceBuffer {
  return {
    buffer: createTextureBuffer('tints and morph weights'),
    morphLayout,
    freeLists: [],
    maxMorphDeltas,
    morphOffsets: new Float32Array(1),
    maxMorphOffset: DOUBLE_ZERO,
  };
}

/** Packs the square roots of a linear color into 7, 8 and 7 bits. The shader decodes them with one multiplication. */
export function packTint({ r, g, b }: { r: number; g: number; b: number }): number {
  const encode = (channel: number, max: number) => Math.round(Math.sqrt(Math.max(0, Math.min(1, channel))) * max);
  return (
    (encode(r, TINT_RED_BLUE_MAX) << TINT_RED_SHIFT) |
    (encode(g, TINT_GREEN_MAX) << TINT_GREEN_SHIFT) |
    encode(b, TINT_RED_BLUE_MAX)
  );
}

export function freeAppearance(appearances: AppearanceBuffer, handle: number): void {
  if (handle === 0) return;
  const size = getBlockSize(appearances, handle);
  appearances.freeLists[size] ??= [];
  appearances.freeLists[size].push(getAppearanceAddress(handle));
}

/** Returns a morph's weight relative to its rest weight. */
export function getMorphWeight({ buffer }: AppearanceBuffer, handle: number, morphIndex: number): number {
  return hasMorphWeights(handle)
    ? buffer.floats[(getAppearanceAddress(handle) + getTintTexelCount(handle)) * 4 + morphIndex]
    : 0;
}

/** Applies `changes` to the block of `handle`, and returns the handle that replaces it. */
export function updateAppearance(appearances: AppearanceBuffer, handle: number, changes: AppearanceChanges): number {
  const { buffer, morphLayout, freeLists } = appearances;
  const { morphWeights } = changes;
  const tintCount = collectTints(buffer, handle, changes.tints);
  const weightCount = hasMorphWeights(handle) || morphWeights.length > 0 ? morphLayout.groupCount * 4 : 0;
  weights = ensureCapacity(weights, weightCount);
  for (let i = 0; i < weightCount; i++) weights[i] = getMorphWeight(appearances, handle, i);
  for (let i = 0; i < morphWeights.length; i += 2) weights[morphWeights[i]] = morphWeights[i + 1];

  let tintTexelCount = Math.ceil(tintCount / 4);
  while (hasOverflow(tintCount, tintTexelCount)) tintTexelCount++;
  const layout = tintTexelCount | (weightCount > 0 ? APPEARANCE_MORPHS_FLAG : 0);
  const size = getBlockSize(appearances, layout);
  // Allocate before freeing if the size changes, so that an error leaves `handle` valid.
  const isSameSize = size === getBlockSize(appearances, handle);
  const address = isSameSize
    ? getAppearanceAddress(handle)
    : size && (freeLists[size]?.pop() ?? allocateBlock(buffer, size));
  if (!isSameSize) freeAppearance(appearances, handle);
  if (size === 0) return 0;

  const { words, floats } = buffer;
  for (let i = 0; i < tintTexelCount * 4; i++) words[address * 4 + i] = EMPTY_SLOT;
  for (let i = 0; i < tintCount; i++) {
    let offset = (address + getTintTexel(tints[i], tintTexelCount)) * 4;
    while (words[offset] !== EMPTY_SLOT) offset++;
    words[offset] = tints[i];
  }
  for (let i = 0; i < weightCount; i++) floats[(address + tintTexelCount) * 4 + i] = weights[i];
  markDirty(buffer, address, size);
  updateMorphOffset(appearances, address, weightCount);
  return ((address << APPEARANCE_ADDRESS_SHIFT) | layout) >>> 0;
}

/** Sets the `morphOffsets` entry of the block at `address` from the first `weightCount` of `weights`. */
function updateMorphOffset(appearances: AppearanceBuffer, address: number, weightCount: number): void {
  const { maxMorphDeltas } = appearances;
  let offset = 0;
  for (let i = 0; i < weightCount && i < maxMorphDeltas.length; i++) offset += Math.abs(weights[i]) * maxMorphDeltas[i];
  appearances.morphOffsets = ensureCapacity(appearances.morphOffsets, address + 1);
  appearances.morphOffsets[address] = offset;
  appearances.maxMorphOffset = Math.max(appearances.maxMorphOffset, offset);
}

/** Copies an appearance to a buffer with another morph layout, and returns its handle there. */
export function copyAppearance(target: AppearanceBuffer, source: AppearanceBuffer, handle: number): number {
  const tintCount = collectTints(source.buffer, handle, []);
  const morphs = hasMorphWeights(handle) ? [...source.morphLayout.indexByName] : [];
  return updateAppearance(target, 0, {
    tints: [...tints.subarray(0, tintCount)].flatMap((tint) => [tint >>> COLOR_BITS, tint & WHITE]),
    morphWeights: morphs.flatMap(([name, morphIndex]) => [
      target.morphLayout.indexByName.get(name) as number,
      getMorphWeight(source, handle, morphIndex),
    ]),
  });
}

function allocateBlock(buffer: TextureBuffer, size: number): number {
  if (buffer.texelCount > MAX_ADDRESS) {
    throw new Error("Parka: the crowd's tints and morph weights exceed the limit of 64 MB.");
  }
  return allocateTexels(buffer, size);
}

/** Fills `tints` with the tint words of `handle` after `changes`, and returns their count. */
function collectTints({ words }: TextureBuffer, handle: number, changes: number[]): number {
  const slotCount = getTintTexelCount(handle) * 4;
  tints = ensureCapacity(tints, slotCount + changes.length);
  let count = 0;
  for (let i = 0; i < slotCount; i++) {
    const tint = words[getAppearanceAddress(handle) * 4 + i];
    if (tint !== EMPTY_SLOT) tints[count++] = tint;
  }
  for (let i = 0; i < changes.length; i += 2) {
    let index = 0;
    while (index < count && tints[index] >>> COLOR_BITS !== changes[i]) index++;
    if (index < count) tints[index] = tints[--count];
    if (changes[i + 1] !== WHITE) tints[count++] = (changes[i] << COLOR_BITS) | changes[i + 1];
  }
  return count;
}

/** Returns true if more than four of `tints` hash to one of `texelCount` texels. */
function hasOverflow(tintCount: number, texelCount: number): boolean {
  for (let texel = 0; texel < texelCount; texel++) usedSlotCounts[texel] = 0;
  for (let i = 0; i < tintCount; i++) if (++usedSlotCounts[getTintTexel(tints[i], texelCount)] > 4) return true;
  return false;
}
