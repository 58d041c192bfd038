import { clamp } from '../mesh/arrays.ts';
import { countVisibleTriangles, removeCollapsedOccluders } from '../occlusion/triangle-groups.ts';
import type { PartLod } from './assemble.ts';
import type { LodJob } from './bake-part.ts';
import type { LodSpec } from './specs.ts';

/** The last retry applies only to LODs that are over budget. */
const MAX_RETRY_COUNT = 3;
/** Bounds on the adjusted error, as multiples of `LodSpec.error`. */
const MIN_ERROR_SCALE = 0.4;
const MAX_ERROR_SCALE = 2.5;
/** Seams are unlocked if the budget requires a larger multiple of `LodSpec.error`. */
const UNLOCK_SEAMS_ERROR_SCALE = 1.6;
/** The triangle count is roughly proportional to the error raised to minus this exponent. */
const ERROR_EXPONENTS = { perPart: 1.1, merged: 1.6 };
/** The triangle count that a retry targets, from 0 at the budget's minimum to 1 at its maximum. */
const BUDGET_TARGETS = { under: 0.5, over: 0.7, lastRetry: 0.2 };
const MAX_REFINEMENT_COUNT = 3;
/** A refinement assumes that the screen error is proportional to the error, and targets this fraction of the limit. */
const REFINEMENT_TARGET = 0.85;
/** The screen error saturates once a limb is lost, so a large one says little about the required error. */
const MIN_REFINEMENT_SCALE = 0.4;

export type PartBaker = (part: number, jobs: LodJob[], isRetry: boolean) => Promise<PartLod[]>;

/** `partLods` is indexed by part. */
export interface BakedLod {
  spec: LodSpec;
  partLods: PartLod[];
}

/** Runs the tasks of the same names on the default outfit. */
export interface OutfitMeasurer {
  measureScreenErrors(source: PartLod[], lods: BakedLod[]): Promise<number[]>;
  findRetainedParts(lods: BakedLod[]): Promise<number[][]>;
}

/**
 * Bakes every LOD of every part, with one error for all parts of a LOD. The default outfit is baked first and calibrates
 * that error against the triangle budget. Its screen error is then measured, and a LOD that is over its limit gets a lower
 * error, whatever the budget.
 *
 * @param parts All part indices, in the order in which to start them.
 * @param height The character's, in world units.
 * @param targetRatios If not null, each LOD keeps this fraction of every part's triangles instead.
 * @returns Indexed by LOD, then by part.
 */
export async function scheduleLods(
  specs: readonly LodSpec[],
  bakePart: PartBaker,
  measurer: OutfitMeasurer,
  parts: number[],
  defaultOutfit: number[],
  height: number,
  targetRatios: number[] | null,
): Promise<PartLod[][]> {
  const jobs = specs.map(
    (spec, lod): LodJob => ({
      spec,
      pixelSize: height / spec.screenHeight,
      targetError: (spec.error * height) / spec.screenHeight,
      targetRatio: targetRatios?.[lod] ?? null,
      unlockSeams: false,
      refinementScale: 1,
    }),
  );
  const results = specs.map((): PartLod[] => []);
  const bakeParts = (subset: number[], lods: number[], isRetry: boolean) =>
    Promise.all(
      subset.map(async (part) => {
        const partJobs = lods.map((lod) => ({ ...jobs[lod] }));
        const partLods = await bakePart(part, partJobs, isRetry);
        for (const [i, lod] of lods.entries()) results[lod][part] = partLods[i];
      }),
    );

  const outfit = new Set(defaultOutfit);
  const countOutfitTriangles = (lod: number) => {
    const meshes = removeCollapsedOccluders(parts.map((_, part) => results[lod][part]?.meshes ?? []));
    return defaultOutfit
      .flatMap((part) => meshes[part])
      .reduce((sum, mesh) => sum + countVisibleTriangles(mesh, outfit), 0);
  };

  const allLods = [...specs.keys()];
  const describeLods = (lods: number[]) => lods.map((lod) => ({ spec: specs[lod], partLods: results[lod] }));

  async function meetTriangleBudgets(): Promise<void> {
    for (let retry = 1; retry <= MAX_RETRY_COUNT; retry++) {
      const adjustedLods = allLods.filter((lod) =>
        adjustError(jobs[lod], countOutfitTriangles(lod), retry === MAX_RETRY_COUNT),
      );
      if (adjustedLods.length) await bakeParts(defaultOutfit, adjustedLods, true);
    }
  }

  async function limitScreenErrors(): Promise<void> {
    let lods = allLods.filter((lod) => specs[lod].maxScreenError < Infinity);
    for (let refinement = 0; refinement < MAX_REFINEMENT_COUNT && lods.length; refinement++) {
      const screenErrors = await measurer.measureScreenErrors(results[0], describeLods(lods));
      lods = lods.filter((lod, i) => refineError(jobs[lod], screenErrors[i]));
      if (lods.length) await bakeParts(defaultOutfit, lods, true);
    }
  }

  async function limitColorShifts(): Promise<void> {
    const lods = allLods.filter((lod) => specs[lod].method === 'merged');
    const retainedParts = await measurer.findRetainedParts(describeLods(lods));
    for (const [i, lod] of lods.entries()) {
      // A copy, because the atlas layout modifies each LOD's UVs in place.
      for (const part of retainedParts[i]) results[lod][part] = structuredClone(results[lod - 1][part]);
    }
  }

  await bakeParts(defaultOutfit, allLods, false);
  if (!targetRatios) {
    await meetTriangleBudgets();
    await limitScreenErrors();
    await limitColorShifts();
  }
  const remainingParts = parts.filter((part) => !outfit.has(part));
  await bakeParts(remainingParts, allLods, false);
  return results;
}

/** Adjusts `job` if `triangleCount` is outside its budget. Returns true if the error changed. */
function adjustError(job: LodJob, triangleCount: number, isLastRetry: boolean): boolean {
  const [minCount, maxCount] = job.spec.triangleBudget;
  const isOverBudget = triangleCount > maxCount;
  if (!isOverBudget && (triangleCount >= minCount || isLastRetry)) return false;

  const budgetFraction = BUDGET_TARGETS[isLastRetry ? 'lastRetry' : isOverBudget ? 'over' : 'under'];
  const targetCount = minCount + (maxCount - minCount) * budgetFraction;
  const exponent = ERROR_EXPONENTS[job.spec.method === 'merged' ? 'merged' : 'perPart'];
  const predictedError = job.targetError * (triangleCount / targetCount) ** (1 / exponent);
  const nominalError = job.spec.error * job.pixelSize;
  const previousError = job.targetError;
  job.targetError = clamp(predictedError, nominalError * MIN_ERROR_SCALE, nominalError * MAX_ERROR_SCALE);
  job.unlockSeams ||= predictedError > nominalError * UNLOCK_SEAMS_ERROR_SCALE;
  return job.targetError !== previousError;
}

/** Lowers the error of `job` if `screenError` is above its limit, whatever the triangle budget. Returns true if it did. */
function refineError(job: LodJob, screenError: number): boolean {
  const { maxScreenError } = job.spec;
  if (screenError <= maxScreenError) return false;
  const scale = Math.max((REFINEMENT_TARGET * maxScreenError) / screenError, MIN_REFINEMENT_SCALE);
  job.targetError *= scale;
  job.refinementScale *= scale;
  job.unlockSeams = false;
  return true;
}
