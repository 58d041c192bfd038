import {
  cameraViewMatrix,
  context,
  diffuseColor,
  Fn,
  mix,
  normalLocal,
  normalViewGeometry,
  positionLocal,
  roughness,
  varying,
  vec4,
} from 'three/tsl';
import type { NodeBuilder, WebGPURenderer } from 'three/webgpu';
import { throwInvalidArgument } from '../../../utils/validation.ts';
import {
  assignPreviousPosition,
  discardUnderOverrideMaterial,
  installShadingHooks,
  type ShadingHooks,
} from '../../compat/node-material-hooks.ts';
import type { TslProgram, TslStage } from '../../shader/webgpu/link.ts';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';
import { type MaterialPatch, MIN_ROUGHNESS } from '../backend.ts';

/** Implements `SnowBackend.patchMaterial`. `onBuild` is called for each new shader variant. */
export function patchSurfaceMaterial(
  renderer: WebGPURenderer,
  material: TslNode,
  { vertex, fragment }: TslProgram,
  onBuild: (builder: NodeBuilder) => void,
): MaterialPatch {
  const baseMaterial: TslNode = Object.getPrototypeOf(material);
  // The base material itself, or the node material that three converts it to.
  const nodeMaterial: TslNode =
    renderer.library.fromMaterial(baseMaterial) ??
    throwInvalidArgument('material', 'a material that WebGPURenderer supports', baseMaterial.type);

  material.customProgramCacheKey = () => `${material.uuid} ${material.version}`;
  material.positionNode = Fn((builder: NodeBuilder) => {
    onBuild(builder);
    positionLocal.assign(vertex.localPosition);
    normalLocal.assign(vertex.baseNormal);
    assignPreviousPosition(builder, vertex.localPosition);
    return baseMaterial.positionNode ?? positionLocal;
  })();

  if (vertex.mapUv) {
    const uv = varying(vertex.mapUv);
    const uvContext = { getAttribute: (name: string) => (name === 'uv' ? uv : null) };
    material.contextNode = baseMaterial.contextNode ? context(baseMaterial.contextNode, uvContext) : context(uvContext);
  }

  const { isDiscarded } = fragment;
  if (isDiscarded) {
    material.maskNode = baseMaterial.maskNode ? isDiscarded.not().and(baseMaterial.maskNode) : isDiscarded.not();
  }
  installShadingHooks(material, nodeMaterial, createShadingHooks(fragment, nodeMaterial.isMeshStandardNodeMaterial));
  return { attach: (mesh) => discardUnderOverrideMaterial(mesh, isDiscarded), dispose() {} };
}

function createShadingHooks({ tint, normalGloss }: TslStage, hasRoughness: boolean): ShadingHooks {
  const afterDiffuseColor = () => diffuseColor.mulAssign(tint);
  if (!normalGloss) return { afterDiffuseColor };
  return {
    afterDiffuseColor,
    afterNormal(normal) {
      // Keeps the perturbation by the material's normal or bump map.
      const perturbation = normal.sub(normalViewGeometry);
      return cameraViewMatrix.mul(vec4(normalGloss.xyz, 0)).xyz.add(perturbation).normalize();
    },
    afterVariants() {
      if (hasRoughness) roughness.assign(mix(roughness, MIN_ROUGHNESS, normalGloss.w));
    },
  };
}
