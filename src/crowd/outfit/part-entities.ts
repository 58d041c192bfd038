import { addComponents, addEntity, hasComponent, removeEntity, type World } from 'bitecs';
import type { ComponentAccess } from '../../components/index.ts';
import type { CrowdAsset } from '../asset.ts';
import { createOutfitRules, type OutfitRules, type PartRules } from './outfit-rules.ts';

/** One entity per wardrobe part, through which the application edits the outfit rules. */
export interface PartEntities {
  readonly world: World;
  readonly entityIndexMask: number;
  /** The tag that marks ownership. The application may remove a part entity, and bitecs then recycles its id. */
  readonly Part: object;
  /** By part. */
  readonly entities: number[];
}

type PartComponents = ComponentAccess<'OutfitPart' | 'LayerIndex'>;
type WritablePartComponents = ComponentAccess<never, 'OutfitPart' | 'LayerIndex'>;

/** bitecs ids start at 1. */
const NO_ENTITY = 0;

export function createPartEntities(world: World, entityIndexMask: number): PartEntities {
  return { world, entityIndexMask, Part: {}, entities: [] };
}

/** Creates the entity of each part that has none, with its components set from `rules`. */
export function ensurePartEntities(parts: PartEntities, components: WritablePartComponents, rules: PartRules): void {
  const { world, Part, entities } = parts;
  // Two passes, because a new entity may take the stale id of another part.
  for (let part = 0; part < rules.slots.length; part++) {
    if (part === entities.length || !hasComponent(world, entities[part], Part)) entities[part] = NO_ENTITY;
  }
  for (let part = 0; part < entities.length; part++) {
    if (entities[part] !== NO_ENTITY) continue;
    entities[part] = addEntity(world);
    writePartComponents(parts, components, rules, part);
    addComponents(world, entities[part], Part, components.OutfitPart, components.LayerIndex);
  }
}

export function writePartComponents(
  { entities, entityIndexMask }: PartEntities,
  { OutfitPart, LayerIndex }: WritablePartComponents,
  rules: PartRules,
  part: number,
): void {
  const entityIndex = entities[part] & entityIndexMask;
  OutfitPart.slot[entityIndex] = rules.slots[part];
  OutfitPart.hides[entityIndex] = [...rules.hides[part]];
  LayerIndex.value[entityIndex] = rules.layerIndices[part];
}

export function removePartEntities({ world, Part, entities }: PartEntities): void {
  for (const entity of entities.splice(0)) if (hasComponent(world, entity, Part)) removeEntity(world, entity);
}

/**
 * Returns the rules that the part entities describe: `rules` itself if nothing has changed. A number that is not
 * finite, or a `hides` that is not an array, leaves its rule unchanged.
 */
export function readOutfitRules(
  parts: PartEntities,
  components: PartComponents,
  asset: CrowdAsset,
  rules: OutfitRules,
  cullOccluded: boolean,
): OutfitRules {
  if (rules.cullOccluded === cullOccluded && matchesRules(parts, components, rules)) return rules;
  return createOutfitRules(asset, copyPartRules(parts, components, rules, cullOccluded));
}

function matchesRules(
  { entities, entityIndexMask }: PartEntities,
  { OutfitPart, LayerIndex }: PartComponents,
  rules: PartRules,
): boolean {
  for (let part = 0; part < entities.length; part++) {
    const slot = OutfitPart.slot[entities[part] & entityIndexMask];
    const hides = OutfitPart.hides[entities[part] & entityIndexMask];
    const layerIndex = LayerIndex.value[entities[part] & entityIndexMask];
    if (slot !== rules.slots[part] && Number.isFinite(slot)) return false;
    if (layerIndex !== rules.layerIndices[part] && Number.isFinite(layerIndex)) return false;
    if (!Array.isArray(hides)) continue;
    if (hides.length !== rules.hides[part].length) return false;
    for (let i = 0; i < hides.length; i++) if (!Object.is(hides[i], rules.hides[part][i])) return false;
  }
  return true;
}

function copyPartRules(
  { entities, entityIndexMask }: PartEntities,
  { OutfitPart, LayerIndex }: PartComponents,
  previous: PartRules,
  cullOccluded: boolean,
): PartRules {
  const copyField = <Value>(field: readonly Value[], fallbacks: Value[], isValid: (value: unknown) => boolean) =>
    entities.map((entity, part) => {
      const value = field[entity & entityIndexMask];
      return isValid(value) ? value : fallbacks[part];
    });
  return {
    slots: copyField(OutfitPart.slot, previous.slots, Number.isFinite),
    layerIndices: copyField(LayerIndex.value, previous.layerIndices, Number.isFinite),
    hides: copyField(OutfitPart.hides, previous.hides, Array.isArray).map((hides) => [...hides]),
    cullOccluded,
  };
}
