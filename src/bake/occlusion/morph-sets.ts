import { type AnimatedPart, getMaxMorphWeight } from '../poses/frames.ts';

/** A target that a clip drives to this weight is sampled in the clip's frames. */
const MIN_ANIMATED_WEIGHT = 0.9;

/**
 * Distributes the morph targets that only the application sets, such as body shapes, over the regular occlusion passes.
 * Returns their weights by part, then by pass. Pass 0 has none, and each target has weight 1 in one pass.
 */
export function planMorphSets(parts: AnimatedPart[], passCount: number): Float32Array[][] {
  const animatedNames = parts.flatMap((part) =>
    part.morphNames.filter((_, target) => getMaxMorphWeight(part, target) >= MIN_ANIMATED_WEIGHT),
  );
  const names = [...new Set(parts.flatMap(({ morphNames }) => morphNames)).difference(new Set(animatedNames))];
  const getPass = (name: string) => (names.includes(name) ? (names.indexOf(name) % (passCount - 1)) + 1 : -1);
  return parts.map(({ morphNames }) =>
    Array.from({ length: passCount }, (_, pass) => Float32Array.from(morphNames, (name) => +(getPass(name) === pass))),
  );
}
