import {
  cameraFar,
  cameraNear,
  cameraProjectionMatrix,
  context,
  Fn,
  mat3,
  mat4,
  modelNormalMatrix,
  modelPosition,
  modelScale,
  modelViewProjection,
  modelWorldMatrix,
  modelWorldMatrixInverse,
  normalGeometry,
  normalLocal,
  normalViewGeometry,
  positionGeometry,
  positionLocal,
  positionPrevious,
  positionView,
  positionWorld,
  tangentGeometry,
  tangentLocal,
  transformNormalToView,
  varying,
  vec3,
  vec4,
  viewZToLogarithmicDepth,
  viewZToOrthographicDepth,
} from 'three/tsl';
import type { WebGPURenderer } from 'three/webgpu';
import { getInitializerNode, getPreviousWorldMatrixNode, isShadowPassMaterial } from '../../compat/node-internals.ts';
import type { TslLibrary } from '../../shader/webgpu/library.ts';
import type { TslStage } from '../../shader/webgpu/link.ts';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';
import { batchToViewMatrix, toWorldDirection, toWorldPoint } from './batch-space.ts';
import { RECONSTRUCTED_VARYINGS } from './reconstructed-varyings.ts';

/** The nodes that make any material draw a batch. */
export interface CrowdNodes {
  contextNode: TslNode;
  /** For a logarithmic depth buffer, whose depth three recomputes for each fragment without the depth offset. */
  depthNode: TslNode;
}

type NodeOverride = [TslNode, (builder: TslNode) => TslNode];

export const rendersMotionVectors = (renderer: WebGPURenderer): boolean => renderer.getMRT()?.has('velocity') ?? false;

/**
 * Presents each character to a material as three presents a `SkinnedMesh`: `positionLocal` is skinned, and the model
 * matrices are the character's. So the application's nodes keep their meaning. `vertex` has the results of the program.
 */
export function createCrowdNodes({ functions }: TslLibrary, vertex: TslStage): CrowdNodes {
  const { skinMatrix, morphDelta } = vertex;
  // These are varyings only if a fragment shader reads a model matrix, which then needs no sampler for it.
  const [translation, rotation, scale]: TslNode[] = [vertex.translation, vertex.rotation, vertex.scale].map((node) =>
    varying(node),
  );
  const axes = [vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)].map((axis) => functions.parkaRotateVector(axis, rotation));
  const scaledAxes = axes.map((axis, i) => axis.mul(scale.element(i)));
  const worldMatrix = composeMatrix(scaledAxes.map(toWorldDirection), toWorldPoint(translation));
  const [normalX, normalY, normalZ] = axes.map((axis, i) => toWorldDirection(axis).div(scale.element(i)));

  const skinDirection = (direction: TslNode) => varying(functions.parkaSkinDirection(direction, skinMatrix));
  const skinPosition = (delta: TslNode, matrix: TslNode) =>
    functions.parkaSkinPoint(positionGeometry.add(delta.element(0)), matrix);

  /** Any displacement by the application's nodes counts as unchanged since the previous frame. */
  function computePreviousWorldPosition(): TslNode {
    const { previousMorphDelta = morphDelta, previousSkinMatrix, previousRotation, previousTranslation } = vertex;
    const localPosition = positionLocal
      .sub(skinPosition(morphDelta, skinMatrix))
      .add(skinPosition(previousMorphDelta, previousSkinMatrix));
    return toWorldPoint(functions.parkaTransformPoint(localPosition, scale, previousRotation, previousTranslation));
  }

  // A shadow map stores true depths.
  const offsetViewPosition = Fn(({ material }: TslNode) =>
    isShadowPassMaterial(material)
      ? positionView
      : positionView.add(functions.parkaComputeDisplacement(positionView, vertex.eye, vertex.depthOffset)),
  )();

  const overrides: NodeOverride[] = [
    [positionLocal, () => varying(skinPosition(morphDelta, skinMatrix))],
    [getInitializerNode(normalLocal), () => skinDirection(normalGeometry.add(morphDelta.element(1)))],
    [getInitializerNode(tangentLocal), () => skinDirection((tangentGeometry as TslNode).xyzw.xyz)],
    [modelWorldMatrix, () => worldMatrix],
    [modelWorldMatrixInverse, () => worldMatrix.inverse()],
    [modelNormalMatrix, () => mat3(normalX, normalY, normalZ)],
    [modelPosition, () => toWorldPoint(translation)],
    [modelScale, () => scale],
    ...RECONSTRUCTED_VARYINGS,
    // Only the clip position moves, so lighting, fog and shadow lookups use the true position.
    [modelViewProjection, () => varying(cameraProjectionMatrix.mul(vec4(offsetViewPosition, 1)))],
    [
      positionPrevious,
      ({ renderer }) => {
        const worldPosition = rendersMotionVectors(renderer) ? computePreviousWorldPosition() : positionWorld;
        // three multiplies the result by the batch's previous world matrix, which moves with the camera.
        return varying(getPreviousWorldMatrixNode().inverse().mul(vec4(worldPosition, 1)).xyz);
      },
    ],
  ];

  const pulledAttributes: TslStage = {};
  if (vertex.position) {
    pulledAttributes.position = varying(vertex.position);
    pulledAttributes.normal = varying(vertex.normal);
    pulledAttributes.uv = createCentroidVarying(vertex.uv);
    const getViewNormal = () => createCentroidVarying(transformNormalToView(normalLocal)).normalize();
    overrides.push([getInitializerNode(normalViewGeometry), getViewNormal]);
  }

  return {
    contextNode: context({
      overrideNodes: new Map(overrides),
      getAttribute: (name: string) => pulledAttributes[name] ?? null,
      modelViewMatrix: batchToViewMatrix.mul(composeMatrix(scaledAxes, translation)),
      // These two undo `renderer.highPrecision`, which would use the batch's matrix as the character's.
      modelNormalViewMatrix: null,
      shadowPositionWorld: positionWorld,
    }),
    depthNode: Fn(({ camera }: TslNode) => {
      const viewZToDepth = camera.isOrthographicCamera ? viewZToOrthographicDepth : viewZToLogarithmicDepth;
      return viewZToDepth(varying(offsetViewPosition.z), cameraNear, cameraFar);
    })(),
  };
}

const composeMatrix = ([x, y, z]: TslNode[], translation: TslNode): TslNode =>
  mat4(vec4(x, 0), vec4(y, 0), vec4(z, 0), vec4(translation, 1));

/** With multisampling, default interpolation extrapolates far beyond the values of a sub-pixel triangle. */
const createCentroidVarying = (value: TslNode): TslNode => varying(value).setInterpolation('perspective', 'centroid');
