import { type AnimatedPart, getMaxMorphWeight } from './frames.ts';

/**
 * Returns the morph displacement in each frame, 3 floats per frame, of the vertex that each animated target moves
 * farthest. Together, these vertices distinguish the part's shapes.
 */
export function computeMorphTrajectories(part: AnimatedPart): Float32Array[] {
  const { primitives, morphNames, frameMorphWeights } = part;
  if (!frameMorphWeights) return [];
  const targets = [...morphNames.keys()].filter((target) => getMaxMorphWeight(part, target) > 0);

  /** Pairs of a primitive and a position offset, as `offset * primitives.length + primitive`. */
  const vertexKeys = new Set<number>();
  for (const target of targets) {
    let [farthestKey, maxLength] = [0, 0];
    primitives.forEach(({ morphTargets }, primitive) => {
      const { positions } = morphTargets[target];
      for (let offset = 0; offset < positions.length; offset += 3) {
        const length = positions[offset] ** 2 + positions[offset + 1] ** 2 + positions[offset + 2] ** 2;
        if (length > maxLength) [farthestKey, maxLength] = [offset * primitives.length + primitive, length];
      }
    });
    vertexKeys.add(farthestKey);
  }

  return [...vertexKeys].map((key) => {
    const { morphTargets } = primitives[key % primitives.length];
    const offset = Math.floor(key / primitives.length);
    const trajectory = new Float32Array((frameMorphWeights.length / morphNames.length) * 3);
    for (let i = 0; i < frameMorphWeights.length; i++) {
      if (frameMorphWeights[i] === 0) continue;
      const [frame, { positions }] = [Math.floor(i / morphNames.length), morphTargets[i % morphNames.length]];
      for (let k = 0; k < 3; k++) trajectory[frame * 3 + k] += frameMorphWeights[i] * positions[offset + k];
    }
    return trajectory;
  });
}
