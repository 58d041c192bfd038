import type { Object3D } from 'three';

/** The meshes that Parka creates. Shaders compute their vertices, so they are skipped as ground and as stompers. */
export const internalMeshes = new WeakSet<Object3D>();
