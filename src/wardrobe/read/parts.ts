import { type InstancedMesh, Matrix4, type Mesh, type Object3D } from 'three';
import { createUniqueName } from '../names.ts';
import type { PartNode } from './find-parts.ts';
import type { Influence, SceneLinks } from './link-scene.ts';
import { computeWorldMatrix } from './nodes.ts';
import type { ModelPart, MorphMesh } from './source-model.ts';
import { getMaterialGroups, type MaterialGroup } from './triangles.ts';

/** A mesh whose geometry is still to be read, with a copy of the state that the application may change meanwhile. */
export interface PendingMesh {
  mesh: Mesh;
  part: ModelPart;
  morphMesh: MorphMesh;
  influences: Influence[];
  materialGroups: MaterialGroup[];
  isMirrored: boolean;
}

function createMorphMesh(mesh: Mesh): MorphMesh {
  const { name, uuid, geometry, morphTargetDictionary = {}, morphTargetInfluences = [] } = mesh;
  const nameByIndex = new Map(Object.entries(morphTargetDictionary).map(([morphName, index]) => [index, morphName]));
  const usedNames = new Set<string>();
  const morphAttributes = geometry.morphAttributes.position ?? [];
  return {
    name,
    uuid,
    morphNames: morphAttributes.map((attribute, i) =>
      createUniqueName(usedNames, nameByIndex.get(i) ?? (attribute.name || `${i}`)),
    ),
    restWeights: morphAttributes.map((_, i) => morphTargetInfluences[i] ?? 0),
  };
}

/** Returns one list of influences for each instance that three draws of `mesh`. */
function expandInstances(mesh: Mesh, influences: Influence[]): Influence[][] {
  if (!(mesh as InstancedMesh).isInstancedMesh) return [influences];
  const { count, instanceMatrix } = mesh as InstancedMesh;
  return Array.from({ length: count }, (_, i) => {
    const meshToNode = new Matrix4().fromArray(instanceMatrix.array, i * 16).premultiply(influences[0].meshToNode);
    return [{ ...influences[0], meshToNode }];
  });
}

/** Named nodes are assigned first, so that a part that inherits an ancestor's name never displaces one of them. */
function assignPartNames(existingParts: ModelPart[], partNodes: PartNode[]): Map<PartNode, string> {
  const usedNames = new Set(existingParts.map((part) => part.name));
  const inheritsName = ({ node, namingNode }: PartNode) => Number(namingNode !== node);
  return new Map(
    partNodes
      .toSorted((a, b) => inheritsName(a) - inheritsName(b))
      .map((partNode) => [partNode, createUniqueName(usedNames, partNode.namingNode?.name ?? 'part')]),
  );
}

const listAncestry = (object: Object3D, root: Object3D): Object3D[] =>
  object === root || !object.parent ? [object] : [object, ...listAncestry(object.parent, root)];

/** Appends a scene's parts to `parts`, without geometry. `readMeshes` fills them from the returned meshes. */
export function appendParts(
  parts: ModelPart[],
  root: Object3D,
  partNodes: PartNode[],
  { nodeByObject, influencesByMesh }: SceneLinks,
): PendingMesh[] {
  const names = assignPartNames(parts, partNodes);
  return partNodes.flatMap((partNode) => {
    const { node, meshes, namingNode = node, visible } = partNode;
    const morphMeshes = meshes.map(createMorphMesh);
    const ancestry = listAncestry(node, root);
    const part: ModelPart = {
      name: names.get(partNode) as string,
      unsanitizedName: String(namingNode.userData.name ?? namingNode.userData.originalName ?? namingNode.name),
      nodeName: node.name,
      visible,
      ancestry: ancestry.map((object) => {
        const isRoot = object === root;
        return { name: object.name, uuid: object.uuid, visible: isRoot || object.visible, isRoot };
      }),
      rigNode: ancestry.map((object) => nodeByObject.get(object)).find((index) => index !== undefined) ?? 0,
      userData: { ...namingNode.userData, ...meshes[0].userData, ...node.userData },
      morphMeshes,
      morphNames: [...new Set(morphMeshes.flatMap((mesh) => mesh.morphNames))],
      primitives: [],
      geometries: [],
      renderOrders: [],
      surfaceByOutline: new Map(),
    };
    parts.push(part);
    return meshes.flatMap((mesh, i) => {
      // An invisible part keeps its geometry, because an outfit may include it. An invisible primitive is dropped.
      const materialGroups = mesh === node || mesh.visible ? getMaterialGroups(mesh) : [];
      const isMirrored = computeWorldMatrix(mesh, root).determinant() < 0;
      return expandInstances(mesh, influencesByMesh.get(mesh) as Influence[]).map((influences) => ({
        mesh,
        part,
        morphMesh: morphMeshes[i],
        influences,
        materialGroups,
        isMirrored,
      }));
    });
  });
}
