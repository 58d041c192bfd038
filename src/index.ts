import type { World } from 'bitecs';
import type { WebGLRenderer } from 'three';
import { Crowd } from './api/crowd/crowd.ts';
import type { CrowdOptions } from './api/crowd/options.ts';
import { createWebGLBackend } from './render/crowd/webgl/backend.ts';
import { assertRenderer } from './utils/assert-renderer.ts';

export * from './api/crowd/exports.ts';
export * from './wardrobe/exports.ts';

/**
 * Creates an empty crowd for a `WebGLRenderer`, and adds it to the scene.
 *
 * @example
 * const crowd = createCrowd({ renderer, scene, wardrobe });
 * crowd.spawn({ position: [0, 0, 0], clip: 'walk' });
 * // In each frame:
 * crowd.update(dt, camera);
 */
export function createCrowd<AppWorld extends World = World>(
  options: CrowdOptions<WebGLRenderer, AppWorld>,
): Crowd<AppWorld> {
  assertRenderer(options?.renderer, 'WebGLRenderer', 'three-parka/webgpu');
  return new Crowd(options, createWebGLBackend(options.renderer));
}
