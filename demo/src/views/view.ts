import type { Material, Mesh, Object3D } from 'three';
import type { Crowd } from 'three-parka';
import type { Snow } from 'three-parka/snow';
import type { Backend } from '../backend/backend.ts';
import type { CharacterSet } from '../character-set.ts';
import type { Settings } from '../settings.ts';
import type { MovementInput } from '../ui/movement-input.ts';

/** The dependencies of every view. */
export interface ViewContext {
  backend: Backend;
  characterSet: CharacterSet;
  input: MovementInput;
  settings: Readonly<Settings>;
  /** Applies `changes` to the settings, the controls and the URL. */
  updateSettings(changes: Partial<Settings>): void;
}

/** One mode of the demo, selected by `settings.view`. */
export interface View {
  readonly crowd: Crowd;
  readonly snow?: Snow;
  /** CPU time spent outside Parka in the last frame, in milliseconds. */
  readonly timings?: Record<string, number>;
  /** Advances the simulation by `dt` seconds, and renders. */
  renderFrame(dt: number): void;
  /** Call after the settings change. */
  applySettings(): void;
  dispose(): void;
}

/** Returns the CPU time of each system in the last frame, in milliseconds. */
export const getSystemTimes = ({ timings, crowd, snow }: View) => ({
  ...timings,
  ...crowd.stats.cpu,
  ...snow?.stats.cpu,
});

/** Returns the number of triangles that a crowd draws for its main camera. */
export const countTriangles = ({ stats }: Crowd) => stats.levels.reduce((sum, lod) => sum + lod.triangles, 0);

/** Disposes the geometries, materials and textures of `object` and its descendants. */
export function disposeObject(object: Object3D): void {
  object.traverse((node) => {
    const mesh = node as Partial<Mesh>;
    mesh.geometry?.dispose();
    for (const material of [mesh.material ?? []].flat() as Material[]) {
      for (const value of Object.values(material)) if (value?.isTexture) value.dispose();
      material.dispose();
    }
    (node as { dispose?(): void }).dispose?.();
  });
}
