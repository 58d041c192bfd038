import { MAX_OCCLUDER_SETS, MAX_TRIANGLE_GROUPS, type VisibilityCondition } from '../../bake/types.ts';
import type { CrowdAsset, Submesh } from '../asset.ts';
import type { OutfitTable, PartList } from './outfit-table.ts';

/** A copy of the part entities' components, by part. Never modified. */
export interface PartRules {
  readonly slots: number[];
  readonly layerIndices: number[];
  readonly hides: number[][];
  /** False to draw occluded triangles too. */
  readonly cullOccluded: boolean;
}

/** The slot, hide and occlusion rules that determine which of an outfit's triangles are drawn. */
export interface OutfitRules extends PartRules {
  readonly bakedLayerIndices: number[];
  /** By part: its slot, renumbered to the index of the slot's first part. */
  readonly slotIndices: Uint16Array;
  /** By submesh, then by twice the LOD, plus 1 for a low angle. Created on first use. */
  readonly occlusionMasks: (OcclusionMasks | undefined)[][];
  /** Scratch arrays, by part and by slot index. */
  readonly isHidden: Uint8Array;
  readonly lastOffsetBySlot: Int32Array;
}

/**
 * A mesh's visibility conditions, transposed so that an outfit is tested against all triangle groups at once. A row
 * has one word per occluder set, with one bit per group. Row 0 marks the unused sets; a part's row marks the sets that
 * contain it.
 */
interface OcclusionMasks {
  rowByPart: Uint16Array;
  rows: Int32Array;
}

export function createOutfitRules({ data, submeshes }: CrowdAsset, partRules: PartRules): OutfitRules {
  const { slots, layerIndices, hides, cullOccluded } = partRules;
  return {
    slots,
    layerIndices,
    hides,
    cullOccluded,
    bakedLayerIndices: data.layerIndices,
    slotIndices: Uint16Array.from(slots, (slot) => slots.indexOf(slot)),
    occlusionMasks: submeshes.map(() => []),
    isHidden: new Uint8Array(slots.length),
    lastOffsetBySlot: new Int32Array(slots.length),
  };
}

/** Writes an outfit's parts, without those that a later part replaces in their slot. */
export function getEquippedParts(
  target: PartList,
  { slotIndices, lastOffsetBySlot }: OutfitRules,
  { lists, offsets }: OutfitTable,
  outfitId: number,
): void {
  const start = offsets[outfitId] + 1;
  const end = start + lists[start - 1];
  for (let offset = start; offset < end; offset++) lastOffsetBySlot[slotIndices[lists[offset]]] = offset;
  let count = 0;
  for (let offset = start; offset < end; offset++) {
    if (lastOffsetBySlot[slotIndices[lists[offset]]] === offset) target[++count] = lists[offset];
  }
  target[0] = count;
}

/** Writes an outfit's equipped parts, without those that another equipped part hides. */
export function getVisibleParts(target: PartList, rules: OutfitRules, outfits: OutfitTable, outfitId: number): void {
  const { hides, isHidden } = rules;
  getEquippedParts(target, rules, outfits, outfitId);
  const equippedCount = target[0];
  for (let i = 1; i <= equippedCount; i++) isHidden[target[i]] = 0;
  for (let i = 1; i <= equippedCount; i++) {
    const hiddenParts = hides[target[i]];
    for (let j = 0; j < hiddenParts.length; j++) isHidden[hiddenParts[j]] = 1;
  }
  let count = 0;
  for (let i = 1; i <= equippedCount; i++) if (isHidden[target[i]] === 0) target[++count] = target[i];
  target[0] = count;
}

/**
 * Returns one bit for each triangle group of the submesh at `lod` that `visibleParts` do not occlude. `isLowAngle` selects
 * the conditions for a camera below the character.
 */
export function getVisibleGroupMask(
  rules: OutfitRules,
  submesh: Submesh,
  lod: number,
  visibleParts: PartList,
  isLowAngle = false,
): number {
  const { visibilityConditions, lowAngleConditions = visibilityConditions } = submesh.meshes[lod];
  const conditions = isLowAngle ? lowAngleConditions : visibilityConditions;
  const allGroups = conditions.length === (MAX_TRIANGLE_GROUPS satisfies 32) ? -1 : ~(-1 << conditions.length);
  if (!rules.cullOccluded || allGroups === 0) return allGroups;

  const masksIndex = lod * 2 + Number(isLowAngle);
  rules.occlusionMasks[submesh.index][masksIndex] ??= createOcclusionMasks(rules, submesh, conditions);
  const { rowByPart, rows } = rules.occlusionMasks[submesh.index][masksIndex] as OcclusionMasks;
  // A group is occluded if each of its sets contains a visible part.
  let set0 = rows[0];
  let set1 = rows[1];
  let set2 = rows[2];
  let set3 = rows[3];
  for (let i = 1; i <= visibleParts[0]; i++) {
    const offset = rowByPart[visibleParts[i]] * (MAX_OCCLUDER_SETS satisfies 4);
    if (offset === 0) continue;
    set0 |= rows[offset];
    set1 |= rows[offset + 1];
    set2 |= rows[offset + 2];
    set3 |= rows[offset + 3];
  }
  return allGroups & ~(set0 & set1 & set2 & set3);
}

function createOcclusionMasks(rules: OutfitRules, submesh: Submesh, conditions: VisibilityCondition[]): OcclusionMasks {
  const compareLayers = (layers: number[], part: number) => Math.sign(layers[part] - layers[submesh.part]);
  const rowByPart = new Uint16Array(rules.layerIndices.length);
  const rows = new Array<number>(MAX_OCCLUDER_SETS).fill(-1);
  conditions.forEach((occluderSets, group) => {
    occluderSets.forEach((parts, set) => {
      rows[set] &= ~(1 << group);
      for (const part of parts) {
        // Occlusion was computed for the baked order. It does not hold between parts that have been reordered.
        if (compareLayers(rules.layerIndices, part) !== compareLayers(rules.bakedLayerIndices, part)) continue;
        rowByPart[part] ||= rows.push(...new Array<number>(MAX_OCCLUDER_SETS).fill(0)) / MAX_OCCLUDER_SETS - 1;
        rows[rowByPart[part] * MAX_OCCLUDER_SETS + set] |= 1 << group;
      }
    });
  });
  return { rowByPart, rows: Int32Array.from(rows) };
}

/** Returns the index of a group's first triangle. */
export const getGroupStart = (groupEndOffsets: Uint32Array, group: number): number =>
  group > 0 ? groupEndOffsets[group - 1] : 0;

export function countTriangles(groupEndOffsets: Uint32Array, groupMask: number): number {
  let count = 0;
  for (let group = 0; group < groupEndOffsets.length; group++) {
    if ((groupMask >> group) & 1) count += groupEndOffsets[group] - getGroupStart(groupEndOffsets, group);
  }
  return count;
}
