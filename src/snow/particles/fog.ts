import type { Vector3 } from 'three';
import { createGroundSample, sampleGround } from '../terrain/ground.ts';
import type { Terrain } from '../terrain/terrain.ts';
import { emitParticle, Particle, type ParticleBuffer } from './particle-buffer.ts';
import { FOG_CAPACITY } from './particle-system.ts';

/** The half-size of the square around the center in which fog is emitted, in meters. */
const EMISSION_DISTANCE = 26;
/** In meters from the center. Farther particles expire. */
const MAX_FOG_DISTANCE = EMISSION_DISTANCE * 3;

const sample = createGroundSample();

/** Keeps the fog particles on the snow's surface, and replaces those that have expired with new ones near `center`. */
export function updateFogParticles(fog: ParticleBuffer, terrain: Terrain, center: Vector3, wind: Vector3): void {
  const { data } = fog;
  const { ground, maxDepth } = terrain;
  for (let offset = 0; offset < fog.count * Particle.stride; offset += Particle.stride) {
    sample.x = data[offset + Particle.x];
    sample.z = data[offset + Particle.z];
    const distance = Math.max(Math.abs(sample.x - center.x), Math.abs(sample.z - center.z));
    if (distance > MAX_FOG_DISTANCE) data[offset + Particle.lifetime] = 0;
    if (sampleGround(ground, sample)) data[offset + Particle.y] = sample.y + maxDepth;
  }

  const isInitialFill = fog.count === 0;
  for (let i = fog.count; i < FOG_CAPACITY; i++) {
    const lifetime = 6 + Math.random() * 6;
    const age = isInitialFill ? Math.random() * lifetime : 0;
    // Emit upwind, so that the particle is near the center at half of its lifetime.
    sample.x = center.x + (Math.random() * 2 - 1) * EMISSION_DISTANCE - wind.x * (lifetime / 2 - age);
    sample.z = center.z + (Math.random() * 2 - 1) * EMISSION_DISTANCE - wind.z * (lifetime / 2 - age);
    if (!sampleGround(ground, sample)) continue;
    const offset = emitParticle(fog);
    data[offset + Particle.x] = sample.x;
    data[offset + Particle.y] = sample.y + maxDepth;
    data[offset + Particle.z] = sample.z;
    data[offset + Particle.velocityX] = wind.x;
    data[offset + Particle.velocityZ] = wind.z;
    data[offset + Particle.age] = age;
    data[offset + Particle.lifetime] = lifetime;
    data[offset + Particle.radius] = 4 + Math.random() * 4;
    data[offset + Particle.drag] = 1;
  }
}
