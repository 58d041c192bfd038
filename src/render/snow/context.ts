import type { SnowBackend } from './backend.ts';
import type { ResourceTracker } from './resource-tracker.ts';
import type { SnowUniforms } from './uniforms.ts';

/** What is needed to create a snow material, and to draw with it. */
export interface SnowRenderContext {
  readonly backend: SnowBackend;
  readonly uniforms: SnowUniforms;
  readonly resources: ResourceTracker;
}
