import type { World } from 'bitecs';
import type { WebGLRenderer } from 'three';
import type { SnowOptions } from './api/snow/options.ts';
import { Snow } from './api/snow/snow.ts';
import { createWebGLBackend } from './render/snow/webgl/backend.ts';
import { assertRenderer } from './utils/assert-renderer.ts';

export * from './api/snow/exports.ts';
export { type Components, getComponents } from './components/index.ts';

/**
 * Creates snow or sand on the application's ground, and adds it to the scene. Every stomper in `world` deforms it.
 *
 * @example
 * const snow = createSnow({ renderer, scene, ground, follow: player, depth: 0.2, recoverSeconds: 10 });
 * snow.addStomper(sledge);
 * // In each frame, after moving the stompers:
 * snow.update(dt);
 */
export function createSnow<AppWorld extends World = World>(
  options: SnowOptions<WebGLRenderer, AppWorld>,
): Snow<AppWorld> {
  assertRenderer(options?.renderer, 'WebGLRenderer', 'three-parka/webgpu');
  return new Snow(options, () => createWebGLBackend(options.renderer));
}
