import type { ComponentAccess, Components } from '../components/index.ts';
import { endSpan } from '../utils/profiling.ts';

/** The part of a crowd's or a snow's state that `defineSystem` requires. */
interface SystemState {
  readonly components: Components;
  readonly stats: { readonly cpu: Record<string, number> };
}

/** A system takes the crowd or snow to run on. It does nothing once that is disposed, as an event listener may do. */
export type System<State, Argument = void> = (owner: { readonly state: State | null }, argument: Argument) => void;

/**
 * Returns the `defineSystem` function for the systems that share a `State`. The type checker limits a system to the
 * components in its `reads` and `writes`. Each run is a span on `track` in DevTools, and stores its duration in
 * `stats.cpu`.
 */
export function createSystemFactory<State extends SystemState>(track: string) {
  return function defineSystem<
    Read extends keyof Components = never,
    Write extends keyof Components = never,
    Argument = void,
  >(
    { name }: { name: keyof State['stats']['cpu'] & string; reads: readonly Read[]; writes: readonly Write[] },
    run: (components: ComponentAccess<Read, Write>, state: Omit<State, 'components'>, argument: Argument) => void,
  ): System<State, Argument> {
    return ({ state }, argument) => {
      if (!state) return;
      const start = performance.now();
      run(state.components as ComponentAccess<Read, Write>, state, argument);
      state.stats.cpu[name] = endSpan(name, track, start) - start;
    };
  };
}
