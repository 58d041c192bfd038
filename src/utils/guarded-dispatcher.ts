import { type BaseEvent, EventDispatcher, type EventListener } from 'three';
import { throwInvalidArgument } from './validation.ts';

type EventType<Events> = Extract<keyof Events, string>;
type AnyListener = (event: never) => void;

const NO_LISTENERS: readonly AnyListener[] = [];

/** An `EventDispatcher` that isolates its listeners from each other's exceptions and side effects. */
export class GuardedDispatcher<Events extends {}> extends EventDispatcher<Events> {
  /** By event type. The arrays are copy-on-write, where `dispatchEvent` allocates a copy for every event. */
  readonly #listeners: Map<string, readonly AnyListener[]>;

  /** @internal */
  constructor(eventTypes: readonly EventType<Events>[]) {
    super();
    this.#listeners = new Map(eventTypes.map((type) => [type, NO_LISTENERS]));
  }

  /** Adds an event listener, which may call any method of a crowd or a snow. */
  override addEventListener<T extends EventType<Events>>(type: T, listener: EventListener<Events[T], T, this>): void {
    if (typeof listener !== 'function') throwInvalidArgument('listener', 'a function', listener);
    const listeners = this.#listeners.get(type);
    if (!listeners)
      throwInvalidArgument('type', [...this.#listeners.keys()].map((name) => `"${name}"`).join(' or '), type);
    if (!listeners.includes(listener)) this.#listeners.set(type, [...listeners, listener]);
    super.addEventListener(type, listener);
  }

  /** Removes a listener that `addEventListener` added. */
  override removeEventListener<T extends EventType<Events>>(
    type: T,
    listener: EventListener<Events[T], T, this>,
  ): void {
    const listeners = this.#listeners.get(type);
    if (listeners)
      this.#listeners.set(
        type,
        listeners.filter((other) => other !== listener),
      );
    super.removeEventListener(type, listener);
  }

  /** @internal */
  hasListeners(type: EventType<Events>): boolean {
    return Boolean(this.#listeners.get(type)?.length);
  }

  /**
   * Calls each listener of `event` while `isCurrent()` holds: an earlier one may have removed the event's entity.
   * Exceptions are appended to `errors`; pass them to `rethrowListenerErrors` after the last event.
   * @internal
   */
  dispatchGuarded<T extends EventType<Events>>(
    event: BaseEvent<T> & Events[T] & { target?: object },
    isCurrent: () => boolean,
    errors: unknown[],
  ): void {
    const listeners = this.#listeners.get(event.type) ?? NO_LISTENERS;
    event.target = this;
    for (let i = 0; i < listeners.length && isCurrent(); i++) {
      try {
        listeners[i].call(this, event as never);
      } catch (error) {
        errors.push(error);
      }
    }
  }
}

/** Empties `errors`: throws the first, if any, and logs the others. */
export function rethrowListenerErrors(errors: unknown[]): void {
  if (errors.length === 0) return;
  const [first, ...others] = errors.splice(0);
  for (const error of others) console.error(error);
  throw first;
}
