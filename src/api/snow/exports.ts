// The exports that `three-parka/snow` and `three-parka/webgpu` have in common.
export type { StomperMeshComponent } from '../../components/stomper.ts';
export type { Rect } from '../../snow/rect.ts';
export type { SnowStats, SnowSystemName } from '../../snow/stats.ts';
export type { StepEvent } from '../../snow/step-events.ts';
export { captureStompers } from '../../systems/snow/capture-stompers.ts';
export { drawSnow } from '../../systems/snow/draw-snow.ts';
export { followRegion } from '../../systems/snow/follow-region.ts';
export { pressSnow } from '../../systems/snow/press-snow.ts';
export { stirAir } from '../../systems/snow/stir-air.ts';
export type { SnowOptions } from './options.ts';
export type { Snow, SnowEvents } from './snow.ts';
export type { Stamp } from './stamp.ts';
