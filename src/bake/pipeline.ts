import { canFitAtlas, layOutAtlas } from './atlas/layout.ts';
import type { LayerAnalysis, LayerOrder } from './layers/analyze.ts';
import { correctInterpenetration, hasInterpenetration } from './layers/interpenetration.ts';
import { computeDenseRanks } from './layers/order.ts';
import type { PartSamples, SampledPart } from './layers/sample-part.ts';
import type { PartLod } from './lod/assemble.ts';
import { applyDepthStep, chooseDepthStep } from './lod/depth-offset.ts';
import { getPartMorphs } from './lod/morph-source.ts';
import type { PosedOutfit } from './lod/outfit-renderer.ts';
import { type BakedLod, type OutfitMeasurer, type PartBaker, scheduleLods } from './lod/schedule.ts';
import type { PartLodInput } from './lod/source-mesh.ts';
import { INTERPENETRATING_LOD_SPECS, LOD_SPECS } from './lod/specs.ts';
import { createMeasuredMesh, selectViewFrames } from './lod/view-shapes.ts';
import { getBakePrimitives } from './mesh/part-mesh.ts';
import { getWordCount } from './occlusion/bitset-lists.ts';
import { planMorphSets } from './occlusion/morph-sets.ts';
import { createPasses, MIN_REGULAR_PASS_COUNT } from './occlusion/passes.ts';
import type { OccluderSets, SamplePass } from './occlusion/sample-occlusion.ts';
import { createSampleOutfits } from './occlusion/sample-outfits.ts';
import { removeCollapsedOccluders } from './occlusion/triangle-groups.ts';
import { type AnimatedPart, attachMorphWeights, getFrameMorphWeights } from './poses/frames.ts';
import { createReferencePose } from './poses/reference-pose.ts';
import type { SelectedFrame } from './poses/select-frames.ts';
import type { BakeStep } from './steps.ts';
import type { tasks } from './tasks.ts';
import { type BakeInput, type BakeOutput, type Lod, MAX_ATLAS_SIZE, MAX_OCCLUDER_SETS } from './types.ts';
import { computeUnitsPerMillimeter } from './units.ts';
import { deduplicateParts, expandVariants } from './variants.ts';

type Tasks = typeof tasks;

/** Runs one task on any thread. It must not modify or transfer `argument`. */
export type TaskRunner = <Name extends keyof Tasks>(
  name: Name,
  argument: Parameters<Tasks[Name]>[0],
) => Promise<Awaited<ReturnType<Tasks[Name]>>>;

export interface PipelineOptions {
  disable?: readonly BakeStep[];
  /** Called with the completed fraction of the bake, in [0, 1], and the current phase. */
  onProgress?: (fraction: number, phase: string) => void;
}

interface BakeContext extends BakeInput {
  parts: AnimatedPart[];
  /** The first part of each slot that is not hidden. */
  defaultParts: Set<number>;
  unitsPerMillimeter: number;
  disabledSteps: readonly BakeStep[];
  runTask: TaskRunner;
  /** Awaits `pendingTasks`, and advances the progress by a total of `weight` as they complete. */
  trackProgress<T>(phase: string, weight: number, pendingTasks: Promise<T>[]): Promise<T[]>;
}

/** Approximate fraction of the bake time that each phase takes. */
const PROGRESS_WEIGHTS = { sampling: 0.05, layerAnalysis: 0.07, occlusion: 0.25, simplification: 0.6 };
const FULL_OCCLUSION = { jobCount: 8, setCapacity: MAX_OCCLUDER_SETS };
/** Occluder sets take one bit per part. Above this many words per set, fewer sets and jobs are used to bound memory. */
const MAX_FULL_OCCLUSION_WORD_COUNT = 4;
const REDUCED_OCCLUSION = { jobCount: 2, setCapacity: 1 };

