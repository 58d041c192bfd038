import { AnimationClip, type KeyframeTrack, type Object3D, PropertyBinding } from 'three';
import { createUniqueName, formatNames } from '../names.ts';
import { matchRenamedSkeleton } from './match-skeleton.ts';
import { getNameInFile, indexNodesByName, type RigNode } from './nodes.ts';
import { getMeshTargetName, getNodeTargetName, type ModelPart, type SourceModel } from './source-model.ts';
import { convertNormalizedBoneTrack } from './vrm-tracks.ts';

/** The clips of one source. */
export interface ClipSource {
  clips: readonly AnimationClip[];
  /** Its scene, if it has one. */
  root?: Object3D;
  /** The rig nodes of that scene's objects, if the scene has meshes. */
  nodeByObject?: Map<Object3D, number>;
}

/** What a track animates. Only transforms (`node`), morph weights (`mesh`) and visibility are baked. */
interface TrackBinding {
  kind: 'node' | 'mesh' | 'visibility' | 'unsupported';
  targetName: string;
  property: string;
}

const KIND_BY_PROPERTY = new Map<string, TrackBinding['kind']>([
  ['position', 'node'],
  ['quaternion', 'node'],
  ['rotation', 'node'],
  ['scale', 'node'],
  ['morphTargetInfluences', 'mesh'],
  ['visible', 'visibility'],
]);
/** Clips often animate bones that the rig lacks, such as fingers, so matching this fraction of names is enough. */
const MIN_MATCHED_FRACTION = 0.25;
const UUID_PATTERN = /^[\da-f-]{36}$/i;

function parseTrackBinding(trackName: string): TrackBinding {
  const { nodeName, objectName, objectIndex, propertyName, propertyIndex } = PropertyBinding.parseTrackName(trackName);
  const isObjectProperty = !objectName || objectName === 'bones';
  return {
    kind: (isObjectProperty && KIND_BY_PROPERTY.get(propertyName)) || 'unsupported',
    targetName: objectName === 'bones' ? `${objectIndex}` : (nodeName ?? ''),
    property: propertyIndex === undefined ? propertyName : `${propertyName}[${propertyIndex}]`,
  };
}

const findObject = (root: Object3D | undefined, name: string) =>
  root && (PropertyBinding.findNode(root, name) as Object3D | null);

/** Resolves target names to rig nodes: through the source's scene, by name, by uuid, and last by the bones' offsets. */
function resolveNodeTargets(nodes: RigNode[], targetNames: Set<string>, source: ClipSource): Map<string, number> {
  const { clips, root, nodeByObject } = source;
  const nodeByName = indexNodesByName(nodes);
  const nodeByTarget = new Map<string, number>();
  const missingNames: string[] = [];
  for (const name of targetNames) {
    const object = findObject(root, name);
    const sceneNode = object ? (nodeByObject?.get(object) ?? nodeByName.get(getNameInFile(object))) : undefined;
    // An empty name refers to the root.
    const node = sceneNode ?? nodeByName.get(name) ?? (name ? nodes.findIndex(({ uuid }) => uuid === name) : 0);
    if (node >= 0) nodeByTarget.set(name, node);
    else if (!(object && nodeByObject)) missingNames.push(name);
  }

  const boneCount = nodes.filter((node) => node.isBone).length;
  const matchedCount = targetNames.size - missingNames.length;
  const minMatchedCount = Math.max(1, Math.min(targetNames.size, boneCount) * MIN_MATCHED_FRACTION);
  if (!missingNames.length || matchedCount >= minMatchedCount) return nodeByTarget;

  const renamedBones = matchRenamedSkeleton(nodes, clips, nodeByObject ? undefined : root);
  if (renamedBones.size) return new Map([...nodeByTarget, ...renamedBones]);
  const clipNames = clips.map((clip) => clip.name);
  const hint = UUID_PATTERN.test(missingNames[0])
    ? ' These are the uuids of unnamed nodes: pass the loaded scene, not a clone.'
    : '';
  throw new Error(
    `Parka: the clips ${formatNames(clipNames, 5)} are for another skeleton: ` +
      `the wardrobe has no bones ${formatNames(missingNames)}.${hint}`,
  );
}

