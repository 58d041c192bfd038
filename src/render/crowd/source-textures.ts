import type { Material, ShaderMaterial, Texture } from 'three';
import { findColorTextureNode } from '../../crowd/batching/material-nodes.ts';
import { assertDeviceSupports, type DeviceCapabilities } from '../device.ts';

/** A texture of one of the application's materials. */
export interface SourceTexture {
  texture: Texture;
  /** Identifies the texture in error messages. */
  description: string;
}

/** Lists the textures in the materials' properties, uniforms and color nodes. */
export function listSourceTextures(materials: readonly Material[]): SourceTexture[] {
  return materials.flatMap((material) => {
    const uniforms = Object.entries((material as ShaderMaterial).uniforms ?? {});
    const values = {
      ...Object.fromEntries(uniforms.map(([name, uniform]) => [name, uniform?.value])),
      ...material,
      colorNode: findColorTextureNode(material)?.value,
    };
    return Object.entries<unknown>(values)
      .filter((entry): entry is [string, Texture] => (entry[1] as Texture | null)?.isTexture === true)
      .map(([name, texture]) => ({ texture, description: `the ${name} of material "${material.name}"` }));
  });
}

export function countLoadedTextures(sourceTextures: readonly SourceTexture[]): number {
  let count = 0;
  for (let i = 0; i < sourceTextures.length; i++) if (sourceTextures[i].texture.version > 0) count++;
  return count;
}

/** Throws if a texture exceeds the device's maximum size and is not scaled down. It would be drawn black. */
export function assertTexturesFit(
  sourceTextures: readonly SourceTexture[],
  device: DeviceCapabilities,
  canDownscaleImage: (image: unknown) => boolean,
): void {
  for (const { texture, description } of sourceTextures) {
    const { width = 0, height = 0 } = (texture.image ?? {}) as { width?: number; height?: number };
    if (canDownscaleImage(texture.image)) continue;
    assertDeviceSupports(device, description, { textureSize: Math.max(width, height) });
  }
}
