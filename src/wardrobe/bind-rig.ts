import type { Object3D } from 'three';
import { formatNames } from './names.ts';
import { findParts } from './read/find-parts.ts';
import { getNameInFile, isBone, type RigNode } from './read/nodes.ts';
import type { ModelPart } from './read/source-model.ts';
import type { WardrobeData } from './types.ts';

/** An application's instance of the source scene, matched to a wardrobe. */
export interface BoundRig {
  /** By rig node. Null where the instance has no such object: that node keeps its rest transform. */
  nodes: (Object3D | null)[];
  /** By part: the `morphTargetInfluences` of its mesh in the instance, in the order of its morph names. */
  morphWeights: (number[] | null)[];
}

/** Matches named nodes by name, and unnamed ones by their index in the parent. */
function matchNodes(nodes: RigNode[], root: Object3D): BoundRig['nodes'] {
  const objectsByName = new Map<string, Object3D[]>();
  root.traverse((object) => {
    for (const name of new Set([object.name, getNameInFile(object)])) objectsByName.getOrInsert(name, []).push(object);
  });

  const objects: BoundRig['nodes'] = [];
  const matchedObjects = new Set<Object3D | null>();
  const findObject = (node: RigNode): Object3D | undefined => {
    const parent = objects[node.parent];
    if (!node.name) {
      const child = parent?.children[node.childIndex];
      return child && !child.name && !matchedObjects.has(child) ? child : undefined;
    }
    const candidates = [node.name, node.nameInFile]
      .flatMap((name) => objectsByName.get(name) ?? [])
      .filter((object) => !matchedObjects.has(object));
    return (
      candidates.find((object) => object.parent === parent) ??
      candidates.find((object) => isBone(object) === node.isBone)
    );
  };
  for (const [index, node] of nodes.entries()) {
    const object = node.originalNode >= 0 ? objects[node.originalNode] : (findObject(node) ?? (index ? null : root));
    objects.push(object);
    matchedObjects.add(object);
  }
  return objects;
}

function matchMorphWeights(parts: ModelPart[], root: Object3D): BoundRig['morphWeights'] {
  const unmatchedMeshes = findParts(root)
    .flatMap((part) => part.meshes)
    .filter((mesh) => mesh.morphTargetInfluences?.length);
  return parts.map(({ morphMeshes }) => {
    const name = morphMeshes.find((mesh) => mesh.morphNames.length)?.name;
    const index = unmatchedMeshes.findIndex((mesh) => mesh.name === name);
    return index < 0 ? null : (unmatchedMeshes.splice(index, 1)[0].morphTargetInfluences as number[]);
  });
}

/**
 * Finds the rig's nodes in a source scene or a clone of it. Throws if a bone that moves vertices is missing or, for a
 * rig without bones, if no node that moves vertices is found.
 */
export function bindRig({ sourceModel, rig }: WardrobeData, root: Object3D): BoundRig {
  const nodes = matchNodes(sourceModel.nodes, root);
  const boneNodes = [...rig.jointNodes].filter((node) => sourceModel.nodes[node].isBone);
  const missingNodes = (boneNodes.length ? boneNodes : [...rig.jointNodes]).filter((node) => !nodes[node]);
  if (boneNodes.length ? missingNodes.length > 0 : missingNodes.length === rig.jointNodes.length) {
    const names = formatNames(missingNodes.map((node) => rig.names[node] || '(unnamed)'));
    throw new Error(`Parka: object "${root.name}" does not match the wardrobe's skeleton: it has no bones ${names}.`);
  }
  return { nodes, morphWeights: matchMorphWeights(sourceModel.parts, root) };
}
