/**
 * The LODs of a part are built in a reference shape, which is usually its base shape. But a triangle that is collapsed in
 * the base shape, such as one of a horn that a morph target grows, has no area to simplify, sample or color.
 */
import { computeFaceGeometry, type TriangleMesh } from '../mesh/triangles.ts';

/** A triangle is collapsed if it has less than this fraction of its largest area in any target. */
const COLLAPSED_AREA_RATIO = 0.1;
/** A target joins the reference shape if it expands collapsed triangles with this fraction of the total area. */
const MIN_EXPANDED_AREA_RATIO = 0.003;
const MAX_TARGET_COUNT = 4;

export interface WeightedTarget {
  target: number;
  weight: number;
}

/** Adds `weight` times `deltas` to `positions`, in place. */
export function addMorphDeltas(positions: Float32Array, deltas: Float32Array, weight: number): Float32Array {
  for (let i = 0; i < positions.length; i++) positions[i] += deltas[i] * weight;
  return positions;
}

/** Greedily adds the targets that expand the most collapsed area to `mesh.positions`, in place, and returns them. */
export function applyReferenceShape(
  { positions, indices }: TriangleMesh,
  positionDeltas: Float32Array[],
  peakWeights: number[],
): WeightedTarget[] {
  const candidates = peakWeights.flatMap((weight, target) => (weight === 0 ? [] : [{ target, weight }]));
  const computeAreas = ({ target, weight }: WeightedTarget) =>
    computeFaceGeometry({ positions: addMorphDeltas(positions.slice(), positionDeltas[target], weight), indices })
      .areas;

  const baseAreas = computeFaceGeometry({ positions, indices }).areas;
  const maxAreas = baseAreas.slice();
  for (const candidate of candidates) {
    const areas = computeAreas(candidate);
    for (let t = 0; t < areas.length; t++) maxAreas[t] = Math.max(maxAreas[t], areas[t]);
  }
  const sumCollapsedArea = (areas: Float32Array) =>
    maxAreas.reduce((sum, maxArea, t) => (areas[t] < maxArea * COLLAPSED_AREA_RATIO ? sum + maxArea : sum), 0);
  const minExpandedArea = MIN_EXPANDED_AREA_RATIO * maxAreas.reduce((sum, area) => sum + area, 0);

  const applied: WeightedTarget[] = [];
  let collapsedArea = sumCollapsedArea(baseAreas);
  while (collapsedArea > minExpandedArea && candidates.length > 0 && applied.length < MAX_TARGET_COUNT) {
    // Of the targets that expand the same triangles, the one that expands them the most has the lowest score.
    const results = candidates.map(computeAreas).map((areas) => ({
      collapsedArea: sumCollapsedArea(areas),
      deficit: maxAreas.reduce((sum, maxArea, t) => sum + Math.abs(maxArea - areas[t]), 0),
    }));
    const scores = results.map((result) => result.collapsedArea + result.deficit * COLLAPSED_AREA_RATIO);
    const best = scores.indexOf(Math.min(...scores));
    if (collapsedArea - results[best].collapsedArea < minExpandedArea) break;
    collapsedArea = results[best].collapsedArea;
    const [candidate] = candidates.splice(best, 1);
    addMorphDeltas(positions, positionDeltas[candidate.target], candidate.weight);
    applied.push(candidate);
  }
  return applied;
}
