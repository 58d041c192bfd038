import { observe, onRemove, type World } from 'bitecs';
import type { Object3D } from 'three';
import { getEntityIndexMask } from './entity-index.ts';
import type { Schema } from './stores.ts';

/**
 * On every entity that deforms snow. Its other components give the shape: a character stamps its feet, an entity with a
 * `Transform` stamps a disc of `radius`, and one with a `StomperMesh` stamps those meshes.
 */
export const stomperSchema = {
  /** The radius in meters of a flat disc whose underside is at `Transform.position`. No disc unless in (0, 100]. */
  radius: [Float32Array, 1],
} as const satisfies Schema;

/** The meshes of a `Stomper`. Read only: `snow.addStomper` adds it. */
export interface StomperMeshComponent {
  /** By entity index: the root of the meshes. Cleared when the entity loses either component. */
  readonly object: (Object3D | undefined)[];
}

export function createStomperMesh(world: World, Stomper: object): StomperMeshComponent {
  const entityIndexMask = getEntityIndexMask(world);
  const StomperMesh: StomperMeshComponent = { object: [] };
  observe(world, onRemove(Stomper, StomperMesh), (entity: number) => {
    StomperMesh.object[entity & entityIndexMask] = undefined;
  });
  return StomperMesh;
}
