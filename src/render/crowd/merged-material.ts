import { FrontSide, type Material, type MeshStandardMaterial, type ShaderMaterial, type Texture } from 'three';
import type { CrowdAsset, Submesh } from '../../crowd/asset.ts';
import type { ShadingGroup } from '../../crowd/batching/shading-groups.ts';
import { getAuxiliaryMaps, getColorScale, isCutOut, VIEW_DEPENDENT_MAPS } from '../../utils/material-maps.ts';
import { configureToonAtlas } from '../../utils/mtoon.ts';
import type { Atlas } from '../atlas/atlas.ts';
import { type AtlasMaterialInputs, getAtlasMaterialInputs, isEmissive } from '../atlas/material-inputs.ts';

/** The atlas stores the coverage of cut-out materials as alpha. These are the alpha tests of each pass, and of a blended group. */
const ALPHA_TESTS = { whole: 0.5, solid: 0.9, coverage: 0.01 };

/** Returns the source materials of a shading group, in descending order of their submeshes' triangle counts. */
export function getGroupMaterials({ submeshes, data, shading }: CrowdAsset, shadingGroup: number): Material[] {
  const { materialIndices } = shading.groups[shadingGroup];
  return submeshes
    .filter(({ source }) => materialIndices.includes(source.materialIndex))
    .sort((a, b) => b.source.indices.length - a.source.indices.length)
    .map(({ source }) => data.materials[source.materialIndex]);
}

/** Makes `merged`, which is a clone of `materials[0]`, draw all of a group's `materials` from the atlas. */
export function bindAtlasMaps(merged: Material, materials: Material[], group: ShadingGroup, atlas: Atlas): void {
  removeUvMaps(merged, atlas.color);
  const standard = merged as MeshStandardMaterial;
  standard.map = atlas.color;
  standard.color?.setScalar(getColorScale(materials[0]));
  bindOptionalMaps(
    standard,
    materials.map((material) => getAtlasMaterialInputs(material)),
    atlas,
  );
  for (const [name] of getAuxiliaryMaps(materials[0])) Object.assign(merged, { [name]: atlas.auxiliary[name] });
  if (standard.flatShading) standard.flatShading = false;

  const { pass, isBlended } = group;
  Object.assign(merged, {
    side: FrontSide,
    vertexColors: false,
    opacity: 1,
    transparent: isBlended,
    depthWrite: merged.depthWrite && pass !== 'coverage',
    alphaHash: false,
    alphaToCoverage: pass === 'whole' && materials.some(({ alphaToCoverage }) => alphaToCoverage),
    alphaTest: materials.some(isCutOut) ? ALPHA_TESTS[isBlended ? 'coverage' : pass] : 0,
  });
  configureToonAtlas(merged, materials[0], atlas.color);
}

/** Removes the displacement map from the clone of a submesh's material, if the vertices already include it. */
export function removeAppliedDisplacement<T extends Material>(clone: T, { source }: Submesh): T {
  return source.isDisplaced ? Object.assign(clone, { displacementMap: null }) : clone;
}

function removeUvMaps(material: Material, colorAtlas: Texture): void {
  const colorSource = (material as MeshStandardMaterial).map?.source;
  for (const [name, value] of Object.entries(material)) {
    if (value?.isTexture && !VIEW_DEPENDENT_MAPS.test(name)) Object.assign(material, { [name]: null });
  }
  for (const [name, uniform] of Object.entries((material as ShaderMaterial).uniforms ?? {})) {
    if (!uniform.value?.isTexture || VIEW_DEPENDENT_MAPS.test(name)) continue;
    // A toon shader commonly samples its color map a second time, for the shaded side.
    uniform.value = uniform.value.source === colorSource ? colorAtlas : null;
  }
}

/** Binds an atlas only for a property that varies within the group, since each one costs a sampler. */
function bindOptionalMaps(merged: MeshStandardMaterial, inputs: AtlasMaterialInputs[], atlas: Atlas): void {
  const [first] = inputs;
  const roughnessVaries = inputs.some(({ maps, roughness }) => maps.roughnessMap || roughness !== first.roughness);
  const metalnessVaries = inputs.some(({ maps, metalness }) => maps.metalnessMap || metalness !== first.metalness);
  const emissiveVaries = inputs.some(({ maps, emissive }) => maps.emissiveMap || !emissive.equals(first.emissive));

  if (atlas.surface && merged.isMeshStandardMaterial) {
    if (roughnessVaries) Object.assign(merged, { roughnessMap: atlas.surface, roughness: 1 });
    if (metalnessVaries) Object.assign(merged, { metalnessMap: atlas.surface, metalness: 1 });
  }
  if (merged.emissive && emissiveVaries && inputs.some(isEmissive)) {
    merged.emissive.setScalar(1);
    Object.assign(merged, { emissiveMap: atlas.emissive, emissiveIntensity: 1 });
  }
  if ('aoMap' in merged && inputs.some(({ maps }) => maps.aoMap)) {
    Object.assign(merged, { aoMap: atlas.occlusion, aoMapIntensity: 1 });
  }
}
