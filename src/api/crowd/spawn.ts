import {
  addComponent,
  addEntity,
  entityExists,
  hasComponent,
  observe,
  onRemove,
  removeComponent,
  removeEntity,
} from 'bitecs';
import { resetEntity } from '../../components/stores.ts';
import { freeAppearance, updateAppearance } from '../../crowd/outfit/appearance-buffer.ts';
import { getCharacterIndex, registerCharacter, unregisterCharacter } from '../../crowd/registry.ts';
import { writeHeading } from '../../math/transform.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import { LIMITS } from '../../utils/limits.ts';
import { assertFinite, assertKnownKeys, readVector3, throwInvalidArgument } from '../../utils/validation.ts';
import { readAppearanceChanges } from './appearance.ts';
import { SPAWN_OPTION_KEYS, type SpawnOptions } from './options.ts';
import { getOutfitId } from './outfit.ts';
import { readClip, startClip } from './playback.ts';
import { getCurrentResources } from './resources.ts';
import { readQuaternion, readScale } from './transform.ts';

const position = new Float64Array(3);
const quaternion = new Float32Array(4);
const scale = new Float64Array(3);

export function spawnCharacter(state: CrowdState, options: SpawnOptions): number {
  const { world, registry } = state;
  const { Transform, Animation, Outfit, Appearance, LODState, Stomper } = state.components;
  const resources = getCurrentResources(state);
  const { asset, appearances } = resources;

  // Validate everything before the entity changes.
  assertKnownKeys('the options of spawn', options, SPAWN_OPTION_KEYS);
  if (registry.characterCount >= LIMITS.characters) {
    throw new Error(`Parka: a crowd holds at most ${LIMITS.characters} characters.`);
  }
  readVector3('position', options?.position, position);
  if (options.quaternion) readQuaternion(options.quaternion, quaternion);
  else writeHeading(quaternion, 0, assertFinite('heading', options.heading ?? 0));
  readScale(options.scale ?? 1, scale);
  const clip = readClip(asset, options.clip, options);
  const appearance = options.tints || options.shape ? readAppearanceChanges(asset, options.tints, options.shape) : null;
  const { entity: external } = options;
  if (external !== undefined && (!entityExists(world, external) || hasComponent(world, external, Outfit))) {
    throwInvalidArgument('entity', "an entity of the crowd's world that is not yet a character", external);
  }
  const outfitId = getOutfitId(resources, options.outfit);
  const appearanceHandle = appearance ? updateAppearance(appearances, 0, appearance) : 0;

  const entity = external ?? addEntity(world);
  const entityIndex = entity & registry.entityIndexMask;
  // Adding Transform grows all arrays.
  addComponent(world, entity, Transform);
  for (let i = 0; i < 3; i++) {
    Transform.position[entityIndex * 3 + i] = position[i];
    Transform.scale[entityIndex * 3 + i] = scale[i];
  }
  for (let i = 0; i < 4; i++) Transform.quaternion[entityIndex * 4 + i] = quaternion[i];
  startClip(Animation, asset.clipTable, entityIndex, clip, options);
  Outfit.id[entityIndex] = outfitId;
  Appearance.look[entityIndex] = appearanceHandle;

  addComponent(world, entity, Animation);
  addComponent(world, entity, Outfit);
  addComponent(world, entity, Appearance);
  addComponent(world, entity, LODState);
  if (options.stomper) addComponent(world, entity, Stomper);
  // The tag comes last, so that the application's onAdd observers see a complete character.
  registerCharacter(registry, entity, external !== undefined);
  addComponent(world, entity, registry.Character);
  return entity;
}

export function despawnCharacter({ world, registry, components }: CrowdState, entity: number): void {
  getCharacterIndex(registry, entity);
  if (!registry.externalEntities.has(entity)) {
    removeEntity(world, entity);
    return;
  }
  const { Animation, Outfit, Appearance, LODState, FollowTarget, BoundSkeleton, PoseSnapshot } = components;
  const optionalComponents = [FollowTarget, BoundSkeleton, PoseSnapshot];
  removeComponent(world, entity, registry.Character, Animation, Outfit, Appearance, LODState, ...optionalComponents);
}

/** Releases the data of each character that `despawn` or bitecs removes. Returns a function that unsubscribes. */
export function observeRemovals(state: CrowdState): () => void {
  const { world, registry } = state;
  const { Animation, Outfit, Appearance, LODState } = state.components;
  const characterStores = [Animation, Outfit, Appearance, LODState];
  return observe(world, onRemove(registry.Character), (entity: number) => {
    const entityIndex = entity & registry.entityIndexMask;
    unregisterCharacter(registry, entity);
    freeAppearance(state.resources.appearances, Appearance.look[entityIndex]);
    for (const store of characterStores) resetEntity(store, entityIndex);
  });
}