/** Bakes every LOD of every part. All expensive work goes through `runTask`. */
export async function bakeLods(
  input: BakeInput,
  runTask: TaskRunner,
  options: PipelineOptions = {},
): Promise<BakeOutput> {
  const { uniqueParts, partRemap } = deduplicateParts(attachMorphWeights(input));
  const unitsPerMillimeter = computeUnitsPerMillimeter(input);
  const referencePose = createReferencePose(input.rig, input.clips, unitsPerMillimeter);
  const context: BakeContext = {
    ...input,
    parts: uniqueParts,
    defaultParts: findDefaultParts(input, partRemap),
    poses: referencePose ? [referencePose, ...input.poses] : input.poses,
    unitsPerMillimeter,
    disabledSteps: options.disable ?? [],
    runTask,
    trackProgress: createProgressTracker(options.onProgress),
  };

  const samples = await sampleParts(context);
  const sampledParts = samples.map(({ sampledPart }) => sampledPart);
  const [{ order, analyses }, frames] = await Promise.all([
    analyzeParts(context, sampledParts),
    selectFrames(context, samples),
  ]);
  const framePoses = frames.map(({ jointMatrices }) => jointMatrices);
  const passes = createPasses(context.poses, samples, framePoses, await sampleAnimatedParts(context, frames));
  const occlusion = await occludeParts(context, sampledParts, passes, order, analyses);
  context.poses = [...context.poses, ...framePoses];
  const uniqueLods = await simplifyParts(context, sampledParts, analyses, occlusion);
  await fitPatchesToAtlas(runTask, uniqueLods, partRemap);
  const partLods = uniqueLods.map((lod) => expandVariants(lod, input.parts, partRemap));
  const atlas = layOutAtlas(partLods.flat().flatMap(({ patch, meshes }) => (patch ? [{ patch, meshes }] : [])));
  const lods = partLods.map((lod, lodIndex) => finalizeLod(context, lod, lodIndex));

  options.onProgress?.(1, 'levels');
  return { layerIndices: partRemap.map((uniquePart) => order.layerIndices[uniquePart]), lods, atlas };
}

/** Returns indices of unique parts. If every part is hidden, all are considered. */
function findDefaultParts({ parts, hiddenParts = [] }: BakeInput, partRemap: number[]): Set<number> {
  const candidates = [...parts.keys()].filter(
    (part) => hiddenParts.length === parts.length || !hiddenParts.includes(part),
  );
  return new Set(
    Map.groupBy(candidates, (part) => parts[part].slot)
      .values()
      .map(([part]) => partRemap[part]),
  );
}

function createProgressTracker(onProgress: PipelineOptions['onProgress']): BakeContext['trackProgress'] {
  let progress = 0;
  return (phase, weight, pendingTasks) =>
    Promise.all(
      pendingTasks.map(async (task) => {
        const result = await task;
        progress += weight / pendingTasks.length;
        onProgress?.(progress, phase);
        return result;
      }),
    );
}

/** Samples each part, with the morph sets of the regular occlusion passes. */
function sampleParts({ parts, poses, unitsPerMillimeter, runTask, trackProgress }: BakeContext) {
  const pendingTasks = planMorphSets(parts, Math.max(poses.length, MIN_REGULAR_PASS_COUNT)).map((passMorphWeights, i) =>
    runTask('samplePart', { part: parts[i], passMorphWeights, unitsPerMillimeter }),
  );
  return trackProgress('layers', PROGRESS_WEIGHTS.sampling, pendingTasks);
}

async function selectFrames({ rig, clips, poses, unitsPerMillimeter, runTask }: BakeContext, samples: PartSamples[]) {
  if (clips.length === 0) return [];
  const parts = samples.map(({ sampledPart }) => sampledPart);
  const morphTrajectories = samples.flatMap((partSamples) => partSamples.morphTrajectories);
  return runTask('selectFrames', { rig, clips, poses, parts, morphTrajectories, unitsPerMillimeter });
}

/** Samples each part that has morph animation again, with its weights in `frames`. */
function sampleAnimatedParts({ parts, unitsPerMillimeter, runTask }: BakeContext, frames: SelectedFrame[]) {
  return Promise.all(
    parts.map((part) => {
      if (!part.frameMorphWeights || frames.length === 0) return null;
      const passMorphWeights = frames.map(({ frame }) => getFrameMorphWeights(part, frame));
      return runTask('samplePart', { part, passMorphWeights, unitsPerMillimeter });
    }),
  );
}

