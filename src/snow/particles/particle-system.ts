import type { Vector3 } from 'three';
import { createParticleBuffer, Particle, type ParticleBuffer, removeParticle } from './particle-buffer.ts';

export const SPRAY_CAPACITY = 6144;
export const FOG_CAPACITY = 96;
/** The velocity field has this many 1 m cells on each axis, and is addressed toroidally. A power of two. */
const FIELD_RESOLUTION = 64;
/** The exponential decay rate of the velocity field, per second. */
const FIELD_DECAY_RATE = 1.5;
/** In seconds. A longer frame is simulated as this long, which keeps the integration stable. */
const MAX_DELTA_TIME = 0.1;

/** The air around the clipmap's center, and the particles that it advects. */
export interface ParticleSystem {
  /** For each cell, the X and Z velocity in meters per second, relative to the wind. */
  readonly velocityField: Float32Array;
  readonly spray: ParticleBuffer;
  readonly fog: ParticleBuffer;
}

export function createParticleSystem(): ParticleSystem {
  return {
    velocityField: new Float32Array(FIELD_RESOLUTION * FIELD_RESOLUTION * 2),
    spray: createParticleBuffer(SPRAY_CAPACITY),
    fog: createParticleBuffer(FOG_CAPACITY),
  };
}

/** Returns the offset of a cell in `velocityField`. */
export function getVelocityOffset(column: number, row: number): number {
  return ((row & (FIELD_RESOLUTION - 1)) * FIELD_RESOLUTION + (column & (FIELD_RESOLUTION - 1))) * 2;
}

/** Decays the velocity field, then ages and advects all particles. */
export function advanceParticleSystem({ velocityField, spray, fog }: ParticleSystem, wind: Vector3, dt: number): void {
  const timeStep = Math.min(dt, MAX_DELTA_TIME);
  const decay = Math.exp(-FIELD_DECAY_RATE * timeStep);
  // Add 1e-20 to avoid denormals.
  for (let i = 0; i < velocityField.length; i++) velocityField[i] = velocityField[i] * decay + 1e-20;
  advectParticles(spray, velocityField, wind, timeStep);
  advectParticles(fog, velocityField, wind, timeStep);
}

function advectParticles(buffer: ParticleBuffer, velocityField: Float32Array, wind: Vector3, dt: number): void {
  const { data } = buffer;
  for (let offset = (buffer.count - 1) * Particle.stride; offset >= 0; offset -= Particle.stride) {
    data[offset + Particle.age] += dt;
    if (data[offset + Particle.age] >= data[offset + Particle.lifetime]) {
      removeParticle(buffer, offset);
      continue;
    }
    const position = offset + Particle.x;
    const velocity = offset + Particle.velocityX;
    const cell = getVelocityOffset(Math.floor(data[position]) | 0, Math.floor(data[position + 2]) | 0);
    const drag = data[offset + Particle.drag] * dt;
    data[velocity] += (wind.x + velocityField[cell] - data[velocity]) * drag;
    data[velocity + 1] += (wind.y - data[velocity + 1]) * drag - data[offset + Particle.gravity] * dt;
    data[velocity + 2] += (wind.z + velocityField[cell + 1] - data[velocity + 2]) * drag;
    for (let axis = 0; axis < 3; axis++) data[position + axis] += data[velocity + axis] * dt;
  }
}
