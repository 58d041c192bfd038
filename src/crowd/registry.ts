import type { QueryResult } from 'bitecs';
import { ensureCapacity } from '../utils/typed-arrays.ts';

/** The membership of one crowd. Unlike a bitecs query, it reflects a removal at once. */
export interface CharacterRegistry {
  /** The tag component on the crowd's characters. */
  readonly Character: object;
  readonly entityIndexMask: number;
  /** By entity index: the character's id, or 0. */
  entities: Int32Array;
  /** By entity index: `spawnCount` after the character's spawn. It distinguishes characters that reuse an id. */
  spawnSerials: Uint32Array;
  spawnCount: number;
  characterCount: number;
  /** The characters whose entity the application created, and owns. */
  readonly externalEntities: Set<number>;
}

export function createRegistry(entityIndexMask: number): CharacterRegistry {
  return {
    Character: {},
    entityIndexMask,
    entities: new Int32Array(0),
    spawnSerials: new Uint32Array(0),
    spawnCount: 0,
    characterCount: 0,
    externalEntities: new Set(),
  };
}

export function registerCharacter(registry: CharacterRegistry, entity: number, isExternal: boolean): void {
  const entityIndex = entity & registry.entityIndexMask;
  registry.entities = ensureCapacity(registry.entities, entityIndex + 1);
  registry.entities[entityIndex] = entity;
  registry.spawnSerials = ensureCapacity(registry.spawnSerials, entityIndex + 1);
  registry.spawnSerials[entityIndex] = ++registry.spawnCount;
  registry.characterCount++;
  if (isExternal) registry.externalEntities.add(entity);
}

export function unregisterCharacter(registry: CharacterRegistry, entity: number): void {
  registry.entities[entity & registry.entityIndexMask] = 0;
  registry.spawnSerials[entity & registry.entityIndexMask] = 0;
  registry.characterCount--;
  registry.externalEntities.delete(entity);
}

/** Returns the entity index of one of the crowd's characters. Throws for any other value. */
export function getCharacterIndex({ entities, entityIndexMask }: CharacterRegistry, entity: number): number {
  const entityIndex = entity & entityIndexMask;
  if (entityIndex === 0 || entities[entityIndex] !== (entity | 0) || !Number.isInteger(entity)) {
    throw new Error(`Parka: entity ${String(entity)} is not a character of this crowd.`);
  }
  return entityIndex;
}

/**
 * Returns the query result `characters` without the entities whose removal bitecs has not committed yet. Only systems
 * may commit: other code may run inside the application's loop over a query, which would then skip entities.
 */
export function excludePendingRemovals(registry: CharacterRegistry, characters: QueryResult): QueryResult {
  return characters.length === registry.characterCount ? characters : filterRegistered(registry, characters);
}

/** Separate, so that the common path above allocates no closure context. */
function filterRegistered({ entities, entityIndexMask }: CharacterRegistry, characters: QueryResult): QueryResult {
  return Array.from(characters).filter((entity) => entities[entity & entityIndexMask] === (entity | 0));
}
