import type { Material, Object3D, Scene, Texture, Vector3 } from 'three';
import type { Rect } from './rect.ts';

/** The validated `SnowOptions`, with defaults applied. The writable fields are properties of the `Snow`. */
export interface SnowSettings {
  readonly scene: Scene;
  readonly ground: Object3D;
  readonly kind: 'snow' | 'sand';
  readonly depth: number;
  readonly heightMap: Texture | null;
  readonly heightMapArea: Rect | null;
  readonly material: Material | null;
  readonly wallAngle: number;
  readonly drift: number;
  readonly rim: number;
  readonly sparkle: number;
  readonly detail: number;
  readonly teleportDistance: number;
  /** The application mutates it, so it may hold any value. `Weather.wind` is the validated copy. */
  readonly wind: Vector3;
  follow: Object3D;
  recoverSeconds: number;
  spray: boolean;
  snowfall: number;
  fog: number;
  debug: boolean;
}
