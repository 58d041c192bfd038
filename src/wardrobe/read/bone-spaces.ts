import { Matrix4, type Object3D, Vector3 } from 'three';
import { sumBy } from '../sum-by.ts';
import { isNearlyIdentity } from './joints.ts';
import { computeWorldMatrix, isBone, type RigNode } from './nodes.ts';

/** The largest distance between corresponding bones that still coincide, relative to the skeleton's radius. */
const POSITION_TOLERANCE = 1e-3;

const computeOriginDistance = (a: Matrix4, b: Matrix4) =>
  new Vector3().setFromMatrixPosition(a).distanceTo(new Vector3().setFromMatrixPosition(b));

/**
 * A garment's file may contain the rig's skeleton with different bone axes or units, typically after a conversion
 * between formats. Returns a function that computes the matrix from such a bone's space to that of the rig's bone.
 */
export function createBoneSpaceConverter(
  nodes: RigNode[],
  nodeByObject: Map<Object3D, number>,
  root: Object3D,
): (bone: Object3D) => Matrix4 {
  const pairs = [...nodeByObject]
    .filter(([object]) => isBone(object))
    .map(([bone, node]) => ({ bone, boneMatrix: computeWorldMatrix(bone, root), node: nodes[node] }));
  const childPairs = pairs.filter(({ bone }) => bone.parent && isBone(bone.parent));
  if (!childPairs.length) return () => new Matrix4();

  // If the bones' positions coincide but most of their matrices differ, the difference is one of convention.
  const radius = Math.max(
    ...pairs.map(({ node }) => computeOriginDistance(node.worldMatrix, pairs[0].node.worldMatrix)),
  );
  const positionsCoincide = pairs.every(
    ({ node, boneMatrix }) => computeOriginDistance(node.worldMatrix, boneMatrix) < radius * POSITION_TOLERANCE,
  );
  const conversions = new Map(
    pairs.map(({ bone, boneMatrix, node }) => [bone, node.worldMatrix.clone().invert().multiply(boneMatrix)]),
  );
  const differingCount = [...conversions.values()].filter((matrix) => !isNearlyIdentity(matrix, Infinity)).length;
  if (positionsCoincide && differingCount > pairs.length / 2)
    return (bone) => conversions.get(bone)?.clone() ?? new Matrix4();

  // Otherwise only a change of unit is distinguishable from one of pose or proportions: a power of 10 in bone length.
  const lengthRatio =
    sumBy(childPairs, ({ node }) => node.position.length()) / sumBy(childPairs, ({ bone }) => bone.position.length());
  const unitScale = 10 ** Math.round(Math.log10(lengthRatio)) || 1;
  return () => new Matrix4().scale(new Vector3().setScalar(Number.isFinite(unitScale) ? unitScale : 1));
}
