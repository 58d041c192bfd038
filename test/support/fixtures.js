import { MeshLambertMaterial } from 'three';
import { bakeWardrobe } from 'three-parka';
import { createCharacter } from './character.js';

export const FULL_OUTFIT = ['body', 'Shirt', 'Trousers', 'Coat', 'Hat'];

/** Options for a character that bakes quickly. */
export const LOW_POLY_OPTIONS = { parts: ['body'], density: 0.4 };

/**
 * Returns the test character and its wardrobe. By default it is untextured, with a material that compiles quickly, and
 * its layers are far enough apart for the three.js reference to draw them without z-fighting.
 */
export async function bakeCharacter(characterOptions, bakeOptions) {
  const material = (parameters) => new MeshLambertMaterial(parameters);
  const source = createCharacter({ material, gap: 0.01, textured: false, ...characterOptions });
  return { source, wardrobe: await bakeWardrobe(source, bakeOptions) };
}

/** Returns the index of the LOD baked for this screen height. */
export const findLodIndex = (crowd, pixels) => crowd.stats.levels.findLastIndex((lod) => lod.pixels >= pixels);

export const countDrawnTriangles = (crowd) => crowd.stats.levels.reduce((sum, lod) => sum + lod.triangles, 0);
