export const PROFILE_KINDS = ['cpu', 'allocation'] as const;
export type ProfileKind = (typeof PROFILE_KINDS)[number];

/** Microseconds or bytes per frame by source, in descending order. */
export interface Profile {
  kind: ProfileKind;
  files: [name: string, amount: number][];
  functions: [name: string, amount: number][];
}

export interface Profiler {
  startProfile(kind: ProfileKind): Promise<unknown>;
  stopProfile(kind: ProfileKind, frameCount: number): Promise<Profile>;
}

/** Provided over the DevTools protocol by `npm run bench`. It is `null` in any other browser. */
export const profiler = top && 'startProfile' in top ? (top as unknown as Profiler) : null;
