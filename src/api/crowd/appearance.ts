import { Color, type ColorRepresentation } from 'three';
import { type CrowdAsset, getIndexByName } from '../../crowd/asset.ts';
import { type AppearanceChanges, packTint, updateAppearance, WHITE } from '../../crowd/outfit/appearance-buffer.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import { assertFinite, throwInvalidArgument } from '../../utils/validation.ts';
import { getCurrentResources } from './resources.ts';

type Tints = Readonly<Record<string, ColorRepresentation | null>> | undefined;
type MorphWeights = Readonly<Record<string, number>> | undefined;

const color = new Color();

/** Validates tints by part name and weights by morph name. */
export function readAppearanceChanges(
  { partByName, morphLayout }: CrowdAsset,
  tints: Tints,
  weights: MorphWeights,
): AppearanceChanges {
  const changes: AppearanceChanges = { tints: [], morphWeights: [] };
  for (const name in tints) changes.tints.push(getIndexByName('part', partByName, name), readTint(tints[name]));
  for (const name in weights) {
    const morphIndex = getIndexByName('shape', morphLayout.indexByName, name);
    const weight = assertFinite('a shape weight', weights[name]);
    changes.morphWeights.push(morphIndex, weight - morphLayout.restWeights[morphIndex]);
  }
  return changes;
}

export function setAppearance(state: CrowdState, entityIndex: number, tints: Tints, weights: MorphWeights): void {
  const { asset, appearances } = getCurrentResources(state);
  const handles = state.components.Appearance.look;
  const changes = readAppearanceChanges(asset, tints, weights);
  handles[entityIndex] = updateAppearance(appearances, handles[entityIndex], changes);
}

function readTint(value: ColorRepresentation | null): number {
  if (value === null) return WHITE;
  // Color.set leaves the color unchanged if it cannot parse the value.
  color.r = Number.NaN;
  if (typeof value !== 'number' || (value >= 0 && value <= 0xffffff)) color.set(value);
  if (Number.isNaN(color.r + color.g + color.b)) throwInvalidArgument('a tint', 'a color', value);
  return packTint(color);
}
