import { rethrowListenerErrors } from '../../utils/guarded-dispatcher.ts';
import type { CharacterRegistry } from '../registry.ts';

/** Calls the listeners while `isCurrent()` holds, and appends their exceptions to `errors`. */
export type ClipEndDispatcher = (entity: number, clip: number, isCurrent: () => boolean, errors: unknown[]) => void;

/** `clipend` events awaiting dispatch. Listeners may change the crowd, so they never run inside a loop over it. */
export interface ClipEndQueue {
  readonly events: { entity: number; spawnSerial: number; clip: number }[];
  readonly dispatch: ClipEndDispatcher;
  isDispatching: boolean;
}

export function createClipEndQueue(dispatch: ClipEndDispatcher): ClipEndQueue {
  return { events: [], dispatch, isDispatching: false };
}

export function enqueueClipEnd(queue: ClipEndQueue, registry: CharacterRegistry, entity: number, clip: number): void {
  queue.events.push({ entity, spawnSerial: registry.spawnSerials[entity & registry.entityIndexMask], clip });
}

/**
 * Dispatches the events in order, except those of despawned characters, then rethrows the first listener exception.
 * An update inside a listener only appends: the outermost call dispatches its events, so the stack does not grow.
 */
export function dispatchClipEnds(queue: ClipEndQueue, registry: CharacterRegistry): void {
  if (queue.isDispatching) return;
  queue.isDispatching = true;
  const errors: unknown[] = [];
  for (const { entity, spawnSerial, clip } of queue.events) {
    const isCurrent = () => registry.spawnSerials[entity & registry.entityIndexMask] === spawnSerial;
    queue.dispatch(entity, clip, isCurrent, errors);
  }
  queue.events.length = 0;
  queue.isDispatching = false;
  rethrowListenerErrors(errors);
}
