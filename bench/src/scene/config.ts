import type { Vector3Tuple } from 'three';

/** The camera and lighting of every implementation. Colors are sRGB, and lengths are in meters. */
export const SCENE_CONFIG = {
  /** Vertical, in degrees. */
  fieldOfView: 60,
  near: 0.3,
  far: 3000,
  skyColor: 0xb4c8dc,
  /** The ground is rendered only to receive shadows. Otherwise it would add a constant to every frame time. */
  groundColor: 0xc8ccd2,
  ambientIntensity: 1,
  sunIntensity: 2,
  /** The sun's position relative to the camera's target. */
  sunOffset: [40, 50, 40] as Vector3Tuple,
  shadowMapSize: 2048,
  /** The shadow camera is centered on the camera's target. */
  shadowHalfWidth: 30,
  shadowFar: 150,
};
