import { Color, type Material, type Texture } from 'three';

/** The members of three-vrm's MToon material that Parka uses, on either renderer. */
interface MToon extends Material {
  color: Color;
  shadeColorFactor: Color;
  shadeMultiplyTexture: Texture | null;
  isOutline: boolean;
  outlineWidthMode: string;
  outlineWidthFactor: number;
  outlineColorFactor: Color;
  update(seconds: number): void;
}

const isMToon = (material: Material): material is MToon => 'shadeColorFactor' in material;

/** Returns the ratio of the shade color to the lit color, per channel. */
const computeShadeFactors = ({ color, shadeColorFactor }: MToon) =>
  shadeColorFactor.toArray().map((shade, channel) => Math.min(shade / Math.max(color.toArray()[channel], 1e-3), 1));

export const isToonOutline = (material: Material): boolean => isMToon(material) && material.isOutline;

/** Returns a key that is equal for MToon materials similar enough to share a merged draw, or null for other materials. */
export function getToonShadingKey(material: Material): string | null {
  if (!isMToon(material)) return null;
  const { isOutline, outlineWidthMode, outlineWidthFactor, outlineColorFactor } = material;
  const quantize = (factors: number[]) => factors.map((factor) => Math.round(Math.sqrt(factor) * 6));
  return isOutline
    ? `${outlineWidthMode} ${Math.round(Math.log2(outlineWidthFactor))} ${quantize(outlineColorFactor.toArray())}`
    : `${quantize(computeShadeFactors(material))}`;
}

/** Copies the alpha cutoff, opacity and UV transforms of an MToon material to its uniforms, as `vrm.update` does. */
export function syncToonUniforms(material: Material): void {
  if (isMToon(material)) material.update(0);
}

/** Configures the MToon material of a merged LOD to shade `atlas` the way `original` shades its color map. */
export function configureToonAtlas(merged: Material, original: Material, atlas: Texture): void {
  if (!isMToon(merged) || !isMToon(original)) return;
  merged.shadeColorFactor = new Color().fromArray(computeShadeFactors(original)).multiply(merged.color);
  merged.shadeMultiplyTexture = atlas;
  if (original.isOutline) merged.side = original.side;
  syncToonUniforms(merged);
}
