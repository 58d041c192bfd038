/** Field offsets of one particle. `drag` is the rate per second at which it approaches the air's velocity. */
export const Particle = {
  x: 0,
  y: 1,
  z: 2,
  velocityX: 3,
  velocityY: 4,
  velocityZ: 5,
  age: 6,
  lifetime: 7,
  radius: 8,
  drag: 9,
  gravity: 10,
  stride: 11,
} as const;

/** A fixed-capacity, unordered array of particles. */
export interface ParticleBuffer {
  readonly data: Float64Array;
  count: number;
}

export function createParticleBuffer(capacity: number): ParticleBuffer {
  return { data: new Float64Array(capacity * Particle.stride), count: 0 };
}

/** Appends a particle of age 0. Returns its offset for the caller to fill, or -1 if the buffer is full. */
export function emitParticle(buffer: ParticleBuffer): number {
  const offset = buffer.count * Particle.stride;
  if (offset === buffer.data.length) return -1;
  buffer.count++;
  buffer.data[offset + Particle.age] = 0;
  return offset;
}

/** Overwrites the particle at `offset` with the last one. */
export function removeParticle(buffer: ParticleBuffer, offset: number): void {
  const { data } = buffer;
  const lastOffset = --buffer.count * Particle.stride;
  for (let i = 0; i < Particle.stride; i++) data[offset + i] = data[lastOffset + i];
}
