/**
 * The morph data of the geometry buffer. Each submesh has a texel for each morph group, the deltas of its source
 * vertices, and those of each LOD that has fitted ones.
 *
 * A group's texel has its index among a character's weights in x, and its `poseTexel` in y. A vertex has a texel for each
 * slot, with the position's delta as three floats and then the normal's as 10 × 3 bits.
 */
import { getLodMorphs } from '../../bake/morphs.ts';
import type { MorphTarget } from '../../bake/types.ts';
import type { CrowdAsset, Submesh } from '../../crowd/asset.ts';
import type { MorphGroup } from '../../crowd/outfit/morph-layout.ts';
import { ADDRESS_BITS, type TextureBuffer, WORDS_PER_TEXEL } from '../../crowd/texture-buffer.ts';
import { createBitMask, NORMAL_DELTA_SCALE, pack10x3, ZERO_DELTA } from './vertex-formats.ts';

const MAX_MORPH_GROUP_COUNT = createBitMask(32 - ADDRESS_BITS);

/** The deltas of a set of vertices, for each slot of `groups`. */
interface DeltaBlock {
  address: number;
  groups: MorphGroup[];
  targets: MorphTarget[];
}

/** How the vertices of one submesh at one LOD address their morph data. */
export interface MorphBinding {
  /** The address of the morph groups, and above it the number of them that the LOD applies. */
  groupsHandle: number;
  getDeltaAddress(vertex: number): number;
}

export interface MorphDeltaLayout {
  /** By submesh, then by LOD. */
  bindings: MorphBinding[][];
  groupLists: { address: number; groups: MorphGroup[] }[];
  blocks: DeltaBlock[];
  endAddress: number;
}

const getVertexCount = (targets: MorphTarget[]) => (targets[0]?.positions.length ?? 0) / 3;

/** Assigns addresses from `startAddress`. */
export function layOutMorphDeltas(
  { submeshes, morphLayout, data }: CrowdAsset,
  startAddress: number,
): MorphDeltaLayout {
  const layout: MorphDeltaLayout = { bindings: [], groupLists: [], blocks: [], endAddress: startAddress };

  function addBlock(groups: MorphGroup[], targets: MorphTarget[]): DeltaBlock {
    const block = { address: layout.endAddress, groups, targets };
    layout.blocks.push(block);
    layout.endAddress += getVertexCount(targets) * groups.length * 4;
    return block;
  }

  function bindSubmesh({ part, source, meshes }: Submesh): MorphBinding[] {
    const groups = morphLayout.groupsByPart[part];
    if (groups.length > MAX_MORPH_GROUP_COUNT) {
      const { name } = data.sourceParts[part];
      throw new Error(
        `Parka: part "${name}" has ${groups.length} groups of four morph targets, but the limit is ${MAX_MORPH_GROUP_COUNT}.`,
      );
    }
    const groupsAddress = layout.endAddress;
    layout.groupLists.push({ address: groupsAddress, groups });
    layout.endAddress += groups.length;
    const sourceBlock = addBlock(groups, source.morphTargets);
    return meshes.map((mesh, lod) => {
      const lodGroups = groups.filter(({ group }) => group < morphLayout.lodGroupCounts[lod]);
      const { deltaIndices, targets } = getLodMorphs(mesh, source);
      const block = mesh.morphs ? addBlock(lodGroups, targets) : sourceBlock;
      return {
        groupsHandle: (groupsAddress | (lodGroups.length << ADDRESS_BITS)) >>> 0,
        getDeltaAddress: (vertex) => block.address + deltaIndices[vertex] * block.groups.length * 4,
      };
    });
  }

  layout.bindings = submeshes.map(bindSubmesh);
  return layout;
}

export function writeMorphDeltas({ words, floats }: TextureBuffer, { groupLists, blocks }: MorphDeltaLayout): void {
  for (const { address, groups } of groupLists) {
    for (const [i, { group, poseTexel }] of groups.entries())
      words.set([group, poseTexel], (address + i) * WORDS_PER_TEXEL);
  }
  for (const { address, groups, targets } of blocks) {
    const slots = groups.flatMap(({ morphs }) => morphs);
    const vertexCount = getVertexCount(targets);
    slots.forEach((target, slot) => {
      const { positions, normals } = targets[target] ?? {};
      for (let vertex = 0; vertex < vertexCount; vertex++) {
        const offset = (address + vertex * slots.length + slot) * WORDS_PER_TEXEL;
        for (let axis = 0; positions && axis < 3; axis++) floats[offset + axis] = positions[vertex * 3 + axis];
        words[offset + 3] = normals ? pack10x3(normals, vertex * 3, NORMAL_DELTA_SCALE) : ZERO_DELTA;
      }
    });
  }
}
