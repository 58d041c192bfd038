// Orders a view's blended instances from back to front. A draw call can order only its own instances, so the nearest
// instances are moved to segments: extra batches, each with one run of consecutive instances of the same draw. The
// others stay in their batches, which are drawn first, by LOD and then by layer.
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import type { CrowdAsset } from '../asset.ts';
import { FrustumLayout } from '../lod/frustum.ts';
import { ADDRESS_MASK, WORDS_PER_TEXEL } from '../texture-buffer.ts';
import type { View } from '../view.ts';
import { type Batch, createBatch, INSTANCE_SIZE, resizeInstanceBuffer } from './batch.ts';
import { InstanceData } from './instance-data.ts';

/** Bounds the draw calls that sorting adds to a view. */
const MAX_SEGMENT_COUNT = 64;
/** In world units: separates the sort depths of consecutive draws. */
const SORT_DEPTH_STEP = 1e-5;
/** Depths are quantized to two digits of this many bits. */
const RADIX_BITS = 11;
const RADIX = 1 << RADIX_BITS;

// Scratch storage. An entry is one blended instance.
/** The first `batchCount` are the indices in `view.batches` of the blended batches, from the skin outward. */
let batchIndices = new Uint32Array(0);
let batchLayers = new Float64Array(0);
let entryBatches = new Uint32Array(0);
let entryInstances = new Uint32Array(0);
let entryDepths = new Float32Array(0);
let entryKeys = new Uint32Array(0);
let order = new Uint32Array(0);
let previousOrder = new Uint32Array(0);
const digitOffsets = new Uint32Array(RADIX + 1);
/** By LOD: the depth of the farthest entry that is not in a segment. */
let lodDepths = new Float64Array(0);

/** Sorts the filled batches of a camera's view. `instanceData` is the float view of the instance data buffer. */
export function sortBlendedInstances(
  view: View,
  asset: CrowdAsset,
  layerIndices: readonly number[],
  instanceData: Float32Array,
  frameIndex: number,
): void {
  const batchCount = listBlendedBatches(view, asset, layerIndices);
  const entryCount = gatherEntries(view, batchCount, instanceData, frameIndex);
  sortEntries(entryCount);

  let firstSegmented = entryCount;
  for (let segmentCount = 0; firstSegmented > 0; firstSegmented--) {
    const startsSegment =
      firstSegmented === entryCount || entryBatches[order[firstSegmented - 1]] !== entryBatches[order[firstSegmented]];
    if (startsSegment && segmentCount++ === MAX_SEGMENT_COUNT) break;
  }
  refillBatches(view, batchCount, firstSegmented);
  fillSegments(view, asset, firstSegmented, entryCount);
}

/** Fills `batchIndices`, and returns their number. */
function listBlendedBatches({ batches }: View, { shading }: CrowdAsset, layerIndices: readonly number[]): number {
  batchIndices = ensureCapacity(batchIndices, batches.length);
  batchLayers = ensureCapacity(batchLayers, batches.length);
  let batchCount = 0;
  for (let i = 0; i < batches.length; i++) {
    const { isBlended, instanceCount, submesh, shadingGroup } = batches[i];
    if (!isBlended || instanceCount === 0) continue;
    let layer = submesh ? layerIndices[submesh.part] : layerIndices[shading.groups[shadingGroup].parts[0]];
    if (!submesh) {
      const { parts } = shading.groups[shadingGroup];
      for (let j = 1; j < parts.length; j++) layer = Math.max(layer, layerIndices[parts[j]]);
    }
    let rank = batchCount++;
    for (; rank > 0 && batchLayers[rank - 1] > layer; rank--) {
      batchIndices[rank] = batchIndices[rank - 1];
      batchLayers[rank] = batchLayers[rank - 1];
    }
    batchIndices[rank] = i;
    batchLayers[rank] = layer;
  }
  return batchCount;
}

