import {
  Box3,
  BufferAttribute,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  Mesh,
  Sphere,
} from 'three';
import { type Batch, INSTANCE_SIZE } from '../../crowd/batching/batch.ts';
import { InstanceData } from '../../crowd/batching/instance-data.ts';
import { FrustumLayout } from '../../crowd/lod/frustum.ts';
import { getGroupStart } from '../../crowd/outfit/outfit-rules.ts';
import { ADDRESS_MASK, type TextureBuffer, WORDS_PER_TEXEL } from '../../crowd/texture-buffer.ts';
import { internalMeshes } from '../../utils/internal-meshes.ts';
import type { VertexAttributes } from './part-attributes.ts';
import { ATTRIBUTE_NAMES, QUAD_INDICES } from './vertex-formats.ts';

/** For each layer, a draw's sort position moves this fraction of the way to the camera. */
const SORT_BIAS_PER_LAYER = 1e-4;
/** WebGL 2 reserves the largest index for primitive restart. */
const UINT16_RESTART_INDEX = 0xffff;

/** Draws one batch of one view. */
export class BatchMesh extends Mesh<InstancedBufferGeometry> {
  readonly #batch: Batch;
  /** The meshes of other views use these too. */
  readonly #sharedAttributes: VertexAttributes;
  #instanceBuffer: InstancedInterleavedBuffer | null = null;
  /** The triangle groups that the index buffer holds. */
  #indexedGroupMask = 0;

  constructor(batch: Batch, sharedAttributes: VertexAttributes) {
    super(new InstancedBufferGeometry());
    this.#batch = batch;
    this.#sharedAttributes = sharedAttributes;
    this.geometry.boundingSphere = new Sphere();
    // Empty, or `Box3.setFromObject` would find a character at the camera's position.
    this.geometry.boundingBox = new Box3();
    this.frustumCulled = false;
    this.matrixAutoUpdate = false;
    this.matrixWorldAutoUpdate = false;
    internalMeshes.add(this);
  }

  /** Makes the next render upload the batch's instances. `frusta` are those of its view. */
  syncBatch(instanceData: TextureBuffer, frusta: Float64Array, layerIndex: number): void {
    const batch = this.#batch;
    const { geometry } = this;
    const reusable = this.#hasIndexCapacity() ? this.#instanceBuffer : null;
    const instanceBuffer = reusable?.array === batch.instances ? reusable : this.#reallocateBuffers();
    // The buffer is small, so all of it is uploaded: three allocates for each update range.
    instanceBuffer.needsUpdate = true;
    if (batch.visibleGroupMask !== this.#indexedGroupMask) this.#indexVisibleGroups();
    geometry.instanceCount = batch.instanceCount;
    geometry.drawRange.count = batch.triangleCount * 3;

    // three sorts draws by the depth of the bounding sphere's center.
    const { center } = geometry.boundingSphere as Sphere;
    if (batch.isBlended) {
      center.fromArray(frusta, FrustumLayout.nearPlane).multiplyScalar(batch.sortDepth);
      if (batch.mirrored) center.x = -center.x;
    } else {
      // The first instance represents the batch. three draws transmissive parts back to front, so outer ones last.
      const offset = (batch.instances[0] & ADDRESS_MASK) * WORDS_PER_TEXEL + InstanceData.position;
      center.fromArray(instanceData.floats, offset).multiplyScalar(1 - layerIndex * SORT_BIAS_PER_LAYER);
    }
  }

  /** Frees its GPU buffers, the shared ones only if `includeShared`. It can be drawn again after `syncBatch`. */
  freeBuffers(includeShared: boolean): void {
    if (!includeShared) for (const name in this.#sharedAttributes) this.geometry.deleteAttribute(name);
    this.geometry.dispose();
    this.#instanceBuffer = null;
  }

  override raycast(): void {}

  /** Frees the index buffer and the previous instance buffer, before the next replaces it. */
  protected retireBuffers(_previous: InstancedInterleavedBuffer | null, _next: InstancedInterleavedBuffer): void {
    this.freeBuffers(false);
  }

  #hasIndexCapacity(): boolean {
    return this.#batch.triangleCount * 3 <= (this.geometry.index?.count ?? 0);
  }

  /** A GPU buffer cannot be resized, so a reallocated instance array or a longer outfit needs new ones. */
  #reallocateBuffers(): InstancedInterleavedBuffer {
    const { geometry } = this;
    const instanceBuffer = new InstancedInterleavedBuffer(this.#batch.instances, INSTANCE_SIZE);
    instanceBuffer.setUsage(DynamicDrawUsage);
    this.retireBuffers(this.#instanceBuffer, instanceBuffer);
    for (const name in this.#sharedAttributes) geometry.setAttribute(name, this.#sharedAttributes[name]);
    geometry.setAttribute(ATTRIBUTE_NAMES.instance, new InterleavedBufferAttribute(instanceBuffer, INSTANCE_SIZE, 0));
    if (!this.#hasIndexCapacity()) geometry.setIndex(createIndexAttribute(this.#batch));
    this.#instanceBuffer = instanceBuffer;
    return instanceBuffer;
  }

  /** Fills a per-part draw's index buffer with the triangle groups that at least one instance shows. */
  #indexVisibleGroups(): void {
    const { submesh, lod, visibleGroupMask } = this.#batch;
    const { index } = this.geometry;
    this.#indexedGroupMask = visibleGroupMask;
    if (!submesh || !index) return;
    const { indices, groupEndOffsets } = submesh.meshes[lod];
    const { array } = index;
    let indexCount = 0;
    for (let group = 0; group < groupEndOffsets.length; group++) {
      if (((visibleGroupMask >> group) & 1) === 0) continue;
      for (let i = getGroupStart(groupEndOffsets, group) * 3; i < groupEndOffsets[group] * 3; i++) {
        array[indexCount++] = indices[i];
      }
    }
    index.needsUpdate = true;
  }
}

/** For a per-part draw, capacity for all of the submesh's triangles. For a merged draw, the indices of its quads. */
function createIndexAttribute({ submesh, lod, triangleCount }: Batch): BufferAttribute {
  if (submesh) {
    const { sourceVertices, indices } = submesh.meshes[lod];
    return new BufferAttribute(createIndexArray(sourceVertices.length, indices.length), 1);
  }
  // Twice the quads that are needed now, so that a longer outfit seldom reallocates.
  const quadCount = triangleCount;
  const indices = createIndexArray(quadCount * 4, quadCount * 6);
  for (let i = 0; i < indices.length; i++) indices[i] = Math.floor(i / 6) * 4 + QUAD_INDICES[i % 6];
  return new BufferAttribute(indices, 1);
}

function createIndexArray(vertexCount: number, indexCount: number): Uint16Array | Uint32Array {
  return vertexCount < UINT16_RESTART_INDEX ? new Uint16Array(indexCount) : new Uint32Array(indexCount);
}
