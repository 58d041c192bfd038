import type { PartLod } from './assemble.ts';
import { buildMergedLod } from './merged-lod.ts';
import { buildPerPartLod, buildSourceLod } from './per-part-lod.ts';
import type { SimplifiedMesh } from './simplified-mesh.ts';
import {
  buildAttributes,
  createMergedSimplifier,
  type SimplifyTarget,
  simplifyBaseline,
  simplifyLocked,
  simplifyMoving,
} from './simplify.ts';
import { createSourceMesh, type PartLodInput } from './source-mesh.ts';
import type { LodSpec } from './specs.ts';

export interface LodJob extends SimplifyTarget {
  spec: LodSpec;
  /** Allows collapses across seams. Set when the triangle budget is hard to meet. */
  unlockSeams: boolean;
  /** The factor by which the measured screen error has lowered `targetError`. At most 1. */
  refinementScale: number;
}

/**
 * Bakes one LOD of a part for each job. Each is fitted to the source, so errors do not accumulate from LOD to LOD.
 * `jobs` must be in order of decreasing detail, because the merged simplifier is incremental.
 */
export async function bakePartLods({ input, jobs }: { input: PartLodInput; jobs: LodJob[] }): Promise<PartLod[]> {
  const source = await createSourceMesh(input);
  const attributes = buildAttributes(source);
  const baseErrorScale = Math.min(...jobs.map(({ refinementScale }) => refinementScale));
  let simplifyMerged: ((target: SimplifyTarget) => SimplifiedMesh) | undefined;

  function simplifyMesh(job: LodJob): SimplifiedMesh {
    const { method } = job.spec;
    if (!source.isStepEnabled('move')) return simplifyBaseline(source, job);
    if (method === 'locked') return simplifyLocked(source, attributes, job);
    // The merged simplifier ignores seams, so it requires resampled colors. It does not support a target ratio.
    if (method !== 'merged' || !source.isStepEnabled('resample') || job.targetRatio !== null) {
      return simplifyMoving(source, attributes, job, job.unlockSeams || method === 'merged');
    }
    simplifyMerged ??= createMergedSimplifier(source, attributes, baseErrorScale);
    return simplifyMerged(job);
  }

  function buildLod(job: LodJob): PartLod {
    const { method } = job.spec;
    if (method === 'source') return buildSourceLod(source);
    if (method === 'merged') return buildMergedLod(source, simplifyMesh(job), job.targetError, job.pixelSize);
    return buildPerPartLod(source, simplifyMesh(job), job.targetError, method === 'locked');
  }

  return jobs.map(buildLod);
}
