import { DataTexture, LinearFilter, MathUtils } from 'three';
import { sampleNoise } from '../random.ts';
import { PLAZA } from './environments.ts';
import { getSignedDistance } from './obstacles.ts';
import { TERRAIN_RADIUS } from './terrain.ts';

/** Each path is a sine wave along the X or Z axis. `lengthScale` is in meters per radian. */
const PATHS = [
  { isAlongZ: true, center: PLAZA.x + 3, amplitude: 9, lengthScale: 30, phase: PLAZA.z },
  { isAlongZ: false, center: PLAZA.z, amplitude: 15, lengthScale: 42, phase: PLAZA.x },
  { isAlongZ: false, center: 42, amplitude: 18, lengthScale: 55, phase: -40 },
];

export const PATH_COUNT = PATHS.length;
export const PATH_HALF_WIDTH = 3.2;

function getCenterLine(pathIndex: number, coordinate: number): number {
  const { center, amplitude, lengthScale, phase } = PATHS[pathIndex];
  return center + amplitude * Math.sin((coordinate - phase) / lengthScale);
}

/** Writes to `target` the point at `coordinate` on the axis of a path, `lateralOffset` meters from its center line. */
export function getPathPoint<T extends { x: number; z: number }>(
  pathIndex: number,
  coordinate: number,
  lateralOffset: number,
  target: T,
): T {
  const lateralCoordinate = getCenterLine(pathIndex, coordinate) + lateralOffset;
  target.x = PATHS[pathIndex].isAlongZ ? lateralCoordinate : coordinate;
  target.z = PATHS[pathIndex].isAlongZ ? coordinate : lateralCoordinate;
  return target;
}

export const getPathCoordinate = (pathIndex: number, x: number, z: number) => (PATHS[pathIndex].isAlongZ ? z : x);

/** Approximate distance to the center line of the nearest path, in meters. */
export function getPathDistance(x: number, z: number): number {
  let minDistance = Infinity;
  for (let pathIndex = 0; pathIndex < PATH_COUNT; pathIndex++) {
    minDistance = Math.min(
      minDistance,
      Math.abs(PATHS[pathIndex].isAlongZ ? x - getCenterLine(pathIndex, z) : z - getCenterLine(pathIndex, x)),
    );
  }
  return minDistance;
}

/** Signed distance to the paths and the plaza, in meters; negative on them. */
export const getPavingDistance = (x: number, z: number) =>
  Math.min(getPathDistance(x, z) - PATH_HALF_WIDTH, getSignedDistance(PLAZA, x, z));

/** Creates the map of undisturbed snow depth: drifts in open terrain, none on the paving, and banks along its edges. */
export function createSnowDepthMap(): DataTexture {
  const size = 1024;
  const texels = new Uint8Array(4 * size * size);
  const texelToWorld = (texel: number) => ((texel + 0.5) / size - 0.5) * 2 * TERRAIN_RADIUS;
  for (let i = 0; i < size * size; i++) {
    const x = texelToWorld(i % size);
    const z = -texelToWorld(Math.floor(i / size));
    const drift = sampleNoise(x / 2.5, z / 4);
    const distance = getPavingDistance(x, z) + 0.3 * drift;
    const bank = 1 - MathUtils.smoothstep(distance, 0.6, 2.2);
    texels[4 * i] = 255 * MathUtils.smoothstep(distance, -0.5, 0.7) * (0.42 + 0.08 * drift + 0.5 * bank);
  }
  const map = new DataTexture(texels, size, size);
  map.magFilter = map.minFilter = LinearFilter;
  map.needsUpdate = true;
  return map;
}
