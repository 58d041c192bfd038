/** The baseline that LODs are compared with: each mesh simplified separately, by meshoptimizer with default options. */
import { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import { BufferAttribute, BufferGeometry } from 'three';
import { mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Renderable } from './offscreen-renderer.ts';
import type { ReferenceModel } from './reference-model.ts';

/** The fractions of the source's triangles at which the baseline is measured, in increasing order. */
export const BASELINE_RATIOS = [0.002, 0.006, 0.015, 0.03, 0.05, 0.08, 0.12, 0.18, 0.25, 0.35, 0.5, 0.7, 1];
/** Relative to the mesh's extent, so only the target ratio stops the simplifier. */
const UNBOUNDED_ERROR = 1;

/** Returns a memoized function that gives the model at a ratio of its triangles. A ratio of 1 is the source itself. */
export async function createBaselineLods({ scene, meshes }: ReferenceModel): Promise<(ratio: number) => Renderable> {
  await MeshoptSimplifier.ready;
  const sourceGeometries = meshes.map(({ geometry }) => geometry);
  const indexedGeometries = sourceGeometries.map((geometry) => (geometry.index ? geometry : mergeVertices(geometry)));
  const cache = new Map([[1, sourceGeometries]]);
  return (ratio) => {
    const geometries = cache.getOrInsertComputed(ratio, () =>
      indexedGeometries.map((geometry) => simplifyGeometry(geometry, ratio)),
    );
    return {
      scene,
      prepare() {
        for (const [i, mesh] of meshes.entries()) mesh.geometry = geometries[i];
      },
    };
  };
}

/** Returns a geometry that shares the attributes of `source`, with `ratio` of the triangles of each group. */
function simplifyGeometry(source: BufferGeometry, ratio: number): BufferGeometry {
  const { attributes, morphAttributes, morphTargetsRelative } = source;
  const { position } = attributes;
  const positions = new Float32Array(position.count * 3).map((_, i) => position.getComponent(Math.floor(i / 3), i % 3));
  const sourceIndices = new Uint32Array((source.index as BufferAttribute).array);
  const groups = source.groups.length ? source.groups : [{ start: 0, count: Infinity, materialIndex: 0 }];
  const geometry = Object.assign(new BufferGeometry(), { attributes, morphAttributes, morphTargetsRelative });
  const indices: number[] = [];
  for (const { start, count, materialIndex } of groups) {
    const groupIndices = sourceIndices.subarray(start, start + count);
    const targetIndexCount = Math.floor((groupIndices.length / 3) * ratio) * 3;
    const [simplified] = MeshoptSimplifier.simplify(groupIndices, positions, 3, targetIndexCount, UNBOUNDED_ERROR);
    geometry.addGroup(indices.length, simplified.length, materialIndex);
    for (const vertex of simplified) indices.push(vertex);
  }
  return geometry.setIndex(new BufferAttribute(new Uint32Array(indices), 1));
}
