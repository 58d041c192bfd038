/**
 * Details are the small connected components of a part, such as eyes, buttons and the bolts of a robot. Their geometric
 * error is small, but their contrast can be high, so the simplifiers limit their error by their size.
 */
import { EMBEDDED } from '../layers/analyze.ts';
import { gather } from '../mesh/arrays.ts';
import { ClosestPointBvh } from '../mesh/closest-point-bvh.ts';
import { DisjointSets } from '../mesh/disjoint-sets.ts';
import { getTrianglePrimitive, MAX_SMALL_PART_EXTENT, type PartMesh } from '../mesh/part-mesh.ts';
import { computeBounds, type FaceGeometry } from '../mesh/triangles.ts';
import type { TriangleVisibility } from '../occlusion/triangle-visibility.ts';

/** The shape of a smaller detail is not discernible. */
const MIN_DETAIL_PIXELS = 3;
/** More non-opaque components than this are overlapping cards, such as hair, and not decals. */
const MAX_DECAL_COUNT = 8;

/** The connected components of a part. A component's id is one of its vertices. */
export interface Components {
  /** Per vertex. */
  ids: Uint32Array;
  /** Exposed surface area, indexed by id. */
  areas: Float32Array;
  /** Visible width of a detail in world units, or 0 for any other component. Indexed by id. */
  detailSizes: Float32Array;
  /** Contains the exposed, opaque triangles of all components but the largest. Null if there are none. */
  overlayBvh: ClosestPointBvh | null;
  /** Per vertex: the only joint that moves its component, or -1. Null unless two components differ in such a joint. */
  rigidJoints: Int32Array | null;
}

/** `layerFlags` is `LayerAnalysis.flags`. */
export function findComponents(
  mesh: PartMesh,
  positionRemap: Uint32Array,
  faces: FaceGeometry,
  { isExposed, frontal }: TriangleVisibility,
  layerFlags: Uint8Array,
  unitsPerMillimeter: number,
): Components {
  const { indices, positions } = mesh;
  const sets = new DisjointSets(positionRemap.length);
  for (let i = 0; i < indices.length; i++) sets.unite(positionRemap[indices[i]], positionRemap[indices[i - (i % 3)]]);
  const ids = gather(sets.getRoots(), 1, positionRemap);

  const exposedTriangles = faces.areas.keys().filter((t) => isExposed[t] && !getTrianglePrimitive(mesh, t).isOutline);
  const componentTriangles = Map.groupBy(exposedTriangles, (t) => ids[indices[t * 3]]);
  const isOpaque = (t: number) => getTrianglePrimitive(mesh, t).opaque;
  const hasCards = [...componentTriangles.values()].filter(([t]) => !isOpaque(t)).length > MAX_DECAL_COUNT;
  const sumAreas = (triangles: number[]) => triangles.reduce((sum, t) => sum + faces.areas[t], 0);

  const areas = new Float32Array(ids.length);
  const detailSizes = new Float32Array(ids.length);
  for (const [id, triangles] of componentTriangles) {
    areas[id] = sumAreas(triangles);
    const { extent } = computeBounds([gather(positions, 3, gather(indices, 3, triangles))], 3);
    if (extent > MAX_SMALL_PART_EXTENT * unitsPerMillimeter || (hasCards && !isOpaque(triangles[0]))) continue;
    const visibleTriangles = triangles.filter(
      (t) => frontal.lengths[t * 2] && !(layerFlags[indices[t * 3]] & EMBEDDED),
    );
    const diskDiameter = 2 * Math.sqrt(sumAreas(visibleTriangles) / Math.PI);
    detailSizes[id] = Math.min(extent, diskDiameter);
  }

  const maxArea = areas.reduce((max, area) => Math.max(max, area), 0);
  const overlays = [...componentTriangles].flatMap(([id, triangles]) =>
    areas[id] < maxArea ? triangles.filter(isOpaque) : [],
  );
  const overlayBvh = overlays.length ? new ClosestPointBvh(mesh, Uint32Array.from(overlays)) : null;
  return { ids, areas, detailSizes, overlayBvh, rigidJoints: findRigidJoints(mesh, ids) };
}

function findRigidJoints({ joints, weights }: PartMesh, ids: Uint32Array): Int32Array | null {
  const componentJoints = new Int32Array(ids.length).map((_, id) => joints[id * 4]);
  ids.forEach((id, vertex) => {
    if (joints[vertex * 4] !== joints[id * 4] || weights[vertex * 4 + 1] > 0) componentJoints[id] = -1;
  });
  const rigidJoints = Int32Array.from(ids, (id) => componentJoints[id]);
  const firstJoint = rigidJoints.find((joint) => joint >= 0);
  return rigidJoints.some((joint) => joint >= 0 && joint !== firstJoint) ? rigidJoints : null;
}

/** Returns the size of the detail that `vertex` is on, or 0 if it is on none that is discernible at `pixelSize`. */
export function getDetailSize({ ids, detailSizes }: Components, vertex: number, pixelSize: number): number {
  const size = detailSizes[ids[vertex]];
  return size >= MIN_DETAIL_PIXELS * pixelSize ? size : 0;
}
