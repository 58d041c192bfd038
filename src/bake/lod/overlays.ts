import { gather } from '../mesh/arrays.ts';
import { getTrianglePrimitive } from '../mesh/part-mesh.ts';
import { hasInfluence } from '../mesh/skin.ts';
import { interpolateAttribute, type SurfacePoints } from '../mesh/triangles.ts';
import { createMorphFilter } from './morph-source.ts';
import { wrapSourceMesh } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Millimeters below a surface at which a ray starts, so that it hits a coplanar overlay. */
const RAY_BIAS = 0.05;

/**
 * Moves `sourcePoints`, the closest points to `positions`, in place to the outermost overlay within `maxHeight` above
 * them. An overlay is a smaller component that follows the same joint and morphs, like an eye on a face. The atlas then shows it
 * even where simplification has removed it, or has moved the surface beneath in front of it.
 */
export function projectOntoOverlays(
  source: SourceMesh,
  positions: Float32Array,
  sourcePoints: SurfacePoints,
  maxHeight: number,
): void {
  const { ids, areas, overlayBvh } = source.components;
  if (!overlayBvh || source.hasUniformColor) return;
  const { indices, joints, faces, unitsPerMillimeter } = source;
  const directions = gather(faces.normals, 3, sourcePoints.triangles);
  // A closest point can be on the rim of the hole that an overlay occludes, so the ray passes through the sample instead.
  const origins = interpolateAttribute(source.positions, 3, indices, sourcePoints);
  for (let offset = 0; offset < origins.length; offset += 3) {
    let height = RAY_BIAS * unitsPerMillimeter;
    for (let k = offset; k < offset + 3; k++) height += (positions[k] - origins[k]) * directions[k];
    for (let k = offset; k < offset + 3; k++) origins[k] = positions[k] - height * directions[k];
  }
  const hasSameMotion =
    source.morphs && createMorphFilter(source.morphs, wrapSourceMesh(source), sourcePoints, maxHeight / 2);
  overlayBvh.findLastExits(origins, directions, maxHeight, sourcePoints, (point, t) => {
    if (hasSameMotion && !hasSameMotion(point, t)) return false;
    const baseTriangle = sourcePoints.triangles[point];
    const base = indices[baseTriangle * 3];
    const overlay = indices[t * 3];
    const hasSameJoint = hasInfluence(source, base, joints[overlay * 4]);
    return hasSameJoint && areas[ids[overlay]] < areas[ids[base]] && getTrianglePrimitive(source, baseTriangle).opaque;
  });
}
