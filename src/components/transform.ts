import type { Schema } from './stores.ts';

/** An entity's transform in world space. */
export const transformSchema = {
  /** x, y, z, in world units. */
  position: [Float64Array, 3],
  /** x, y, z, w, of unit length. */
  quaternion: [Float32Array, 4, [0, 0, 0, 1]],
  /** x, y, z. A negative product mirrors the character. */
  scale: [Float32Array, 3, [1, 1, 1]],
} as const satisfies Schema;
