import { Matrix4, Vector3 } from 'three';
import { AFFINE_SIZE, TRS_SIZE } from '../../bake/pose.ts';
import type { Rig } from '../../bake/types.ts';
import { computeLocalMatrix, computeTranslation, type LocalTransform, type RigNode } from './nodes.ts';

/** A node together with one inverse bind matrix. A node has several joints if meshes were bound in different poses. */
export interface Joint {
  node: number;
  /** From model space to the node's space. */
  inverseBindMatrix: Matrix4;
}

const IDENTITY_ELEMENTS = new Matrix4().elements;
const IDENTITY_TOLERANCE = 1e-4;

/** Compares `matrix` with the identity. The tolerance of the translation is relative to `modelSize`. */
export function isNearlyIdentity({ elements }: Matrix4, modelSize: number): boolean {
  const translationTolerance = IDENTITY_TOLERANCE * modelSize + 1e-7;
  return elements.every(
    (value, i) => Math.abs(value - IDENTITY_ELEMENTS[i]) <= (i < 12 ? IDENTITY_TOLERANCE : translationTolerance),
  );
}

/** From a node's space to model space. A zero scale, which hides a node until a clip shows it, is treated as 1. */
function computeBindMatrix(nodes: RigNode[], joints: Joint[], node: number): Matrix4 {
  if (node < 0) return new Matrix4();
  const joint = joints.find((candidate) => candidate.node === node);
  if (joint) return joint.inverseBindMatrix.clone().invert();
  const { scale, parent } = nodes[node];
  const invertibleScale = new Vector3(scale.x || 1, scale.y || 1, scale.z || 1);
  return computeBindMatrix(nodes, joints, parent).multiply(computeLocalMatrix(nodes[node], invertibleScale));
}

/**
 * Finds or appends a joint for each influence of a mesh. The factor common to the mesh's inverse bind matrices, such as
 * dequantization, moves into `meshToModel`, so that meshes bound in the same pose share joints.
 */
export function bindMesh(
  nodes: RigNode[],
  joints: Joint[],
  influences: { node: number; meshToNode: Matrix4 }[],
): { meshToModel: Matrix4; jointIndices: number[] } {
  const jointsByNode = Map.groupBy(joints.keys(), (joint) => joints[joint].node);
  const parentsFirst = influences.toSorted((a, b) => a.node - b.node);
  const anchor = parentsFirst.find(({ node }) => jointsByNode.has(node)) ?? parentsFirst[0];
  const meshToModel = computeBindMatrix(nodes, joints, anchor.node).multiply(anchor.meshToNode);
  const modelToMesh = meshToModel.clone().invert();
  const position = new Vector3();
  const modelSize = Math.max(...nodes.map(({ worldMatrix }) => position.setFromMatrixPosition(worldMatrix).length()));

  const jointIndices = influences.map(({ node, meshToNode }) => {
    const inverseBindMatrix = meshToNode.clone().multiply(modelToMesh);
    const bindMatrix = inverseBindMatrix.clone().invert();
    const hasSameBindPose = (joint: number) =>
      isNearlyIdentity(bindMatrix.clone().multiply(joints[joint].inverseBindMatrix), modelSize);
    return jointsByNode.get(node)?.find(hasSameBindPose) ?? joints.push({ node, inverseBindMatrix }) - 1;
  });
  return { meshToModel, jointIndices };
}

const translation = new Vector3();

/** Writes `transform` in the layout of `Rig.restPose`. */
export function writeLocalTransform(target: Float32Array, offset: number, transform: LocalTransform): void {
  computeTranslation(transform, translation).toArray(target, offset);
  transform.quaternion.toArray(target, offset + 3);
  transform.scale.toArray(target, offset + 7);
}

export function createRig(nodes: RigNode[], joints: Joint[]): Rig {
  const restPose = new Float32Array(nodes.length * TRS_SIZE);
  for (const [index, node] of nodes.entries()) writeLocalTransform(restPose, index * TRS_SIZE, node);
  const inverseBindMatrices = new Float32Array(joints.length * AFFINE_SIZE);
  for (const [index, { inverseBindMatrix }] of joints.entries()) {
    const rowMajorElements = inverseBindMatrix.clone().transpose().elements;
    inverseBindMatrices.set(rowMajorElements.slice(0, AFFINE_SIZE), index * AFFINE_SIZE);
  }
  return {
    names: nodes.map((node) => node.name),
    parents: Int16Array.from(nodes, (node) => node.parent),
    restPose,
    jointNodes: Uint16Array.from(joints, (joint) => joint.node),
    inverseBindMatrices,
  };
}
