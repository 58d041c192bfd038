import type { Material } from 'three';
import { diffuseColor, rand, renderGroup, screenUV, texture, uniform, uv } from 'three/tsl';
import type { NodeMaterial, WebGPURenderer } from 'three/webgpu';
import type { Batch } from '../../../crowd/batching/batch.ts';
import { DETAIL_NODES, findColorTextureNode } from '../../../crowd/batching/material-nodes.ts';
import type { Atlas } from '../../atlas/atlas.ts';
import { cloneMaterial } from '../../compat/clone-material.ts';
import { UnflippedTextureNode } from '../../compat/node-internals.ts';
import { deferTextureDestruction } from '../../compat/webgpu-internals.ts';
import { createTslLibrary, type TslLibrary } from '../../shader/webgpu/library.ts';
import { linkTsl, type TslStage } from '../../shader/webgpu/link.ts';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';
import { createWebGPUSamplerMonitor } from '../../webgpu/sampler-monitor.ts';
import type { CrowdMaterials, CrowdShaderInputs } from '../backend.ts';
import { getVertexStride } from '../geometry-buffer.ts';
import { bindAtlasMaps, getGroupMaterials, removeAppliedDisplacement } from '../merged-material.ts';
import { createCrowdProgram } from '../program.ts';
import { createCrowdConstants } from '../shader-constants.ts';
import { getMaterialKey, getShaderVariant, getVariantKey, type ShaderVariant } from '../shader-variant.ts';
import { type CrowdNodes, createCrowdNodes } from './crowd-nodes.ts';
import { applyCrowdNodes, NodeBatchMesh } from './node-batch-mesh.ts';

interface LinkedVariant {
  nodes: CrowdNodes;
  tint: TslNode;
}

const MODULES = import.meta.glob('../../../../shaders/crowd/*.glsl', { query: '?tsl', import: 'default', eager: true });
const librariesByRowWidth = new Map<number, TslLibrary>();

/** Draws batches with node versions of the application's materials. */
export function createNodeMaterials(
  renderer: WebGPURenderer,
  inputs: CrowdShaderInputs,
  rowWidth: number,
): CrowdMaterials {
  const { asset, atlas, textures } = inputs;
  for (const material of asset.data.materials) assertMaterialSupported(renderer, material);
  for (const bufferTexture of Object.values(textures)) deferTextureDestruction(renderer, bufferTexture);
  const library = librariesByRowWidth.getOrInsertComputed(rowWidth, () =>
    createTslLibrary(MODULES, createCrowdConstants(rowWidth)),
  );
  const uniforms = createUniformNodes(inputs);
  const linkedVariants = new Map<string, LinkedVariant>();
  const materials = new Map<string, NodeMaterial>();
  const { watch, assertSamplersFit } = createWebGPUSamplerMonitor(renderer);

  function linkVariant(variant: ShaderVariant): LinkedVariant {
    // One graph serves every pass, as three generates code only for the results that a pass reads.
    const program = createCrowdProgram({
      ...variant,
      vertexStride: getVertexStride(asset),
      hasDepthOffset: true,
      hasPreviousFrame: true,
      tintStage: 'fragment',
    });
    const { vertex, fragment } = linkTsl(library, program, { uniforms });
    return { nodes: createCrowdNodes(library, vertex), tint: fragment.tint };
  }

  function createMaterial({ submesh, shadingGroup }: Batch, { nodes, tint }: LinkedVariant): NodeMaterial {
    const sourceMaterials = submesh
      ? [asset.data.materials[submesh.source.materialIndex]]
      : getGroupMaterials(asset, shadingGroup);
    const clone = cloneMaterial(sourceMaterials[0]);
    if (submesh) removeAppliedDisplacement(clone, submesh);
    else {
      const group = asset.shading.groups[shadingGroup];
      bindAtlasMaps(clone, sourceMaterials, group, atlas);
      bindAtlasNodes(clone, atlas);
      if (group.pass === 'coverage') ditherShadow(clone, atlas);
    }
    const material = renderer.library.fromMaterial(clone) as NodeMaterial;
    const { setupDiffuseColor } = material;
    material.setupDiffuseColor = (builder) => {
      setupDiffuseColor.call(material, builder);
      diffuseColor.rgb.mulAssign(tint);
      watch(builder, `the crowd's material "${material.name}"`);
    };
    applyCrowdNodes(renderer, material, nodes);
    return material;
  }

  return {
    createMesh(batch, attributes) {
      const variant = getShaderVariant(asset, batch);
      const linked = linkedVariants.getOrInsertComputed(getVariantKey(variant), () => linkVariant(variant));
      const material = materials.getOrInsertComputed(getMaterialKey(variant, batch), () =>
        createMaterial(batch, linked),
      );
      return new NodeBatchMesh(renderer, batch, attributes, material, linked.nodes);
    },
    assertSamplersFit,
    dispose() {
      for (const material of materials.values()) material.dispose();
    },
  };
}

/** The uniforms are in the render group, which three uploads once for a pass and not for each draw. */
function createUniformNodes({ textures, uniforms }: CrowdShaderInputs): TslStage {
  const nodes: TslStage = {};
  for (const [name, bufferTexture] of Object.entries(textures)) nodes[name] = new UnflippedTextureNode(bufferTexture);
  for (const [name, source] of Object.entries<TslNode>(uniforms)) {
    nodes[name] = uniform(source.value)
      .setGroup(renderGroup)
      .onRenderUpdate(() => source.value);
  }
  return nodes;
}

function bindAtlasNodes(merged: TslNode, atlas: Atlas): void {
  for (const name of DETAIL_NODES) merged[name] &&= null;
  const colorTextureNode = findColorTextureNode(merged);
  if (colorTextureNode) merged.colorNode = merged.colorNode.overrideNode(colorTextureNode, texture(atlas.color));
}

/** A shadow map cannot blend, so it dithers the coverage of sparse cut-outs. The UV decorrelates overlapping layers. */
function ditherShadow(merged: TslNode, atlas: Atlas): void {
  const isCovered = texture(atlas.color).a.greaterThan(rand(screenUV.add(uv())));
  merged.maskShadowNode = (merged.maskShadowNode ?? merged.maskNode)?.and(isCovered) ?? isCovered;
}

function assertMaterialSupported({ library }: WebGPURenderer, material: Material): void {
  if ('isNodeMaterial' in material || library.getMaterialNodeClass(material.type)) return;
  throw new Error(
    `Parka: a WebGPURenderer cannot draw the ${material.type} "${material.name}". Give that part a node material.`,
  );
}
