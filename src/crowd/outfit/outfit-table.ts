import { ensureCapacity } from '../../utils/typed-arrays.ts';

/** A part count, followed by that many part indices. */
export type PartList = Uint16Array;

/** Interned part lists. Outfit 0 is the empty list. */
export interface OutfitTable {
  /** The concatenated `PartList`s. */
  lists: Uint16Array;
  listsLength: number;
  /** By outfit id: the offset of its list. A freed id has offset 0, the empty list. */
  offsets: Uint32Array;
  /** The highest id plus 1. */
  idCount: number;
  freeIds: number[];
  /** An open-addressed hash table of ids, in which 0 is an empty bucket. */
  buckets: Uint32Array;
  /** The ids returned to the application, which are never freed. */
  retainedIds: Set<number>;
}

const INITIAL_LISTS_CAPACITY = 256;
const MAX_LOAD_FACTOR = 2 / 3;

export function createOutfitTable(): OutfitTable {
  return {
    lists: new Uint16Array(INITIAL_LISTS_CAPACITY),
    listsLength: 1,
    offsets: new Uint32Array(16),
    idCount: 1,
    freeIds: [],
    buckets: new Uint32Array(32),
    retainedIds: new Set(),
  };
}

export const getOutfitCount = (outfits: OutfitTable): number => outfits.idCount - outfits.freeIds.length;

/** Returns the id of `list`, which is added if it is new. */
export function internOutfit(outfits: OutfitTable, list: PartList): number {
  if (list[0] === 0) return 0;
  const bucket = findBucket(outfits, list, 0);
  if (outfits.buckets[bucket] !== 0) return outfits.buckets[bucket];

  const id = outfits.freeIds.pop() ?? outfits.idCount++;
  outfits.offsets = ensureCapacity(outfits.offsets, outfits.idCount);
  appendList(outfits, id, list, 0);
  outfits.buckets[bucket] = id;
  const bucketCount = outfits.buckets.length;
  if (getOutfitCount(outfits) > bucketCount * MAX_LOAD_FACTOR) rebuildBuckets(outfits, bucketCount * 2);
  return id;
}

/** Frees every outfit that is neither retained nor marked in `isUsed`. The other ids stay valid. */
export function freeUnusedOutfits(outfits: OutfitTable, isUsed: Uint8Array): void {
  const { lists, offsets } = outfits;
  outfits.lists = new Uint16Array(INITIAL_LISTS_CAPACITY);
  outfits.listsLength = 1;
  outfits.freeIds = [];
  for (let id = outfits.idCount - 1; id > 0; id--) {
    if (offsets[id] !== 0 && (isUsed[id] || outfits.retainedIds.has(id))) {
      appendList(outfits, id, lists, offsets[id]);
    } else {
      offsets[id] = 0;
      outfits.freeIds.push(id);
    }
  }
  rebuildBuckets(outfits, outfits.buckets.length);
}

function appendList(outfits: OutfitTable, id: number, source: Uint16Array, sourceOffset: number): void {
  const offset = outfits.listsLength;
  outfits.listsLength += source[sourceOffset] + 1;
  outfits.lists = ensureCapacity(outfits.lists, outfits.listsLength);
  for (let i = 0; i <= source[sourceOffset]; i++) outfits.lists[offset + i] = source[sourceOffset + i];
  outfits.offsets[id] = offset;
}

function rebuildBuckets(outfits: OutfitTable, bucketCount: number): void {
  outfits.buckets = new Uint32Array(bucketCount);
  for (let id = 1; id < outfits.idCount; id++) {
    if (outfits.offsets[id] !== 0) outfits.buckets[findBucket(outfits, outfits.lists, outfits.offsets[id])] = id;
  }
}

/** Returns the bucket that holds the id of the list at `sourceOffset`, or the empty bucket to insert it in. */
function findBucket({ buckets, offsets, lists }: OutfitTable, source: Uint16Array, sourceOffset: number): number {
  const partCount = source[sourceOffset];
  let hash = 0;
  for (let i = 1; i <= partCount; i++)
    hash = Math.imul(hash + source[sourceOffset + i] + 1, 0x9e3779b1) ^ (hash >>> 15);
  const mask = buckets.length - 1;
  for (let bucket = (hash ^ (hash >>> 16)) & mask; ; bucket = (bucket + 1) & mask) {
    if (buckets[bucket] === 0) return bucket;
    const offset = offsets[buckets[bucket]];
    let i = 0;
    while (i <= partCount && lists[offset + i] === source[sourceOffset + i]) i++;
    if (i > partCount) return bucket;
  }
}
