import {
  AnimationClip,
  AnimationMixer,
  Bone,
  Matrix4,
  type Mesh,
  type Object3D,
  PropertyBinding,
  QuaternionKeyframeTrack,
  Skeleton,
  type SkinnedMesh,
  VectorKeyframeTrack,
} from 'three';
import { BAKED_FRAME_RATE, type Rig } from './asset.ts';

/** Returns the nodes that transform the vertices of `mesh`. For a rigid mesh, that is the mesh itself. */
export const getJoints = (mesh: Mesh): Object3D[] => (mesh as SkinnedMesh).skeleton?.bones ?? [mesh];

/** Reads the nodes under `root` that deform `meshes`, and their tracks in `clip`. */
export function readRig(root: Object3D, meshes: Mesh[], clip: AnimationClip): { rig: Rig; nodes: Object3D[] } {
  const requiredNodes = new Set(meshes.flatMap(getJoints));
  for (const node of requiredNodes) if (node.parent) requiredNodes.add(node.parent);
  const nodes: Object3D[] = [];
  root.traverse((node) => requiredNodes.has(node) && nodes.push(node));

  const bones = nodes.map(({ parent, matrix }) => ({
    parent: parent ? nodes.indexOf(parent) : -1,
    restMatrix: matrix.toArray(),
  }));
  const tracks = clip.tracks.flatMap((track) => {
    const { nodeName, propertyName: property } = PropertyBinding.parseTrackName(track.name);
    const bone = nodes.indexOf(PropertyBinding.findNode(root, nodeName) as Object3D);
    if (bone < 0 || property === 'morphTargetInfluences') return [];
    // Sample the track, because the values of a cubic spline include its tangents.
    const interpolant = (
      track as typeof track & { createInterpolant(): { evaluate(time: number): Float32Array } }
    ).createInterpolant();
    const times = Array.from(track.times);
    return { bone, property, times, values: times.flatMap((time) => Array.from(interpolant.evaluate(time))) };
  });
  return { rig: { bones, tracks, duration: clip.duration }, nodes };
}

export function createClip({ tracks, duration }: Rig): AnimationClip {
  const keyframeTracks = tracks.map(({ bone, property, times, values }) => {
    const Track = property === 'quaternion' ? QuaternionKeyframeTrack : VectorKeyframeTrack;
    return new Track(`bone${bone}.${property}`, times, values);
  });
  return new AnimationClip('walk', duration, keyframeTracks).optimize();
}

/** Creates a skeleton in the rest pose, with the first bone as its root. Skeletons can share `inverses`. */
export function createSkeleton(rig: Rig, inverses?: Matrix4[]): Skeleton {
  const bones: Bone[] = [];
  for (const { parent, restMatrix } of rig.bones) {
    const bone = Object.assign(new Bone(), { name: `bone${bones.length}` });
    bone.applyMatrix4(new Matrix4().fromArray(restMatrix));
    bones[parent]?.add(bone);
    bones.push(bone);
  }
  bones[0].updateMatrixWorld();
  return new Skeleton(bones, inverses);
}

export function createPlayingMixer(root: Object3D, clip: AnimationClip, phase: number): AnimationMixer {
  const mixer = new AnimationMixer(root);
  mixer.clipAction(clip).play().time = phase * clip.duration;
  return mixer;
}

export function bakeSkinningMatrices(rig: Rig): Float32Array[] {
  const skeleton = createSkeleton(rig);
  const mixer = createPlayingMixer(skeleton.bones[0], createClip(rig), 0);
  return Array.from({ length: Math.max(2, Math.round(rig.duration * BAKED_FRAME_RATE)) }, (_, frame) => {
    mixer.setTime(frame / BAKED_FRAME_RATE);
    skeleton.bones[0].updateMatrixWorld();
    skeleton.update();
    return Float32Array.from(skeleton.boneMatrices ?? []);
  });
}
