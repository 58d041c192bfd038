import { $internal, type InternalWorld, type World } from 'bitecs';
import { throwInvalidArgument } from '../utils/validation.ts';

/** Returns the mask that strips an id's version bits: `entity & mask` is the entity's index in every component. */
export function getEntityIndexMask(world: World): number {
  const context = (world as InternalWorld)?.[$internal] ?? throwInvalidArgument('world', 'a bitecs world', world);
  return context.entityIndex.entityMask;
}
