import type { Mesh, SkinnedMesh } from 'three';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { readAttribute } from './attributes.ts';

/** Four influences per vertex, by descending weight. Weights sum to 1, and a zero weight repeats the first joint. */
export interface Skin {
  joints: Uint16Array;
  weights: Float32Array;
}

export const isSkinned = (mesh: Mesh): mesh is SkinnedMesh =>
  (mesh as SkinnedMesh).isSkinnedMesh === true &&
  (mesh as SkinnedMesh).skeleton !== undefined &&
  mesh.geometry.hasAttribute('skinIndex') &&
  mesh.geometry.hasAttribute('skinWeight');

/**
 * Reads the skin of `vertices`, with `joints` as indices into the mesh's influences. Adds the indices that have a
 * non-zero weight to `usedInfluences`. A rigid mesh has influence 0 at full weight.
 */
export async function readSkin(
  mesh: Mesh,
  vertices: Uint32Array,
  usedInfluences: Set<number>,
  slicer: TimeSlicer,
): Promise<Skin> {
  const readOrZero = (name: string) =>
    isSkinned(mesh)
      ? readAttribute(mesh.geometry.attributes[name], vertices, 4, slicer)
      : new Float32Array(vertices.length * 4);
  const joints = new Uint16Array(await readOrZero('skinIndex'));
  const weights = await readOrZero('skinWeight');
  await slicer.forEachChunk(vertices.length, (start, end) => {
    for (let offset = start * 4; offset < end * 4; offset += 4) {
      // Insertion sort. Negative and NaN weights become 0.
      let weightSum = 0;
      for (let i = offset; i < offset + 4; i++) {
        const weight = Math.max(weights[i] || 0, 0);
        const joint = joints[i];
        let j = i;
        for (; j > offset && weights[j - 1] < weight; j--) {
          weights[j] = weights[j - 1];
          joints[j] = joints[j - 1];
        }
        weights[j] = weight;
        joints[j] = joint;
        weightSum += weight;
      }
      if (weightSum === 0) weights[offset] = weightSum = 1;
      for (let i = offset; i < offset + 4; i++) {
        weights[i] /= weightSum;
        if (weights[i] > 0) usedInfluences.add(joints[i]);
        else joints[i] = joints[offset];
      }
    }
  });
  return { joints, weights };
}
