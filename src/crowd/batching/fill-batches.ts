import { PoseSource } from '../../components/character.ts';
import type { ComponentAccess } from '../../components/index.ts';
import { animateOutfits } from '../animation/animated-outfits.ts';
import { getNearestFrame } from '../animation/clip-table.ts';
import { type CpuPoseComponents, ensureCpuPose } from '../animation/cpu-pose.ts';
import { choosePoseMethod, currentFrames, outgoingFrames, PoseMethod } from '../animation/pose-precision.ts';
import type { CrowdAsset } from '../asset.ts';
import { FrustumLayout, isPerspective } from '../lod/frustum.ts';
import { countTriangles } from '../outfit/outfit-rules.ts';
import { ADDRESS_MASK, markDirty, reserveTexels, type TextureBuffer } from '../texture-buffer.ts';
import type { View } from '../view.ts';
import type { WardrobeResources } from '../wardrobe-resources.ts';
import { type Batch, createBatch, INSTANCE_SIZE, resizeInstanceBuffer, shrinkIfIdle } from './batch.ts';
import {
  COMMAND_DRAW_ID,
  COMMAND_GEOMETRY,
  COMMAND_SIZE,
  COMMAND_TRIANGLE_COUNT,
  type DrawListContext,
  LOW_ANGLE_FLAG,
} from './draw-list.ts';
import {
  ENTRY_COMMAND,
  ENTRY_END,
  ENTRY_KEY,
  ENTRY_SIZE,
  ENTRY_START,
  getInlineCacheKey,
  INDIRECT,
  prepareInlineCache,
  writeInlineCacheEntry,
} from './inline-cache.ts';
import {
  EXTENDED_FLAG,
  InstanceData,
  POSE_LOD_SHIFT,
  POSE_MORPHS_FLAG,
  POSE_WEIGHT_SCALE,
  POSE_WEIGHT_SHIFT,
} from './instance-data.ts';
import { addSizeClasses, regroupSizeClasses } from './size-classes.ts';
import { sortBlendedInstances } from './sort-blended.ts';

export type BatchComponents = CpuPoseComponents & ComponentAccess<'Outfit' | 'Appearance'>;
type BatchResources = DrawListContext & Pick<WardrobeResources, 'instanceData' | 'cpuPoses' | 'animatedOutfits'>;

/** The sine of the elevation, 15°, from which a camera sees a character's origin at a low angle. */
const MIN_LOW_ANGLE_SINE = 0.26;

/** The output of `packPoseWords`: the `pose` and `nextPose` words. */
const poseWords = new Int32Array(2);

/**
 * Fills the view's batches with the characters in its `visibleIndices`, each at its entry of `lods`. A character whose
 * entry of `visible` is 0 is skipped. Both arrays are indexed by entity index.
 */
export function fillBatches(
  view: View,
  lods: Uint8Array,
  visible: Uint8Array | null,
  components: BatchComponents,
  resources: BatchResources,
  frameIndex: number,
): void {
  const { asset, instanceData, animatedOutfits } = resources;
  if (asset.hasPartStates) animateOutfits(view, components, resources);
  reserveInstanceData(instanceData, view, view.visibleCount + animatedOutfits.mirroredCount, frameIndex);
  prepareInlineCache(view, resources.drawLists, lods.length);
  do {
    clearBatches(view);
    writeInstances(view, lods, visible, components, resources, 0);
    if (animatedOutfits.mirroredCount > 0) writeInstances(view, lods, visible, components, resources, 1);
  } while (!regroupSizeClasses(asset, view));
  if (asset.shading.hasBlending && !view.isShadow) {
    sortBlendedInstances(view, asset, resources.rules.layerIndices, resources.instanceData.floats, frameIndex);
  }

  view.triangleCount = 0;
  for (let i = 0; i < view.batches.length; i++) {
    const batch = view.batches[i];
    if (batch.submesh && batch.instanceCount > 0) {
      batch.triangleCount = countTriangles(batch.submesh.meshes[batch.lod].groupEndOffsets, batch.visibleGroupMask);
    }
    view.triangleCount += batch.instanceCount * batch.triangleCount;
    shrinkIfIdle(batch, frameIndex);
  }
  view.version++;
  view.frameIndex = frameIndex;
}

/**
 * Reserves instance data for `instanceCount` instances of the view. The buffer is reset in each frame. Until then no range is
 * reused by another view, because a render in progress may still draw it.
 */
function reserveInstanceData(buffer: TextureBuffer, view: View, instanceCount: number, frameIndex: number): void {
  const texelCount = (instanceCount * (view.motion ? InstanceData.motionSize : InstanceData.extendedSize)) / 4;
  if (view.frameIndex === frameIndex && texelCount <= view.instanceDataCapacity) return;
  view.instanceDataCapacity = view.frameIndex === frameIndex ? Math.ceil(texelCount * 1.5) : texelCount;
  view.instanceDataAddress = reserveTexels(buffer, view.instanceDataCapacity);
}

