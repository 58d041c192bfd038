import { commitRemovals } from 'bitecs';
import { createMeshSweep, stampMeshSweep } from '../../snow/deformation/mesh-sweep.ts';
import { collectMeshes, updateWorldMatrices } from '../../snow/meshes.ts';
import { clampDeltaTime } from '../../utils/validation.ts';
import { defineSnowSystem } from './define-snow-system.ts';

/** Stamps the meshes of each entity that has a `Stomper` and a `StomperMesh`. `dt` is in seconds. */
export const captureStompers = defineSnowSystem(
  { name: 'captureStompers', reads: ['Stomper', 'StomperMesh'], writes: [] },
  ({ StomperMesh }, resources, deltaTime: number) => {
    const { world, queries, entityIndexMask, meshSweeps } = resources;
    const dt = clampDeltaTime(deltaTime);
    commitRemovals(world);
    for (let i = 0; i < queries.meshStompers.length; i++) {
      const object = StomperMesh.object[queries.meshStompers[i] & entityIndexMask];
      if (!object) continue;
      updateWorldMatrices(object);
      const sweep = meshSweeps.get(object) ?? createMeshSweep(collectMeshes(object));
      if (!sweep) continue;
      meshSweeps.set(object, sweep);
      stampMeshSweep(resources, sweep, dt);
    }
  },
);