async function resolveLayerOrder(context: BakeContext, parts: SampledPart[]): Promise<LayerOrder> {
  const { poses, unitsPerMillimeter, runTask } = context;
  const slots = context.parts.map(({ slot }) => slot);
  const declaredLayers = context.parts.map(({ declaredLayer }) => declaredLayer);
  const layerIndices = declaredLayers.every((layer) => layer !== null)
    ? computeDenseRanks(declaredLayers)
    : await runTask('inferLayerOrder', { parts, slots, declaredLayers, pose: poses[0], unitsPerMillimeter });
  const isDeclared = declaredLayers.map((layer, part) => layer !== null && !parts[part].isSmall);
  return { slots, layerIndices, isDeclared };
}

async function analyzeParts(context: BakeContext, parts: SampledPart[]) {
  const { poses, unitsPerMillimeter, runTask, trackProgress } = context;
  const order = await resolveLayerOrder(context, parts);
  const task = runTask('analyzeLayers', { ...order, parts, pose: poses[0], unitsPerMillimeter });
  const [analyses] = await trackProgress('layers', PROGRESS_WEIGHTS.layerAnalysis, [task]);
  for (const [part, analysis] of analyses.entries()) correctInterpenetration(parts[part], analysis, unitsPerMillimeter);
  return { order, analyses };
}

/** The result is indexed by job, then by part. */
async function occludeParts(
  { unitsPerMillimeter, disabledSteps, runTask, trackProgress }: BakeContext,
  parts: SampledPart[],
  passes: SamplePass[],
  order: LayerOrder,
  analyses: LayerAnalysis[],
): Promise<OccluderSets[][]> {
  if (disabledSteps.includes('cover')) return [];
  const { jobCount, setCapacity } =
    getWordCount(parts.length) > MAX_FULL_OCCLUSION_WORD_COUNT ? REDUCED_OCCLUSION : FULL_OCCLUSION;
  const pendingTasks = Array.from({ length: Math.min(jobCount, passes.length) }, (_, job) =>
    runTask('computeOcclusion', {
      ...order,
      parts,
      analyses,
      unitsPerMillimeter,
      setCapacity,
      passes: passes.filter((_, i) => i % jobCount === job),
    }),
  );
  return trackProgress('cover', PROGRESS_WEIGHTS.occlusion, pendingTasks);
}

/** The result is indexed by LOD, then by part. */
async function simplifyParts(
  { parts, defaultParts, poses, height, unitsPerMillimeter, disabledSteps, runTask, trackProgress }: BakeContext,
  sampledParts: SampledPart[],
  analyses: LayerAnalysis[],
  occlusion: OccluderSets[][],
): Promise<PartLod[][]> {
  const sampleOutfits = createSampleOutfits(parts.map(({ slot }) => slot));
  const inputs = parts.map(
    (part, i): PartLodInput => ({
      primitives: getBakePrimitives(part, analyses[i].decalPrimitives),
      morphs: getPartMorphs(part, unitsPerMillimeter),
      layerAnalysis: analyses[i],
      sampleTriangles: sampledParts[i].sampleTriangles,
      occluderSets: occlusion.map((jobResult) => jobResult[i]),
      sampleOutfits,
      poses,
      unitsPerMillimeter,
      disabledSteps,
    }),
  );
  const triangleCounts = sampledParts.map(({ indices }) => indices.length / 3);
  const countTriangles = (subset: number[]) => subset.reduce((sum, part) => sum + triangleCounts[part], 0);
  const partsBySize = [...parts.keys()].sort((a, b) => triangleCounts[b] - triangleCounts[a]);
  const totalTriangleCount = countTriangles(partsBySize);

  const bakePart: PartBaker = async (part, jobs, isRetry) => {
    // Load balancing: a dominant part bakes its per-part and merged LODs in separate tasks.
    const isDominant = triangleCounts[part] > totalTriangleCount / 3;
    const splitIndex = isDominant ? jobs.filter(({ spec }) => spec.method !== 'merged').length : 0;
    const pendingTasks = [jobs.slice(0, splitIndex), jobs.slice(splitIndex)]
      .filter((batch) => batch.length)
      .map((batch) => runTask('bakePartLods', { input: inputs[part], jobs: batch }));
    const weight = isRetry ? 0 : PROGRESS_WEIGHTS.simplification / parts.length;
    return (await trackProgress('levels', weight, pendingTasks)).flat();
  };

  const defaultOutfit = partsBySize.filter((part) => defaultParts.has(part));
  const targetRatios = disabledSteps.includes('sharedError')
    ? LOD_SPECS.map(({ triangleBudget: [, maxCount] }) => Math.min(maxCount / countTriangles(defaultOutfit), 1))
    : null;
  const specs = hasInterpenetration(defaultOutfit.map((part) => analyses[part]))
    ? INTERPENETRATING_LOD_SPECS
    : LOD_SPECS;
  const measurer = createOutfitMeasurer(runTask, parts, inputs, { outfit: new Set(defaultOutfit), poses, height });
  return scheduleLods(specs, bakePart, measurer, partsBySize, defaultOutfit, height, targetRatios);
}