function clearBatches(view: View): void {
  const { batches, characterCounts, countById } = view;
  for (let i = 0; i < batches.length; i++) {
    batches[i].instanceCount = 0;
    batches[i].visibleGroupMask = 0;
    batches[i].triangleCount = 0;
  }
  characterCounts.fill(0);
  countById.fill(0);
  view.instanceDataLength = 0;
}

/**
 * The crowd's hottest loop. It is one function so that every array stays in a local and no double is boxed.
 *
 * With `reverseWinding` 1, it appends a second instance for each character's mirrored parts, in the batches of the
 * opposite winding order.
 */
function writeInstances(
  view: View,
  lods: Uint8Array,
  visible: Uint8Array | null,
  components: BatchComponents,
  resources: BatchResources,
  reverseWinding: number,
): void {
  const { asset, drawLists, instanceData, animatedOutfits } = resources;
  const visibleIndices = reverseWinding ? animatedOutfits.mirroredIndices : view.visibleIndices;
  const visibleCount = reverseWinding ? animatedOutfits.mirroredCount : view.visibleCount;
  const unmirroredIds = asset.hasPartStates ? animatedOutfits.unmirroredIds : components.Outfit.id;
  const outfitIds = reverseWinding ? animatedOutfits.mirroredIds : unmirroredIds;
  const { inlineCache, batchById, countById, characterCounts } = view;
  const { position, quaternion, scale } = components.Transform;
  const { clip, time, fade, poseSource } = components.Animation;
  const appearanceHandles = components.Appearance.look;
  const { poseTexelCount } = asset.morphLayout;
  const { firstPoseWords, frameRates, nearestFrameDurations } = asset.clipTable;
  const { x: originX, y: originY, z: originZ } = view.origin;
  const { words, floats } = instanceData;
  const lodCount = characterCounts.length;
  const windingBit = reverseWinding & 1;
  const countIncrement = 1 - windingBit;
  const hasMotion = view.motion !== null;
  // All rays of an orthographic camera have the elevation of its view direction.
  const hasDepth = isPerspective(view.frusta, 0);
  const canBeLowAngle = !view.isShadow && (hasDepth || view.frusta[FrustumLayout.nearPlane + 1] > MIN_LOW_ANGLE_SINE);
  const minLowAngleY = canBeLowAngle ? (hasDepth ? 0 : -Infinity) : Infinity;
  const minSquaredSine = hasDepth ? MIN_LOW_ANGLE_SINE ** 2 : 0;
  // Bundlers emit module constants as `var`, which V8 would reload in each iteration.
  const Layout = InstanceData;
  const { clips: clipsSource } = PoseSource;
  let offset = (view.instanceDataAddress + view.instanceDataLength) * 4;

  for (let i = 0; i < visibleCount; i++) {
    const entityIndex = visibleIndices[i];
    const lod = lods[entityIndex];
    // The LOD is NO_LEVEL if the character was despawned after culling.
    if (lod >= lodCount || (visible !== null && visible[entityIndex] === 0)) continue;
    characterCounts[lod] += countIncrement;

    const clipIndex = clip[entityIndex] + 1;
    const clipTime = time[entityIndex];
    let pose: number;
    let nextPose = 0;
    if (
      clipTime <= nearestFrameDurations[clipIndex * lodCount + lod] &&
      fade[entityIndex] === 0 &&
      poseSource[entityIndex] === clipsSource &&
      clipTime >= 0
    ) {
      pose = (firstPoseWords[clipIndex] + ((clipTime * frameRates[clipIndex] + 0.5) | 0) * poseTexelCount) | 0;
    } else {
      packPoseWords(components, resources, entityIndex, lod);
      pose = poseWords[0];
      nextPose = poseWords[1];
    }

    const scaleY = scale[entityIndex * 3 + 1];
    const scaleZ = scale[entityIndex * 3 + 2];
    // A mirrored character is drawn in a space mirrored in X, for which three reverses the winding order.
    const mirror = (scale[entityIndex * 3] * scaleY * scaleZ < 0 ? 1 : 0) ^ windingBit;
    const sign = 1 - 2 * mirror;
    const scaleX = scale[entityIndex * 3] * sign;
    const q = entityIndex * 4;
    const x = position[entityIndex * 3] - originX;
    const y = position[entityIndex * 3 + 1] - originY;
    const z = position[entityIndex * 3 + 2] - originZ;
    floats[offset + Layout.position] = x * sign;
    floats[offset + Layout.position + 1] = y;
    floats[offset + Layout.position + 2] = z;
    words[offset + Layout.pose] = pose | (lod << POSE_LOD_SHIFT);
    words[offset + Layout.quaternion] = packSnorm2x16(quaternion[q], quaternion[q + 1] * sign);
    words[offset + Layout.quaternion + 1] = packSnorm2x16(quaternion[q + 2] * sign, quaternion[q + 3]);
    floats[offset + Layout.scaleY] = scaleY;
    words[offset + Layout.appearance] = appearanceHandles[entityIndex];
    let address = offset >> 2;
    if (nextPose === 0 && scaleX === scaleY && scaleZ === scaleY && !hasMotion) {
      offset += Layout.compactSize;
    } else {
      floats[offset + Layout.scale] = scaleX;
      floats[offset + Layout.scale + 1] = scaleY;
      floats[offset + Layout.scale + 2] = scaleZ;
      words[offset + Layout.nextPose] = nextPose;
      address |= EXTENDED_FLAG;
      if (hasMotion) words[offset + Layout.entityIndex] = entityIndex;
      offset += hasMotion ? Layout.motionSize : Layout.extendedSize;
    }

    const isLowAngle = y > minLowAngleY && y * y >= minSquaredSine * (x * x + y * y + z * z);
    const variant = isLowAngle ? lod | LOW_ANGLE_FLAG : lod;
    const entry = entityIndex * ENTRY_SIZE;
    if (inlineCache[entry + ENTRY_KEY] !== getInlineCacheKey(outfitIds[entityIndex], variant)) {
      writeInlineCacheEntry(inlineCache, entry, resources, outfitIds[entityIndex], variant);
    }
    const isInline = inlineCache[entry + ENTRY_COMMAND] !== INDIRECT;
    const commands = isInline ? inlineCache : drawLists.commands;
    const start = isInline ? entry + ENTRY_COMMAND : inlineCache[entry + ENTRY_START];
    const end = isInline ? entry + ENTRY_SIZE : inlineCache[entry + ENTRY_END];
    for (let command = start; command < end; command += COMMAND_SIZE) {
      const batchId = commands[command + COMMAND_DRAW_ID] * 2 + mirror;
      const geometry = commands[command + COMMAND_GEOMETRY];
      const batch = batchById[batchId] ?? addBatch(asset, view, batchId);
      const instanceOffset = batch.instanceCount * INSTANCE_SIZE;
      if (instanceOffset === batch.instances.length) resizeInstanceBuffer(batch);
      batch.instances[instanceOffset] = address;
      batch.instances[instanceOffset + 1] = geometry;
      batch.instanceCount++;
      countById[batchId]++;
      if (batch.submesh !== null) {
        batch.visibleGroupMask |= geometry;
      } else if (commands[command + COMMAND_TRIANGLE_COUNT] > batch.triangleCount) {
        batch.triangleCount = commands[command + COMMAND_TRIANGLE_COUNT] | 0;
      }
    }
  }
  view.instanceDataLength = (offset >> 2) - view.instanceDataAddress;
  markDirty(instanceData, view.instanceDataAddress, view.instanceDataLength);
}

