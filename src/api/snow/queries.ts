import { type DeformationStore, sampleDeformation } from '../../snow/deformation/deformation-store.ts';
import { sampleSnowDepth } from '../../snow/terrain/depth-map.ts';
import { canHoldSnow, createGroundSample, sampleGround } from '../../snow/terrain/ground.ts';
import type { Terrain } from '../../snow/terrain/terrain.ts';
import { assertFinite } from '../../utils/validation.ts';

const sample = createGroundSample();

function setSamplePosition(x: number, z: number): void {
  sample.x = assertFinite('x', x);
  sample.z = assertFinite('z', z);
}

export function getGroundHeight({ ground }: Terrain, x: number, z: number): number | null {
  setSamplePosition(x, z);
  return sampleGround(ground, sample) ? sample.y : null;
}

export function getSurfaceHeight(store: DeformationStore, terrain: Terrain, x: number, z: number): number | null {
  setSamplePosition(x, z);
  if (!sampleGround(terrain.ground, sample)) return null;
  if (!canHoldSnow(terrain.ground, sample.triangleIndex)) return sample.y;
  sampleDeformation(store, terrain, sample);
  sampleSnowDepth(terrain, sample);
  return sample.y + sample.depth - sample.deformation;
}

export function getDeformation(store: DeformationStore, terrain: Terrain, x: number, z: number): number {
  const { ground } = terrain;
  setSamplePosition(x, z);
  sampleDeformation(store, terrain, sample);
  const isDeformed =
    sample.deformation > 0 && sampleGround(ground, sample) && canHoldSnow(ground, sample.triangleIndex);
  return isDeformed ? sample.deformation : 0;
}
