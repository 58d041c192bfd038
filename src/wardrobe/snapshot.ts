import type { SampledClip } from '../bake/clip-types.ts';
import { analyzeClips } from '../bake/clips/analyze.ts';
import { sampleClip } from '../bake/clips/sample.ts';
import { createSkeletonProxy, type SkeletonProxy } from '../bake/clips/skeleton-proxy.ts';
import type { BakeInput, SourcePart } from '../bake/types.ts';
import { endSpan } from '../utils/profiling.ts';
import { createTimeSlicer } from '../utils/time-slicer.ts';
import { exceedsBakedMotion } from './clip-amplitudes.ts';
import { assertClipsWithinLimit, computeFrameSize, computeSpareFrameCount } from './clip-budget.ts';
import { collectKeyTimes, createClipSampler } from './clip-sampler.ts';
import { type LoadedLods, loadLods } from './load-lods.ts';
import { sampleOcclusionPoses } from './occlusion-poses.ts';
import type { WardrobeSettings } from './options.ts';
import { addOutlineMeshes, getSurfacePrimitives } from './outlines.ts';
import { type PartRules, resolveInPlaceClips, resolvePartRules } from './part-rules.ts';
import { findHiddenParts, findPartStates } from './part-states.ts';
import { createRig } from './read/joints.ts';
import type { ModelPart } from './read/source-model.ts';
import { readSources } from './read/sources.ts';
import type { WardrobeData, WardrobeSource } from './types.ts';

/** An immutable state of a wardrobe, with the intermediate results that the next `add` can reuse. */
export interface WardrobeSnapshot {
  data: WardrobeData;
  settings: WardrobeSettings;
  partRules: PartRules[];
  inPlaceClips: Set<string>;
  skeletonProxy: SkeletonProxy;
  sampledClips: SampledClip[];
  bakeInput: BakeInput;
  loadedLods: LoadedLods;
}

/** Each stage's fraction of the total progress. They sum to less than 1, which is reported only on completion. */
const STAGE_WEIGHTS = { reading: 0.05, clips: 0.05, levels: 0.89 };

/** Returns a function that combines the progress of concurrent stages into one non-decreasing fraction. */
function createProgressReporter(onProgress: WardrobeSettings['onProgress'], signal: AbortSignal) {
  const progress = { reading: 0, clips: 0, levels: 0 };
  return (stage: keyof typeof STAGE_WEIGHTS, fraction: number, phase: string = stage) => {
    progress[stage] = Math.max(progress[stage], fraction * STAGE_WEIGHTS[stage]);
    if (!signal.aborted) onProgress?.(progress.reading + progress.clips + progress.levels, phase);
  };
}

async function measureSpan<Result>(label: string, track: string, callback: () => Promise<Result>): Promise<Result> {
  const start = performance.now();
  const result = await callback();
  endSpan(label, track, start);
  return result;
}

function createSourceParts(parts: ModelPart[], partRules: PartRules[]): SourcePart[] {
  const slotNames = partRules.map((rules) => rules.slot);
  return parts.map(({ name, morphNames, primitives }, i) => ({
    name,
    slot: slotNames.indexOf(slotNames[i]),
    declaredLayer: partRules[i].declaredLayer,
    morphNames,
    primitives,
  }));
}

const haveSameLayering = (a: SourcePart[], b: SourcePart[]) =>
  a.every(({ slot, declaredLayer }, i) => slot === b[i].slot && declaredLayer === b[i].declaredLayer);

/** Builds the snapshot that contains `previous` and `sources`. */
export async function buildSnapshot(
  sources: readonly WardrobeSource[],
  settings: WardrobeSettings,
  signal: AbortSignal,
  previous?: WardrobeSnapshot,
): Promise<WardrobeSnapshot> {
  const slicer = createTimeSlicer(signal);
  const reportProgress = createProgressReporter(settings.onProgress, signal);

  const { model, readGeometry } = readSources(sources, previous?.data.sourceModel);
  const partRules = resolvePartRules(model.parts, settings);
  const previousClipCount = previous?.sampledClips.length ?? 0;
  const inPlaceClips = resolveInPlaceClips(model.clips, settings.inPlace, previousClipCount, previous?.inPlaceClips);

  // If no part was added, the rig and the sampled clips are still valid.
  const reusableRig = previous?.partRules.length === model.parts.length ? previous : undefined;
  const readSkeletonProxy = async () => {
    await readGeometry(slicer);
    return createSkeletonProxy(createRig(model.nodes, model.joints), model.parts, slicer);
  };
  reportProgress('reading', 0);
  const skeletonProxy = reusableRig?.skeletonProxy ?? (await measureSpan('read meshes', 'Wardrobe', readSkeletonProxy));
  const { rig, restHeight, height, boundsProxy, probes } = skeletonProxy;
  reportProgress('reading', 1);

  const sampler = createClipSampler(model);
  const frameSize = computeFrameSize(model);
  assertClipsWithinLimit(model.clips, frameSize);
  const sampledClips = [...(reusableRig?.sampledClips ?? [])];
  const sampleClips = async () => {
    for (const { name, clip } of model.clips.slice(sampledClips.length)) {
      const spareFrameCount = computeSpareFrameCount(sampledClips, frameSize);
      const curves = { name, duration: clip.duration, sampleFrame: sampler.bindClip(clip), ...collectKeyTimes(clip) };
      sampledClips.push(await sampleClip(skeletonProxy, curves, spareFrameCount, slicer));
      reportProgress('clips', sampledClips.length / model.clips.length);
    }
  };
  await measureSpan('sample clips', 'Wardrobe', sampleClips);
  const partStates = model.clips.map((clip) => findPartStates(model, clip, rig.restPose, sampler));

  // If the slots and layers are also unchanged, and the added clips reveal nothing, so are the LODs.
  const sourceParts = createSourceParts(model.parts, partRules);
  const reusableLods =
    reusableRig &&
    haveSameLayering(reusableRig.bakeInput.parts, sourceParts) &&
    !(await exceedsBakedMotion(reusableRig.bakeInput, sampledClips.slice(previousClipCount), slicer))
      ? reusableRig
      : undefined;
  const bakeInput = reusableLods?.bakeInput ?? {
    parts: sourceParts.map((part, i) => ({ ...part, primitives: getSurfacePrimitives(model.parts[i]) })),
    rig,
    hiddenParts: findHiddenParts(model, partStates),
    clips: sampledClips,
    poses: await sampleOcclusionPoses(rig, model.clips, sampler, slicer),
    height,
  };
  const onProgress = (fraction: number, phase: string) => reportProgress('levels', fraction, phase);
  const [loadedLods, bakedClips] = await Promise.all([
    reusableLods?.loadedLods ??
      measureSpan('levels', 'Wardrobe', () => loadLods(bakeInput, { ...settings, signal, onProgress }, slicer)),
    measureSpan('clips', 'Wardrobe clips', () => analyzeClips(skeletonProxy, sampledClips, inPlaceClips, slicer)),
  ]);

  const data: WardrobeData = {
    ...addOutlineMeshes(loadedLods.output, model),
    ...bakedClips,
    partStates,
    rig,
    restHeight,
    height,
    boundsProxy,
    probes,
    sourceParts,
    geometries: model.parts.map((part) => part.geometries),
    renderOrders: model.parts.map((part) => part.renderOrders),
    materials: model.materials,
    morphChannels: sampler.morphChannels,
    sourceModel: model,
  };
  return { data, settings, partRules, inPlaceClips, skeletonProxy, sampledClips, bakeInput, loadedLods };
}
