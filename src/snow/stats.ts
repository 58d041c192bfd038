/** The snow's systems, in the order that `snow.update` runs them. */
export type SnowSystemName = 'followRegion' | 'captureStompers' | 'pressSnow' | 'stirAir' | 'drawSnow';

/** Timings and counts of the last update. */
export interface SnowStats {
  /** The CPU time of each system's last run, in milliseconds. */
  readonly cpu: Record<SnowSystemName, number>;
  /** The GPU time of a recent update, in milliseconds. `null` unless `measureGpu` is set and the browser has timers. */
  gpu: number | null;
  /**
   * Whether `update` measures `gpu`.
   * @defaultValue false
   */
  measureGpu: boolean;
  /** The number of foot, disc and mesh stamps in the last update. */
  presses: number;
}

export function createSnowStats(): SnowStats {
  const cpu = { followRegion: 0, captureStompers: 0, pressSnow: 0, stirAir: 0, drawSnow: 0 };
  return { cpu, gpu: null, measureGpu: false, presses: 0 };
}
