import type { Camera, Scene, WebGLRenderer } from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import type { Crowd, CrowdOptions } from 'three-parka';
import type { Snow, SnowOptions } from 'three-parka/snow';

export type Renderer = WebGLRenderer | WebGPURenderer;

/** A renderer, and the Parka entry points for it. */
export interface Backend {
  renderer: Renderer;
  createCrowd(options: Omit<CrowdOptions<Renderer>, 'renderer'>): Crowd;
  createSnow(options: Omit<SnowOptions<Renderer>, 'renderer'>): Snow;
  render(scene: Scene, camera: Camera): void;
  deviceName: string;
  /** Resolves when the GPU has completed all submitted work. */
  waitForGpu(): Promise<unknown>;
  /** Calls `draw`. The returned function resolves to its GPU time in milliseconds, if the browser has GPU timers. */
  measureGpuTime(draw: () => void): () => Promise<number | undefined>;
}

export const isSoftwareRenderer = ({ deviceName }: Backend) =>
  /swiftshader|llvmpipe|software|basic render/i.test(deviceName);
