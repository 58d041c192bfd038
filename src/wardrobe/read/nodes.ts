import { type Bone, Matrix4, type Object3D, PropertyBinding, Quaternion, Vector3 } from 'three';

/** A transform relative to the parent. An `Object3D` satisfies it. */
export interface LocalTransform {
  position: Vector3;
  quaternion: Quaternion;
  scale: Vector3;
  /** The center of rotation and scaling, or null for the origin. */
  pivot: Vector3 | null;
}

/** A node of the rig, with the transform that it had when its source was read. */
export interface RigNode extends LocalTransform {
  name: string;
  /** The sanitized name in the model file, before the loader added a suffix to make it unique. */
  nameInFile: string;
  uuid: string;
  isBone: boolean;
  /** The index of an earlier node, or -1 for a root. */
  parent: number;
  /** The index in the source object's `parent.children`, or -1. */
  childIndex: number;
  /** Includes the source root's transform, but not that of the root's parent. */
  worldMatrix: Matrix4;
  /** For a duplicate, the node whose animation it follows. Otherwise -1. */
  originalNode: number;
}

export const isBone = (object: Object3D) => (object as Bone).isBone === true;

export const getNameInFile = (object: Object3D) =>
  PropertyBinding.sanitizeNodeName(typeof object.userData.name === 'string' ? object.userData.name : object.name);

const transformedPivot = new Vector3();

/** Computes the translation of the local matrix: `position`, corrected for the pivot. */
export function computeTranslation({ position, quaternion, scale, pivot }: LocalTransform, target: Vector3): Vector3 {
  target.copy(position);
  if (pivot) target.add(pivot).sub(transformedPivot.copy(pivot).multiply(scale).applyQuaternion(quaternion));
  return target;
}

export const computeLocalMatrix = (transform: LocalTransform, scale = transform.scale) =>
  new Matrix4().compose(computeTranslation(transform, new Vector3()), transform.quaternion, scale);

export function decomposeMatrix(matrix: Matrix4): LocalTransform {
  const transform = { position: new Vector3(), quaternion: new Quaternion(), scale: new Vector3(), pivot: null };
  matrix.decompose(transform.position, transform.quaternion, transform.scale);
  return transform;
}

function cloneLocalTransform(object: Object3D): LocalTransform {
  if (!object.matrixAutoUpdate) return decomposeMatrix(object.matrix);
  const { position, quaternion, scale, pivot } = object;
  return {
    position: position.clone(),
    quaternion: quaternion.clone(),
    scale: scale.clone(),
    pivot: pivot?.clone() ?? null,
  };
}

/** Computes the world matrix as if `root` had no parent. Unlike `updateMatrixWorld`, it modifies no object. */
export function computeWorldMatrix(object: Object3D, root: Object3D): Matrix4 {
  const matrix = computeLocalMatrix(cloneLocalTransform(object));
  return object === root || !object.parent ? matrix : matrix.premultiply(computeWorldMatrix(object.parent, root));
}

/** Appends a node and returns its index. */
export function appendNode(nodes: RigNode[], node: Omit<RigNode, 'worldMatrix'>): number {
  const worldMatrix = computeLocalMatrix(node);
  if (!worldMatrix.elements.every(Number.isFinite))
    throw new Error(`Parka: the transform of node "${node.name}" is not finite.`);
  if (node.parent >= 0) worldMatrix.premultiply(nodes[node.parent].worldMatrix);
  return nodes.push({ ...node, worldMatrix }) - 1;
}

/** Appends a node for `object` and returns its index. */
export function appendObjectNode(nodes: RigNode[], object: Object3D, parent: number): number {
  return appendNode(nodes, {
    name: object.name,
    nameInFile: getNameInFile(object),
    uuid: object.uuid,
    isBone: isBone(object),
    parent,
    childIndex: object.parent?.children.indexOf(object) ?? -1,
    originalNode: -1,
    ...cloneLocalTransform(object),
  });
}

/** Maps names to node indices. Bones take precedence over other nodes, then `nameInFile` over `name`. */
export function indexNodesByName(nodes: readonly RigNode[]): Map<string, number> {
  const nodeByName = new Map<string, number>();
  for (const bonePass of [true, false]) {
    for (const key of ['nameInFile', 'name'] as const) {
      for (const [index, node] of nodes.entries())
        if (node.isBone === bonePass && node[key]) nodeByName.getOrInsert(node[key], index);
    }
  }
  return nodeByName;
}