/** Resolves target names to morph mesh indices, by uuid or else by name. A node's name selects all its meshes. */
function resolveMeshTargets(parts: ModelPart[], targetNames: Set<string>, root?: Object3D): Map<string, number[]> {
  const meshes = parts
    .flatMap(({ morphMeshes, nodeName }) => morphMeshes.map((mesh) => ({ ...mesh, nodeName })))
    .map((mesh, index) => ({ ...mesh, index }));
  const findMeshIndices = (name: string) => {
    const uuid = findObject(root, name)?.uuid ?? name;
    const uuidMatches = meshes.filter((mesh) => mesh.uuid === uuid);
    const matches = uuidMatches.length
      ? uuidMatches
      : meshes.filter((mesh) => name && (mesh.name === name || mesh.nodeName === name));
    return matches.filter((mesh) => mesh.morphNames.length).map((mesh) => mesh.index);
  };
  return new Map([...targetNames].map((name) => [name, findMeshIndices(name)]));
}

/** Unlike `track.clone()`, this shares the keyframe arrays and keeps a loader's custom interpolant. */
const copyTrack = (track: KeyframeTrack, overrides: Partial<KeyframeTrack>): KeyframeTrack =>
  Object.assign(Object.create(Object.getPrototypeOf(track)), track, overrides);

/** Appends a source's clips to `model`, with their tracks bound to its nodes and meshes. Unbound tracks are dropped. */
export function linkClips(model: SourceModel, source: ClipSource): void {
  const bindings = new Map<string, TrackBinding>();
  for (const { tracks } of source.clips)
    for (const track of tracks) bindings.getOrInsertComputed(track.name, parseTrackBinding);
  const getTargetNames = (kind: TrackBinding['kind']) =>
    new Set(bindings.values().flatMap((binding) => (binding.kind === kind ? [binding.targetName] : [])));
  const nodeByTarget = resolveNodeTargets(model.nodes, getTargetNames('node'), source);
  const meshesByTarget = resolveMeshTargets(model.parts, getTargetNames('mesh'), source.root);

  const linkTrack = (track: KeyframeTrack): KeyframeTrack[] => {
    const { kind, targetName, property } = bindings.get(track.name) as TrackBinding;
    if (kind === 'mesh') {
      const meshIndices = meshesByTarget.get(targetName) as number[];
      return meshIndices.map((index) => copyTrack(track, { name: `${getMeshTargetName(index)}.${property}` }));
    }
    const targetNode = kind === 'node' ? nodeByTarget.get(targetName) : undefined;
    if (targetNode === undefined) return [];
    const converted = convertNormalizedBoneTrack(model.nodes, targetNode, property, track.values);
    const { node, values } = converted ?? { node: targetNode, values: track.values };
    return [copyTrack(track, { name: `${getNodeTargetName(node)}.${property}`, values })];
  };

  const linkVisibilityTrack = (track: KeyframeTrack) => {
    const { kind, targetName } = bindings.get(track.name) as TrackBinding;
    if (kind !== 'visibility') return [];
    return [{ targetName, uuid: findObject(source.root, targetName)?.uuid ?? targetName, track }];
  };

  const usedNames = new Set(model.clips.map((clip) => clip.name));
  for (const { name, duration, tracks, blendMode } of source.clips) {
    if (!Number.isFinite(duration))
      throw new Error(`Parka: the duration of clip "${name}" must be finite, but is ${duration}.`);
    model.clips.push({
      name: createUniqueName(usedNames, name || 'clip'),
      clip: new AnimationClip(name, duration, tracks.flatMap(linkTrack), blendMode),
      visibilityTracks: tracks.flatMap(linkVisibilityTrack),
    });
  }
}
