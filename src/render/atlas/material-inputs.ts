import { Color, type Material, NormalBlending, type Texture } from 'three';
import { findColorTextureNode } from '../../crowd/batching/material-nodes.ts';
import { SOLID_COVERAGE_SCALE } from '../../crowd/batching/surface-analysis.ts';
import {
  ATLAS_MAP_NAMES,
  getAuxiliaryMaps,
  getColorScale,
  hasStochasticAlpha,
  isCutOut,
} from '../../utils/material-maps.ts';

/** What the atlas reads from a material of any class. The names are those of the parameters in shaders/atlas/. */
export interface AtlasMaterialInputs {
  color: Color;
  opacity: number;
  /** 0 if the material has no alpha test. */
  alphaCutoff: number;
  /** True if alpha above the cutoff is partial coverage. */
  isBlended: boolean;
  /** See `SurfaceAnalysis`. */
  isSparse: boolean;
  coverageScale: number;
  roughness: number;
  metalness: number;
  /** Multiplied by `emissiveIntensity`. */
  emissive: Color;
  aoMapIntensity: number;
  /** By property name, including the auxiliary maps. */
  maps: Record<string, Texture | undefined>;
}

type AnyMaterial = Material &
  Partial<
    Pick<AtlasMaterialInputs, 'color' | 'roughness' | 'metalness' | 'emissive' | 'aoMapIntensity'> &
      Record<(typeof ATLAS_MAP_NAMES)[number], Texture | null> & { emissiveIntensity: number }
  >;

export function getAtlasMaterialInputs(material: AnyMaterial, isSparse = false): AtlasMaterialInputs {
  // A node material's color texture is copied unchanged, and its nodes then sample the atlas instead.
  const nodeMap = findColorTextureNode(material)?.value;
  const entries = ATLAS_MAP_NAMES.map((name) => [name, material[name] ?? undefined]);
  const maps = Object.fromEntries([...entries, ...getAuxiliaryMaps(material)]);
  const isBlended = material.transparent || material.blending !== NormalBlending || hasStochasticAlpha(material);
  return {
    color: (!nodeMap && material.color?.clone().multiplyScalar(1 / getColorScale(material))) || new Color(),
    opacity: material.opacity,
    alphaCutoff: material.alphaTest,
    isBlended,
    isSparse,
    coverageScale: isCutOut(material) && !material.transparent && !isSparse ? SOLID_COVERAGE_SCALE : 1,
    roughness: material.roughness ?? 1,
    metalness: material.metalness ?? 0,
    emissive: (material.emissive?.clone() ?? new Color(0)).multiplyScalar(material.emissiveIntensity ?? 1),
    aoMapIntensity: material.aoMapIntensity ?? 1,
    maps: nodeMap ? { ...maps, map: nodeMap } : maps,
  };
}

/** True unless the materials that have a roughness all share one roughness and one metalness. */
export function needsSurfaceMap(materials: AnyMaterial[]): boolean {
  const inputs = materials
    .filter(({ roughness }) => roughness !== undefined)
    .map((material) => getAtlasMaterialInputs(material));
  return inputs.some(
    ({ roughness, metalness, maps }) =>
      maps.roughnessMap || maps.metalnessMap || roughness !== inputs[0].roughness || metalness !== inputs[0].metalness,
  );
}

export const isEmissive = ({ emissive }: AtlasMaterialInputs): boolean => emissive.r + emissive.g + emissive.b > 0;
