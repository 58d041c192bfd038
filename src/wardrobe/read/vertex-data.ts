/** Reads the vertex attributes that depend on the coordinate space, and transforms them to model space. */
import { type BufferGeometry, Matrix3, type Matrix4, Triangle, Vector3 } from 'three';
import type { MorphTarget } from '../../bake/types.ts';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { type Attribute, readAttribute } from './attributes.ts';
import type { CompactTriangles } from './triangles.ts';

export interface VertexSource extends CompactTriangles {
  partName: string;
  geometry: BufferGeometry;
  meshToModel: Matrix4;
  /** The morph weights of the rest pose, indexed like the geometry's morph attributes. */
  restWeights: readonly number[];
}

export interface VertexData {
  positions: Float32Array;
  normals: Float32Array;
  tangents: Float32Array | null;
  /** Indexed like the geometry's morph attributes. */
  morphTargets: MorphTarget[];
}

const vector = new Vector3();

/** Multiplies the first three components of each item by `matrix`, in place. */
function transformVectors(array: Float32Array, itemSize: number, matrix: Matrix3, slicer: TimeSlicer): Promise<void> {
  return slicer.forEachChunk(array.length / itemSize, (start, end) => {
    for (let offset = start * itemSize; offset < end * itemSize; offset += itemSize)
      vector.fromArray(array, offset).applyMatrix3(matrix).toArray(array, offset);
  });
}

async function addScaledArray(target: Float32Array, term: Float32Array, factor: number, slicer: TimeSlicer) {
  if (factor === 0) return;
  await slicer.forEachChunk(target.length, (start, end) => {
    for (let i = start; i < end; i++) target[i] += term[i] * factor;
  });
}

/** Computes area-weighted vertex normals, without normalizing them. */
async function computeNormals(positions: Float32Array, indices: Uint32Array, slicer: TimeSlicer) {
  const normals = new Float32Array(positions.length);
  const { a, b, c } = new Triangle();
  await slicer.forEachChunk(indices.length / 3, (start, end) => {
    for (let offset = start * 3; offset < end * 3; offset += 3) {
      a.fromArray(positions, indices[offset] * 3);
      b.fromArray(positions, indices[offset + 1] * 3).sub(a);
      c.fromArray(positions, indices[offset + 2] * 3).sub(a);
      const faceNormal = b.cross(c);
      for (let i = offset; i < offset + 3; i++) {
        const normalOffset = indices[i] * 3;
        vector.fromArray(normals, normalOffset).add(faceNormal).toArray(normals, normalOffset);
      }
    }
  });
  return normals;
}

/** Reads positions or normals with the rest weights applied, and their morph deltas. Multiplies both by `matrix`. */
async function readMorphedAttribute(
  { geometry, vertices, restWeights }: VertexSource,
  name: 'position' | 'normal',
  matrix: Matrix3,
  slicer: TimeSlicer,
): Promise<{ values: Float32Array; deltas: Float32Array[] }> {
  const values = await readAttribute(geometry.attributes[name], vertices, 3, slicer);
  const deltas: Float32Array[] = [];
  for (const morphAttribute of geometry.morphAttributes[name] ?? []) {
    const delta = await readAttribute(morphAttribute, vertices, 3, slicer);
    if (!geometry.morphTargetsRelative) await addScaledArray(delta, values, -1, slicer);
    deltas.push(delta);
  }
  for (const [i, delta] of deltas.entries()) await addScaledArray(values, delta, restWeights[i] ?? 0, slicer);
  for (const array of [values, ...deltas]) await transformVectors(array, 3, matrix, slicer);
  return { values, deltas };
}

async function readTangents({ vertices, meshToModel }: VertexSource, attribute: Attribute, slicer: TimeSlicer) {
  const tangents = await readAttribute(attribute, vertices, 4, slicer, 1);
  const tangentMatrix = new Matrix3().setFromMatrix4(meshToModel).multiplyScalar(1 / meshToModel.getMaxScaleOnAxis());
  await transformVectors(tangents, 4, tangentMatrix, slicer);
  return tangents;
}

export async function readVertexData(source: VertexSource, slicer: TimeSlicer): Promise<VertexData> {
  const { partName, geometry, vertices, indices, meshToModel } = source;
  const { attributes } = geometry;
  const position = await readMorphedAttribute(source, 'position', new Matrix3().setFromMatrix4(meshToModel), slicer);
  // The scale is removed, so that normal deltas stay relative to a unit normal.
  const normalMatrix = new Matrix3().getNormalMatrix(meshToModel);
  normalMatrix.multiplyScalar(1 / vector.fromArray(normalMatrix.elements).length());
  const normal = attributes.normal
    ? await readMorphedAttribute(source, 'normal', normalMatrix, slicer)
    : { values: await computeNormals(position.values, indices, slicer), deltas: [] };

  const translation = new Vector3().setFromMatrixPosition(meshToModel);
  await slicer.forEachChunk(vertices.length, (start, end) => {
    for (let offset = start * 3; offset < end * 3; offset += 3) {
      vector.fromArray(position.values, offset).add(translation).toArray(position.values, offset);
      if (!Number.isFinite(vector.lengthSq()))
        throw new Error(`Parka: part "${partName}" has a vertex that is not finite, at index ${vertices[offset / 3]}.`);
      const length = vector.fromArray(normal.values, offset).length();
      (length > 0 ? vector.divideScalar(length) : vector.set(0, 1, 0)).toArray(normal.values, offset);
    }
  });
  return {
    positions: position.values,
    normals: normal.values,
    tangents: attributes.tangent ? await readTangents(source, attributes.tangent, slicer) : null,
    morphTargets: position.deltas.map((positions, i) => ({ positions, normals: normal.deltas[i] ?? null })),
  };
}
