import {
  type AnimationClip,
  AnimationMixer,
  Box3,
  type KeyframeTrack,
  type Mesh,
  type Object3D,
  PropertyBinding,
  type Scene,
  Vector3,
} from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { findParts } from '../wardrobe/read/find-parts.ts';
import { unpackSource } from '../wardrobe/read/sources.ts';
import type { WardrobeData, WardrobeSource } from '../wardrobe/types.ts';
import { createLitScene } from './offscreen-renderer.ts';

/** A posed copy of the source, which three.js draws without Parka. */
export interface ReferenceModel {
  scene: Scene;
  /** The meshes of the outfit. */
  meshes: Mesh[];
  boundingBox: Box3;
}

/**
 * @param isPartEquipped One per part of the wardrobe.
 * @param clipIndex Index into the wardrobe's clips, or -1 for the rest pose.
 */
export function createReferenceModel(
  sources: readonly WardrobeSource[],
  { sourceModel, rig }: WardrobeData,
  isPartEquipped: boolean[],
  clipIndex: number,
  time: number,
): ReferenceModel {
  const unpackedSources = sources.map(unpackSource);
  const sourceClip = unpackedSources.flatMap(({ clips }) => clips)[clipIndex];
  const roots = unpackedSources.flatMap(({ root }) => (root ? [cloneWithUuids(root)] : []));
  const parts = roots.flatMap(findParts);
  const scene = createLitScene().add(...roots);
  for (const root of sourceClip ? roots : []) {
    const mixer = new AnimationMixer(root);
    mixer.clipAction(bindClip(root, sourceClip, sourceModel.clips[clipIndex].clip, rig.names)).play();
    mixer.setTime(time);
  }
  scene.traverse((object) => Object.assign(object, { visible: true, frustumCulled: false }));
  scene.updateMatrixWorld();

  // Unlike `visible`, layers do not hide a mesh's children, which may be other parts.
  for (const mesh of parts.flatMap((part, i) => (isPartEquipped[i] ? [] : part.meshes))) mesh.layers.disableAll();
  const meshes = parts.flatMap((part, i) => (isPartEquipped[i] ? part.meshes : []));
  return { scene, meshes, boundingBox: computePosedBounds(meshes) };
}

/** Tracks refer to unnamed nodes by UUID, so the clone keeps the UUIDs. */
function cloneWithUuids(root: Object3D): Object3D {
  const copy = clone(root);
  const uuids: string[] = [];
  root.traverse(({ uuid }) => uuids.push(uuid));
  uuids.reverse();
  copy.traverse((object) => Object.assign(object, { uuid: uuids.pop() }));
  return copy;
}

/**
 * Returns a clip with only the tracks that bind to `root`. They come from `sourceClip` if at least half of its node names
 * match, and otherwise from `linkedClip`, whose tracks the wardrobe has matched to rig nodes by index.
 */
function bindClip(
  root: Object3D,
  sourceClip: AnimationClip,
  linkedClip: AnimationClip,
  nodeNames: string[],
): AnimationClip {
  const canBind = ({ name }: KeyframeTrack) =>
    PropertyBinding.findNode(root, PropertyBinding.parseTrackName(name).nodeName);
  const resolveNodeName = (track: KeyframeTrack) =>
    Object.assign(track, { name: track.name.replace(/^node(\d+)/, (_, node) => nodeNames[node]) });
  const clip = sourceClip.clone();
  clip.tracks = clip.tracks.filter(canBind);
  if (clip.tracks.length * 2 < linkedClip.tracks.length)
    clip.tracks = linkedClip.clone().tracks.map(resolveNodeName).filter(canBind);
  return clip;
}

/** Unlike `Box3.setFromObject`, this excludes the meshes' children. */
function computePosedBounds(meshes: Mesh[]): Box3 {
  const bounds = new Box3();
  const point = new Vector3();
  for (const mesh of meshes) {
    for (let i = 0; i < mesh.geometry.attributes.position.count; i++) {
      bounds.expandByPoint(mesh.getVertexPosition(i, point).applyMatrix4(mesh.matrixWorld));
    }
  }
  return bounds;
}
