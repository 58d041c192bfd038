import { Vector3 } from 'three';
import { type CrowdAsset, getDrawId } from './asset.ts';
import type { Batch, SizeClasses } from './batching/batch.ts';
import { FrustumLayout, type ViewFrusta } from './lod/frustum.ts';

/** The instance data of a view's previous render, for motion vectors. */
export interface MotionHistory {
  /** By entity index: the `previous` block of `InstanceData`, with a render number in place of `entityIndex`. */
  words: Uint32Array;
  /** The number of the previous render, from 1. */
  renderNumber: number;
  origin: Vector3;
}

/** The culling results, LODs and batches of one camera or one shadow map. */
export interface View extends ViewFrusta {
  isShadow: boolean;

  /** The entity indices of the characters in the frusta, and their effective heights on screen in pixels. */
  visibleIndices: Uint32Array;
  screenHeights: Float32Array;
  visibleCount: number;
  /** By entity index: the last selected LOD. Empty for the two views whose LODs are stored in `LODState`. */
  lods: Uint8Array;

  /** By entity index: the last draw list. See batching/inline-cache.ts. */
  inlineCache: Uint32Array;
  drawListVersion: number;
  /** The view's range of the instance data buffer, in texels. */
  instanceDataAddress: number;
  instanceDataCapacity: number;
  instanceDataLength: number;
  /** Indexed by twice the draw id, plus 1 for mirrored characters. */
  batchById: (Batch | undefined)[];
  /** At the same indices: the instance counts of the last fill. */
  countById: Uint32Array;
  sizeClasses: SizeClasses[];
  /** Every batch that the view has used, including those that are now empty. */
  batches: Batch[];
  /** By LOD. */
  characterCounts: Uint32Array;
  triangleCount: number;

  /** Incremented by each fill of the batches. */
  version: number;
  /** The frame of the last fill. */
  frameIndex: number;
  /** For a shadow map: the camera view that its LODs were selected for, and that view's version at the time. */
  cameraView: View | null;
  cameraViewVersion: number;
  /** Null until a render writes motion vectors. */
  motion: MotionHistory | null;
}

export function createView(asset: CrowdAsset, isShadow: boolean): View {
  const lodCount = asset.data.lods.length;
  const batchIdCount = getDrawId(asset, lodCount, 0) * 2;
  return {
    isShadow,
    frusta: new Float64Array(FrustumLayout.stride),
    origin: new Vector3(),
    height: 0,
    visibleIndices: new Uint32Array(0),
    screenHeights: new Float32Array(0),
    visibleCount: 0,
    lods: new Uint8Array(0),
    inlineCache: new Uint32Array(0),
    drawListVersion: 0,
    instanceDataAddress: 0,
    instanceDataCapacity: 0,
    instanceDataLength: 0,
    batchById: new Array(batchIdCount).fill(undefined),
    countById: new Uint32Array(batchIdCount),
    sizeClasses: [],
    batches: [],
    characterCounts: new Uint32Array(lodCount),
    triangleCount: 0,
    version: 0,
    frameIndex: -1,
    cameraView: null,
    cameraViewVersion: 0,
    motion: null,
  };
}
