import { concat, createSequence, gather } from '../mesh/arrays.ts';
import { createAttributeTransfer } from '../mesh/attribute-transfer.ts';
import type { SurfacePoints } from '../mesh/triangles.ts';
import type { LodMorphs } from '../types.ts';
import type { Correspondences } from './correspondences.ts';
import { type SimplifiedMesh, weldVertices } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Coincident vertices share their deltas if the cosine between their normals is at least this. */
const MIN_WEDGE_COSINE = 0.96;
/** Deltas vary more smoothly than colors, for which a triangle may have thousands of samples. */
const TARGET_SAMPLES_PER_TRIANGLE = 32;

/** The vertices that a simplified mesh is drawn with, which may split its own. */
export interface ShadedVertices {
  /** The simplified mesh's vertex for each. */
  meshVertices: Uint32Array;
  normals: Float32Array;
  /** One of them for each corner of the simplified mesh, or an index past the last for a triangle that is not drawn. */
  indices: Uint32Array;
}

/**
 * Fits the deltas of every morph target to the source's, or returns undefined if the part needs no such fit. A vertex
 * has moved away from its source vertex, whose delta would misplace it on a limb that rotates.
 */
export function fitMorphs(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  samples: Correspondences,
  vertices: ShadedVertices = { ...mesh, meshVertices: createSequence(mesh.sourceVertices.length) },
): LodMorphs | undefined {
  if (!source.morphs) return undefined;
  const { points, sourcePoints, areas } = thinSamples(samples);
  const { positionDeltas, normalDeltas, normalIndices } = source.morphs;
  const { positionRemap, weldedIndices } = weldVertices(source, mesh);
  const { wedgeIndices, wedgeVertices } = findWedges(
    gather(positionRemap, 1, vertices.meshVertices),
    normalDeltas && vertices.normals,
  );
  const wedgeCount = wedgeVertices.length;

  const transferPositions = createAttributeTransfer(
    { indices: weldedIndices, points },
    positionRemap.length,
    { indices: source.indices, points: sourcePoints },
    areas,
  );
  const fitPositions = (deltas: Float32Array) =>
    gather(transferPositions(gather(deltas, 3, mesh.sourceVertices), deltas), 3, wedgeVertices);

  const fitNormals = (allDeltas: Float32Array[]) => {
    // One more wedge takes the samples of the triangles that are not drawn.
    const transferNormals = createAttributeTransfer(
      { indices: vertices.indices.map((vertex) => wedgeIndices[vertex] ?? wedgeCount), points },
      wedgeCount + 1,
      { indices: normalIndices, points: sourcePoints },
      areas,
    );
    const sourceVertices = concat([gather(mesh.sourceVertices, 1, wedgeVertices), new Uint32Array(1)]);
    return allDeltas.map((deltas) => transferNormals(gather(deltas, 3, sourceVertices), deltas).subarray(0, -3));
  };

  const normals = normalDeltas && fitNormals(normalDeltas);
  return {
    deltaIndices: wedgeIndices,
    targets: positionDeltas.map((deltas, target) => ({
      positions: fitPositions(deltas),
      normals: normals?.[target] ?? null,
    })),
  };
}

/** Returns an evenly spaced subset of each triangle's samples. */
function thinSamples({ points, sourcePoints, areas, offsets }: Correspondences) {
  const samples: number[] = [];
  const sampleAreas: number[] = [];
  for (let t = 0; t < offsets.length - 1; t++) {
    // Odd, because consecutive samples are on opposite sides of the triangle.
    const stride = Math.floor((offsets[t + 1] - offsets[t]) / TARGET_SAMPLES_PER_TRIANGLE) | 1;
    for (let sample = offsets[t] + (stride >> 1); sample < offsets[t + 1]; sample += stride) {
      samples.push(sample);
      sampleAreas.push(areas[sample] * stride);
    }
  }
  const gatherPoints = ({ triangles, barycentrics }: SurfacePoints) => ({
    triangles: gather(triangles, 1, samples),
    barycentrics: gather(barycentrics, 3, samples),
  });
  return {
    points: gatherPoints(points),
    sourcePoints: gatherPoints(sourcePoints),
    areas: Float32Array.from(sampleAreas),
  };
}

/** Groups the vertices that have the same welded vertex and, unless `normals` is null, similar normals. */
function findWedges(weldedVertices: Uint32Array, normals: Float32Array | null) {
  const areSimilar = (a: number, b: number) =>
    !normals ||
    normals[a * 3] * normals[b * 3] +
      normals[a * 3 + 1] * normals[b * 3 + 1] +
      normals[a * 3 + 2] * normals[b * 3 + 2] >=
      MIN_WEDGE_COSINE;
  const firstVertices: number[] = [];
  const wedgesByWeldedVertex = new Map<number, number[]>();
  const wedgeIndices = weldedVertices.map((welded, vertex) => {
    const wedges = wedgesByWeldedVertex.getOrInsert(welded, []);
    const wedge = wedges.find((candidate) => areSimilar(firstVertices[candidate], vertex));
    if (wedge !== undefined) return wedge;
    wedges.push(firstVertices.length);
    return firstVertices.push(vertex) - 1;
  });
  return { wedgeIndices, wedgeVertices: gather(weldedVertices, 1, firstVertices) };
}

/** Returns the morphs of `vertices`, with only the deltas that they use. Those that `isReversed` get negated normals. */
export function gatherMorphs(
  { deltaIndices, targets }: LodMorphs,
  vertices: Uint32Array,
  isReversed: (index: number) => boolean = () => false,
): LodMorphs {
  const hasNormals = targets.some(({ normals }) => normals);
  // A key is twice the index of a delta, plus 1 if its normal is negated.
  const indexByKey = new Map<number, number>();
  const newIndices = vertices.map((vertex, i) =>
    indexByKey.getOrInsert(deltaIndices[vertex] * 2 + Number(hasNormals && isReversed(i)), indexByKey.size),
  );
  const keys = Uint32Array.from(indexByKey.keys());
  const usedDeltas = keys.map((key) => key >> 1);
  const gatherNormals = (normals: Float32Array) => {
    const result = gather(normals, 3, usedDeltas);
    for (let i = 0; i < result.length; i++) if (keys[Math.floor(i / 3)] & 1) result[i] = -result[i];
    return result;
  };
  return {
    deltaIndices: newIndices,
    targets: targets.map(({ positions, normals }) => ({
      positions: gather(positions, 3, usedDeltas),
      normals: normals && gatherNormals(normals),
    })),
  };
}
