import type { Vector3 } from 'three';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { MAX_AIR_SPEED } from '../limits.ts';
import { emitParticle, Particle } from './particle-buffer.ts';
import { getVelocityOffset } from './particle-system.ts';
import type { Weather } from './weather.ts';

/** In meters from the clipmap's center, on either axis. Farther impulses are ignored. */
const MAX_IMPULSE_DISTANCE = 24;
/** The distance in meters at which an impulse emits half of its particles. */
const EMISSION_FALLOFF_DISTANCE = 5;
/** The fraction of spray particles that are large, slow puffs rather than grains. */
const PUFF_PROBABILITY = 0.12;

/** The effect of a moving stomper on the air. */
export interface Impulse {
  x: number;
  /** The height of the snow's surface. */
  y: number;
  z: number;
  velocityX: number;
  velocityZ: number;
  /** The half-size of the square in which spray is emitted, in meters. */
  radius: number;
  /** The mean number of spray particles. */
  particleCount: number;
}

/** The state that an impulse reads and writes. */
export interface ImpulseTarget {
  readonly weather: Weather;
  readonly clipmap: { readonly center: Vector3 };
  readonly settings: { readonly spray: boolean };
}

export function createImpulse(): Impulse {
  return {
    x: DOUBLE_ZERO,
    y: DOUBLE_ZERO,
    z: DOUBLE_ZERO,
    velocityX: DOUBLE_ZERO,
    velocityZ: DOUBLE_ZERO,
    radius: DOUBLE_ZERO,
    particleCount: DOUBLE_ZERO,
  };
}

/** Blends the impulse's velocity into the velocity field, and emits its spray. */
export function applyImpulse({ weather: { particles }, clipmap, settings }: ImpulseTarget, impulse: Impulse): void {
  const distance = Math.max(Math.abs(impulse.x - clipmap.center.x), Math.abs(impulse.z - clipmap.center.z));
  if (particles === null || distance > MAX_IMPULSE_DISTANCE) return;
  // A displacement divided by a tiny dt may overflow, and an infinite velocity would never decay.
  const velocityX = Math.min(Math.max(impulse.velocityX, -MAX_AIR_SPEED), MAX_AIR_SPEED);
  const velocityZ = Math.min(Math.max(impulse.velocityZ, -MAX_AIR_SPEED), MAX_AIR_SPEED);
  const { velocityField, spray } = particles;
  const cell = getVelocityOffset(Math.floor(impulse.x) | 0, Math.floor(impulse.z) | 0);
  velocityField[cell] += (velocityX - velocityField[cell]) * 0.5;
  velocityField[cell + 1] += (velocityZ - velocityField[cell + 1]) * 0.5;
  if (!settings.spray) return;

  // Distant impulses emit fewer particles, so that a crowd leaves capacity for the near ones.
  const count = Math.floor(impulse.particleCount / (1 + (distance / EMISSION_FALLOFF_DISTANCE) ** 2) + Math.random());
  const { data } = spray;
  for (let i = 0; i < count; i++) {
    const offset = emitParticle(spray);
    if (offset < 0) return;
    const directionX = Math.random() * 2 - 1;
    const directionZ = Math.random() * 2 - 1;
    const velocityFraction = Math.random() * 0.7;
    const isPuff = Math.random() < PUFF_PROBABILITY;
    data[offset + Particle.x] = impulse.x + directionX * impulse.radius;
    data[offset + Particle.y] = impulse.y - 0.02;
    data[offset + Particle.z] = impulse.z + directionZ * impulse.radius;
    data[offset + Particle.velocityX] = directionX * 0.5 + velocityX * velocityFraction;
    data[offset + Particle.velocityY] = 0.5 + Math.random() * (isPuff ? 0.6 : 1.4);
    data[offset + Particle.velocityZ] = directionZ * 0.5 + velocityZ * velocityFraction;
    data[offset + Particle.lifetime] = (isPuff ? 0.9 : 0.45) + Math.random() * 0.3;
    data[offset + Particle.radius] = isPuff ? 0.07 + Math.random() * 0.07 : 0.004 + Math.random() * 0.007;
    data[offset + Particle.drag] = isPuff ? 5 : 1.5;
    data[offset + Particle.gravity] = isPuff ? 0.8 : 6;
  }
}
