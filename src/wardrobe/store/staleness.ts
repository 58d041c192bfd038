import { areAmplitudesClose } from '../clip-amplitudes.ts';
import { formatNames } from '../names.ts';
import type { BakeFingerprint, PartFingerprint } from './fingerprint.ts';
import { areSketchesClose } from './sketch.ts';

/**
 * The largest difference in a joint matrix's elements, with translations relative to the pose's extent. It allows for
 * quantized rotation keyframes, which some revisions of three normalize during interpolation and others do not.
 */
const POSE_TOLERANCE = 2e-3;

const isEqualJson = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);

/** In order of precedence: an earlier difference may be the cause of later ones. */
const PART_CHECKS: [subject: string, isSame: (a: PartFingerprint, b: PartFingerprint) => boolean][] = [
  ['triangles', (a, b) => a.indexHash === b.indexHash],
  ['material settings (opacity, side, texture or sharing)', (a, b) => isEqualJson(a.materials, b.materials)],
  ['morph targets', (a, b) => isEqualJson(a.morphNames, b.morphNames)],
  ['vertex attributes or bones', (a, b) => a.layoutHash === b.layoutHash],
  ['vertex values (or the scale, rotation or position)', (a, b) => areSketchesClose(a.vertexSketch, b.vertexSketch)],
];

function arePosesClose(a: Float32Array, b: Float32Array | undefined, height: number): boolean {
  const isTranslation = (i: number) => i % 4 === 3;
  const extent = a.reduce((max, value, i) => (isTranslation(i) ? Math.max(max, Math.abs(value)) : max), height);
  return (
    a.length === b?.length &&
    a.every((value, i) => {
      const magnitude = isTranslation(i) ? extent : Math.max(1, Math.abs(value));
      return Math.abs(value - b[i]) <= POSE_TOLERANCE * magnitude;
    })
  );
}

const getPartNames = ({ parts }: BakeFingerprint) => parts.map((part) => part.name);

function findPartListMismatch(storedNames: string[], currentNames: string[]): string | undefined {
  if (isEqualJson(storedNames, currentNames)) return undefined;
  const addedNames = new Set(currentNames).difference(new Set(storedNames));
  if (addedNames.size) return `it lacks the parts ${formatNames(addedNames, 5)}`;
  const removedNames = new Set(storedNames).difference(new Set(currentNames));
  if (removedNames.size) return `it has the extra parts ${formatNames(removedNames, 5)}`;
  return 'its parts are in a different source order';
}

/** Compares what three's loaders produce. */
function findSourceMismatch(stored: BakeFingerprint, current: BakeFingerprint): string | undefined {
  const partListMismatch = findPartListMismatch(getPartNames(stored), getPartNames(current));
  if (partListMismatch) return partListMismatch;
  for (const [subject, isSame] of PART_CHECKS) {
    const changedNames = current.parts.flatMap((part, i) => (isSame(part, stored.parts[i]) ? [] : [part.name]));
    if (changedNames.length) return `the ${subject} of ${formatNames(changedNames, 5)} differ`;
  }
  const { poses, height } = current;
  const isSameHeight = Math.abs(height - stored.height) <= POSE_TOLERANCE * height;
  if (!isSameHeight || !arePosesClose(poses[0], stored.poses[0], height)) return 'the rest pose differs';
  const areClipsSame =
    areAmplitudesClose(current.clipAmplitudes, stored.clipAmplitudes) &&
    poses.length === stored.poses.length &&
    poses.every((pose, i) => arePosesClose(pose, stored.poses[i], height));
  return areClipsSame ? undefined : 'the animation clips differ';
}

function findOptionMismatch(stored: BakeFingerprint, current: BakeFingerprint): string | undefined {
  if (!isEqualJson(stored.disabledSteps, current.disabledSteps))
    return `options.disable was [${stored.disabledSteps.join(', ')}], but is [${current.disabledSteps.join(', ')}]`;
  const differsIn = (key: 'slot' | 'declaredLayer') =>
    current.parts.some((part, i) => part[key] !== stored.parts[i][key]);
  if (differsIn('slot')) return 'options.slots or userData.slot differs';
  if (differsIn('declaredLayer')) return 'options.order or userData.layerOrder differs';
  return undefined;
}

/** Returns why a bake with the `stored` fingerprint is stale for the `current` input, or undefined if it is valid. */
export function findStalenessCause(stored: BakeFingerprint, current: BakeFingerprint): string | undefined {
  const sourceMismatch = findSourceMismatch(stored, current);
  if (!sourceMismatch) return findOptionMismatch(stored, current);
  if (stored.threeRevision === current.threeRevision) return sourceMismatch;
  return (
    `${sourceMismatch}. If the model is unchanged, three r${stored.threeRevision}, which wrote the file, ` +
    `loads it differently from r${current.threeRevision}`
  );
}
