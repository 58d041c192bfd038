import type { ShaderProgram, ShaderStage, ShaderStep } from '../shader/program.ts';

/** A texture of an atlas: 'color', 'surface', 'emissive', 'occlusion' or the name of an auxiliary map. */
export type AtlasChannel = string;

/** What a splat program is specialized for. */
export interface SplatVariant {
  readonly hasVertexColors: boolean;
  readonly isSparse: boolean;
}

/** How a renderer accumulates splats. */
export interface SplatMode {
  /** 2 draws one point for each splat. 1 draws four instances, where larger points are not available. */
  readonly pointSize: 1 | 2;
  /**
   * Colors are averaged in the color space in which multisampling averages them, so that a merged LOD's mean color
   * matches that of the finer LODs: sRGB on `WebGLRenderer`, and linear on `WebGPURenderer`.
   */
  readonly averagesInSrgb: boolean;
}

const CHANNEL_MAP_NAMES: Record<AtlasChannel, string[]> = {
  color: ['map', 'alphaMap'],
  surface: ['map', 'alphaMap', 'roughnessMap', 'metalnessMap'],
  emissive: ['emissiveMap'],
  occlusion: ['aoMap'],
};

/** Each map has an attribute `${name}Uv`, and the uniforms `name`, `${name}Transform` and `${name}Footprint`. */
const getChannelMapNames = (channel: AtlasChannel): string[] => CHANNEL_MAP_NAMES[channel] ?? [channel];

const sampleMap = (name: string): ShaderStep => [
  'parkaSampleMap',
  { map: name, transform: `${name}Transform`, splatUv: `${name}Uv`, footprint: `${name}Footprint` },
];

const COVERAGE_STEPS: ShaderStage = {
  mapTexel: sampleMap('map'),
  alphaMapTexel: sampleMap('alphaMap'),
  baseColor: 'parkaGetBaseColor',
  coverage: 'parkaGetCoverage',
};

const SPARSE_COVERAGE_STEPS: ShaderStage = { baseColor: 'parkaSupersampleCutOut', coverage: 'parkaGetAlpha' };

function getSplatSteps(channel: AtlasChannel, isSparse: boolean): ShaderStage {
  const coverageSteps = isSparse ? SPARSE_COVERAGE_STEPS : COVERAGE_STEPS;
  switch (channel) {
    case 'color':
      return { ...coverageSteps, splatValue: 'parkaGetColorSplat' };
    case 'surface':
      return {
        ...coverageSteps,
        roughnessMapTexel: sampleMap('roughnessMap'),
        metalnessMapTexel: sampleMap('metalnessMap'),
        splatValue: 'parkaGetSurfaceSplat',
      };
    case 'emissive':
      return { emissiveMapTexel: sampleMap('emissiveMap'), splatValue: 'parkaGetEmissiveSplat' };
    case 'occlusion':
      return { aoMapTexel: sampleMap('aoMap'), splatValue: 'parkaGetOcclusionSplat' };
    default:
      return { splatValue: sampleMap(channel) };
  }
}

const MEAN: ShaderStage = { mean: 'parkaGetSplatMean' };
const SURFACE_MEAN: ShaderStage = { surfaceMean: ['parkaGetSplatMean', { sums: 'surfaceSums' }] };

const RESOLVE_STEPS: Record<AtlasChannel, ShaderStage> = {
  color: { ...MEAN, ...SURFACE_MEAN, outputColor: 'parkaResolveColor' },
  surface: { ...SURFACE_MEAN, outputColor: 'parkaResolveSurface' },
  emissive: { ...MEAN, outputColor: 'parkaResolveOpaque' },
  occlusion: { ...MEAN, outputColor: 'parkaResolveOpaque' },
};

/** Adds each splat to the sums of `channel`. */
export function createSplatProgram(channel: AtlasChannel, mode: SplatMode, variant: SplatVariant): ShaderProgram {
  const { hasVertexColors, isSparse } = variant;
  const mapNames = getChannelMapNames(channel);
  return {
    name: `atlas ${channel} splats`,
    attributes: {
      patchUv: 'position',
      ...Object.fromEntries(mapNames.map((name) => [`${name}Uv`, `${name}Uv`])),
      ...(hasVertexColors && { vertexColor: 'vertexColor' }),
    },
    constants: { averagesInSrgb: mode.averagesInSrgb },
    vertex: {
      splatCenter: 'parkaGetSplatCenter',
      targetUv: mode.pointSize === 2 ? 'parkaGetSplatUv' : 'parkaGetSplatTexelUv',
      ...(!hasVertexColors && { vertexColor: 'parkaGetWhite' }),
      ...getSplatSteps(channel, isSparse),
    },
    fragment: { outputColor: 'parkaWeightSplat' },
    applicationSamplers: mapNames,
  };
}

/** Divides the sums of `channel` by their weights. */
export function createResolveProgram(channel: AtlasChannel, { averagesInSrgb }: SplatMode): ShaderProgram {
  return {
    name: `atlas ${channel} resolve`,
    attributes: { position: 'position' },
    constants: { averagesInSrgb },
    vertex: { targetUv: 'parkaGetFullscreenUv' },
    fragment: { isEmpty: 'parkaIsTexelEmpty', ...(RESOLVE_STEPS[channel] ?? { outputColor: 'parkaResolveAuxiliary' }) },
  };
}
