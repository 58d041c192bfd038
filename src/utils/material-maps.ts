import type { Color, Material, Texture } from 'three';

/** Maps that are not sampled at the mesh's UVs, and so still apply on a merged LOD. */
export const VIEW_DEPENDENT_MAPS = /^(envMap|gradientMap|matcap)/;

/** The maps that the atlas multiplies by their factors, so that materials that differ in them can share a draw. */
export const ATLAS_MAP_NAMES = ['map', 'emissiveMap', 'alphaMap', 'aoMap', 'metalnessMap', 'roughnessMap'] as const;

/** Maps that are relative to the source's tangent frame or vertices. Merged LODs omit them. */
export const RELIEF_MAP_NAMES = ['normalMap', 'bumpMap', 'clearcoatNormalMap', 'anisotropyMap', 'displacementMap'];

const KNOWN_MAP_NAMES = [...ATLAS_MAP_NAMES, ...RELIEF_MAP_NAMES];

/** Returns the material's other UV maps, such as `lightMap`, by name. Each is resampled into an atlas of its own. */
export const getAuxiliaryMaps = (material: Material): [string, Texture][] =>
  Object.entries(material).filter(
    ([name, value]) =>
      value?.isTexture && name.endsWith('Map') && !VIEW_DEPENDENT_MAPS.test(name) && !KNOWN_MAP_NAMES.includes(name),
  );

/** Returns every map that is sampled at the mesh's UVs, the color map first. */
export const getUvMaps = (material: Material): Texture[] => [
  ...KNOWN_MAP_NAMES.flatMap((name) => Reflect.get(material, name) ?? []),
  ...getAuxiliaryMaps(material).map(([, map]) => map),
];

export const getUvAttributeName = ({ channel }: Texture): string => (channel ? `uv${channel}` : 'uv');

/** True if alpha is the fraction of samples that are drawn. With `alphaTest`, `alphaToCoverage` only smooths the edge. */
export const hasStochasticAlpha = ({ alphaHash, alphaToCoverage, alphaTest }: Material): boolean =>
  alphaHash || (alphaToCoverage && alphaTest === 0);

export const isCutOut = (material: Material): boolean => material.alphaTest > 0 || hasStochasticAlpha(material);

/** The atlas holds colors up to 1. It stores a brighter `color` divided by this power of 2, and the draw multiplies by it. */
export const getColorScale = ({ color }: Material & { color?: Color }): number =>
  2 ** Math.ceil(Math.log2(Math.max(1, ...(color ?? []))));
