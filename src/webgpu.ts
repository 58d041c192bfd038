import type { World } from 'bitecs';
import type { WebGPURenderer } from 'three/webgpu';
import { Crowd } from './api/crowd/crowd.ts';
import type { CrowdOptions } from './api/crowd/options.ts';
import type { SnowOptions } from './api/snow/options.ts';
import { Snow } from './api/snow/snow.ts';
import { createWebGPUBackend } from './render/crowd/webgpu/backend.ts';
import { createWebGPUBackend as createSnowBackend } from './render/snow/webgpu/backend.ts';
import { assertRenderer } from './utils/assert-renderer.ts';

export * from './api/crowd/exports.ts';
export * from './api/snow/exports.ts';
export * from './wardrobe/exports.ts';

/**
 * Creates an empty crowd for a `WebGPURenderer`, on WebGPU or its WebGL 2 fallback, and adds it to the scene.
 *
 * @example
 * const crowd = createCrowd({ renderer, scene, wardrobe });
 * crowd.spawn({ position: [0, 0, 0], clip: 'walk' });
 * // In each frame:
 * crowd.update(dt, camera);
 */
export function createCrowd<AppWorld extends World = World>(
  options: CrowdOptions<WebGPURenderer, AppWorld>,
): Crowd<AppWorld> {
  assertRenderer(options?.renderer, 'WebGPURenderer', 'three-parka');
  return new Crowd(options, createWebGPUBackend(options.renderer));
}

/**
 * Creates snow or sand on the application's ground, for a `WebGPURenderer`. Every stomper in `world` deforms it.
 *
 * @example
 * const snow = createSnow({ renderer, scene, ground, follow: player, world: crowd.world });
 * // In each frame, after moving the stompers:
 * snow.update(dt);
 */
export function createSnow<AppWorld extends World = World>(
  options: SnowOptions<WebGPURenderer, AppWorld>,
): Snow<AppWorld> {
  assertRenderer(options?.renderer, 'WebGPURenderer', 'three-parka/snow');
  return new Snow(options, () => createSnowBackend(options.renderer));
}
