import type { BufferAttribute, InterleavedBufferAttribute } from 'three';
import type { TimeSlicer } from '../../utils/time-slicer.ts';

export type Attribute = BufferAttribute | InterleavedBufferAttribute;

/**
 * Reads `itemSize` components for each of `vertices`, denormalized as a shader receives them. Components that the
 * attribute lacks are `defaultValue`.
 */
export async function readAttribute(
  attribute: Attribute,
  vertices: Uint32Array,
  itemSize: number,
  slicer: TimeSlicer,
  defaultValue = 0,
): Promise<Float32Array> {
  const values = new Float32Array(vertices.length * itemSize).fill(defaultValue);
  const { array, itemSize: stride } = attribute;
  const componentCount = Math.min(itemSize, stride);
  const isPackedFloat32 = array instanceof Float32Array && !('data' in attribute);
  await slicer.forEachChunk(vertices.length, (start, end) => {
    for (let i = start; i < end; i++) {
      const vertex = vertices[i];
      const offset = i * itemSize;
      if (isPackedFloat32) {
        for (let j = 0; j < componentCount; j++) values[offset + j] = array[vertex * stride + j];
        continue;
      }
      // These getters decode half floats, and `getComponent` does not.
      values[offset] = attribute.getX(vertex);
      if (componentCount > 1) values[offset + 1] = attribute.getY(vertex);
      if (componentCount > 2) values[offset + 2] = attribute.getZ(vertex);
      if (componentCount > 3) values[offset + 3] = attribute.getW(vertex);
      for (let j = 4; j < componentCount; j++) values[offset + j] = attribute.getComponent(vertex, j);
    }
  });
  return values;
}
