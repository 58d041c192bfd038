import { Matrix4, type Object3D } from 'three';
import { AFFINE_SIZE, composeAffine, computeNodeMatrices, multiplyAffine, TRS_SIZE } from '../../bake/pose.ts';
import type { Rig } from '../../bake/types.ts';
import type { SkeletonBinding } from '../../components/references.ts';
import { readAffine, writeAffine } from '../../math/affine.ts';
import { setTransformFromMatrix, type TransformArrays } from '../../math/transform.ts';
import { bindRig } from '../../wardrobe/bind-rig.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';

const matrix = new Matrix4();
const localMatrix = new Float32Array(AFFINE_SIZE);

export function createSkeletonBinding(data: WardrobeData, root: Object3D): SkeletonBinding {
  const { nodes, morphWeights } = bindRig(data, root);
  const rootInverse = new Matrix4();
  if (nodes.includes(root)) {
    const restMatrices = new Float32Array(nodes.length * AFFINE_SIZE);
    computeNodeMatrices(restMatrices, data.rig, data.rig.restPose);
    readAffine(rootInverse, restMatrices, nodes.indexOf(root) * AFFINE_SIZE).invert();
  }
  const morphChannels = data.sourceParts.flatMap(({ morphNames }, part) =>
    morphNames.map((_, index) => ({ weights: morphWeights[part], index })),
  );
  const required = new Set(nodes);
  for (const node of nodes) node?.traverseAncestors((ancestor) => required.add(ancestor));
  const updateOrder: Object3D[] = [];
  root.traverse((object) => object !== root && required.has(object) && updateOrder.push(object));
  return { root, nodes, updateOrder, morphChannels, rootInverse, groundedFootMask: 0 };
}

/** Updates the world matrices of the bound nodes, and copies the root's into the entity's transform. */
export function syncBoundTransform(
  transforms: TransformArrays,
  entityIndex: number,
  { root, updateOrder, rootInverse }: SkeletonBinding,
): void {
  root.updateWorldMatrix(true, false, true);
  for (let i = 0; i < updateOrder.length; i++) updateOrder[i].updateWorldMatrix(false, false, true);
  setTransformFromMatrix(transforms, entityIndex, matrix.multiplyMatrices(root.matrixWorld, rootInverse));
}

/** Writes each node's model-space matrix, in the layout of `computeNodeMatrices`. */
export function readBoundPose(target: Float32Array, rig: Rig, { nodes }: SkeletonBinding, worldToModel: Matrix4): void {
  for (let node = 0; node < nodes.length; node++) {
    const object = nodes[node];
    if (object) {
      writeAffine(target, node * AFFINE_SIZE, matrix.multiplyMatrices(worldToModel, object.matrixWorld));
    } else if (rig.parents[node] < 0) {
      composeAffine(target, node * AFFINE_SIZE, rig.restPose, node * TRS_SIZE);
    } else {
      composeAffine(localMatrix, 0, rig.restPose, node * TRS_SIZE);
      multiplyAffine(target, node * AFFINE_SIZE, target, rig.parents[node] * AFFINE_SIZE, localMatrix, 0);
    }
  }
}
