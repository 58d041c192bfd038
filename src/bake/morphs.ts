import type { LodMesh, LodMorphs, SourcePart, SourcePrimitive } from './types.ts';

/** Returns the largest position delta along an axis of each of the part's morph targets. */
export function computeMaxMorphDeltas({ morphNames, primitives }: SourcePart): number[] {
  return morphNames.map((_, target) => {
    let maxDelta = 0;
    for (const { morphTargets } of primitives) {
      const { positions } = morphTargets[target];
      for (let i = 0; i < positions.length; i++) maxDelta = Math.max(maxDelta, Math.abs(positions[i]));
    }
    return maxDelta;
  });
}

/** Returns the weight of largest magnitude for each target. Each array is indexed by frame, then by target. */
export function findPeakWeights(weightArrays: (Float32Array | null)[], targetCount: number): Float32Array {
  const peakWeights = new Float32Array(targetCount);
  for (const weights of weightArrays) {
    for (let i = 0; weights && i < weights.length; i++)
      if (Math.abs(weights[i]) > Math.abs(peakWeights[i % targetCount])) peakWeights[i % targetCount] = weights[i];
  }
  return peakWeights;
}

/** Returns the deltas that were fitted to `mesh` or, if it has none, those of its source vertices. */
export const getLodMorphs = (mesh: LodMesh, source: SourcePrimitive): LodMorphs =>
  mesh.morphs ?? { deltaIndices: mesh.sourceVertices, targets: source.morphTargets };
