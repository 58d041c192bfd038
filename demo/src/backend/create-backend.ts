import { NeutralToneMapping } from 'three';
import type { Settings } from '../settings.ts';
import type { Backend } from './backend.ts';
import { createWebGLBackend } from './webgl.ts';

export async function createBackend(canvas: HTMLCanvasElement, { renderer }: Settings): Promise<Backend> {
  const backend =
    renderer === 'webgl' ? createWebGLBackend(canvas) : await (await import('./webgpu.ts')).createWebGPUBackend(canvas);
  backend.renderer.toneMapping = NeutralToneMapping;
  backend.renderer.shadowMap.enabled = true;
  return backend;
}
