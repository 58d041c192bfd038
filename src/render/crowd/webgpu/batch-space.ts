// Batch space has the world's axes, with the camera at the origin, and may be mirrored in X: see view-meshes.ts. These
// nodes derive a batch's matrices from shared uniforms. three would upload them for each draw in each frame.
import { type ArrayCamera, Vector3 } from 'three';
import { cameraViewMatrix, Fn, highpModelViewMatrix, mat4, renderGroup, uniform, vec3, vec4 } from 'three/tsl';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';

/** -1 for a batch of mirrored characters, and otherwise 1. */
const mirrorSign = uniform(1).onObjectUpdate(({ object }: TslNode) => object.matrixWorld.elements[0]);

const batchOrigin = uniform(new Vector3())
  .setGroup(renderGroup)
  .onRenderUpdate(({ camera }: TslNode, { value }: TslNode) =>
    value.setFromMatrixPosition(((camera as ArrayCamera).cameras?.[0] ?? camera).matrixWorld),
  );

export const toWorldDirection = (direction: TslNode): TslNode => direction.mul(vec3(mirrorSign, 1, 1));

export const toWorldPoint = (point: TslNode): TslNode => toWorldDirection(point).add(batchOrigin);

export const batchToViewMatrix: TslNode = Fn(({ camera }: TslNode) => {
  if (camera.isArrayCamera) return highpModelViewMatrix;
  const [x, y, z] = [0, 1, 2].map((column) => (cameraViewMatrix as TslNode).element(column));
  return mat4(x.mul(mirrorSign), y, z, vec4(0, 0, 0, 1));
})();
