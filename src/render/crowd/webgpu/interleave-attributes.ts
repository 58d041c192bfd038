import { type BufferAttribute, InterleavedBuffer, InterleavedBufferAttribute } from 'three';
import type { VertexAttributes } from '../part-attributes.ts';

/** WebGPU's default `maxBufferSize`, in bytes. */
const MAX_BUFFER_SIZE = 2 ** 28;

type NamedAttribute = [name: string, attribute: BufferAttribute];

/**
 * Interleaves attributes into one buffer for each array type, because WebGPU's default `maxVertexBuffers` is 8.
 * A buffer that would exceed `maxBufferSize` bytes is split. No attribute may be interleaved already.
 */
export function interleaveAttributes(attributes: VertexAttributes, maxBufferSize = MAX_BUFFER_SIZE): VertexAttributes {
  const groups: NamedAttribute[][] = [];
  for (const entry of Object.entries(attributes) as NamedAttribute[]) {
    const { array } = entry[1];
    const group = groups.find(
      (members) =>
        members[0][1].array.constructor === array.constructor &&
        members.reduce((size, [, member]) => size + member.array.byteLength, array.byteLength) <= maxBufferSize,
    );
    if (group) group.push(entry);
    else groups.push([entry]);
  }
  return Object.assign({}, ...groups.map(interleaveGroup));
}

function interleaveGroup(members: NamedAttribute[]): VertexAttributes {
  const [[, { count, gpuType, array: firstArray }]] = members;
  const stride = members.reduce((sum, [, { itemSize }]) => sum + itemSize, 0);
  const interleavedArray = new (firstArray.constructor as Float32ArrayConstructor)(count * stride);
  const buffer = Object.assign(new InterleavedBuffer(interleavedArray, stride), { gpuType });
  const interleaved: VertexAttributes = {};
  let offset = 0;
  for (const [name, { array, itemSize, normalized }] of members) {
    for (let i = 0; i < array.length; i++) {
      interleavedArray[Math.floor(i / itemSize) * stride + offset + (i % itemSize)] = array[i];
    }
    interleaved[name] = Object.assign(new InterleavedBufferAttribute(buffer, itemSize, offset, normalized), {
      gpuType,
    });
    offset += itemSize;
  }
  return interleaved;
}
