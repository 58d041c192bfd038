import { createWebGLMonitor } from './webgl.ts';

export interface MachineInfo {
  gpu: string;
  /** Whether WebGL uses a software rasterizer. */
  isSoftware: boolean;
  hasWebGPU: boolean;
  coreCount: number;
  browser: string;
}

export async function getMachineInfo(): Promise<MachineInfo> {
  const { name, dispose } = createWebGLMonitor({ width: 1, height: 1, dry: false });
  dispose();
  return {
    gpu: name,
    isSoftware: /swiftshader|llvmpipe|isSoftware|basic render/i.test(name),
    hasWebGPU: Boolean(await (navigator as { gpu?: { requestAdapter(): unknown } }).gpu?.requestAdapter()),
    coreCount: navigator.hardwareConcurrency,
    browser: navigator.userAgent,
  };
}
