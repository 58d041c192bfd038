/** Synchronization, timing and memory accounting for the GPU context of one canvas. */
export interface GpuMonitor {
  canvas: HTMLCanvasElement;
  name: string;
  /** Resolves when the GPU has completed all submitted work. */
  waitForIdle(): Promise<unknown>;
  /** Submits pending commands, as presenting the frame would. */
  flush(): void;
  /** Starts an interval for `readTimes`. */
  startTimer(): void;
  stopTimer(): void;
  /** Resolves to the milliseconds of each interval since the last call. Empty if the browser has no GPU timer. */
  readTimes(): Promise<number[]>;
  /** Returns the size of all buffers and textures, excluding the canvas. */
  getAllocatedBytes(): number;
}

export interface CanvasOptions {
  width: number;
  height: number;
  /** Skips WebGL draw calls, so that CPU time and allocation can be measured without a GPU. */
  dry: boolean;
}

export const createCanvas = ({ width, height }: CanvasOptions) =>
  Object.assign(document.createElement('canvas'), { width, height });
