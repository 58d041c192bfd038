import type { Group, Mesh, Object3D } from 'three';

/** A mesh node of a source scene. */
export interface PartNode {
  node: Object3D;
  /** The node itself, or the meshes that GLTFLoader created for its primitives. */
  meshes: Mesh[];
  /** The node itself if it has a name, else its nearest named ancestor, if any. */
  namingNode: Object3D | undefined;
  /** False if the node or an ancestor is invisible. */
  visible: boolean;
}

/** The names that GLTFLoader generates for unnamed meshes. */
const GENERATED_NAME = /^mesh_\d+(_\d+)*(_instance_\d+)?$/;
/** The suffixes that GLTFLoader appends to distinguish a mesh's primitives and instances. */
const GENERATED_SUFFIX = /(_\d+|_instance)+$/;

const isMesh = (object: Object3D): object is Mesh => (object as Mesh).isMesh === true;

/** GLTFLoader stores a node's name in `userData`, which, unlike `parser.associations`, survives cloning. */
const isNamedGltfNode = (object: Object3D) => typeof object.userData.name === 'string';

const hasAuthoredName = (object: Object3D) =>
  object.name !== '' && (isNamedGltfNode(object) || !GENERATED_NAME.test(object.name));

/** If GLTFLoader created `group` for a mesh of several primitives, returns their meshes. Otherwise returns `[]`. */
function findPrimitiveMeshes(group: Object3D, isGltfScene: boolean): Mesh[] {
  const isUnnamed = group.name.replace(GENERATED_SUFFIX, '') === '';
  if (!(group as Group).isGroup || !(isNamedGltfNode(group) || isUnnamed)) return [];
  const firstChildName = group.children[0]?.name;
  if (!firstChildName || !(isGltfScene || GENERATED_NAME.test(firstChildName))) return [];
  const baseName = firstChildName.replace(GENERATED_SUFFIX, '');
  const meshes = group.children
    .filter(isMesh)
    .filter(
      (mesh) => !isNamedGltfNode(mesh) && mesh.name.replace(GENERATED_SUFFIX, '') === baseName && !mesh.children.length,
    );
  return meshes.length > 1 ? meshes : [];
}

/** Returns a scene's mesh nodes in depth-first order. */
export function findParts(root: Object3D): PartNode[] {
  let isGltfScene = false;
  root.traverse((object) => {
    isGltfScene ||= isNamedGltfNode(object);
  });

  const parts: PartNode[] = [];
  const visitNode = (node: Object3D, namedAncestor: Object3D | undefined, isParentVisible: boolean) => {
    const namingNode = hasAuthoredName(node) ? node : namedAncestor;
    // The root's flag is ignored: an application may hide the whole source until the bake is done.
    const visible = node === root || (isParentVisible && node.visible);
    const primitiveMeshes = node === root && !isNamedGltfNode(node) ? [] : findPrimitiveMeshes(node, isGltfScene);
    const meshes = isMesh(node) ? [node] : primitiveMeshes;
    if (meshes.length) parts.push({ node, meshes, namingNode, visible });
    for (const child of node.children)
      if (!primitiveMeshes.includes(child as Mesh)) visitNode(child, namingNode, visible);
  };
  visitNode(root, undefined, true);
  return parts;
}
