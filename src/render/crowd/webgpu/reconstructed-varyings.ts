import {
  cameraPosition,
  cameraProjectionMatrix,
  cameraViewMatrix,
  positionView,
  positionViewDirection,
  positionWorld,
  vec2,
  vec3,
  vec4,
  viewportUV,
} from 'three/tsl';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';

/** The view-space direction to the eye, from the fragment's position in a perspective viewport. */
function reconstructViewDirection(): TslNode {
  const [x, y, z] = [0, 1, 2].map((column) => (cameraProjectionMatrix as TslNode).element(column));
  const ndc: TslNode = viewportUV.mul(vec2(2, -2)).add(vec2(-1, 1));
  return vec3(ndc.add(z.xy).div(vec2(x.x, y.y)).negate(), 1).normalize();
}

/** Uses the transposed view matrix. The camera's world matrix includes any scale, which the view matrix omits. */
const reconstructWorldPosition = (): TslNode =>
  cameraPosition.add((vec4(positionView, 0) as TslNode).mul(cameraViewMatrix).xyz);

const isFragmentStage = ({ shaderStage }: TslNode) => shaderStage === 'fragment';

/**
 * Node overrides that compute for each fragment what three would pass as a varying. A crowd has more vertices than
 * fragments, and the cost of a vertex grows with the size of its outputs.
 */
export const RECONSTRUCTED_VARYINGS: [TslNode, (builder: TslNode) => TslNode][] = [
  [
    positionViewDirection,
    (builder) =>
      isFragmentStage(builder) && !builder.camera.isOrthographicCamera && !builder.camera.isArrayCamera
        ? reconstructViewDirection()
        : positionViewDirection,
  ],
  [positionWorld, (builder) => (isFragmentStage(builder) ? reconstructWorldPosition() : positionWorld)],
];