const packSnorm2x16 = (low: number, high: number): number => ((low * 32767) & 0xffff) | ((high * 32767) << 16);

/** Sets `poseWords` by the cheapest `PoseMethod` that is precise enough at `lod`. */
function packPoseWords(
  components: BatchComponents,
  { asset, cpuPoses }: BatchResources,
  entityIndex: number,
  lod: number,
): void {
  const { Animation } = components;
  const { clip, fade, fromClip, poseSource, cpuPoseAddress } = Animation;
  const hasCpuPose = cpuPoseAddress[entityIndex] !== 0 || poseSource[entityIndex] !== PoseSource.clips;
  const method = hasCpuPose ? PoseMethod.cpu : choosePoseMethod(Animation, asset, entityIndex, lod);
  poseWords[1] = 0;
  if (method === PoseMethod.cpu) {
    poseWords[0] = ensureCpuPose(cpuPoses, components, asset, entityIndex) | POSE_MORPHS_FLAG;
    return;
  }
  const { firstPoseWords } = asset.clipTable;
  const { poseTexelCount } = asset.morphLayout;
  const clipIndex = clip[entityIndex] + 1;
  const frame = method === PoseMethod.frameBlend ? currentFrames.start : getNearestFrame(currentFrames);
  poseWords[0] = firstPoseWords[clipIndex] + frame * poseTexelCount;
  if (method === PoseMethod.frameBlend) {
    const nextAddress = (firstPoseWords[clipIndex] & ADDRESS_MASK) + currentFrames.end * poseTexelCount;
    poseWords[1] = nextAddress | ((currentFrames.weight * POSE_WEIGHT_SCALE) << POSE_WEIGHT_SHIFT);
  } else if (method === PoseMethod.clipBlend) {
    const outgoingPose = firstPoseWords[fromClip[entityIndex] + 1] + getNearestFrame(outgoingFrames) * poseTexelCount;
    poseWords[0] |= outgoingPose & POSE_MORPHS_FLAG;
    poseWords[1] = (outgoingPose & ADDRESS_MASK) | ((fade[entityIndex] * POSE_WEIGHT_SCALE) << POSE_WEIGHT_SHIFT);
  }
}

function addBatch(asset: CrowdAsset, view: View, batchId: number): Batch {
  const batch = createBatch(asset, batchId >> 1, (batchId & 1) === 1);
  view.batchById[batchId] = batch;
  view.batches.push(batch);
  if (!batch.submesh) addSizeClasses(asset, view, batch);
  return batch;
}
