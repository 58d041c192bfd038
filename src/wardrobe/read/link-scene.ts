import { type Camera, type Light, Matrix4, type Mesh, type Object3D } from 'three';
import { createBoneSpaceConverter } from './bone-spaces.ts';
import type { PartNode } from './find-parts.ts';
import { isNearlyIdentity } from './joints.ts';
import {
  appendNode,
  appendObjectNode,
  computeWorldMatrix,
  decomposeMatrix,
  getNameInFile,
  indexNodesByName,
  isBone,
  type RigNode,
} from './nodes.ts';
import { isSkinned } from './skin.ts';

/** A node that moves a mesh: a bone of its skeleton or, for a rigid mesh, the mesh's node. */
export interface Influence {
  /** If `node` is undefined, the name of the missing bone. */
  name: string;
  /** Undefined if the rig lacks a required bone. That is an error only if a vertex is weighted to it. */
  node: number | undefined;
  meshToNode: Matrix4;
}

export interface SceneLinks {
  nodeByObject: Map<Object3D, number>;
  influencesByMesh: Map<Mesh, Influence[]>;
}

/** For each additional skin, FBXLoader nests a duplicate of a bone inside the original, under the same name. */
const isNestedDuplicate = (object: Object3D) =>
  isBone(object) &&
  object.name !== '' &&
  object.parent?.name === object.name &&
  isNearlyIdentity(computeWorldMatrix(object, object), 0);

/**
 * Appends the nodes that a scene needs. The first scene defines the rig, with its bones and named nodes. A later scene
 * matches its bones to the rig by name, and appends only its rigid meshes' nodes and their ancestors.
 */
export function linkScene(nodes: RigNode[], root: Object3D, parts: PartNode[]): SceneLinks {
  const isFirstScene = nodes.length === 0;
  const nodeByObject = new Map<Object3D, number>();
  const partObjects = new Set(parts.flatMap((part) => [part.node, ...part.meshes]));
  const leafPartObjects = new Set(
    parts.flatMap(({ node, meshes }) => (node.children.every((child) => meshes.includes(child as Mesh)) ? [node] : [])),
  );
  const sceneObjects = new Set<Object3D>();
  root.traverse((object) => sceneObjects.add(object));

  let nodeByName = indexNodesByName(nodes);
  const findNodeByName = (object: Object3D) => nodeByName.get(getNameInFile(object)) ?? nodeByName.get(object.name);

  /** Returns the object's node or, if the rig lacks a bone between the object and an existing node, that bone. */
  const linkObject = (object: Object3D): number | Object3D => {
    let node = nodeByObject.get(object);
    if (node !== undefined) return node;
    // First scene: after `Object3D.clone`, skeletons refer to the original's bones, so those are matched by name.
    // Later scenes: a leaf mesh is always a new node, whatever its name. A mesh with children may be a rig node.
    const isNewNode = isFirstScene ? sceneObjects.has(object) : leafPartObjects.has(object);
    if (!isNewNode) node = findNodeByName(object);
    if (node === undefined) {
      if (!isFirstScene && isBone(object)) return object;
      const parent = object !== root && object.parent ? linkObject(object.parent) : -1;
      if (typeof parent !== 'number') return parent;
      node = isNestedDuplicate(object) && parent >= 0 ? parent : appendObjectNode(nodes, object, parent);
    }
    nodeByObject.set(object, node);
    return node;
  };

  for (const object of sceneObjects) {
    const isAttachmentNode =
      object.name !== '' && !partObjects.has(object) && !(object as Camera).isCamera && !(object as Light).isLight;
    const belongsToRig = isFirstScene
      ? isBone(object) || isAttachmentNode
      : !partObjects.has(object) && findNodeByName(object) !== undefined;
    if (belongsToRig) linkObject(object);
  }
  if (isFirstScene) nodeByName = indexNodesByName(nodes);
  const computeBoneToNode = isFirstScene ? () => new Matrix4() : createBoneSpaceConverter(nodes, nodeByObject, root);

  const createInfluence = (object: Object3D, meshToNode: Matrix4): Influence => {
    const linked = linkObject(object);
    return typeof linked === 'number'
      ? { name: object.name, node: linked, meshToNode }
      : { name: linked.name || '(unnamed)', node: undefined, meshToNode };
  };
  const linkMesh = (part: PartNode, mesh: Mesh): Influence[] => {
    if (!isSkinned(mesh))
      return [createInfluence(part.node, mesh === part.node ? new Matrix4() : computeWorldMatrix(mesh, mesh))];
    const { bones, boneInverses } = mesh.skeleton;
    const influences = bones.map((bone, i) =>
      createInfluence(bone, computeBoneToNode(bone).multiply(boneInverses[i]).multiply(mesh.bindMatrix)),
    );
    const isDetached =
      mesh.bindMode === 'detached' &&
      !isNearlyIdentity(computeWorldMatrix(mesh, root).multiply(mesh.bindMatrixInverse), 0);
    const meshNode = isDetached ? linkObject(mesh) : undefined;
    if (typeof meshNode !== 'number') return influences;
    return duplicateSkeleton(nodes, influences, meshNode, mesh.bindMatrixInverse);
  };
  const influencesByMesh = new Map(parts.flatMap((part) => part.meshes.map((mesh) => [mesh, linkMesh(part, mesh)])));
  return { nodeByObject, influencesByMesh };
}

/**
 * In `DetachedBindMode`, a mesh is skinned and then transformed by its node. That equals skinning it with a duplicate
 * of its skeleton under that node. Appends the duplicate, and returns `influences` redirected to it.
 */
function duplicateSkeleton(
  nodes: RigNode[],
  influences: Influence[],
  meshNode: number,
  bindMatrixInverse: Matrix4,
): Influence[] {
  const duplicateRoot = appendNode(nodes, {
    name: '',
    nameInFile: '',
    uuid: '',
    isBone: false,
    parent: meshNode,
    childIndex: -1,
    originalNode: -1,
    ...decomposeMatrix(bindMatrixInverse),
  });
  const duplicates = new Map([[-1, duplicateRoot]]);
  const duplicateNode = (node: number): number =>
    duplicates.getOrInsertComputed(node, () =>
      appendNode(nodes, { ...nodes[node], parent: duplicateNode(nodes[node].parent), originalNode: node }),
    );
  return influences.map((influence) =>
    influence.node === undefined ? influence : { ...influence, node: duplicateNode(influence.node) },
  );
}
