import { getIndexByName } from '../../crowd/asset.ts';
import { getEquippedParts } from '../../crowd/outfit/outfit-rules.ts';
import { internOutfit } from '../../crowd/outfit/outfit-table.ts';
import { ensurePartEntities, readOutfitRules } from '../../crowd/outfit/part-entities.ts';
import type { WardrobeResources } from '../../crowd/wardrobe-resources.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import { LIMITS } from '../../utils/limits.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { getCurrentResources } from './resources.ts';

const partList = new Uint16Array(LIMITS.parts + 1);

/** Validates and interns a list of part names, or the default outfit if there is none. */
export function getOutfitId(
  { asset, outfits, defaultOutfit }: WardrobeResources,
  partNames: readonly string[] | undefined,
): number {
  if (partNames === undefined) return internOutfit(outfits, defaultOutfit);
  if (!Array.isArray(partNames) || partNames.length > LIMITS.parts) {
    throwInvalidArgument('outfit', `an array of at most ${LIMITS.parts} part names`, partNames);
  }
  partList[0] = partNames.length;
  for (let i = 0; i < partNames.length; i++) partList[i + 1] = getIndexByName('part', asset.partByName, partNames[i]);
  return internOutfit(outfits, partList);
}

export function getPartEntities(state: CrowdState): readonly number[] {
  ensurePartEntities(state.parts, state.components, getCurrentResources(state).rules);
  return state.parts.entities;
}

/** Takes account of writes to `OutfitPart.slot` since the last update. */
export function getEquippedPartNames(state: CrowdState, entityIndex: number): string[] {
  const { components, parts, wardrobe } = state;
  const { asset, rules, outfits } = getCurrentResources(state);
  ensurePartEntities(parts, components, rules);
  const currentRules = readOutfitRules(parts, components, asset, rules, rules.cullOccluded);
  getEquippedParts(partList, currentRules, outfits, components.Outfit.id[entityIndex]);
  return Array.from(partList.subarray(1, partList[0] + 1), (part) => wardrobe.parts[part].name);
}
