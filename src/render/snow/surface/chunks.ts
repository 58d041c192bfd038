import { Box3, BufferAttribute, BufferGeometry, Sphere, Vector3 } from 'three';

const TRIANGLES_PER_CHUNK = 7000;
const MAX_GRID_SIZE = 8;

/** Splits an indexed geometry along an XZ grid, for frustum culling. The chunks share its attributes and one index. */
export function splitIntoChunks({ attributes, index }: BufferGeometry): BufferGeometry[] {
  const position = attributes.position as BufferAttribute;
  const indices = (index as BufferAttribute).array;
  const gridSize = Math.min(Math.round(Math.sqrt(indices.length / 3 / TRIANGLES_PER_CHUNK)) || 1, MAX_GRID_SIZE);
  const { min, max } = new Box3().setFromBufferAttribute(position);
  const getCell = (value: number, low: number, high: number) =>
    Math.min(Math.floor(((value - low) / (high - low)) * gridSize), gridSize - 1);

  const cells = Array.from({ length: gridSize ** 2 }, () => ({ bounds: new Box3(), triangleOffsets: [] as number[] }));
  const point = new Vector3();
  for (let offset = 0; offset < indices.length; offset += 3) {
    point.fromArray(position.array, indices[offset] * 3);
    const cell = cells[getCell(point.z, min.z, max.z) * gridSize + getCell(point.x, min.x, max.x)];
    cell.triangleOffsets.push(offset);
    for (let i = offset; i < offset + 3; i++)
      cell.bounds.expandByPoint(point.fromArray(position.array, indices[i] * 3));
  }

  const sortedIndex = new BufferAttribute(new Uint32Array(indices.length), 1);
  let indexCount = 0;
  return cells
    .filter(({ triangleOffsets }) => triangleOffsets.length > 0)
    .map(({ bounds, triangleOffsets }) => {
      const chunk = new BufferGeometry().setIndex(sortedIndex);
      chunk.setDrawRange(indexCount, triangleOffsets.length * 3);
      for (const offset of triangleOffsets) {
        for (let i = offset; i < offset + 3; i++) sortedIndex.array[indexCount++] = indices[i];
      }
      return Object.assign(chunk, { attributes, boundingSphere: bounds.getBoundingSphere(new Sphere()) });
    });
}
