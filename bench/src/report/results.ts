import type { Timing } from '../api/harness.ts';
import type { MemoryUsage } from '../api/memory.ts';
import type { BaselineAsset } from '../baseline/asset.ts';
import type { BenchmarkOptions, Scenario } from '../implementations/implementation.ts';
import type { ImplementationName, RendererName } from '../implementations/index.ts';
import type { FrameStats } from '../measure/frames.ts';
import type { MachineInfo } from '../measure/machine.ts';
import type { Profile } from '../measure/profiler.ts';

export interface FrameRow extends Scenario, Omit<FrameStats, 'screenshot'> {
  implementation: ImplementationName;
  renderer: RendererName;
  label: string;
  /** The file name. */
  screenshot: string;
}

/** The contents of results.json. */
export interface Results {
  machine: MachineInfo;
  options: BenchmarkOptions;
  frames: FrameRow[];
  baseline?: Pick<BaselineAsset, 'outfit' | 'lodComparisons'>;
  /** Allocations in Parka's steady-state frames. */
  allocation?: Profile;
  mixers: Timing[];
  api: Timing[];
  memory: MemoryUsage[];
  failures: string[];
}
