import { Vector3 } from 'three';
import { getFollowPosition, scrollClipmap } from '../../snow/deformation/scroll-clipmap.ts';
import { sweepTiles } from '../../snow/deformation/tiles.ts';
import { advanceWeather } from '../../snow/particles/weather.ts';
import { clampDeltaTime, throwInvalidArgument } from '../../utils/validation.ts';
import { defineSnowSystem } from './define-snow-system.ts';

/** In recovery periods. Everything has recovered after one, so a longer step would only cost the clock its precision. */
const MAX_RECOVERY_STEP = 2;

const followPosition = new Vector3();

/** Advances recovery and the wind by `dt` seconds, and centers the detailed region on `snow.follow`. */
export const followRegion = defineSnowSystem(
  { name: 'followRegion', reads: [], writes: [] },
  (_components, resources, deltaTime: number) => {
    const { settings, deformation, weather, device } = resources;
    const dt = clampDeltaTime(deltaTime);
    device.assertDeviceAvailable();
    getFollowPosition(settings.follow, followPosition);
    assertFiniteWind(settings.wind);

    advanceWeather(weather, settings.wind, dt);
    const windSpeed = Math.sqrt(weather.wind.x ** 2 + weather.wind.z ** 2);
    const recoveryStep = dt / settings.recoverSeconds + dt * (windSpeed * settings.drift);
    deformation.recoveryTime += Math.min(recoveryStep, MAX_RECOVERY_STEP);
    sweepTiles(deformation.tiles, deformation);
    scrollClipmap(resources, followPosition);
  },
);

function assertFiniteWind({ x, y, z }: Vector3): void {
  if (!(Number.isFinite(x) && Number.isFinite(y) && Number.isFinite(z))) {
    throwInvalidArgument('wind', 'three finite numbers', [x, y, z]);
  }
}
