import { commitRemovals, removeComponent } from 'bitecs';
import { PoseSource } from '../../components/character.ts';
import type { ComponentAccess } from '../../components/index.ts';
import { clearCpuPoses } from '../../crowd/animation/cpu-pose.ts';
import { createSkeletonBinding } from '../../crowd/animation/skeleton-binding.ts';
import { clearDrawListCache, isCacheNearlyFull } from '../../crowd/batching/draw-list.ts';
import { copyAppearance } from '../../crowd/outfit/appearance-buffer.ts';
import { createOutfitRules } from '../../crowd/outfit/outfit-rules.ts';
import { freeUnusedOutfits, getOutfitCount } from '../../crowd/outfit/outfit-table.ts';
import { ensurePartEntities, readOutfitRules, writePartComponents } from '../../crowd/outfit/part-entities.ts';
import { excludePendingRemovals } from '../../crowd/registry.ts';
import { createLevelStats } from '../../crowd/stats.ts';
import { createWardrobeResources } from '../../crowd/wardrobe-resources.ts';
import { type CrowdState, defineSystem } from './state.ts';

/** Written only by `syncWardrobe`, when the wardrobe has changed. */
const MIGRATED_COMPONENTS = ['Appearance', 'Animation', 'LODState', 'BoundSkeleton', 'PoseSnapshot'] as const;

/** Unused outfits are freed when the table holds this many more than twice the character count. */
const MAX_SPARE_OUTFITS = 1024;

/**
 * Updates the outfit rules from the wardrobe, `OutfitPart` and `LayerIndex`, and frees unused outfits. An outfit's
 * draw list is built later, when it is first visible at a LOD.
 */
export const resolveOutfits = defineSystem(
  { name: 'resolveOutfits', reads: ['Outfit'], writes: ['OutfitPart', 'LayerIndex', ...MIGRATED_COMPONENTS] },
  (components, state) => {
    commitRemovals(state.world);
    syncWardrobe(components, state);
    const { queries, registry, parts, resources, debug } = state;
    const { asset, rules, outfits, animatedOutfits, drawLists } = resources;
    const { characters } = queries;

    ensurePartEntities(parts, components, rules);
    resources.rules = readOutfitRules(parts, components, asset, rules, debug.hideCovered);

    // Derived outfits do not count: a looping clip would derive them again after each collection.
    const outfitCount = getOutfitCount(outfits) - animatedOutfits.derivedCount;
    const needsCollection = outfitCount > outfits.retainedIds.size + characters.length * 2 + MAX_SPARE_OUTFITS;
    if (needsCollection) {
      const isUsed = new Uint8Array(outfits.idCount);
      for (const entity of characters) isUsed[components.Outfit.id[entity & registry.entityIndexMask]] = 1;
      freeUnusedOutfits(outfits, isUsed);
      animatedOutfits.derivedCount = 0;
    }
    if (resources.rules !== rules || needsCollection || isCacheNearlyFull(drawLists)) clearDrawListCache(drawLists);
  },
);

type RebuildComponents = ComponentAccess<never, 'OutfitPart' | 'LayerIndex' | (typeof MIGRATED_COMPONENTS)[number]>;

/** Rebuilds `state.resources` if the wardrobe has gained parts or clips. */
export function syncWardrobe(components: RebuildComponents, state: Omit<CrowdState, 'components'>): void {
  if (state.resources.asset.data !== state.wardrobe.data) rebuildResources(components, state);
}

/** Replaces `state.resources`, and migrates the characters to the new ones. */
export function rebuildResources(components: RebuildComponents, state: Omit<CrowdState, 'components'>): void {
  const { world, queries, registry, parts, wardrobe, stats, resources: previous } = state;
  const { Appearance, Animation, LODState, BoundSkeleton, PoseSnapshot } = components;

  clearCpuPoses(previous.cpuPoses, components, previous.asset);
  state.resources = createWardrobeResources(wardrobe, previous.outfits);
  const { asset, wardrobeRules, appearances } = state.resources;
  stats.levels = createLevelStats(wardrobe.data.lods);
  if (JSON.stringify(wardrobeRules) === JSON.stringify(previous.wardrobeRules)) {
    state.resources.rules = createOutfitRules(asset, previous.rules);
  } else {
    // The application's slot and layer numbers do not apply to renumbered parts.
    ensurePartEntities(parts, components, wardrobeRules);
    for (const part of parts.entities.keys()) writePartComponents(parts, components, wardrobeRules, part);
  }

  for (const entity of excludePendingRemovals(registry, queries.characters)) {
    const entityIndex = entity & registry.entityIndexMask;
    LODState.visible[entityIndex] = 0;
    LODState.pixels[entityIndex] = 0;
    Appearance.look[entityIndex] = copyAppearance(appearances, previous.appearances, Appearance.look[entityIndex]);
    const binding = BoundSkeleton.binding[entityIndex];
    if (binding) {
      const { root, groundedFootMask } = binding;
      BoundSkeleton.binding[entityIndex] = Object.assign(createSkeletonBinding(asset.data, root), { groundedFootMask });
    }
    // A new rig may have more nodes than the snapshot.
    if (asset.data.rig !== previous.asset.data.rig && Animation.poseSource[entityIndex] === PoseSource.snapshotBlend) {
      Animation.poseSource[entityIndex] = PoseSource.clips;
      Animation.fade[entityIndex] = 0;
      removeComponent(world, entity, PoseSnapshot);
    }
  }
}
