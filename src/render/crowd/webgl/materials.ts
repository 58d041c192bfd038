import { type Material, MeshDepthMaterial, MeshDistanceMaterial, RGBADepthPacking, type WebGLRenderer } from 'three';
import type { Batch } from '../../../crowd/batching/batch.ts';
import { cloneMaterial } from '../../compat/clone-material.ts';
import { allowVertexSamplers } from '../../compat/webgl-internals.ts';
import { createOverrideProxies, type OverrideProxies } from '../../webgl/override-proxies.ts';
import { applyPatch, createPatchedClone } from '../../webgl/patch-material.ts';
import { createWebGLSamplerMonitor } from '../../webgl/sampler-monitor.ts';
import type { CrowdMaterials, CrowdShaderInputs } from '../backend.ts';
import { BatchMesh } from '../batch-mesh.ts';
import { getVertexStride } from '../geometry-buffer.ts';
import { bindAtlasMaps, getGroupMaterials, removeAppliedDisplacement } from '../merged-material.ts';
import { getMaterialKey, getShaderVariant, getVariantKey, type ShaderVariant } from '../shader-variant.ts';
import { createCrowdPatch } from './crowd-patch.ts';

/** The material properties of a mesh. */
interface MaterialSet {
  material: Material;
  customDepthMaterial: Material;
  customDistanceMaterial: Material;
}

/** Draws batches with patched clones of the application's materials. */
export function createPatchedMaterials(
  renderer: WebGLRenderer,
  { asset, atlas, textures, uniforms }: CrowdShaderInputs,
  rowWidth: number,
): CrowdMaterials {
  const samplers = Object.entries(textures).map(([name, value]) => [name, { value }]);
  const allUniforms = { ...uniforms, ...Object.fromEntries(samplers) };
  const vertexStride = getVertexStride(asset);
  const overridesByVariant = new Map<string, OverrideProxies>();
  const materialSets = new Map<string, MaterialSet>();
  const { watch, assertSamplersFit } = createWebGLSamplerMonitor(renderer);

  /** Returns a patch's cache key and the patch. */
  function createKeyedPatch(variant: ShaderVariant, isShadow: boolean) {
    const options = { ...variant, isShadow, vertexStride, rowWidth };
    return [`crowd ${Object.values(options)}`, createCrowdPatch(options, allUniforms)] as const;
  }

  function createMergedMaterial(shadingGroup: number, variant: ShaderVariant): Material {
    const materials = getGroupMaterials(asset, shadingGroup);
    const merged = cloneMaterial(materials[0]);
    bindAtlasMaps(merged, materials, asset.shading.groups[shadingGroup], atlas);
    // A material class that patches itself, such as MToon, derives its defines from the maps that the clone has now.
    const patchOwner = Object.hasOwn(merged, 'onBeforeCompile') ? merged : materials[0];
    return applyPatch(merged, patchOwner, ...createKeyedPatch(variant, false));
  }

  function createMaterialSet({ submesh, shadingGroup }: Batch, variant: ShaderVariant): MaterialSet {
    const patchForShadows = (material: Material) => applyPatch(material, material, ...createKeyedPatch(variant, true));
    // A shadow map cannot blend, so it dithers the coverage of sparse cut-outs.
    const alphaHash = !submesh && asset.shading.groups[shadingGroup].pass === 'coverage';
    const material = submesh
      ? removeAppliedDisplacement(
          createPatchedClone(asset.data.materials[submesh.source.materialIndex], ...createKeyedPatch(variant, false)),
          submesh,
        )
      : createMergedMaterial(shadingGroup, variant);
    const { onBeforeCompile } = material;
    material.onBeforeCompile = (...args) => {
      onBeforeCompile(...args);
      watch(material, `the crowd's material "${material.name}"`);
    };
    return {
      material,
      customDepthMaterial: patchForShadows(new MeshDepthMaterial({ depthPacking: RGBADepthPacking, alphaHash })),
      customDistanceMaterial: patchForShadows(new MeshDistanceMaterial({ alphaHash })),
    };
  }

  return {
    createMesh(batch, attributes) {
      const variant = getShaderVariant(asset, batch);
      const materialSet = materialSets.getOrInsertComputed(getMaterialKey(variant, batch), () =>
        createMaterialSet(batch, variant),
      );
      const overrides = overridesByVariant.getOrInsertComputed(getVariantKey(variant), () =>
        createOverrideProxies(...createKeyedPatch(variant, false)),
      );
      const mesh = Object.assign(new BatchMesh(batch, attributes), materialSet);
      overrides.attach(mesh);
      allowVertexSamplers(renderer, mesh);
      return mesh;
    },
    assertSamplersFit,
    dispose() {
      for (const materialSet of materialSets.values()) {
        for (const material of Object.values(materialSet)) material.dispose();
      }
      for (const overrides of overridesByVariant.values()) overrides.dispose();
    },
  };
}
