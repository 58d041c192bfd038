/** A fixed set of pseudo-random outfits, for estimating how often a visibility condition holds. */
import { hashToUnitInterval } from '../mesh/arrays.ts';
import { type BitsetLists, countBits, hashList, toVisibilityCondition } from './bitset-lists.ts';

/** 32-bit words per outfit mask, which has one bit per sample outfit. */
export const OUTFIT_WORD_COUNT = 3;
export const SAMPLE_OUTFIT_COUNT = OUTFIT_WORD_COUNT * 32;
const SLOT_FILL_PROBABILITY = 0.7;

/** Returns an outfit mask for each part: the sample outfits that contain it. Outfit 0 is the default outfit. */
export function createSampleOutfits(slots: number[]): Int32Array {
  const masks = new Int32Array(slots.length * OUTFIT_WORD_COUNT);
  for (const slot of new Set(slots)) {
    const slotParts = slots.flatMap((partSlot, part) => (partSlot === slot ? [part] : []));
    for (let outfit = 0; outfit < SAMPLE_OUTFIT_COUNT; outfit++) {
      const random = hashToUnitInterval(slotParts[0] * SAMPLE_OUTFIT_COUNT + outfit);
      const part = slotParts[outfit === 0 ? 0 : Math.floor((random / SLOT_FILL_PROBABILITY) * slotParts.length)];
      if (part !== undefined) masks[part * OUTFIT_WORD_COUNT + (outfit >> 5)] |= 1 << outfit;
    }
  }
  return masks;
}

/** Returns the mask of the sample outfits in which `list` is not visible. */
export function computeOccludedMask(lists: BitsetLists, list: number, sampleOutfits: Int32Array): Int32Array {
  const mask = new Int32Array(OUTFIT_WORD_COUNT).fill(-1);
  for (const occluders of toVisibilityCondition(lists, list)) {
    for (let w = 0; w < OUTFIT_WORD_COUNT; w++) {
      let occludingOutfits = 0;
      for (const part of occluders) occludingOutfits |= sampleOutfits[part * OUTFIT_WORD_COUNT + w];
      mask[w] &= occludingOutfits;
    }
  }
  return mask;
}

/** Returns a memoized function that gives the fraction of the sample outfits in which a list is visible. */
export function createVisibilityEstimator(lists: BitsetLists, sampleOutfits: Int32Array): (list: number) => number {
  const cache = new Map<number, number>();
  return (list) => {
    if (lists.lengths[list] === 0) return 0;
    const hash = hashList(lists, list);
    let fraction = cache.get(hash);
    if (fraction === undefined) {
      const occludedCount = computeOccludedMask(lists, list, sampleOutfits).reduce(
        (sum, word) => sum + countBits(word),
        0,
      );
      fraction = 1 - occludedCount / SAMPLE_OUTFIT_COUNT;
      cache.set(hash, fraction);
    }
    return fraction;
  };
}
