import { getTrianglePrimitive } from '../mesh/part-mesh.ts';
import { hasInfluence, interpolateSkin } from '../mesh/skin.ts';
import { computeVertexNormals, interpolateAttribute, normalizeVectors } from '../mesh/triangles.ts';
import type { PointPairs } from './correspondences.ts';
import { type SimplifiedMesh, weldVertices } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

const ITERATION_COUNT = 3;

/**
 * Adjusts a 3D vertex attribute in place toward the least-squares fit of `targets`, which has one value per pair. Each
 * Jacobi iteration adds the weighted mean residual of a vertex's samples.
 */
export function fitAttribute(
  values: Float32Array,
  indices: Uint32Array,
  { points, areas }: PointPairs,
  targets: Float32Array,
): void {
  const { triangles, barycentrics } = points;
  const residualSums = new Float32Array(values.length);
  const weightSums = new Float32Array(values.length / 3);
  for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
    residualSums.fill(0);
    weightSums.fill(0);
    for (let i = 0; i < triangles.length; i++) {
      const a = indices[triangles[i] * 3];
      const b = indices[triangles[i] * 3 + 1];
      const c = indices[triangles[i] * 3 + 2];
      const wa = barycentrics[i * 3];
      const wb = barycentrics[i * 3 + 1];
      const wc = barycentrics[i * 3 + 2];
      weightSums[a] += wa * areas[i];
      weightSums[b] += wb * areas[i];
      weightSums[c] += wc * areas[i];
      for (let k = 0; k < 3; k++) {
        const value = wa * values[a * 3 + k] + wb * values[b * 3 + k] + wc * values[c * 3 + k];
        const residual = (targets[i * 3 + k] - value) * areas[i];
        residualSums[a * 3 + k] += wa * residual;
        residualSums[b * 3 + k] += wb * residual;
        residualSums[c * 3 + k] += wc * residual;
      }
    }
    for (let i = 0; i < values.length; i++) values[i] += residualSums[i] / (weightSums[Math.floor(i / 3)] || 1);
  }
}

/** Moves the vertices so that the surface passes through the source's, instead of being inscribed in it. */
export function fitPositions(source: SourceMesh, mesh: SimplifiedMesh, pairs: PointPairs): void {
  const { positionRemap, weldedIndices } = weldVertices(source, mesh);
  const { positions } = mesh;
  fitAttribute(positions, weldedIndices, pairs, pairs.sourcePositions);
  for (let i = 0; i < positions.length; i++) positions[i] = positions[positionRemap[Math.floor(i / 3)] * 3 + (i % 3)];
}

/** Fits `normals` in place to the source's. `indices` maps each corner of the sampled mesh to one of `normals`. */
export function fitNormals(source: SourceMesh, normals: Float32Array, indices: Uint32Array, pairs: PointPairs): void {
  const targets = normalizeVectors(interpolateAttribute(source.normals, 3, source.indices, pairs.sourcePoints));
  if (source.primitives.some(({ flatShaded }) => flatShaded)) {
    const faceNormals = source.morphs?.faceNormals ?? source.faces.normals;
    pairs.sourcePoints.triangles.forEach((t, i) => {
      if (getTrianglePrimitive(source, t).flatShaded) targets.set(faceNormals.subarray(t * 3, t * 3 + 3), i * 3);
    });
  }
  fitAttribute(normals, indices, pairs, targets);
  normalizeVectors(normals);
}

/**
 * Gives each vertex the skin weights of the closest source point. A vertex keeps its weights if that point's dominant
 * joint does not already influence it, because the point is then on another limb.
 */
export function resampleSkin(source: SourceMesh, mesh: SimplifiedMesh, error: number): void {
  const { positions, joints, weights } = mesh;
  const { positionRemap, weldedIndices } = weldVertices(source, mesh);
  const normals = computeVertexNormals({ positions, indices: weldedIndices });
  const resampled = interpolateSkin(source, source.bvh.findClosestPoints(positions, normals, { normalPenalty: error }));
  positionRemap.forEach((welded, vertex) => {
    const isSameLimb = hasInfluence(mesh, welded, resampled.joints[welded * 4]);
    const skin = isSameLimb && welded === vertex ? resampled : mesh;
    for (let k = 0; k < 4; k++) {
      joints[vertex * 4 + k] = skin.joints[welded * 4 + k];
      weights[vertex * 4 + k] = skin.weights[welded * 4 + k];
    }
  });
}
