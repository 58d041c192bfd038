import { updateFogParticles } from '../../snow/particles/fog.ts';
import { advanceParticleSystem, createParticleSystem } from '../../snow/particles/particle-system.ts';
import { clampDeltaTime } from '../../utils/validation.ts';
import { defineSnowSystem } from './define-snow-system.ts';

/** Simulates the spray and the fog for `dt` seconds. Their buffers exist only while one of them is enabled. */
export const stirAir = defineSnowSystem(
  { name: 'stirAir', reads: [], writes: [] },
  (_components, { settings, weather, terrain, clipmap }, deltaTime: number) => {
    const dt = clampDeltaTime(deltaTime);
    if (!settings.spray && settings.fog === 0) {
      weather.particles = null;
      return;
    }
    weather.particles ??= createParticleSystem();
    advanceParticleSystem(weather.particles, weather.wind, dt);
    if (settings.fog > 0) updateFogParticles(weather.particles.fog, terrain, clipmap.center, weather.wind);
    else weather.particles.fog.count = 0;
  },
);
