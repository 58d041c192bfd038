import type { CrowdAsset } from '../../crowd/asset.ts';
import type { Batch } from '../../crowd/batching/batch.ts';

/** The features of a draw's vertex shader. Each combination is compiled separately, as unused code costs registers. */
export interface ShaderVariant {
  /** True if vertices are pulled from the geometry buffer, and false if they are attributes. */
  isMerged: boolean;
  /** True to skin with `parkaSkinTwoBones`. */
  isTwoBone: boolean;
  /** True if a merged draw reads four joints for each vertex. */
  hasExtendedSkin: boolean;
  /** True if a merged draw applies morph targets as a per-part draw does. */
  hasIndirectMorphs: boolean;
  /** The number of inline morph groups that a merged draw applies. */
  inlineGroupCount: number;
}

export function getShaderVariant(asset: CrowdAsset, { submesh, lod }: Batch): ShaderVariant {
  const { morphLayout, firstNearestFrameLod, hasFourJoints } = asset;
  const isMerged = submesh === null;
  const hasMorphs = isMerged && morphLayout.lodGroupCounts[lod] > 0;
  return {
    isMerged,
    isTwoBone: isMerged && lod >= firstNearestFrameLod && !hasFourJoints[lod],
    hasExtendedSkin: hasFourJoints[lod],
    hasIndirectMorphs: hasMorphs && morphLayout.isIndirect,
    inlineGroupCount: hasMorphs ? morphLayout.inlineGroupCount : 0,
  };
}

export const getVariantKey = (variant: ShaderVariant): string => Object.values(variant).join(' ');

/** Equal for batches that can share a material. */
export const getMaterialKey = (variant: ShaderVariant, { submesh, shadingGroup }: Batch): string =>
  `${getVariantKey(variant)} ${submesh?.source.materialIndex ?? shadingGroup}`;
