import { Quaternion, Vector3 } from 'three';
import { decomposeMatrix, type RigNode } from './nodes.ts';

/** three-vrm's clips animate a normalized proxy of each humanoid bone. `vrm.update` copies its pose to the raw bone. */
const NORMALIZED_BONE_NAME = /^Normalized_(.+)$/;

const getWorldQuaternion = (node: RigNode) => decomposeMatrix(node.worldMatrix).quaternion;

/**
 * If `targetNode` is a normalized bone of three-vrm, returns the raw bone and the keyframe values that give it the same
 * motion. Otherwise returns undefined.
 */
export function convertNormalizedBoneTrack(
  nodes: readonly RigNode[],
  targetNode: number,
  property: string,
  trackValues: ArrayLike<number>,
): { node: number; values: Float32Array } | undefined {
  const normalizedBone = nodes[targetNode];
  const rawName = NORMALIZED_BONE_NAME.exec(normalizedBone.name)?.[1];
  const node = rawName ? nodes.findIndex(({ name }) => name === rawName) : -1;
  if (node < 0 || (property !== 'quaternion' && property !== 'position')) return undefined;
  const rawParent = nodes[nodes[node].parent];
  const normalizedParent = nodes[normalizedBone.parent];
  if (!rawParent || !normalizedParent) return undefined;

  const values = Float32Array.from(trackValues);
  if (property === 'quaternion') {
    const preRotation = getWorldQuaternion(rawParent).invert().multiply(getWorldQuaternion(normalizedParent));
    const postRotation = getWorldQuaternion(normalizedBone).invert().multiply(getWorldQuaternion(nodes[node]));
    const rotation = new Quaternion();
    for (let offset = 0; offset < values.length; offset += 4)
      rotation.fromArray(values, offset).premultiply(preRotation).multiply(postRotation).toArray(values, offset);
  } else {
    const normalizedToRaw = rawParent.worldMatrix.clone().invert().multiply(normalizedParent.worldMatrix);
    const position = new Vector3();
    for (let offset = 0; offset < values.length; offset += 3)
      position.fromArray(values, offset).applyMatrix4(normalizedToRaw).toArray(values, offset);
  }
  return { node, values };
}
