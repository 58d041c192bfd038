/** Returns a number in [0, 1), like `Math.random`. */
export type Random = () => number;

/** Hashes two integers to a number in [0, 1). */
export function hash(a: number, b: number): number {
  let bits = Math.imul(a, 0x9e3779b1) ^ Math.imul(b + 0x7f4a7c15, 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad);
  bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  return ((bits ^ (bits >>> 15)) >>> 0) / 2 ** 32;
}

/** Creates a generator whose sequence depends only on `seed`. */
export function createRandom(seed: number): Random {
  let counter = 0;
  return () => hash(seed, counter++);
}

export const pickRandom = <T>(random: Random, choices: readonly T[]): T =>
  choices[Math.floor(random() * choices.length)];

const LATTICE = Float32Array.from({ length: 128 * 128 }, (_, i) => 2 * hash(i, 7) - 1);
const getLatticeValue = (column: number, row: number) => LATTICE[((row & 127) << 7) | (column & 127)];
const smoothstep = (t: number) => t * t * (3 - 2 * t);

/** 2D value noise in [-1, 1], with a lattice spacing of 1 and a period of 128. */
export function sampleNoise(x: number, y: number): number {
  const column = Math.floor(x);
  const row = Math.floor(y);
  const u = smoothstep(x - column);
  const v = smoothstep(y - row);
  const lower = getLatticeValue(column, row) * (1 - u) + getLatticeValue(column + 1, row) * u;
  const upper = getLatticeValue(column, row + 1) * (1 - u) + getLatticeValue(column + 1, row + 1) * u;
  return lower * (1 - v) + upper * v;
}
