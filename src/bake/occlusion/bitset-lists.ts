import type { VisibilityCondition } from '../types.ts';

/**
 * An array of `VisibilityCondition`s in flat storage: short lists of occluder sets, with one bit per part. A list is
 * visible if at least one of its sets has no part in the outfit. An empty list is therefore never visible, and a list
 * that contains the empty set always is.
 */
export interface BitsetLists {
  /** 32-bit words per set. */
  wordCount: number;
  /** Maximum sets per list. */
  capacity: number;
  /** Number of sets in each list. */
  lengths: Uint8Array;
  bits: Int32Array;
}

export const getWordCount = (partCount: number): number => Math.ceil(partCount / 32);

export function createBitsetLists(listCount: number, wordCount: number, capacity: number): BitsetLists {
  return {
    wordCount,
    capacity,
    lengths: new Uint8Array(listCount),
    bits: new Int32Array(listCount * capacity * wordCount),
  };
}

export function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function isSubset(a: Int32Array, aOffset: number, b: Int32Array, bOffset: number, wordCount: number): boolean {
  for (let w = 0; w < wordCount; w++) if (a[aOffset + w] & ~b[bOffset + w]) return false;
  return true;
}

/**
 * Adds the set at `source[sourceOffset]` to a list, keeping only minimal sets. If the list is full, the new set is
 * intersected with the most similar one by Jaccard index. That is conservative: it can only increase visibility.
 */
export function addSet(lists: BitsetLists, list: number, source: Int32Array, sourceOffset: number): void {
  const { wordCount, capacity, lengths, bits } = lists;
  const start = list * capacity * wordCount;
  let end = start + lengths[list] * wordCount;
  for (let offset = start; offset < end; offset += wordCount) {
    if (isSubset(bits, offset, source, sourceOffset, wordCount)) return;
  }

  for (let offset = end - wordCount; offset >= start; offset -= wordCount) {
    if (!isSubset(source, sourceOffset, bits, offset, wordCount)) continue;
    end -= wordCount;
    for (let w = 0; w < wordCount; w++) bits[offset + w] = bits[end + w];
    lengths[list]--;
  }
  if (lengths[list] < capacity) {
    for (let w = 0; w < wordCount; w++) bits[end + w] = source[sourceOffset + w];
    lengths[list]++;
    return;
  }

  let bestOffset = start;
  for (let offset = start, bestSimilarity = -1; capacity > 1 && offset < end; offset += wordCount) {
    let intersectionSize = 0;
    let unionSize = 0;
    for (let w = 0; w < wordCount; w++) {
      intersectionSize += countBits(bits[offset + w] & source[sourceOffset + w]);
      unionSize += countBits(bits[offset + w] | source[sourceOffset + w]);
    }
    if (intersectionSize / unionSize > bestSimilarity) {
      bestSimilarity = intersectionSize / unionSize;
      bestOffset = offset;
    }
  }
  for (let w = 0; w < wordCount; w++) bits[bestOffset + w] &= source[sourceOffset + w];
}

/** Logical OR: makes `list` also visible whenever `sourceList` of `source` is. */
export function mergeList(lists: BitsetLists, list: number, source: BitsetLists, sourceList: number): void {
  for (let set = 0; set < source.lengths[sourceList]; set++) {
    addSet(lists, list, source.bits, (sourceList * source.capacity + set) * source.wordCount);
  }
}

export function setAlwaysVisible({ wordCount, capacity, lengths, bits }: BitsetLists, list: number): void {
  lengths[list] = 1;
  bits.fill(0, list * capacity * wordCount, (list * capacity + 1) * wordCount);
}

export function toVisibilityCondition(
  { wordCount, capacity, lengths, bits }: BitsetLists,
  list: number,
): VisibilityCondition {
  return Array.from({ length: lengths[list] }, (_, set) => {
    const parts: number[] = [];
    for (let w = 0; w < wordCount; w++) {
      for (let word = bits[(list * capacity + set) * wordCount + w]; word; word &= word - 1) {
        parts.push(w * 32 + 31 - Math.clz32(word & -word));
      }
    }
    return parts;
  });
}

/** Returns a 30-bit hash that does not depend on the order of the sets. */
export function hashList({ wordCount, capacity, lengths, bits }: BitsetLists, list: number): number {
  let sum = 0;
  for (let set = 0; set < lengths[list]; set++) {
    let hash = 1;
    for (let w = 0; w < wordCount; w++) {
      hash = Math.imul(hash ^ bits[(list * capacity + set) * wordCount + w], 0x9e3779b1);
      hash = Math.imul(hash ^ (hash >>> 15), 0x85ebca6b) + 1;
    }
    sum = (sum + (hash >>> 2)) & 0x3fffffff;
  }
  return sum;
}
