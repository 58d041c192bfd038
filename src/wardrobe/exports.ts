// The wardrobe's public API, which both `three-parka` and `three-parka/webgpu` export.
export { BAKE_STEPS, type BakeStep } from '../bake/steps.ts';
export { bakeWardrobe } from './bake-wardrobe.ts';
export type { AddOptions, BakedFile, WardrobeOptions } from './options.ts';
export type { Wardrobe, WardrobeClip, WardrobeLevel, WardrobePart, WardrobeSource } from './types.ts';
