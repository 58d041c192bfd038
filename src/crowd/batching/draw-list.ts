import type { LodMesh } from '../../bake/types.ts';
import { LIMITS } from '../../utils/limits.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { type CrowdAsset, getDrawId, type Submesh } from '../asset.ts';
import {
  countTriangles,
  getGroupStart,
  getVisibleGroupMask,
  getVisibleParts,
  type OutfitRules,
} from '../outfit/outfit-rules.ts';
import type { OutfitTable } from '../outfit/outfit-table.ts';
import { allocateTexels, createTextureBuffer, type TextureBuffer } from '../texture-buffer.ts';
import { UNMERGED } from './shading-groups.ts';
import { getSizeClass } from './size-classes.ts';

// Word offsets within a draw command. These are plain numbers, which bundlers inline into the per-character loop.
export const COMMAND_DRAW_ID = 0;
/** The second word of an instance: see `INSTANCE_SIZE`. */
export const COMMAND_GEOMETRY = 1;
export const COMMAND_TRIANGLE_COUNT = 2;
export const COMMAND_SIZE = 3;

/** A list's variant is its LOD, plus this flag for a camera below the character. See `LodMesh.lowAngleConditions`. */
export const LOW_ANGLE_FLAG = 16;

/** The words before a list's commands. `next` is the offset of the same outfit's list for another variant, or 0. */
export const DrawListHeader = { variant: 0, next: 1, end: 2, size: 3 } as const;
/** A run word holds the address of its quads above this many bits of quad count. */
export const RUN_LENGTH_BITS = 10;
const RUN_LENGTH_MASK = (1 << RUN_LENGTH_BITS) - 1;
/** A multiple of 4, so that the continuation of a longer run starts on a texel. */
const MAX_RUN_LENGTH = RUN_LENGTH_MASK & ~3;
/** A quad word holds the part index above this many bits of quad index. */
export const QUAD_BITS = 22;
/** Makes a render order outrank any layer index in a sort key. */
const RENDER_ORDER_WEIGHT = 2 ** 32;

/**
 * The draw commands of each (outfit, variant) pair, built on first use.
 *
 * A per-part command holds a mask of triangle groups. A merged command points to a zero-terminated list of runs in
 * `quadLists`, and each run lists the visible quads of one submesh. Outfits with the same mask share the run.
 */
export interface DrawListCache {
  /** Incremented when the cache is cleared. */
  version: number;
  /** By outfit id: the offset of its newest list in `commands`, or 0. */
  offsets: Uint32Array;
  /** Each list is a `DrawListHeader` followed by its commands. */
  commands: Uint32Array;
  commandsLength: number;
  quadLists: TextureBuffer;
  /** By LOD and submesh, then by visible group mask: an offset into `runs`. */
  runOffsets: Map<number, Map<number, number>>;
  /** Pairs of an address in `quadLists` and a quad count. */
  runs: number[];
}

/** The cache, and the data that its lists are built from. */
export interface DrawListContext {
  readonly drawLists: DrawListCache;
  readonly asset: CrowdAsset;
  readonly rules: OutfitRules;
  readonly outfits: OutfitTable;
}

/** The parts of the list being built, and the run words of the command being built. */
const visibleParts = new Uint16Array(LIMITS.parts + 1);
let runWords = new Uint32Array(64);
let runSortKeys = new Float64Array(64);

export function createDrawListCache(): DrawListCache {
  return {
    version: 1,
    offsets: new Uint32Array(0),
    commands: new Uint32Array(1024),
    commandsLength: 1,
    quadLists: createTextureBuffer('quad lists'),
    runOffsets: new Map(),
    runs: [],
  };
}

export function clearDrawListCache(drawLists: DrawListCache): void {
  drawLists.version++;
  drawLists.offsets.fill(0);
  drawLists.commandsLength = 1;
  drawLists.quadLists.texelCount = 1;
  drawLists.runOffsets.clear();
  drawLists.runs = [];
}

/** Returns true once half of the addresses that a run word can hold are in use. */
export const isCacheNearlyFull = ({ quadLists }: DrawListCache): boolean =>
  quadLists.texelCount > 1 << (31 - RUN_LENGTH_BITS);

