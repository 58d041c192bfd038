import {
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type Material,
  type Mesh,
  StreamDrawUsage,
} from 'three';
import { addQuads, createInternalMesh } from './meshes.ts';

/** The size in floats of each instance attribute, in interleaved order. */
export type InstanceLayout = Readonly<Record<string, number>>;

/** Instanced quads whose attributes are streamed from the CPU. */
export class InstanceBatch {
  readonly geometry = new InstancedBufferGeometry();
  readonly mesh: Mesh;
  readonly data: Float32Array;
  /** Floats per instance. */
  readonly stride: number;
  readonly capacity: number;
  instanceCount = 0;
  private readonly buffer: InstancedInterleavedBuffer;
  /** Reused, because `addUpdateRange` allocates. */
  private readonly updateRange = { start: 0, count: 0 };

  constructor(material: Material, layout: InstanceLayout, capacity: number, quadsPerInstance: number) {
    this.stride = Object.values(layout).reduce((sum, size) => sum + size);
    this.capacity = capacity;
    this.data = new Float32Array(capacity * this.stride);
    this.buffer = new InstancedInterleavedBuffer(this.data, this.stride).setUsage(StreamDrawUsage);
    let offset = 0;
    for (const [name, size] of Object.entries(layout)) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(this.buffer, size, offset));
      offset += size;
    }
    this.mesh = createInternalMesh(addQuads(this.geometry, quadsPerInstance), material);
    this.upload();
  }

  /** Schedules the upload of the first `instanceCount` instances, and hides the mesh if there are none. */
  upload(): void {
    this.geometry.instanceCount = this.instanceCount;
    this.mesh.visible = this.instanceCount > 0;
    if (this.instanceCount === 0) return;
    this.updateRange.count = this.instanceCount * this.stride;
    this.buffer.updateRanges[0] = this.updateRange;
    this.buffer.needsUpdate = true;
  }

  dispose(): void {
    this.geometry.dispose();
  }
}
