import { Box3, Triangle, Vector3 } from 'three';
import { createSequence, gather } from '../../bake/mesh/arrays.ts';
import { ClosestPointBvh } from '../../bake/mesh/closest-point-bvh.ts';
import type { LodMesh } from '../../bake/types.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';

/** Two surfaces are layers of each other within this fraction of the character's height: 5 cm at 1.7 m. */
const MAX_LAYER_GAP = 0.03;
/** A view ray at 60° to the normal crosses the gap between two layers in this multiple of its width. */
const OBLIQUE_GAP_FACTOR = 2;

type OffsetSource = Pick<WardrobeData, 'lods' | 'layerIndices' | 'sourceParts' | 'height'>;

/** One primitive at one LOD. */
interface Surface {
  part: number;
  mesh: LodMesh;
  bounds: Box3;
  bvh?: ClosestPointBvh;
  /** For each vertex, the distance to add to its baked offset. Null while all are 0. */
  extraOffsets: Float32Array | null;
}

/** A point of a surface, as the three vertices that it is interpolated from. A vertex is listed three times. */
type SurfacePoint = Uint32Array;

type LodSolution = Map<LodMesh, Float32Array | null>;

/** By layer order: the LODs solved so far, or null if the order agrees with the baked one. */
const solutionsByOrder = new WeakMap<readonly number[], Map<number, LodSolution> | null>();

/**
 * Returns the distance to add to the baked depth offset of each vertex of `mesh` for the layer order `layerIndices`, in
 * model units, or null if there is none. Where a part ranks above one that it did not rank above in the bake, its
 * vertices move in front of that part's, even if they lie inside it, and the layers above follow.
 *
 * Each LOD is solved on first use, in the bind pose. `layerIndices` is the cache key, so it must not be modified.
 */
export function getExtraDepthOffsets(
  data: OffsetSource,
  layerIndices: readonly number[],
  lod: number,
  mesh: LodMesh,
): Float32Array | null {
  const solutions = solutionsByOrder.getOrInsertComputed(layerIndices, () =>
    isReordered(layerIndices, data.layerIndices) ? new Map() : null,
  );
  // `depthStep` is 0 if the bake's depth offset step is disabled.
  if (!solutions || data.lods[lod].depthStep === 0) return null;
  return solutions.getOrInsertComputed(lod, () => solveLod(data, lod, layerIndices)).get(mesh) ?? null;
}

/** Returns the total depth offset of each vertex of `mesh`, in model units. */
export function computeDepthOffsets(
  data: OffsetSource,
  layerIndices: readonly number[],
  lod: number,
  mesh: LodMesh,
): Float64Array {
  const { depthStep } = data.lods[lod];
  const extraOffsets = getExtraDepthOffsets(data, layerIndices, lod, mesh);
  return new Float64Array(mesh.depthOffsetSteps).map(
    (stepCount, i) => stepCount * depthStep + (extraOffsets?.[i] ?? 0),
  );
}

function isReordered(current: readonly number[], baked: readonly number[]): boolean {
  return current.some((outerIndex, outer) =>
    current.some((innerIndex, inner) => innerIndex < outerIndex && baked[inner] >= baked[outer]),
  );
}

function solveLod(data: OffsetSource, lod: number, layerIndices: readonly number[]): LodSolution {
  const { sourceParts, layerIndices: baked } = data;
  const { meshes, depthStep, screenHeight } = data.lods[lod];
  // Simplification moves a surface by up to about a pixel, which on the coarsest LODs exceeds the gap between layers.
  const maxGap = Math.max(MAX_LAYER_GAP, 1 / screenHeight) * data.height;
  const surfaces = meshes
    .flatMap((partMeshes, part) =>
      partMeshes
        // An outline's hull has no offset, so that it stays behind the surface that it outlines.
        .filter((mesh, primitive) => mesh.indices.length > 0 && !sourceParts[part].primitives[primitive].backSided)
        .map((mesh): Surface => {
          const bounds = new Box3().setFromArray(mesh.positions).expandByScalar(maxGap);
          return { part, mesh, bounds, extraOffsets: null };
        }),
    )
    .sort((a, b) => layerIndices[a.part] - layerIndices[b.part]);

  for (const outer of surfaces) {
    for (const inner of surfaces) {
      if (layerIndices[inner.part] >= layerIndices[outer.part]) break;
      const isAlternative = sourceParts[inner.part].slot === sourceParts[outer.part].slot;
      if (isAlternative || !outer.bounds.intersectsBox(inner.bounds)) continue;
      if (baked[inner.part] >= baked[outer.part]) moveInFront(outer, inner, depthStep, maxGap);
      else if (inner.extraOffsets) keepInFront(outer, inner, maxGap);
    }
  }
  return new Map(surfaces.map(({ mesh, extraOffsets }) => [mesh, extraOffsets]));
}