function createOutfitMeasurer(
  runTask: TaskRunner,
  parts: AnimatedPart[],
  inputs: PartLodInput[],
  posedOutfit: PosedOutfit,
): OutfitMeasurer {
  const viewFrames = selectViewFrames(parts.filter((_, part) => posedOutfit.outfit.has(part) && inputs[part].morphs));
  // Merged LODs omit outlines by design, so outlines are not drawn in any LOD.
  const getMeshes = (partLods: PartLod[]) =>
    inputs.map(({ primitives }, part) =>
      (posedOutfit.outfit.has(part) ? partLods[part].meshes : []).map((mesh, i) => ({
        ...createMeasuredMesh(mesh, parts[part], i, viewFrames),
        ...(primitives[i].isOutline && { groupEndOffsets: new Uint32Array(0) }),
      })),
    );
  const getLods = (lods: BakedLod[]) => lods.map(({ spec, partLods }) => ({ ...spec, meshes: getMeshes(partLods) }));
  return {
    measureScreenErrors: (source, lods) =>
      runTask('measureScreenErrors', { ...posedOutfit, sourceMeshes: getMeshes(source), lods: getLods(lods) }),
    findRetainedParts: (lods) => runTask('findRetainedParts', { ...posedOutfit, lods: getLods(lods) }),
  };
}

/** If the patches, with one copy per variant, exceed `MAX_ATLAS_SIZE`, lowers their texel density in place. */
async function fitPatchesToAtlas(runTask: TaskRunner, uniqueLods: PartLod[][], partRemap: number[]): Promise<void> {
  const patchCells = uniqueLods.flatMap((lod) => partRemap.flatMap((uniquePart) => lod[uniquePart].patch?.cells ?? []));
  if (canFitAtlas(patchCells, MAX_ATLAS_SIZE)) return;
  const scale = await runTask('chooseCellScale', { patchCells, maxSize: MAX_ATLAS_SIZE });
  await Promise.all(
    uniqueLods.flat().map(async (partLod) => {
      const { patch, meshes } = partLod;
      if (!patch) return;
      const result = await runTask('downsamplePatch', { patch, meshUvs: meshes.map(({ uvs }) => uvs), scale });
      partLod.patch = result.patch;
      for (const [i, mesh] of meshes.entries()) mesh.uvs = result.meshUvs[i];
    }),
  );
}

function finalizeLod(
  { height, unitsPerMillimeter, disabledSteps }: BakeContext,
  partLods: PartLod[],
  lodIndex: number,
): Lod {
  const { screenHeight, maxScreenHeight, method } = LOD_SPECS[lodIndex];
  const pixelMillimeters = height / screenHeight / unitsPerMillimeter;
  const stepMillimeters = chooseDepthStep(partLods, unitsPerMillimeter);
  return {
    screenHeight,
    maxScreenHeight,
    merged: method === 'merged',
    depthStep: disabledSteps.includes('offset') ? 0 : stepMillimeters * unitsPerMillimeter,
    meshes: removeCollapsedOccluders(
      partLods.map(({ meshes }) => applyDepthStep(meshes, stepMillimeters, pixelMillimeters)),
    ),
  };
}