/** Returns the offset in `commands` of an outfit's draw list. For `variant`, see `LOW_ANGLE_FLAG`. */
export function getDrawList(context: DrawListContext, outfitId: number, variant: number): number {
  const { outfits, drawLists } = context;
  if (!(outfitId < outfits.idCount)) throwInvalidArgument('Outfit.id', 'an id returned by crowd.outfitId()', outfitId);
  drawLists.offsets = ensureCapacity(drawLists.offsets, outfits.idCount);
  const { commands } = drawLists;
  let offset = drawLists.offsets[outfitId];
  while (offset !== 0 && commands[offset + DrawListHeader.variant] !== variant)
    offset = commands[offset + DrawListHeader.next];
  return offset || buildDrawList(context, outfitId, variant);
}

function buildDrawList(context: DrawListContext, outfitId: number, variant: number): number {
  const { asset, rules, outfits, drawLists } = context;
  const lod = variant & ~LOW_ANGLE_FLAG;
  getVisibleParts(visibleParts, rules, outfits, outfitId);

  const offset = drawLists.commandsLength;
  drawLists.commandsLength += DrawListHeader.size;
  const isMerged = lod >= asset.firstMergedLod;
  const partLod = isMerged ? asset.firstMergedLod - 1 : lod;
  for (let i = 1; i <= visibleParts[0]; i++) {
    const submeshes = asset.submeshesByPart[visibleParts[i]];
    for (let j = 0; j < submeshes.length; j++) {
      if (!isMerged || !isSubmeshMerged(asset, submeshes[j], lod)) addPartCommand(context, submeshes[j], partLod);
    }
  }
  for (let group = 0; isMerged && group < asset.shadingGroupCount; group++)
    addMergedCommand(context, group, lod, variant !== lod);

  drawLists.commands = ensureCapacity(drawLists.commands, drawLists.commandsLength);
  drawLists.commands[offset + DrawListHeader.variant] = variant;
  drawLists.commands[offset + DrawListHeader.next] = drawLists.offsets[outfitId];
  drawLists.commands[offset + DrawListHeader.end] = drawLists.commandsLength;
  drawLists.offsets[outfitId] = offset;
  return offset;
}

const isSubmeshMerged = ({ shading }: CrowdAsset, { shadingGroup, source }: Submesh, lod: number) =>
  shadingGroup !== UNMERGED && lod >= shading.surfaces[source.materialIndex].firstFlatLod;

function addPartCommand({ asset, rules, drawLists }: DrawListContext, submesh: Submesh, lod: number): void {
  const groupMask = getVisibleGroupMask(rules, submesh, lod, visibleParts);
  const triangleCount = countTriangles(submesh.meshes[lod].groupEndOffsets, groupMask);
  if (triangleCount > 0) appendCommand(drawLists, getDrawId(asset, lod, submesh.index), groupMask, triangleCount);
}

function addMergedCommand(context: DrawListContext, shadingGroup: number, lod: number, isLowAngle: boolean): void {
  const { asset, rules, drawLists } = context;
  const { pass, isBlended } = asset.shading.groups[shadingGroup];
  const submeshGroup = pass === 'coverage' ? shadingGroup - 1 : shadingGroup;
  let runCount = 0;
  let triangleCount = 0;
  for (let i = 1; i <= visibleParts[0]; i++) {
    const submeshes = asset.submeshesByPart[visibleParts[i]];
    for (let j = 0; j < submeshes.length; j++) {
      if (submeshes[j].shadingGroup !== submeshGroup || !isSubmeshMerged(asset, submeshes[j], lod)) continue;
      const groupMask = getVisibleGroupMask(rules, submeshes[j], lod, visibleParts, isLowAngle);
      if (groupMask === 0) continue;
      const runOffset = getRun(context, submeshes[j], lod, groupMask);
      const quadCount = drawLists.runs[runOffset + 1];
      triangleCount += quadCount * 2;
      const { part, primitive } = submeshes[j];
      const blendOrder = asset.data.renderOrders[part][primitive] * RENDER_ORDER_WEIGHT + rules.layerIndices[part];
      for (let quad = 0; quad < quadCount; quad += MAX_RUN_LENGTH) {
        const length = Math.min(MAX_RUN_LENGTH, quadCount - quad);
        // Opaque runs are sorted by decreasing length, so that most vertices find their run in the first texel.
        insertRunWord(runCount++, drawLists.runs[runOffset] + quad / 4, length, isBlended ? blendOrder : -length);
      }
    }
  }
  if (runCount === 0) return;

  const texelCount = (runCount >> 2) + 1;
  const address = allocateTexels(drawLists.quadLists, texelCount);
  for (let i = 0; i < texelCount * 4; i++) drawLists.quadLists.words[address * 4 + i] = i < runCount ? runWords[i] : 0;
  // Blended outfits of all sizes share one batch, within which they can be sorted.
  const sizeClass = isBlended ? 0 : getSizeClass(triangleCount);
  appendCommand(drawLists, getDrawId(asset, lod, shadingGroup) + sizeClass, address, triangleCount);
}

