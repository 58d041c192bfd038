import { BAKE_STEPS, bakeWardrobe } from 'three-parka';
import { createCharacter } from './character.js';

/** A low-polygon body and coat. */
export const createSmallCharacter = (options) => createCharacter({ parts: ['body', 'Coat'], density: 0.4, ...options });

/** The fastest bake, with every optional step disabled, for tests that do not depend on LOD quality. */
export const bakeMinimal = (source, options) => bakeWardrobe(source, { disable: BAKE_STEPS, cache: false, ...options });

export const getNames = (items) => items.map((item) => item.name);