/** Raises the offsets of `outer` until it is a step in front of `inner`, which the bake did not order beneath it. */
function moveInFront(outer: Surface, inner: Surface, depthStep: number, maxGap: number): void {
  forEachOverlap(outer, inner, maxGap, (outerPoint, innerPoint, protrusion, distance) => {
    if (distance > maxGap) return;
    const innerOffset = getMaximum(inner.mesh.depthOffsetSteps, innerPoint) * depthStep;
    const clearance = depthStep + (protrusion > 0 ? protrusion * OBLIQUE_GAP_FACTOR : protrusion);
    const offset = innerOffset + getMaximum(inner.extraOffsets, innerPoint) + clearance;
    for (const vertex of outerPoint) {
      raiseExtraOffset(outer, vertex, offset - outer.mesh.depthOffsetSteps[vertex] * depthStep);
    }
  });
}

/** Raises the offsets of `outer` by as much as those of `inner` were raised, which preserves their baked relation. */
function keepInFront(outer: Surface, inner: Surface, maxGap: number): void {
  forEachOverlap(outer, inner, maxGap, (outerPoint, innerPoint, _protrusion, distance) => {
    const extraOffset = getMaximum(inner.extraOffsets, innerPoint) - Math.max(0, distance - maxGap);
    for (const vertex of outerPoint) raiseExtraOffset(outer, vertex, extraOffset);
  });
}

const getMaximum = (values: ArrayLike<number> | null, point: SurfacePoint): number =>
  values ? Math.max(values[point[0]], values[point[1]], values[point[2]]) : 0;

function raiseExtraOffset(surface: Surface, vertex: number, extraOffset: number): void {
  if (extraOffset <= (surface.extraOffsets?.[vertex] ?? 0)) return;
  surface.extraOffsets ??= new Float32Array(surface.mesh.depthOffsetSteps.length);
  surface.extraOffsets[vertex] = extraOffset;
}

/** `protrusion` is the distance by which the inner point lies outside the outer one along the normal. */
type OverlapCallback = (
  outerPoint: SurfacePoint,
  innerPoint: SurfacePoint,
  protrusion: number,
  distance: number,
) => void;

/** Pairs the vertices of each surface with the other surface, as either may lie within one triangle of the other. */
function forEachOverlap(outer: Surface, inner: Surface, maxGap: number, callback: OverlapCallback): void {
  forEachClosestPoint(outer, inner, maxGap, callback);
  forEachClosestPoint(inner, outer, maxGap, (innerPoint, outerPoint, height, distance) =>
    callback(outerPoint, innerPoint, -height, distance),
  );
}

/**
 * Calls `callback` for each vertex of `from` within the bounds of `to`, with the closest point of `to` if that faces
 * the same way. `height` is the distance to that point along the vertex's normal.
 */
function forEachClosestPoint(
  from: Surface,
  to: Surface,
  maxGap: number,
  callback: (fromPoint: SurfacePoint, toPoint: SurfacePoint, height: number, distance: number) => void,
): void {
  const { positions, normals, depthOffsetSteps } = from.mesh;
  const [position, normal, faceNormal, displacement] = [new Vector3(), new Vector3(), new Vector3(), new Vector3()];
  const vertices = createSequence(depthOffsetSteps.length).filter((vertex) =>
    to.bounds.containsPoint(position.fromArray(positions, vertex * 3)),
  );
  if (vertices.length === 0) return;

  to.bvh ??= new ClosestPointBvh(to.mesh, createSequence(to.mesh.indices.length / 3));
  const closest = to.bvh.findClosestPoints(gather(positions, 3, vertices), gather(normals, 3, vertices), {
    normalPenalty: maxGap,
  });
  const [fromPoint, toPoint] = [new Uint32Array(3), new Uint32Array(3)];
  const triangle = new Triangle();
  const corners = [triangle.a, triangle.b, triangle.c];
  for (let i = 0; i < vertices.length; i++) {
    normal.fromArray(normals, vertices[i] * 3);
    displacement.fromArray(positions, vertices[i] * 3).negate();
    for (let corner = 0; corner < 3; corner++) {
      toPoint[corner] = to.mesh.indices[closest.triangles[i] * 3 + corner];
      corners[corner].fromArray(to.mesh.positions, toPoint[corner] * 3);
      displacement.addScaledVector(corners[corner], closest.barycentrics[i * 3 + corner]);
    }
    if (triangle.getNormal(faceNormal).dot(normal) <= 0) continue;
    callback(fromPoint.fill(vertices[i]), toPoint, displacement.dot(normal), displacement.length());
  }
}