/** Keeps `runWords` sorted by increasing `sortKey`. */
function insertRunWord(runCount: number, address: number, length: number, sortKey: number): void {
  runSortKeys = ensureCapacity(runSortKeys, runCount + 1);
  runWords = ensureCapacity(runWords, runCount + 1);
  let i = runCount;
  for (; i > 0 && runSortKeys[i - 1] > sortKey; i--) {
    runWords[i] = runWords[i - 1];
    runSortKeys[i] = runSortKeys[i - 1];
  }
  runSortKeys[i] = sortKey;
  runWords[i] = (address << RUN_LENGTH_BITS) | length;
}

const createRunOffsets = () => new Map<number, number>();

/** Returns the offset in `runs` of the quads of the groups in `groupMask`, which are listed on first use. */
function getRun({ asset, drawLists }: DrawListContext, submesh: Submesh, lod: number, groupMask: number): number {
  const runOffsets = drawLists.runOffsets.getOrInsertComputed(
    lod * asset.submeshes.length + submesh.index,
    createRunOffsets,
  );
  const cachedOffset = runOffsets.get(groupMask);
  if (cachedOffset !== undefined) return cachedOffset;

  const { groupEndOffsets } = submesh.meshes[lod];
  const quadCount = countTriangles(groupEndOffsets, groupMask) / 2;
  const address = allocateTexels(drawLists.quadLists, Math.ceil(quadCount / 4));
  const { words } = drawLists.quadLists;
  const firstQuadWord = (submesh.part << QUAD_BITS) | submesh.firstQuads[lod];
  // As in three, the back faces of a blended surface are drawn before its front faces.
  const { pass, isBlended } = asset.shading.groups[submesh.shadingGroup];
  const sideCount = isBlended || pass === 'solid' ? 2 : 1;
  for (let side = 0, offset = address * 4; side < sideCount; side++) {
    for (let group = 0; group < groupEndOffsets.length; group++) {
      if (((groupMask >> group) & 1) === 0) continue;
      for (let quad = getGroupStart(groupEndOffsets, group) / 2; quad < groupEndOffsets[group] / 2; quad++) {
        if (sideCount === 2 && isBackFace(submesh, submesh.meshes[lod], quad) !== (side === 0)) continue;
        words[offset++] = firstQuadWord + quad;
      }
    }
  }
  runOffsets.set(groupMask, drawLists.runs.length);
  return drawLists.runs.push(address, quadCount) - 2;
}

/** Returns true if a merged quad is the reversed copy of a source surface. */
function isBackFace({ source }: Submesh, { indices, normals, sourceVertices }: LodMesh, quad: number): boolean {
  const vertex = indices[quad * 6];
  let dot = 0;
  for (let k = 0; k < 3; k++) dot += normals[vertex * 3 + k] * source.normals[sourceVertices[vertex] * 3 + k];
  return dot < 0;
}

function appendCommand(drawLists: DrawListCache, drawId: number, geometry: number, triangleCount: number): void {
  const offset = drawLists.commandsLength;
  drawLists.commandsLength += COMMAND_SIZE;
  drawLists.commands = ensureCapacity(drawLists.commands, drawLists.commandsLength);
  drawLists.commands[offset + COMMAND_DRAW_ID] = drawId;
  drawLists.commands[offset + COMMAND_GEOMETRY] = geometry;
  drawLists.commands[offset + COMMAND_TRIANGLE_COUNT] = triangleCount;
}
