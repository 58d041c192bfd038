import { type AnimationClip, type Object3D, PropertyBinding, Vector3 } from 'three';
import { sumBy } from '../sum-by.ts';
import { isBone, type RigNode } from './nodes.ts';

/** A bone of the skeleton that the clips were authored for. */
interface CandidateBone {
  name: string;
  /** Relative to its parent, if known. */
  position?: Vector3;
}

/** A smaller skeleton could match by coincidence. */
const MIN_BONE_COUNT = 6;
/** The root and the hips may be anywhere in a clip, so their positions are not compared. */
const SKIPPED_BONE_COUNT = 2;
/** Bounds on a bone's position error, relative to its length: one for all bones, and one for inliers. */
const MAX_ERROR = 1;
const MAX_INLIER_ERROR = 0.3;
const MIN_INLIER_FRACTION = 0.8;

function collectSceneBones(root: Object3D | undefined): CandidateBone[] {
  const bones: CandidateBone[] = [];
  root?.traverse((object) => {
    if (isBone(object)) bones.push(object);
  });
  return bones;
}

/** Relies on exporters writing tracks in skeleton order. */
function collectClipBones({ tracks }: AnimationClip): CandidateBone[] {
  const bones = new Map<string, CandidateBone>();
  for (const track of tracks) {
    const { nodeName: name, propertyName } = PropertyBinding.parseTrackName(track.name);
    if (propertyName === 'morphTargetInfluences') continue;
    const bone = bones.getOrInsert(name, { name });
    // A glTF cubic spline keyframe stores an in-tangent before its value.
    if (propertyName === 'position')
      bone.position = new Vector3().fromArray(track.values, track.getValueSize() === 9 ? 3 : 0);
  }
  return [...bones.values()];
}

function isSameSkeleton(bones: RigNode[], candidates: CandidateBone[]): boolean {
  if (bones.length !== candidates.length || bones.length < MIN_BONE_COUNT) return false;
  const meanLength = sumBy(bones, (bone) => bone.position.length()) / bones.length;
  const errors = bones
    .map(({ position }, i) => {
      const distance = candidates[i].position?.distanceTo(position) ?? Infinity;
      return distance / (position.length() + meanLength / 10);
    })
    .slice(SKIPPED_BONE_COUNT);
  const inlierCount = errors.filter((error) => error < MAX_INLIER_ERROR).length;
  return errors.every((error) => error < MAX_ERROR) && inlierCount >= MIN_INLIER_FRACTION * errors.length;
}

/**
 * Maps the clips' bone names to rig nodes, for clips authored on the rig's skeleton under other names: a tool renamed
 * the bones, or they have only uuids. The result is empty unless the bones agree in count, order and local position.
 */
export function matchRenamedSkeleton(
  nodes: RigNode[],
  clips: readonly AnimationClip[],
  root?: Object3D,
): Map<string, number> {
  const bones = nodes.filter((node) => node.isBone && node.originalNode < 0);
  const largestClip = clips.reduce((largest, clip) => (clip.tracks.length > largest.tracks.length ? clip : largest));
  const skeletons = [collectSceneBones(root), collectClipBones(largestClip)];
  const match = skeletons.find((candidates) => isSameSkeleton(bones, candidates)) ?? [];
  return new Map(match.map(({ name }, i) => [name, nodes.indexOf(bones[i])]));
}
