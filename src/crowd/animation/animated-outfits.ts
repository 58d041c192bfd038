// Clips hide, show and mirror parts by changing the outfit that is drawn. A hidden part therefore costs no triangles and
// occludes nothing, at every LOD and in every pass.
import { PoseSource } from '../../components/character.ts';
import type { ComponentAccess } from '../../components/index.ts';
import type { SkeletonBinding } from '../../components/references.ts';
import { LIMITS } from '../../utils/limits.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import type { PartState } from '../../wardrobe/types.ts';
import type { CrowdAsset } from '../asset.ts';
import type { DrawListContext } from '../batching/draw-list.ts';
import { getEquippedParts, getVisibleParts } from '../outfit/outfit-rules.ts';
import { getOutfitCount, internOutfit, type PartList } from '../outfit/outfit-table.ts';
import type { View } from '../view.ts';
import { getBoundPartState } from './bound-part-state.ts';

/** An outfit in one `PartState`, as the ids of two outfits. */
interface AnimatedOutfit {
  unmirroredId: number;
  /** The parts whose winding is reversed, or 0 if there are none. */
  mirroredId: number;
}

/** The outfits that are drawn for the characters of the last `animateOutfits`. */
export interface AnimatedOutfits {
  /** By entity index. */
  unmirroredIds: Uint32Array;
  mirroredIds: Uint32Array;
  /** The entity indices of the characters that have mirrored parts. */
  mirroredIndices: Uint32Array;
  mirroredCount: number;
  /** By state, then outfit id. It is valid for one version of the draw lists, since unused ids are freed in between. */
  cache: WeakMap<PartState, Map<number, AnimatedOutfit>>;
  drawListVersion: number;
  /** The number of outfits that states have added to the table since unused ones were last freed. */
  derivedCount: number;
}

type OutfitComponents = ComponentAccess<'Animation' | 'BoundSkeleton' | 'Outfit'>;
type AnimatedOutfitContext = DrawListContext & { readonly animatedOutfits: AnimatedOutfits };

const equippedParts = new Uint16Array(LIMITS.parts + 1);

export function createAnimatedOutfits(): AnimatedOutfits {
  const [unmirroredIds, mirroredIds, mirroredIndices] = [0, 0, 0].map((length) => new Uint32Array(length));
  return {
    unmirroredIds,
    mirroredIds,
    mirroredIndices,
    mirroredCount: 0,
    cache: new WeakMap(),
    drawListVersion: 0,
    derivedCount: 0,
  };
}

/** Returns the character's current state, or null if its clip has none. In a cross-fade, the heavier clip decides. */
export function getPartState(
  { Animation, BoundSkeleton }: ComponentAccess<'Animation' | 'BoundSkeleton'>,
  { data }: CrowdAsset,
  entityIndex: number,
): PartState | null {
  if (Animation.poseSource[entityIndex] === PoseSource.external) {
    return getBoundPartState(data, BoundSkeleton.binding[entityIndex] as SkeletonBinding);
  }
  const isOutgoing = Animation.fade[entityIndex] > 0.5;
  const clip = (isOutgoing ? Animation.fromClip : Animation.clip)[entityIndex];
  if (clip < 0 || !data.partStates[clip]?.length) return null;
  const states = data.partStates[clip];
  const time = (isOutgoing ? Animation.fromTime : Animation.time)[entityIndex];
  let index = states.length - 1;
  while (index > 0 && !(states[index].startTime <= time)) index--;
  return states[index];
}

const listParts = (list: PartList) => [...list.subarray(1, list[0] + 1)];
const createPartList = (parts: number[]): PartList => Uint16Array.of(parts.length, ...parts);

/** Returns the id of the outfit without the state's hidden parts, and with its shown parts. */
export function applyVisibility(
  { rules, outfits }: Pick<DrawListContext, 'rules' | 'outfits'>,
  outfitId: number,
  { hiddenParts, shownParts }: PartState,
): number {
  getEquippedParts(equippedParts, rules, outfits, outfitId);
  const parts = new Set([...listParts(equippedParts), ...shownParts]).difference(new Set(hiddenParts));
  return internOutfit(outfits, createPartList([...parts]));
}

function createAnimatedOutfit(context: AnimatedOutfitContext, outfitId: number, state: PartState): AnimatedOutfit {
  const { rules, outfits, animatedOutfits } = context;
  const previousCount = getOutfitCount(outfits);
  getVisibleParts(equippedParts, rules, outfits, applyVisibility(context, outfitId, state));
  const [unmirroredId, mirroredId] = [false, true].map((isMirrored) => {
    const parts = listParts(equippedParts).filter((part) => state.mirroredParts.includes(part) === isMirrored);
    return internOutfit(outfits, createPartList(parts));
  });
  animatedOutfits.derivedCount += getOutfitCount(outfits) - previousCount;
  return { unmirroredId, mirroredId };
}

const createOutfitCache = () => new Map<number, AnimatedOutfit>();

/** Updates `animatedOutfits` for the characters in the view. */
export function animateOutfits(
  { visibleIndices, visibleCount }: View,
  components: OutfitComponents,
  context: AnimatedOutfitContext,
): void {
  const { animatedOutfits: target, asset, outfits, drawLists } = context;
  const outfitIds = components.Outfit.id;
  if (target.drawListVersion !== drawLists.version) target.cache = new WeakMap();
  target.drawListVersion = drawLists.version;
  target.unmirroredIds = ensureCapacity(target.unmirroredIds, outfitIds.length);
  target.mirroredIds = ensureCapacity(target.mirroredIds, outfitIds.length);
  target.mirroredIndices = ensureCapacity(target.mirroredIndices, visibleCount);
  target.mirroredCount = 0;

  for (let i = 0; i < visibleCount; i++) {
    const entityIndex = visibleIndices[i];
    const outfitId = outfitIds[entityIndex];
    const state = getPartState(components, asset, entityIndex);
    target.unmirroredIds[entityIndex] = outfitId;
    // `getDrawList` reports an invalid id.
    if (state === null || outfitId >= outfits.idCount) continue;
    const cache = target.cache.getOrInsertComputed(state, createOutfitCache);
    const outfit = cache.get(outfitId) ?? cache.getOrInsert(outfitId, createAnimatedOutfit(context, outfitId, state));
    target.unmirroredIds[entityIndex] = outfit.unmirroredId;
    target.mirroredIds[entityIndex] = outfit.mirroredId;
    if (outfit.mirroredId !== 0) target.mirroredIndices[target.mirroredCount++] = entityIndex;
  }
}
