import {
  DynamicDrawUsage,
  IcosahedronGeometry,
  InstancedMesh,
  Matrix4,
  MeshLambertMaterial,
  type Vector3,
} from 'three';
import { hash } from '../random.ts';
import type { Environment } from './environments.ts';

const PARTICLES_PER_EMITTER = 9;
/** A particle's lifetime in seconds, and the height that it rises in meters. */
const [LIFETIME, RISE_HEIGHT] = [9, 5.5];

/** Creates chimney smoke: particles that grow, drift with the wind and shrink. */
export function createSmoke(emitters: Vector3[], { wind }: Environment) {
  const material = new MeshLambertMaterial({
    color: 0x70747c,
    emissive: 0x8f96a8,
    transparent: true,
    opacity: 0.45,
    depthWrite: false,
  });
  const object = new InstancedMesh(new IcosahedronGeometry(1, 1), material, emitters.length * PARTICLES_PER_EMITTER);
  object.instanceMatrix.setUsage(DynamicDrawUsage);
  object.frustumCulled = false;
  const matrix = new Matrix4();
  let elapsedSeconds = 0;
  return {
    object,
    update(dt: number): void {
      elapsedSeconds += dt;
      for (let i = 0; i < object.count; i++) {
        const { x, y, z } = emitters[Math.floor(i / PARTICLES_PER_EMITTER)];
        const age = (elapsedSeconds / LIFETIME + (i + 0.7 * hash(i, 0)) / PARTICLES_PER_EMITTER) % 1;
        const size = Math.sqrt(age) * (1 - age ** 4) * (0.7 + 0.5 * hash(i, 1));
        const driftTime = age * age * LIFETIME * (0.4 + 0.2 * hash(i, 2));
        matrix
          .makeScale(size, size, size)
          .setPosition(x + wind[0] * driftTime, y + age * RISE_HEIGHT, z + wind[2] * driftTime);
        object.setMatrixAt(i, matrix);
      }
      object.instanceMatrix.needsUpdate = true;
    },
  };
}
