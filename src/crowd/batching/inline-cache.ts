// Each view caches its characters' draw lists in entity order, which avoids a CPU cache miss per character.
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import type { View } from '../view.ts';
import { COMMAND_SIZE, type DrawListCache, type DrawListContext, DrawListHeader, getDrawList } from './draw-list.ts';

// Word offsets within an entry. A list of one command is copied to ENTRY_COMMAND. For any other list, that word is
// INDIRECT, and the next two give the list's range in `DrawListCache.commands`.
export const ENTRY_KEY = 0;
export const ENTRY_COMMAND = 1;
export const ENTRY_START = 2;
export const ENTRY_END = 3;
export const ENTRY_SIZE = 4;

/** The largest value that V8 stores as a small integer on every platform. */
export const INDIRECT = 0x3fffffff;

/** Twice `LOW_ANGLE_FLAG`. */
const VARIANT_COUNT = 32;

/** Never 0, which marks an empty entry. */
export const getInlineCacheKey = (outfitId: number, variant: number): number => outfitId * VARIANT_COUNT + variant + 1;

/** Grows the view's cache to `entityCapacity` entries, and empties it if the draw lists have been cleared. */
export function prepareInlineCache(view: View, drawLists: DrawListCache, entityCapacity: number): void {
  if (view.drawListVersion !== drawLists.version) view.inlineCache.fill(0);
  view.drawListVersion = drawLists.version;
  view.inlineCache = ensureCapacity(view.inlineCache, entityCapacity * ENTRY_SIZE);
}

export function writeInlineCacheEntry(
  inlineCache: Uint32Array,
  entry: number,
  context: DrawListContext,
  outfitId: number,
  variant: number,
): void {
  const listOffset = getDrawList(context, outfitId, variant);
  const { commands } = context.drawLists;
  const start = listOffset + DrawListHeader.size;
  const end = commands[listOffset + DrawListHeader.end];
  inlineCache[entry + ENTRY_KEY] = getInlineCacheKey(outfitId, variant);
  if (end === start + COMMAND_SIZE) {
    for (let i = 0; i < COMMAND_SIZE; i++) inlineCache[entry + ENTRY_COMMAND + i] = commands[start + i];
  } else {
    inlineCache[entry + ENTRY_COMMAND] = INDIRECT;
    inlineCache[entry + ENTRY_START] = start;
    inlineCache[entry + ENTRY_END] = end;
  }
}
