// Decides whether one merged draw can stand for two materials. Each property is in one of three classes:
// - It does not reach a merged draw, because the atlas stores it or the draw omits it.
// - Its effect is continuous, and `getShadingFeatures` estimates it.
// - It must be equal. This is the default, so a property that is unknown here separates two materials.
import {
  Color,
  Material,
  type MeshPhongMaterial,
  MeshPhysicalMaterial,
  type MeshStandardMaterial,
  type ShaderMaterial,
} from 'three';
import {
  ATLAS_MAP_NAMES,
  getAuxiliaryMaps,
  getColorScale,
  isCutOut,
  RELIEF_MAP_NAMES,
} from '../../utils/material-maps.ts';
import { getToonShadingKey } from '../../utils/mtoon.ts';
import { DETAIL_NODES } from './material-nodes.ts';

const IRRELEVANT_PROPERTIES = new Set([
  ...['uuid', 'name', 'version', 'userData', 'precision', 'dithering', 'uniformsNeedUpdate', 'lights'],
  ...['side', 'forceSinglePass', 'flatShading', 'vertexColors', 'alphaTest', 'alphaHash', 'alphaToCoverage'],
  ...['color', 'opacity', 'roughness', 'metalness', 'emissive', 'emissiveIntensity', 'aoMapIntensity'],
  ...['normalScale', 'normalMapType', 'bumpScale', 'clearcoatNormalScale', 'displacementScale', 'displacementBias'],
  ...['anisotropy', 'anisotropyRotation', ...ATLAS_MAP_NAMES, ...RELIEF_MAP_NAMES, ...DETAIL_NODES],
]);

/** The properties that `getShadingFeatures` reads. */
const CONTINUOUS_PROPERTIES = new Set([
  ...['sheen', 'sheenColor', 'sheenRoughness', 'clearcoat', 'clearcoatRoughness'],
  ...['ior', 'specularIntensity', 'specularColor', 'specular', 'shininess', 'diffuseRoughness', 'retroreflectivity'],
  ...['iridescence', 'iridescenceIOR', 'iridescenceThicknessRange'],
  ...['iridescenceThicknessMinimum', 'iridescenceThicknessMaximum'],
  ...['transmission', 'dispersion', 'envMapIntensity', 'reflectivity', 'refractionRatio', 'lightMapIntensity'],
]);

/** Class flags such as `isMeshStandardMaterial`, which `type` covers. */
const CLASS_FLAG = /^is\w*Material$/;
/** The parameters of MToon, which `getToonShadingKey` and `getShadingFeatures` cover. */
const TOON_PROPERTY = /Factor$|Texture(Scale)?$|^uvAnimation|^outlineWidthMode$|^uniforms$/;

/** The reflectance of the dark surface that an added reflection is judged against, since it shows most on one. */
const BASE_REFLECTANCE = 0.05;
/** Bounds the recursion into uniforms. Objects that are nested deeper are compared by identity. */
const MAX_SERIALIZATION_DEPTH = 4;

type AnyMaterial = MeshPhysicalMaterial &
  Partial<Pick<MeshPhongMaterial, 'specular' | 'shininess' | 'refractionRatio'>> &
  Partial<Record<'diffuseRoughness' | 'retroreflectivity' | 'shadingShiftFactor' | 'shadingToonyFactor', number>> &
  Partial<Record<'parametricRimColorFactor' | 'matcapFactor', Color> & { matcapTexture: unknown }>;

/** A standard material draws like a physical one with these values. */
const PHYSICAL_DEFAULTS = /* @__PURE__ */ new MeshPhysicalMaterial();
const BLACK = new Color(0);

/** Reads each underscore-prefixed field through the accessor of the same name, and omits one that has none. */
function getPublicProperties(material: Material): Record<string, unknown> {
  const names = Object.keys(material).map((key) => key.replace(/^_/, ''));
  return Object.fromEntries(
    names.filter((name) => name in material).map((name) => [name, Reflect.get(material, name)]),
  );
}

/** Returns a string that is equal for equal values. `ids` numbers the objects that are compared by identity. */
function serializeValue(value: unknown, ids: Map<unknown, number>, depth = 0): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (Object(value) !== value) return String(value ?? '');
  const object = value as { isNode?: boolean; toArray?(): unknown[] };
  if (!object.isNode && object.toArray) return String(object.toArray());
  const isPlain = Array.isArray(object) || Object.getPrototypeOf(object) === Object.prototype;
  if (!isPlain || depth === MAX_SERIALIZATION_DEPTH) return `#${ids.getOrInsert(value, ids.size)}`;
  const entries = Object.entries(object).map(([name, item]) => [name, serializeValue(item, ids, depth + 1)]);
  // Null, undefined and an empty collection all mean that a property is not set.
  const setEntries = entries.filter(([, item]) => item).sort();
  return setEntries.length > 0 ? `{${setEntries.join(';')}}` : '';
}

