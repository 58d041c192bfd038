import type { Wardrobe } from '../wardrobe/types.ts';
import { type AnimatedOutfits, createAnimatedOutfits } from './animation/animated-outfits.ts';
import { type CpuPoseList, createCpuPoseList } from './animation/cpu-pose.ts';
import { createFootstepTable, type FootstepTable } from './animation/footsteps.ts';
import { type CrowdAsset, createCrowdAsset } from './asset.ts';
import { createDrawListCache, type DrawListCache } from './batching/draw-list.ts';
import { type AppearanceBuffer, createAppearanceBuffer } from './outfit/appearance-buffer.ts';
import { createOutfitRules, type OutfitRules, type PartRules } from './outfit/outfit-rules.ts';
import type { OutfitTable, PartList } from './outfit/outfit-table.ts';
import { createTextureBuffer, type TextureBuffer } from './texture-buffer.ts';
import { createView, type View } from './view.ts';

/** The tables and buffers of a crowd for one version of its wardrobe's data. */
export interface WardrobeResources {
  readonly asset: CrowdAsset;
  /** The rules that the wardrobe declares, without the application's writes. */
  readonly wardrobeRules: PartRules;
  /** Replaced when `OutfitPart`, `LayerIndex` or `debug.hideCovered` changes. */
  rules: OutfitRules;
  /** Shared by all versions: part indices are stable, so outfit ids stay valid. */
  readonly outfits: OutfitTable;
  readonly defaultOutfit: PartList;
  readonly animatedOutfits: AnimatedOutfits;
  readonly drawLists: DrawListCache;
  readonly appearances: AppearanceBuffer;
  /** This frame's instance data, of all views. */
  readonly instanceData: TextureBuffer;
  readonly cpuPoses: CpuPoseList;
  readonly footsteps: FootstepTable;
  /** The view of the camera passed to `selectLod`. */
  readonly view: View;
}

/** Returns, by morph index, the length of the morph's largest delta in any part. */
function collectMaxMorphDeltas({ data, morphLayout: { indexByName } }: CrowdAsset): Float32Array {
  const maxDeltas = new Float32Array(indexByName.size);
  for (const [part, { morphNames }] of data.sourceParts.entries()) {
    for (const [target, name] of morphNames.entries()) {
      const index = indexByName.get(name) as number;
      maxDeltas[index] = Math.max(maxDeltas[index], data.boundsProxy.maxMorphDeltas[part][target]);
    }
  }
  return maxDeltas;
}

export function createWardrobeResources({ data, parts }: Wardrobe, outfits: OutfitTable): WardrobeResources {
  const asset = createCrowdAsset(data);
  const slotNames = parts.map((part) => part.slot);
  const defaultParts = [...parts.keys()].filter(
    (index) => parts.findIndex(({ slot, visible }) => visible && slot === slotNames[index]) === index,
  );
  const wardrobeRules = {
    slots: slotNames.map((slot) => slotNames.indexOf(slot)),
    layerIndices: parts.map((part) => part.layer),
    hides: parts.map((part) => part.hides.map((name) => asset.partByName.get(name) as number)),
    cullOccluded: true,
  };
  return {
    asset,
    wardrobeRules,
    rules: createOutfitRules(asset, wardrobeRules),
    outfits,
    defaultOutfit: Uint16Array.of(defaultParts.length, ...defaultParts),
    animatedOutfits: createAnimatedOutfits(),
    drawLists: createDrawListCache(),
    appearances: createAppearanceBuffer(asset.morphLayout, collectMaxMorphDeltas(asset)),
    instanceData: createTextureBuffer('instance data'),
    cpuPoses: createCpuPoseList(),
    footsteps: createFootstepTable(data, asset.clipTable.clips),
    view: createView(asset, false),
  };
}
