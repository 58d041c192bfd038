import { computeMaxMorphDeltas, findPeakWeights } from '../../bake/morphs.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';
import { type TextureBuffer, WORDS_PER_TEXEL } from '../texture-buffer.ts';

/** A merged LOD omits a morph target that moves no vertex by more than this many pixels. */
const MIN_MORPH_PIXELS = 0.75;
/** Each inline group adds a texel to every merged vertex of every part. */
const MAX_INLINE_GROUP_COUNT = 2;
/** An entry of a pose's list of active targets is a float weight, with the target's slot in its lowest mantissa bits. */
export const MORPH_SLOT_MASK = (1 << 10) - 1;
/** A smaller weight is inactive. This also keeps an entry from being a denormal, which a GPU may flush to 0. */
const MIN_ACTIVE_WEIGHT = 1e-6;

/** One part's targets for the four morphs whose weights share a texel. A target's slot is its index among these. */
export interface MorphGroup {
  /** Covers the morph indices from `4 * group` to `4 * group + 3`. */
  group: number;
  /** For each of the four: the index among the part's morph targets, or -1. */
  morphs: number[];
  /** The offset of the part's four animated weights within a pose, in texels. A part's groups are consecutive. */
  poseTexel: number;
}

/** Numbers the wardrobe's morph names in order of decreasing displacement, so that each LOD applies a prefix of them. */
export interface MorphLayout {
  indexByName: Map<string, number>;
  restWeights: number[];
  /** The number of texels that hold one weight per morph. */
  groupCount: number;
  /** By LOD: the number of those that it applies. */
  lodGroupCounts: number[];
  /**
   * True if merged vertices address their deltas as per-part vertices do, and so play morph tracks. Otherwise they hold
   * the position deltas of `inlineGroupCount` groups, which is faster for a few body shapes.
   */
  isIndirect: boolean;
  inlineGroupCount: number;
  /** The largest position delta along an axis, in model space. */
  maxMorphDelta: number;
  /** Each part's are in ascending order. */
  groupsByPart: MorphGroup[][];
  /** By morph channel: the offset of its weight within a pose, in floats. */
  channelOffsets: Uint32Array;
  /** The size of a pose: three texels per joint, followed by the morph weights. */
  poseTexelCount: number;
}

export function createMorphLayout(data: WardrobeData): MorphLayout {
  const { morphChannels, lods } = data;
  const maxDeltas = data.sourceParts.flatMap(computeMaxMorphDeltas);
  const amplitudes = findPeakWeights(
    data.clips.map((clip) => clip.morphWeights),
    morphChannels.length,
  ).map(Math.abs);
  // The application may set any target to a weight of 1.
  const displacements = new Map<string, number>();
  for (const [channel, { name }] of morphChannels.entries())
    displacements.set(
      name,
      Math.max(displacements.get(name) ?? 0, maxDeltas[channel] * Math.max(1, amplitudes[channel])),
    );
  const sorted = [...displacements].sort(([, a], [, b]) => b - a);
  const indexByName = new Map(sorted.map(([name], index) => [name, index]));

  const isVisible = (displacement: number, screenHeight: number) =>
    (displacement / data.height) * screenHeight > MIN_MORPH_PIXELS;
  const lodGroupCounts = lods.map(({ merged, screenHeight }) =>
    Math.ceil(sorted.filter(([, displacement]) => !merged || isVisible(displacement, screenHeight)).length / 4),
  );
  const isIndirect = lods.some(
    ({ merged, screenHeight, meshes }, lod) =>
      merged &&
      (lodGroupCounts[lod] > MAX_INLINE_GROUP_COUNT ||
        maxDeltas.some((maxDelta, channel) => isVisible(maxDelta * amplitudes[channel], screenHeight)) ||
        meshes.flat().some(({ morphs }) => morphs)),
  );

  return {
    indexByName,
    restWeights: sorted.map(([name]) => morphChannels.find((channel) => channel.name === name)?.restWeight ?? 0),
    groupCount: Math.ceil(sorted.length / 4),
    lodGroupCounts,
    isIndirect,
    inlineGroupCount: isIndirect ? 0 : Math.max(0, ...lodGroupCounts.filter((_, lod) => lods[lod].merged)),
    maxMorphDelta: maxDeltas.reduce((a, b) => Math.max(a, b), 0),
    ...layOutPose(data, indexByName),
  };
}

function layOutPose({ rig, sourceParts }: WardrobeData, indexByName: ReadonlyMap<string, number>) {
  let poseTexelCount = rig.jointNodes.length * 3;
  const channelOffsets: number[] = [];
  const groupsByPart = sourceParts.map(({ morphNames }) => {
    const morphIndices = morphNames.map((name) => indexByName.get(name) as number);
    const groupIndices = [...new Set(morphIndices.map((index) => index >> 2))].sort((a, b) => a - b);
    const groups = groupIndices.map((group) => ({ group, morphs: [-1, -1, -1, -1], poseTexel: poseTexelCount++ }));
    morphIndices.forEach((morphIndex, targetIndex) => {
      const group = groups[groupIndices.indexOf(morphIndex >> 2)];
      group.morphs[morphIndex & 3] = targetIndex;
      channelOffsets.push(group.poseTexel * 4 + (morphIndex & 3));
    });
    return groups;
  });
  return { groupsByPart, channelOffsets: Uint32Array.from(channelOffsets), poseTexelCount };
}

/**
 * Converts the pose at `address` in place, from a weight for each slot of each part to a list of each part's active
 * targets, padded with zeros. The vertex shader then does no work for the inactive ones.
 */
export function compactMorphWeights({ words, floats }: TextureBuffer, address: number, layout: MorphLayout): void {
  const { groupsByPart } = layout;
  for (let part = 0; part < groupsByPart.length; part++) {
    const groups = groupsByPart[part];
    if (groups.length === 0) continue;
    const start = (address + groups[0].poseTexel) * WORDS_PER_TEXEL;
    for (let slot = 0, end = start; slot < groups.length * 4; slot++) {
      const isActive = Math.abs(floats[start + slot]) >= MIN_ACTIVE_WEIGHT;
      const entry = (words[start + slot] & ~MORPH_SLOT_MASK) | slot;
      words[start + slot] = 0;
      if (isActive) words[end++] = entry;
    }
  }
}
