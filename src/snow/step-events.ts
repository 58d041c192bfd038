import { DOUBLE_ZERO } from '../utils/double-zero.ts';
import { type GuardedDispatcher, rethrowListenerErrors } from '../utils/guarded-dispatcher.ts';
import { ensureCapacity } from '../utils/typed-arrays.ts';

/** A foot has landed in the snow. The object is reused for the next step, so copy any field that you retain. */
export interface StepEvent {
  readonly type: 'step';
  /** The character's entity id. */
  entity: number;
  /** The foot's index in its wardrobe. */
  foot: number;
  /** The world X of the center of the sole, in meters. */
  x: number;
  /** The world Y of the center of the sole, in meters. */
  y: number;
  /** The world Z of the center of the sole, in meters. */
  z: number;
  /** The depth of the sole below the undisturbed surface, in meters. */
  dent: number;
}

/** Field offsets of one queued step. `sequence` is the number of contacts that preceded its contact. */
export const Step = { entity: 0, foot: 1, x: 2, y: 3, z: 4, dent: 5, sequence: 6, stride: 7 } as const;

export type StepDispatcher = Pick<GuardedDispatcher<{ step: StepEvent }>, 'hasListeners' | 'dispatchGuarded'>;

/** Steps are queued while stamping and dispatched afterward, so that no listener runs inside a system's loop. */
export interface StepQueue {
  data: Float64Array;
  count: number;
  /** The number of contacts drained since the queue was last empty. */
  drainedContactCount: number;
  /** For each despawned entity, the sequence number below which steps belong to the despawned character. */
  readonly despawnSequences: Map<number, number>;
  readonly dispatcher: StepDispatcher;
  isDispatching: boolean;
  /** The step that is being dispatched. */
  index: number;
  readonly event: StepEvent;
  /** Copies that step to `event`, which an earlier listener may have modified. Returns false if it was canceled. */
  readonly readEvent: () => boolean;
  readonly errors: unknown[];
}

export function createStepQueue(dispatcher: StepDispatcher): StepQueue {
  const event: StepEvent = {
    type: 'step',
    entity: 0,
    foot: 0,
    x: DOUBLE_ZERO,
    y: DOUBLE_ZERO,
    z: DOUBLE_ZERO,
    dent: DOUBLE_ZERO,
  };
  const queue: StepQueue = {
    data: new Float64Array(0),
    count: 0,
    drainedContactCount: 0,
    despawnSequences: new Map(),
    dispatcher,
    isDispatching: false,
    index: 0,
    // Not enumerable, so that an event can be spread or serialized as plain data.
    event: Object.defineProperty(event, 'target', { value: undefined, writable: true }),
    readEvent: () => readStep(queue),
    errors: [],
  };
  return queue;
}

/** Appends a step, and returns its offset in `queue.data` for the caller to fill. */
export function allocateStep(queue: StepQueue): number {
  queue.data = ensureCapacity(queue.data, (queue.count + 1) * Step.stride);
  return queue.count++ * Step.stride;
}

/** Cancels the queued steps of `entity`, and those of the `pendingContactCount` contacts that are not yet drained. */
export function cancelStepEvents(queue: StepQueue, entity: number, pendingContactCount: number): void {
  if (queue.count + pendingContactCount > 0) {
    queue.despawnSequences.set(entity, queue.drainedContactCount + pendingContactCount);
  }
}

/**
 * Calls the listeners with each queued step, in order. If listeners throw, all steps are still dispatched and the first
 * error is rethrown. A nested call returns at once: the outer call also dispatches the steps that were queued since.
 *
 * @param contacts The undrained contacts, to which a listener may add.
 */
export function dispatchStepEvents(queue: StepQueue, contacts: { readonly count: number }): void {
  if (queue.isDispatching) return;
  queue.isDispatching = true;
  for (queue.index = 0; queue.index < queue.count; queue.index++) {
    queue.dispatcher.dispatchGuarded(queue.event, queue.readEvent, queue.errors);
  }
  queue.count = 0;
  queue.isDispatching = false;
  if (contacts.count === 0) {
    queue.drainedContactCount = 0;
    // Map.clear allocates, even if the map is empty.
    if (queue.despawnSequences.size > 0) queue.despawnSequences.clear();
  }
  rethrowListenerErrors(queue.errors);
}

function readStep({ data, count, despawnSequences, index, event }: StepQueue): boolean {
  if (index >= count) return false;
  const offset = index * Step.stride;
  event.entity = data[offset + Step.entity];
  event.foot = data[offset + Step.foot];
  event.x = data[offset + Step.x];
  event.y = data[offset + Step.y];
  event.z = data[offset + Step.z];
  event.dent = data[offset + Step.dent];
  return despawnSequences.size === 0 || data[offset + Step.sequence] >= (despawnSequences.get(event.entity) ?? 0);
}
