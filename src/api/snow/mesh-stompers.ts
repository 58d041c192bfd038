import { addComponents, addEntity, entityExists, removeComponents, removeEntity, type World } from 'bitecs';
import type { Object3D } from 'three';
import { getEntityIndexMask } from '../../components/entity-index.ts';
import { getComponents } from '../../components/index.ts';
import { collectMeshes } from '../../snow/meshes.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { assertObject3D } from './options.ts';

/** The entity that each object was added with. `isOwned` is whether the snow created it, and must remove it. */
export type StomperRegistry = WeakMap<Object3D, { readonly entity: number; readonly isOwned: boolean }>;

/** Returns the entity of `object`, unless the application has since removed it or its `Stomper`. */
function findEntity(world: World, registry: StomperRegistry, object: Object3D): number | undefined {
  const { StomperMesh } = getComponents(world);
  const entity = registry.get(object)?.entity;
  const isCurrent =
    entity !== undefined &&
    entityExists(world, entity) &&
    StomperMesh.object[entity & getEntityIndexMask(world)] === object;
  return isCurrent ? entity : undefined;
}

/** Attaches `object` to `requestedEntity`, or else to its current entity or a new one. Returns that entity. */
export function addMeshStomper(
  world: World,
  registry: StomperRegistry,
  object: Object3D,
  requestedEntity?: number,
): number {
  if (collectMeshes(assertObject3D('object', object)).length === 0) {
    throw new Error('Parka: object has no mesh with a position attribute.');
  }
  if (requestedEntity !== undefined && !entityExists(world, requestedEntity)) {
    throwInvalidArgument('entity', "an entity in the snow's world", requestedEntity);
  }
  const currentEntity = findEntity(world, registry, object);
  if (currentEntity !== undefined && (requestedEntity ?? currentEntity) === currentEntity) return currentEntity;

  removeMeshStomper(world, registry, object);
  const { Stomper, StomperMesh } = getComponents(world);
  const entity = requestedEntity ?? addEntity(world);
  addComponents(world, entity, Stomper, StomperMesh);
  StomperMesh.object[entity & getEntityIndexMask(world)] = object;
  registry.set(object, { entity, isOwned: requestedEntity === undefined });
  return entity;
}

export function removeMeshStomper(world: World, registry: StomperRegistry, object: Object3D): void {
  const { Stomper, StomperMesh } = getComponents(world);
  const entity = findEntity(world, registry, object);
  const isOwned = registry.get(object)?.isOwned;
  registry.delete(object);
  if (entity === undefined) return;
  if (isOwned) removeEntity(world, entity);
  else removeComponents(world, entity, Stomper, StomperMesh);
}

/** Removes the entities that the snow created. The application's entities keep their meshes, for other snows. */
export function removeOwnedStompers(world: World, registry: StomperRegistry): void {
  for (const object of getComponents(world).StomperMesh.object) {
    if (object && registry.get(object)?.isOwned) removeMeshStomper(world, registry, object);
  }
}
