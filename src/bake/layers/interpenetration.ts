import { computeQuantile, concat } from '../mesh/arrays.ts';
import { computeBounds, getCornerTriangle } from '../mesh/triangles.ts';
import { type LayerAnalysis, PROTRUDING, UNDER_DECLARED_LAYER } from './analyze.ts';
import type { SampledPart } from './sample-part.ts';

/** An outfit with a larger fraction of protruding samples was not modeled to fit together. */
const MAX_PROTRUDING_FRACTION = 0.06;
/** In millimeters. Smaller parts are accessories. */
const MIN_GARMENT_EXTENT = 700;
/** A part is penetrated throughout if at least this fraction of its samples has a depth offset. */
const MIN_PENETRATED_FRACTION = { garment: 0.15, accessory: 0.3 };
/** The quantile of its nonzero depth offsets that such a garment gets everywhere. */
const UNIFORM_OFFSET_QUANTILE = 0.9;

/** True if many samples protrude through parts that are inferred to be outside them. */
export function hasInterpenetration(analyses: LayerAnalysis[]): boolean {
  const flags = concat(analyses.map((analysis) => analysis.flags));
  return flags.filter((flag) => flag & PROTRUDING).length > flags.length * MAX_PROTRUDING_FRACTION;
}

/**
 * Makes `analysis` robust where garments violate their declared order: it covers only one pose, and its rays often miss
 * a hem. Penetration depths are dilated to adjacent samples, and a garment that is penetrated throughout is offset
 * throughout. An accessory that is penetrated only locally, like a scarf by a collar, gets no offset, which would break
 * the depth order of its own folds.
 */
export function correctInterpenetration(
  { positions, indices, vertexCount, sampleTriangles }: SampledPart,
  { penetrationDepths, depthOffsets, flags }: LayerAnalysis,
  unitsPerMillimeter: number,
): void {
  const forEachTriangleSample = (visit: (sample: number, triangle: number) => void) => {
    for (let i = 0; i < indices.length; i++) visit(indices[i], getCornerTriangle(i));
    for (let i = 0; i < sampleTriangles.length; i++) visit(vertexCount + i, sampleTriangles[i]);
  };
  const maxDepths = new Uint8Array(indices.length / 3);
  forEachTriangleSample((sample, t) => {
    maxDepths[t] = Math.max(maxDepths[t], penetrationDepths[sample]);
  });
  forEachTriangleSample((sample, t) => {
    if (flags[sample] & UNDER_DECLARED_LAYER) penetrationDepths[sample] ||= maxDepths[t];
  });

  const nonzeroOffsets = depthOffsets.filter(Boolean);
  const penetratedFraction = nonzeroOffsets.length / depthOffsets.length;
  if (computeBounds([positions], 3).extent < MIN_GARMENT_EXTENT * unitsPerMillimeter) {
    if (penetratedFraction < MIN_PENETRATED_FRACTION.accessory) depthOffsets.fill(0);
  } else if (penetratedFraction >= MIN_PENETRATED_FRACTION.garment) {
    const minOffset = computeQuantile(nonzeroOffsets, UNIFORM_OFFSET_QUANTILE);
    depthOffsets.set(depthOffsets.map((offset) => Math.max(offset, minOffset)));
  }
}
