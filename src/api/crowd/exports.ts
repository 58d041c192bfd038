// The exports that `three-parka` and `three-parka/webgpu` share.
export { NO_CLIP, NO_LEVEL } from '../../components/character.ts';
export { type Components, getComponents } from '../../components/index.ts';
export type { CrowdDebug, CrowdStats, CrowdSystemName, LevelStats } from '../../crowd/stats.ts';
export { animate } from '../../systems/crowd/animate.ts';
export { batchCrowd } from '../../systems/crowd/batch-crowd.ts';
export { followObjects } from '../../systems/crowd/follow-objects.ts';
export { plantFeet } from '../../systems/crowd/plant-feet.ts';
export { resolveOutfits } from '../../systems/crowd/resolve-outfits.ts';
export { selectLod } from '../../systems/crowd/select-lod.ts';
export { skin } from '../../systems/crowd/skin.ts';
export { LIMITS } from '../../utils/limits.ts';
export type { Vector3Like } from '../../utils/validation.ts';
export type { Crowd, CrowdSystems } from './crowd.ts';
export type { CrowdIntersection, CrowdObject3D } from './intersection.ts';
export type { CrowdEvents, CrowdOptions, PlayOptions, QuaternionLike, SpawnOptions } from './options.ts';