/** Returns a key that must be equal for two materials to share a draw. Keys that are compared must share `ids`. */
export function getShadingKey(material: Material, ids: Map<unknown, number>): string {
  const { isMeshStandardMaterial } = material as MeshStandardMaterial;
  const { isShaderMaterial, uniforms = {} } = material as ShaderMaterial;
  const { STANDARD, PHYSICAL, ...defines } = material.defines ?? {};
  const isPatched = material.onBeforeCompile !== Material.prototype.onBeforeCompile && !isShaderMaterial;
  const toonKey = getToonShadingKey(material);
  const properties = {
    ...(isMeshStandardMaterial && getPublicProperties(PHYSICAL_DEFAULTS)),
    ...getPublicProperties(material),
    // The atlas replaces these textures, so only their presence matters.
    ...Object.fromEntries(getAuxiliaryMaps(material).map(([name]) => [name, true])),
    uniforms: Object.fromEntries(Object.entries(uniforms).filter(([, uniform]) => !uniform?.value?.isTexture)),
    type: isMeshStandardMaterial ? 'standard' : material.type,
    defines,
    onBeforeCompile: isPatched && material.onBeforeCompile,
    customProgramCacheKey: isPatched && material.customProgramCacheKey(),
    colorScale: getColorScale(material),
    toonKey,
    toonMatcap: (material as AnyMaterial).matcapTexture,
    // These decide the render pass, the depth writes and the shadow.
    isTransmissive: (material as AnyMaterial).transmission > 0,
    isBlendedCutOut: material.transparent && isCutOut(material),
  };
  const mustBeEqual = ([name]: [string, unknown]) =>
    !(IRRELEVANT_PROPERTIES.has(name) || CONTINUOUS_PROPERTIES.has(name) || CLASS_FLAG.test(name)) &&
    !(toonKey !== null && !(name in PHYSICAL_DEFAULTS) && TOON_PROPERTY.test(name));
  return serializeValue(Object.fromEntries(Object.entries(properties).filter(mustBeEqual)), ids);
}

/** Returns the CIE lightness that `reflectance` adds to a dark surface. */
const computeLightnessGain = (reflectance: number) =>
  116 * (Math.cbrt(BASE_REFLECTANCE + reflectance) - Math.cbrt(BASE_REFLECTANCE));

/** A gray reflection changes all three features, and a colored one also changes the chroma, hence the weight. */
const getReflectionFeatures = (color: Color, scale: number) =>
  color.toArray().map((channel) => 0.75 * computeLightnessGain(channel * scale));

function getPhysicalFeatures(material: AnyMaterial): number[] {
  const { sheen, clearcoat, iridescence, iridescenceThicknessMap, transmission, ior, specularIntensity } = material;
  // Older revisions of three store a range.
  const [minThickness, maxThickness] =
    material.iridescenceThicknessMinimum === undefined
      ? material.iridescenceThicknessRange
      : [material.iridescenceThicknessMinimum, material.iridescenceThicknessMaximum];
  // A sheen reflects about 15% of its color, averaged over a rounded surface.
  const sheenFeatures = getReflectionFeatures(material.sheenColor, 0.15 * sheen);
  return [
    ...sheenFeatures,
    Math.hypot(...sheenFeatures) * material.sheenRoughness,
    ...getReflectionFeatures(material.specularColor, ((ior - 1) / (ior + 1)) ** 2 * specularIntensity),
    12 * clearcoat,
    15 * clearcoat * material.clearcoatRoughness,
    15 * iridescence,
    40 * iridescence * (material.iridescenceIOR - 1),
    // In nanometers. The hue goes through one cycle in about 200.
    0.1 * iridescence * maxThickness,
    0.1 * iridescence * (iridescenceThicknessMap ? minThickness : 0),
    10 * (material.diffuseRoughness ?? 0),
    20 * (material.retroreflectivity ?? 0),
    50 * transmission,
    2 * transmission * material.dispersion,
  ];
}

/**
 * Returns coordinates in which the distance between two materials with the same shading key estimates the mean color
 * difference (CIE76) that drawing one as the other causes. Each factor is about the effect of a change by 1.
 */
export function getShadingFeatures(source: Material): number[] {
  const material = source as AnyMaterial;
  const { specular = BLACK, envMap, lightMap } = material;
  const specularFeatures = getReflectionFeatures(specular, 0.25);
  return [
    ...getPhysicalFeatures(material.isMeshPhysicalMaterial ? material : PHYSICAL_DEFAULTS),
    ...specularFeatures,
    Math.hypot(...specularFeatures) * 0.5 * Math.log2(1 + (material.shininess ?? 0)),
    // Without an `envMap`, three uses `scene.environmentIntensity`.
    envMap ? 60 * Math.cbrt(material.envMapIntensity ?? 1) : 0,
    material.isMeshStandardMaterial ? 0 : 40 * (material.reflectivity ?? 0),
    envMap ? 100 * (material.refractionRatio ?? 0) : 0,
    lightMap ? 60 * Math.cbrt(material.lightMapIntensity) : 0,
    15 * (material.shadingShiftFactor ?? 0),
    5 * (material.shadingToonyFactor ?? 0),
    ...getReflectionFeatures(material.parametricRimColorFactor ?? BLACK, 0.1),
    ...getReflectionFeatures(material.matcapFactor ?? BLACK, material.matcapTexture ? 0.25 : 0),
  ];
}
