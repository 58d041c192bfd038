import type { ShaderProgram, ShaderStage } from '../shader/program.ts';
import type { ShaderVariant } from './shader-variant.ts';
import { ATTRIBUTE_NAMES } from './vertex-formats.ts';

export interface CrowdProgramOptions extends ShaderVariant {
  /** The number of texels in a merged vertex. */
  vertexStride: number;
  /** Adds `eye` and `depthOffset`. */
  hasDepthOffset: boolean;
  /** Adds `previousTranslation`, `previousRotation`, `previousSkinMatrix` and `previousMorphDelta`, for motion vectors. */
  hasPreviousFrame: boolean;
  /**
   * The stage that decodes the fragment result `tint`, or null for no tint. Decoding in the fragment stage passes one
   * flat word instead of three floats. WebGL avoids that, since ANGLE emulates flat varyings on Direct3D and Metal.
   */
  tintStage: 'vertex' | 'fragment' | null;
}

const INSTANCE_FETCHES: ShaderStage = {
  instanceHandle: 'parkaGetInstanceHandle',
  positionPose: 'parkaFetchPositionPose',
  rotationAppearance: 'parkaFetchRotationAppearance',
  scaleNextPose: 'parkaFetchScaleNextPose',
};

const INSTANCE_FIELDS: ShaderStage = {
  translation: ['parkaGetFloatXyz', { texel: 'positionPose' }],
  rotation: 'parkaGetRotation',
  scale: ['parkaGetFloatXyz', { texel: 'scaleNextPose' }],
  pose: ['parkaGetUintW', { texel: 'positionPose' }],
  nextPose: ['parkaGetUintW', { texel: 'scaleNextPose' }],
  appearance: ['parkaGetUintW', { texel: 'rotationAppearance' }],
};

const PART_VERTEX: ShaderStage = {
  isCulled: 'parkaIsGroupHidden',
  ...INSTANCE_FETCHES,
  ...INSTANCE_FIELDS,
  part: 'parkaGetVertexPart',
  joints: 'parkaGetVertexJoints',
  weights: 'parkaGetVertexWeights',
  modelDepthOffset: 'parkaGetVertexDepthOffset',
};

const MERGED_FETCHES: ShaderStage = {
  // These come first so that their latency overlaps that of the chain of dependent fetches that follows.
  ...INSTANCE_FETCHES,
  quad: 'parkaFetchQuad',
  isCulled: 'parkaIsPaddingQuad',
  ...INSTANCE_FIELDS,
  vertexAddress: 'parkaGetVertexAddress',
  vertexTexel: ['parkaFetchUint4', { source: 'geometryBuffer', address: 'vertexAddress' }],
};

const MERGED_FIELDS: ShaderStage = {
  position: 'parkaGetMergedPosition',
  normal: 'parkaGetMergedNormal',
  uv: 'parkaGetMergedUv',
  part: 'parkaGetQuadPart',
  joints: 'parkaGetMergedJoints',
  weights: 'parkaGetMergedWeights',
  modelDepthOffset: 'parkaGetMergedDepthOffset',
};

const EXTENDED_SKIN: ShaderStage = { joints: 'parkaGetExtendedJoints', weights: 'parkaGetExtendedWeights' };

const PREVIOUS_POSES = { pose: 'previousPose', nextPose: 'previousNextPose' };

const DEPTH_OFFSET: ShaderStage = { eye: 'parkaGetEye', depthOffset: 'parkaScaleDepthOffset' };

const TINT_STAGES: Record<'vertex' | 'fragment', Pick<ShaderProgram, 'vertex' | 'fragment'>> = {
  vertex: {
    vertex: { tintWord: 'parkaFetchTintWord', vertexTint: 'parkaDecodeTintWord' },
    fragment: { tint: 'parkaGetInterpolatedTint' },
  },
  fragment: { vertex: { tintWord: 'parkaFetchTintWord' }, fragment: { tint: 'parkaDecodeTintWord' } },
};

function createMergedVertexSteps({ hasExtendedSkin, hasIndirectMorphs }: ShaderVariant): ShaderStage {
  return {
    ...MERGED_FETCHES,
    ...((hasExtendedSkin || hasIndirectMorphs) && { extensionTexel: 'parkaFetchExtensionTexel' }),
    ...MERGED_FIELDS,
    ...(hasExtendedSkin && EXTENDED_SKIN),
  };
}

/** `previousMorphDelta` is omitted if morph targets do not animate. */
function createMorphSteps(options: CrowdProgramOptions): ShaderStage {
  const { isMerged, hasIndirectMorphs, inlineGroupCount, hasPreviousFrame } = options;
  if (isMerged && !hasIndirectMorphs)
    return { morphDelta: inlineGroupCount > 0 ? 'parkaComputeInlineMorphDelta' : 'parkaGetZeroDelta' };
  const vertexData = isMerged ? 'extensionTexel' : 'vertexData';
  return {
    shapeDelta: ['parkaComputeShapeDelta', { vertexData }],
    morphDelta: ['parkaAddAnimatedDelta', { vertexData }],
    ...(hasPreviousFrame && { previousMorphDelta: ['parkaAddAnimatedDelta', { vertexData, ...PREVIOUS_POSES }] }),
  };
}

function createPreviousFrameSteps(skinFunction: string): ShaderStage {
  return {
    previousHandle: 'parkaGetPreviousHandle',
    previousPositionPose: ['parkaFetchPositionPose', { instanceHandle: 'previousHandle' }],
    previousRotationNextPose: ['parkaFetchRotationAppearance', { instanceHandle: 'previousHandle' }],
    previousTranslation: ['parkaGetFloatXyz', { texel: 'previousPositionPose' }],
    previousRotation: ['parkaGetRotation', { rotationAppearance: 'previousRotationNextPose' }],
    previousPose: ['parkaGetUintW', { texel: 'previousPositionPose' }],
    previousNextPose: ['parkaGetUintW', { texel: 'previousRotationNextPose' }],
    previousSkinMatrix: [skinFunction, PREVIOUS_POSES],
  };
}

/**
 * Describes the crowd's shader for both renderers. Each backend applies these results to a material's own vertex:
 * `morphDelta`, `skinMatrix`, `scale`, `rotation` and `translation`. A merged variant also replaces the attributes
 * `position`, `normal` and `uv`.
 */
export function createCrowdProgram(options: CrowdProgramOptions): ShaderProgram {
  const { isMerged, isTwoBone, inlineGroupCount, vertexStride, hasDepthOffset, hasPreviousFrame, tintStage } = options;
  const skinFunction = isTwoBone ? 'parkaSkinTwoBones' : 'parkaSkinFourBones';
  const tint = tintStage && TINT_STAGES[tintStage];
  return {
    name: 'crowd',
    attributes: ATTRIBUTE_NAMES,
    constants: { inlineGroupCount, vertexStride },
    vertex: {
      ...(isMerged ? createMergedVertexSteps(options) : PART_VERTEX),
      ...(hasPreviousFrame && createPreviousFrameSteps(skinFunction)),
      ...createMorphSteps(options),
      skinMatrix: skinFunction,
      ...(hasDepthOffset && DEPTH_OFFSET),
      ...tint?.vertex,
    },
    fragment: tint?.fragment ?? {},
    // Like the other varyings of a merged draw, so that they can all be packed together.
    interpolation: isMerged && tintStage === 'vertex' ? { vertexTint: 'centroid' } : {},
  };
}