/** Moves the instances of the listed batches to the entries, and returns their number. */
function gatherEntries(view: View, batchCount: number, instanceData: Float32Array, frameIndex: number): number {
  const { batches, frusta } = view;
  let entryCount = 0;
  for (let rank = 0; rank < batchCount; rank++) {
    const batch = batches[batchIndices[rank]];
    const { instances, instanceCount } = batch;
    entryBatches = ensureCapacity(entryBatches, entryCount + instanceCount);
    entryDepths = ensureCapacity(entryDepths, entryCount + instanceCount);
    entryInstances = ensureCapacity(entryInstances, (entryCount + instanceCount) * INSTANCE_SIZE);
    const forwardX = frusta[FrustumLayout.nearPlane] * (batch.mirrored ? -1 : 1);
    const forwardY = frusta[FrustumLayout.nearPlane + 1];
    const forwardZ = frusta[FrustumLayout.nearPlane + 2];
    for (let i = 0; i < instanceCount; i++, entryCount++) {
      const offset = (instances[i * INSTANCE_SIZE] & ADDRESS_MASK) * WORDS_PER_TEXEL + InstanceData.position;
      entryBatches[entryCount] = batchIndices[rank];
      entryDepths[entryCount] =
        forwardX * instanceData[offset] + forwardY * instanceData[offset + 1] + forwardZ * instanceData[offset + 2];
      entryInstances[entryCount * INSTANCE_SIZE] = instances[i * INSTANCE_SIZE];
      entryInstances[entryCount * INSTANCE_SIZE + 1] = instances[i * INSTANCE_SIZE + 1];
    }
    batch.instanceCount = 0;
    batch.segmentCount = 0;
    // The next fill needs the capacity, even if segments take every instance.
    batch.lastBusyFrame = frameIndex;
  }
  return entryCount;
}

/** Fills `order` by decreasing depth. The radix sort is stable, so a character's entries stay in layer order. */
function sortEntries(entryCount: number): void {
  entryKeys = ensureCapacity(entryKeys, entryCount);
  order = ensureCapacity(order, entryCount);
  previousOrder = ensureCapacity(previousOrder, entryCount);
  let minDepth = Infinity;
  let maxDepth = -Infinity;
  for (let i = 0; i < entryCount; i++) {
    minDepth = Math.min(minDepth, entryDepths[i]);
    maxDepth = Math.max(maxDepth, entryDepths[i]);
  }
  const scale = (RADIX * RADIX - 1) / (maxDepth - minDepth || 1);
  for (let i = 0; i < entryCount; i++) {
    entryKeys[i] = (maxDepth - entryDepths[i]) * scale;
    order[i] = i;
  }
  sortByDigit(order, previousOrder, entryKeys, entryCount, 0);
  sortByDigit(previousOrder, order, entryKeys, entryCount, RADIX_BITS);
}

function sortByDigit(source: Uint32Array, target: Uint32Array, keys: Uint32Array, count: number, shift: number): void {
  digitOffsets.fill(0);
  for (let i = 0; i < count; i++) digitOffsets[((keys[i] >> shift) & (RADIX - 1)) + 1]++;
  for (let digit = 1; digit < RADIX; digit++) digitOffsets[digit] += digitOffsets[digit - 1];
  for (let i = 0; i < count; i++) target[digitOffsets[(keys[source[i]] >> shift) & (RADIX - 1)]++] = source[i];
}

function appendEntry(batch: Batch, entry: number): void {
  const offset = batch.instanceCount * INSTANCE_SIZE;
  if (offset === batch.instances.length) resizeInstanceBuffer(batch);
  batch.instances[offset] = entryInstances[entry * INSTANCE_SIZE];
  batch.instances[offset + 1] = entryInstances[entry * INSTANCE_SIZE + 1];
  batch.instanceCount++;
}

/** Returns the first `entryCount` sorted entries to their batches. The batches of a LOD sort at its farthest entry. */
function refillBatches({ batches, characterCounts }: View, batchCount: number, entryCount: number): void {
  lodDepths = ensureCapacity(lodDepths, characterCounts.length).fill(-Infinity);
  for (let i = 0; i < entryCount; i++) {
    const batch = batches[entryBatches[order[i]]];
    if (batch.instanceCount === 0) lodDepths[batch.lod] = Math.max(lodDepths[batch.lod], entryDepths[order[i]]);
    appendEntry(batch, order[i]);
  }
  for (let rank = 0; rank < batchCount; rank++) {
    const batch = batches[batchIndices[rank]];
    batch.sortDepth = lodDepths[batch.lod] + (batchCount - rank) * SORT_DEPTH_STEP;
  }
}

/** Moves the sorted entries from `start` to `end` to segments, whose sort depths decrease strictly. */
function fillSegments(view: View, asset: CrowdAsset, start: number, end: number): void {
  let sortDepth = Infinity;
  for (let i = start; i < end;) {
    const batchIndex = entryBatches[order[i]];
    const batch = view.batches[batchIndex];
    if (batch.segmentCount === batch.segments.length) {
      batch.segments.push(createBatch(asset, batch.id, batch.mirrored));
      view.batches.push(batch.segments[batch.segmentCount]);
    }
    const segment = batch.segments[batch.segmentCount++];
    sortDepth = Math.min(sortDepth - SORT_DEPTH_STEP, entryDepths[order[i]]);
    segment.sortDepth = sortDepth;
    segment.visibleGroupMask = batch.visibleGroupMask;
    segment.triangleCount = batch.triangleCount;
    for (; i < end && entryBatches[order[i]] === batchIndex; i++) appendEntry(segment, order[i]);
  }
}
