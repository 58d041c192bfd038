import type { ShaderProgram } from '../shader/program.ts';

/** Binds each parameter to the geometry attribute of the same name. */
const bindAttributes = (...names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

function defineQuadPass(name: string, outputColor: string): ShaderProgram {
  return { name, attributes: { vertex: 'position' }, vertex: { targetUv: 'snowGetQuadUv' }, fragment: { outputColor } };
}

function defineBrush(name: string, attributeNames: string[], fragment: ShaderProgram['fragment']): ShaderProgram {
  return {
    name,
    attributes: { vertex: 'position', ...bindAttributes('rect', 'brushParams', ...attributeNames) },
    vertex: {
      level: 'snowGetBrushLevel',
      texelSize: 'snowGetTexelSize',
      brushCorner: 'snowComputeBrushCorner',
      targetUv: 'snowGetBrushUv',
      positionXZ: 'snowGetBrushPosition',
    },
    fragment,
  };
}

/** Programs for `SnowBackend.createPassMaterial`. */
export const PASS_PROGRAMS = {
  fill: defineQuadPass('snow fill', 'snowGetFillColor'),
  levelCopy: defineQuadPass('snow level copy', 'snowCopyCoarserLevel'),
  clearBrush: defineBrush('snow clear brush', [], { outputColor: 'snowEncodeClearedTime' }),
  textureBrush: defineBrush('snow texture brush', ['sourceSlot'], {
    deformation: 'snowSampleBrushSource',
    outputColor: 'snowEncodeExpiryTime',
  }),
  capsuleBrush: defineBrush('snow capsule brush', ['segment', 'stampParams'], {
    baseDepth: 'snowSampleBrushDepth',
    deformation: 'snowComputeCapsuleDeformation',
    outputColor: 'snowEncodeExpiryTime',
  }),
  meshBrush: defineBrush('snow mesh brush', ['captureSlot', 'sweepParams'], {
    baseDepth: 'snowSampleBrushDepth',
    deformation: 'snowComputeMeshDeformation',
    outputColor: 'snowEncodeExpiryTime',
  }),
  stomperCapture: {
    name: 'snow stomper capture',
    vertex: { targetUv: 'snowGetCaptureUv', captureHeight: 'snowGetCaptureHeight' },
    fragment: { outputColor: 'snowEncodeHeightRange' },
  },
  debug: {
    name: 'snow debug view',
    attributes: { vertex: 'position' },
    vertex: { targetUv: 'snowComputePanelUv', panelCoord: 'snowGetPanelCoord' },
    fragment: { outputColor: 'snowComputePanelColor' },
  },
} satisfies Record<string, ShaderProgram>;

const SHADING = {
  pixelFootprint: 'snowComputePixelFootprint',
  level: 'snowSelectPixelLevel',
  deformationSlope: 'snowComputeDeformationSlope',
  selfShadow: 'snowComputeSelfShadow',
  windSlope: 'snowComputeWindSlope',
  triplanarWeights: 'snowComputeTriplanarWeights',
  fineDetail: 'snowComputeFineDetail',
  glint: 'snowComputeGlint',
  normalGloss: 'snowComputeNormalGloss',
  tint: 'snowComputeTint',
};

/**
 * Programs for `SnowBackend.patchMaterial`. The vertex stage gives `localPosition`, `baseNormal` and optionally
 * `mapUv`. The fragment stage gives `tint`, and optionally `isDiscarded` and `normalGloss`.
 */
export const SURFACE_PROGRAMS = {
  rings: {
    name: 'snow rings',
    attributes: { vertex: 'position' },
    vertex: {
      positionXZ: 'snowComputeRingPosition',
      ringDistance: 'snowComputeRingDistance',
      groundTexels: 'snowGatherGround',
      groundSample: 'snowInterpolateGround',
      baseNormal: 'snowInterpolateGroundNormal',
      continuity: 'snowComputeContinuity',
      edgeGradient: 'snowComputeRingEdgeGradient',
      thickness: 'snowComputeThickness',
      localPosition: 'snowDisplaceRingVertex',
      mapUv: 'snowComputeMapUv',
    },
    fragment: { depthSample: 'snowSampleSurfaceDepth', isDiscarded: 'snowIsRingDiscarded', ...SHADING },
  },
  farField: {
    name: 'snow far field',
    attributes: { vertex: 'position', vertexNormal: 'normal' },
    vertex: {
      localPosition: 'snowTransformFarFieldVertex',
      baseNormal: 'snowGetFarFieldNormal',
      mapUv: 'snowComputeMapUv',
    },
    fragment: {
      depthSample: 'snowSampleSurfaceDepth',
      isDiscarded: 'snowIsFarFieldDiscarded',
      edgeGradient: 'snowGetFarFieldEdgeGradient',
      ...SHADING,
    },
  },
  spray: {
    name: 'snow spray',
    attributes: bindAttributes('corner', 'particle', 'normalizedAge'),
    vertex: {
      localPosition: 'snowComputeBillboardPosition',
      baseNormal: 'snowComputeParticleNormal',
      uvOpacity: 'snowComputeSprayUvOpacity',
    },
    fragment: { tint: 'snowComputeParticleTint' },
  },
  snowfall: {
    name: 'snow snowfall',
    attributes: bindAttributes('corner', 'seed'),
    vertex: {
      particle: 'snowComputeSnowflake',
      localPosition: 'snowComputeBillboardPosition',
      baseNormal: 'snowComputeParticleNormal',
      uvOpacity: 'snowGetSnowflakeUvOpacity',
    },
    fragment: { tint: 'snowComputeParticleTint' },
  },
  fog: {
    name: 'snow fog',
    attributes: bindAttributes('corner', 'particle', 'normalizedAge'),
    vertex: {
      localPosition: 'snowComputeFogPosition',
      baseNormal: 'snowComputeParticleNormal',
      uvOpacity: 'snowComputeFogUvOpacity',
    },
    fragment: { tint: 'snowComputeFogTint' },
  },
} satisfies Record<string, ShaderProgram>;

/** Returns a variant of a surface program whose tint includes the application's color map, projected triplanarly. */
export function addColorMap(program: ShaderProgram): ShaderProgram {
  return {
    ...program,
    name: `${program.name} with color map`,
    fragment: { triplanarColors: 'snowSampleColorMap', ...program.fragment, tint: 'snowComputeMappedTint' },
    applicationSamplers: ['colorMap'],
  };
}
