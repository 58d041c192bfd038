import { chooseCellScale, downsamplePatch } from './atlas/downsample.ts';
import { analyzeLayers } from './layers/analyze.ts';
import { inferLayerOrder } from './layers/order.ts';
import { samplePart } from './layers/sample-part.ts';
import { bakePartLods } from './lod/bake-part.ts';
import { measureScreenErrors } from './lod/screen-error.ts';
import { findRetainedParts } from './lod/switch-shift.ts';
import { computeOcclusion } from './occlusion/sample-occlusion.ts';
import { selectFrames } from './poses/select-frames.ts';

/** The bake's units of work. Each is a pure function of one structured-cloneable argument, so it can run on any thread. */
export const tasks = {
  samplePart,
  selectFrames,
  inferLayerOrder,
  analyzeLayers,
  computeOcclusion,
  bakePartLods,
  measureScreenErrors,
  findRetainedParts,
  chooseCellScale,
  downsamplePatch,
};
