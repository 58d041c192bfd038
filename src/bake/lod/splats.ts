import type { Cells } from '../atlas/cells.ts';
import { concat, encodeUnorm16, gather } from '../mesh/arrays.ts';
import { computeBounds, interpolateAttribute } from '../mesh/triangles.ts';
import type { Splats, SplatUvs } from '../types.ts';
import { type Correspondences, concatPoints, findCorrespondences } from './correspondences.ts';
import { projectOntoOverlays } from './overlays.ts';
import { interpolateUvSet } from './secondary-uvs.ts';
import type { SimplifiedMesh } from './simplified-mesh.ts';
import { estimateUvDensity, type SourceMesh } from './source-mesh.ts';

/** Millimeters of surface that one splat averages. A wider filter would sample the gutters of the source texture. */
const SPLAT_FOOTPRINT = 8;
/** At a lower density, some texels would receive no splat. */
const MIN_SPLATS_PER_TEXEL = 0.7;

/** The mapping of a simplified mesh to its atlas patch. */
export interface PatchMapping {
  cells: Cells;
  /** In texels. The last is the dummy vertex, which skipped triangles reference. */
  uvs: Float32Array;
  /** Index into `uvs` for each corner of the mesh. */
  indices: Uint32Array;
}

/** Converts the samples of `mesh` to splats, one batch per primitive. `error` is the LOD's, in world units. */
export function createSplats(
  source: SourceMesh,
  mesh: SimplifiedMesh,
  mapping: PatchMapping,
  samples: Correspondences,
  error: number,
): Splats[] {
  const extraSamples = findCorrespondences(source, mesh, countExtraSamples(mapping, samples.offsets), error);
  const points = concatPoints(samples.points, extraSamples.points);
  const visiblePoints = concatPoints(samples.sourcePoints, extraSamples.sourcePoints);
  projectOntoOverlays(source, concat([samples.positions, extraSamples.positions]), visiblePoints, error);
  const patchUvs = interpolateAttribute(mapping.uvs, 2, mapping.indices, points);

  // Source attributes come from the visible source point or, without resampling, from the simplified triangle's vertices.
  const [sourceIndices, sourcePoints] = source.isStepEnabled('resample')
    ? [source.indices, visiblePoints]
    : [gather(mesh.sourceVertices, 1, mesh.indices), points];
  const sourceUvs = interpolateAttribute(source.uvs, 2, sourceIndices, sourcePoints);
  const vertexColors = concatVertexColors(source);
  const colors = vertexColors && interpolateAttribute(vertexColors, 4, sourceIndices, sourcePoints);

  const dummyVertex = mapping.uvs.length / 2 - 1;
  const samplesByPrimitive = source.primitives.map((): number[] => []);
  points.triangles.forEach((t, sample) => {
    const isRedundant = source.hasUniformColor && points.triangles[sample - 1] === t;
    if (isRedundant || mapping.indices[t * 3] === dummyVertex) return;
    samplesByPrimitive[source.vertexPrimitives[sourceIndices[sourcePoints.triangles[sample] * 3]]].push(sample);
  });

  return samplesByPrimitive.flatMap((batch, primitiveIndex): Splats[] => {
    if (batch.length === 0) return [];
    const primitive = source.primitives[primitiveIndex];
    const packUvs = (uvs: Float32Array, uvDensity: number) =>
      packSplatUvs(gather(uvs, 2, batch), uvDensity * SPLAT_FOOTPRINT * source.unitsPerMillimeter);
    const secondaryUvs = Object.entries(primitive.secondaryUvs ?? {}).map(([name, uvs]) => [
      name,
      packUvs(
        interpolateUvSet(source, primitiveIndex, uvs, sourceIndices, sourcePoints),
        estimateUvDensity({ ...primitive, uvs }),
      ),
    ]);
    return [
      {
        materialIndex: primitive.materialIndex,
        patchUvs: quantizeUnorm16(gather(patchUvs, 2, batch), [0, 0], [mapping.cells.width, mapping.cells.height]),
        ...packUvs(sourceUvs, source.uvDensities[primitiveIndex]),
        ...(primitive.secondaryUvs && { secondaryUvs: Object.fromEntries(secondaryUvs) }),
        colors: colors && primitive.colors && quantizeUnorm16(gather(colors, 4, batch), [0], [1]),
      },
    ];
  });
}

function packSplatUvs(uvs: Float32Array, uvFootprint: number): SplatUvs {
  const { min, extent } = computeBounds([uvs], 2);
  return { sourceUvs: quantizeUnorm16(uvs, min, [extent, extent]), uvRange: [min[0], min[1], extent], uvFootprint };
}

/** Returns RGBA for every vertex, zero-filled for primitives without vertex colors, or null if none has them. */
function concatVertexColors({ primitives }: SourceMesh): Float32Array | null {
  if (!primitives.some(({ colors }) => colors)) return null;
  return concat(primitives.map(({ colors, positions }) => colors ?? new Float32Array((positions.length / 3) * 4)));
}

/** A sliver that is paired with a wide triangle maps to half of a wide cell, and needs more samples to cover it. */
function countExtraSamples({ uvs, indices }: PatchMapping, sampleOffsets: Uint32Array): Uint32Array {
  return sampleOffsets.subarray(1).map((end, t) => {
    const [a, b, c] = [indices[t * 3] * 2, indices[t * 3 + 1] * 2, indices[t * 3 + 2] * 2];
    const getExtent = (k: number) =>
      Math.max(uvs[a + k], uvs[b + k], uvs[c + k]) - Math.min(uvs[a + k], uvs[b + k], uvs[c + k]) + 1;
    const texelCount = (getExtent(0) * getExtent(1)) / 2;
    return end - sampleOffsets[t] < texelCount * MIN_SPLATS_PER_TEXEL ? texelCount : 0;
  });
}

/** Maps component `k` of each item from the range [`min[k]`, `min[k] + extent[k]`] to UNORM16. */
function quantizeUnorm16(values: Float32Array, min: number[], extent: number[]): Uint16Array {
  const result = new Uint16Array(values.length);
  for (let i = 0; i < values.length; i++)
    result[i] = encodeUnorm16((values[i] - min[i % min.length]) / extent[i % min.length]);
  return result;
}
