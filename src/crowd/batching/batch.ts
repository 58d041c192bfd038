import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { type CrowdAsset, getDrawIdsPerLod, SIZE_CLASS_COUNT, type Submesh } from '../asset.ts';

/**
 * Words per instance: the address of its instance data, then its geometry. That is a mask of visible triangle groups
 * at a per-part LOD, and the address of a list of quad runs at a merged LOD.
 */
export const INSTANCE_SIZE = 2;

/** The instances of one draw call in one view. */
export interface Batch {
  /** The draw id. */
  id: number;
  /** True if it holds mirrored characters, whose winding is reversed. Their instance data is mirrored in X. */
  mirrored: boolean;
  lod: number;
  /** Null at a merged LOD. */
  submesh: Submesh | null;
  shadingGroup: number;
  instanceCount: number;
  /** Replaced when it is resized. */
  instances: Uint32Array;
  /** At a per-part LOD: the union of the instances' visible triangle groups. */
  visibleGroupMask: number;
  /** Per instance, including degenerate triangles. */
  triangleCount: number;
  /** The last frame in which at least a quarter of `instances` was used. */
  lastBusyFrame: number;
  /** True if its instances are drawn back to front. The other fields below apply only then: see sort-blended.ts. */
  isBlended: boolean;
  /** The distance along the view direction at which three sorts the draw. */
  sortDepth: number;
  /** Batches of the same draw, of which the first `segmentCount` are in use. */
  segments: Batch[];
  segmentCount: number;
}

/** The batches that share the size classes of one merged draw. See size-classes.ts. */
export interface SizeClasses {
  /** The smallest class's index in `View.batchById`. The others follow with a stride of 2. */
  firstId: number;
  /** In order of decreasing triangle count. */
  batches: Batch[];
}

const MIN_CAPACITY = 32;
/** An instance buffer of up to this many instances is never shrunk. */
const MAX_RETAINED_CAPACITY = 1024;
const SHRINK_DELAY_FRAMES = 600;

export function createBatch(asset: CrowdAsset, id: number, mirrored: boolean): Batch {
  const lod = Math.floor(id / getDrawIdsPerLod(asset));
  const index = id % getDrawIdsPerLod(asset);
  const submesh = lod < asset.firstMergedLod ? asset.submeshes[index] : null;
  const shadingGroup = submesh ? submesh.shadingGroup : Math.floor(index / SIZE_CLASS_COUNT);
  return {
    id,
    mirrored,
    lod,
    submesh,
    shadingGroup,
    instanceCount: 0,
    instances: new Uint32Array(MIN_CAPACITY * INSTANCE_SIZE),
    visibleGroupMask: 0,
    triangleCount: 0,
    lastBusyFrame: 0,
    isBlended: submesh
      ? asset.shading.isTransparent[submesh.source.materialIndex]
      : asset.shading.groups[shadingGroup].isBlended,
    sortDepth: DOUBLE_ZERO,
    segments: [],
    segmentCount: 0,
  };
}

/** Sets the capacity of `instances` to 1.5 times `instanceCount`. */
export function resizeInstanceBuffer(batch: Batch): void {
  const instances = new Uint32Array(Math.max(MIN_CAPACITY, Math.ceil(batch.instanceCount * 1.5)) * INSTANCE_SIZE);
  instances.set(batch.instances.subarray(0, batch.instanceCount * INSTANCE_SIZE));
  batch.instances = instances;
}

/** Without shrinking, a camera that passes a crowd would leave capacity for all of it at every LOD. */
export function shrinkIfIdle(batch: Batch, frameIndex: number): void {
  if (batch.instances.length <= Math.max(MAX_RETAINED_CAPACITY, batch.instanceCount * 4) * INSTANCE_SIZE) {
    batch.lastBusyFrame = frameIndex;
  } else if (frameIndex - batch.lastBusyFrame > SHRINK_DELAY_FRAMES) {
    resizeInstanceBuffer(batch);
  }
}
