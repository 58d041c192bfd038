import type { LevelStats } from 'three-parka';
import type { BaselineAsset, MatchCriterion } from '../baseline/asset.ts';
import type { CanvasOptions, GpuMonitor } from '../measure/gpu-monitor.ts';
import type { ProfileKind } from '../measure/profiler.ts';
import type { Agents } from '../scene/agents.ts';
import type { CameraPathName, CameraPose } from '../scene/camera-paths.ts';

/** One configuration to time. */
export interface Scenario {
  count: number;
  view: CameraPathName;
  shadows: boolean;
  match: MatchCriterion;
}

export interface BenchmarkOptions extends CanvasOptions {
  /** The URL of the character, followed by those of any clip files. */
  modelUrls: string[];
  /** A scenario is timed for `maxFrameCount` frames or `maxSeconds`, whichever is less. */
  maxFrameCount: number;
  maxSeconds: number;
  /** Parka's `crowd.quality`. */
  quality: number;
  profile?: ProfileKind;
}

/** A crowd implementation that is set up for one scenario. */
export interface Implementation {
  gpu: GpuMonitor;
  /** Reads the agents' transforms, advances the animation by `dt` seconds, and renders. */
  renderFrame(pose: CameraPose, dt: number): void;
  /** Returns the counts of the last frame, including shadow passes. */
  getDrawStats(): { drawCallCount: number; triangleCount: number };
  /** Returns the CPU time of each phase of the last frame, in milliseconds. */
  getPhaseTimes?(): Record<string, number>;
  /** Returns the counts of the last frame by LOD. */
  getLodStats?(): LevelStats[];
  dispose(): void;
}

export type ImplementationFactory = (scenario: Scenario, agents: Agents) => Promise<Implementation>;

/** Loads the assets of an implementation. Only baselines call `getAsset`. */
export type ImplementationLoader = (
  options: BenchmarkOptions,
  getAsset: () => Promise<BaselineAsset>,
) => Promise<ImplementationFactory>;
