import { addPlane, minimizeQuadric, POSITION_QUADRIC_SIZE } from '../mesh/quadrics.ts';
import { COLUMN_AXIS, ROW_AXIS } from '../mesh/rasterizer.ts';
import { renderCoverageMask, type Silhouette } from '../mesh/silhouettes.ts';
import { findOppositeEdges, getNextCorner, getPreviousCorner, type TriangleMesh } from '../mesh/triangles.ts';
import { type SimplifiedMesh, weldVertices } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Regularizes a vertex toward its current position, in the directions that no view constrains. */
const REGULARIZATION_WEIGHT = 0.05;
/** Distance between the samples of a silhouette edge, in pixels. */
const EDGE_SAMPLE_SPACING = 3;

/**
 * Moves the vertices so that the mesh has the same screen coverage as the source. With a surface fit alone, a three-sided
 * limb is too thick and an open garment too small. `error` is the LOD's, in world units.
 */
export function fitSilhouettes(source: SourceMesh, mesh: SimplifiedMesh, error: number): void {
  const { positions } = mesh;
  const { positionRemap, weldedIndices } = weldVertices(source, mesh);
  const weldedMesh = { positions, indices: weldedIndices };
  const opposites = findOppositeEdges(weldedMesh);
  const quadrics = new Float64Array(positionRemap.length * POSITION_QUADRIC_SIZE);
  for (const silhouette of source.getSilhouettes())
    addSilhouettePlanes(quadrics, weldedMesh, opposites, silhouette, error);
  const displacement = new Float64Array(3);
  positionRemap.forEach((welded, vertex) => {
    minimizeQuadric(quadrics.subarray(welded * POSITION_QUADRIC_SIZE), displacement.fill(0), REGULARIZATION_WEIGHT);
    for (let k = 0; k < 3; k++) positions[vertex * 3 + k] += displacement[k];
  });
}

/** For each silhouette edge of `mesh`, adds planes at the source's silhouette to the displacement quadrics of its ends. */
function addSilhouettePlanes(
  quadrics: Float64Array,
  mesh: TriangleMesh,
  opposites: Int32Array,
  { rasterizer, direction, mask: sourceMask }: Silhouette,
  maxDistance: number,
): void {
  const { positions, indices } = mesh;
  const { pixelSize, resolution } = rasterizer;
  const meshMask = renderCoverageMask(rasterizer, direction, mesh);
  const maxStepCount = maxDistance / pixelSize;
  const [xs, ys] = [COLUMN_AXIS, ROW_AXIS].map((axis) =>
    new Float32Array(positions.length / 3).map((_, i) =>
      rasterizer.projectAxis(axis, positions[i * 3], positions[i * 3 + 1], positions[i * 3 + 2]),
    ),
  );
  /** Returns the sign of the side of edge (`a`, `b`) on which the triangle of `corner` lies on screen. */
  const getSide = (a: number, b: number, corner: number) => {
    const apex = indices[getPreviousCorner(corner)];
    return Math.sign((xs[b] - xs[a]) * (ys[apex] - ys[a]) - (ys[b] - ys[a]) * (xs[apex] - xs[a]));
  };

  /** Returns the signed pixel distance along the normal to the source's silhouette, or NaN for an interior point. */
  function marchToSilhouette(x: number, y: number, normalX: number, normalY: number): number {
    const getPixel = (distance: number) => ((y + normalY * distance) | 0) * resolution + ((x + normalX * distance) | 0);
    if (meshMask[getPixel(1)]) return Number.NaN;
    let step = 0;
    while (step < maxStepCount && sourceMask[getPixel(step + 0.5)] && (step < 1 || !meshMask[getPixel(step + 0.5)]))
      step++;
    while (
      step <= 0 &&
      step > -maxStepCount &&
      !sourceMask[getPixel(step - 0.5)] &&
      (step === 0 || meshMask[getPixel(step - 0.5)])
    )
      step--;
    return step;
  }

  for (let edge = 0; edge < indices.length; edge++) {
    if (opposites[edge] > edge) continue;
    const a = indices[edge];
    const b = indices[getNextCorner(edge)];
    const side = getSide(a, b, edge);
    if (side === 0 || (opposites[edge] >= 0 && getSide(a, b, opposites[edge]) !== side)) continue;

    const [dx, dy] = [xs[b] - xs[a], ys[b] - ys[a]];
    const length = Math.sqrt(dx * dx + dy * dy);
    const [normalX, normalY] = [(side * dy) / length, (-side * dx) / length];
    const sampleCount = Math.ceil(length / EDGE_SAMPLE_SPACING);
    const [x, y, z] = rasterizer.unprojectDirection(normalX, normalY);
    for (let t = 0.5 / sampleCount; t < 1; t += 1 / sampleCount) {
      const distance = marchToSilhouette(xs[a] + dx * t, ys[a] + dy * t, normalX, normalY) * pixelSize;
      if (Number.isNaN(distance)) continue;
      addPlane(quadrics, a * POSITION_QUADRIC_SIZE, x, y, z, -distance, ((1 - t) * length) / sampleCount);
      addPlane(quadrics, b * POSITION_QUADRIC_SIZE, x, y, z, -distance, (t * length) / sampleCount);
    }
  }
}
