import { Vector3 } from 'three';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { MAX_AIR_SPEED } from '../limits.ts';
import type { ParticleSystem } from './particle-system.ts';

/** In seconds. A longer frame counts as this long, so that it cannot cost the accumulators their precision. */
const MAX_DELTA_TIME = 3600;

export interface Weather {
  /** In meters per second. Its length is at most `MAX_AIR_SPEED`. */
  readonly wind: Vector3;
  /** The integral of `wind` over time, in meters. */
  readonly windOffset: Vector3;
  /** In seconds. */
  elapsedTime: number;
  /** Null while both spray and fog are off. */
  particles: ParticleSystem | null;
}

export function createWeather(wind: Vector3): Weather {
  const weather = { wind: new Vector3(), windOffset: new Vector3(), elapsedTime: DOUBLE_ZERO, particles: null };
  advanceWeather(weather, wind, 0);
  return weather;
}

/** Sets the wind, and integrates it over `dt`. A wind faster than `MAX_AIR_SPEED` counts as none. */
export function advanceWeather(weather: Weather, wind: Vector3, dt: number): void {
  if (wind.lengthSq() <= MAX_AIR_SPEED ** 2) weather.wind.copy(wind);
  else weather.wind.set(0, 0, 0);
  const timeStep = Math.min(dt, MAX_DELTA_TIME);
  weather.elapsedTime += timeStep;
  weather.windOffset.addScaledVector(weather.wind, timeStep);
}
