import { BAKE_STEPS, type BakeStep } from '../bake/steps.ts';
import { assertKnownKeys, type OptionKeys, throwInvalidArgument } from '../utils/validation.ts';
import { formatNames } from './names.ts';

/** A file written by `three-parka bake` or {@link Wardrobe.saveBake}: its URL or its bytes. */
export type BakedFile = string | URL | ArrayBuffer | Uint8Array;

/** The options of {@link bakeWardrobe}. An unknown key, or an unknown part, slot or clip name, is an error. */
export interface WardrobeOptions {
  /**
   * Part or slot names, innermost layer first. The layers of unlisted parts are inferred from the geometry.
   * @defaultValue Each part's `userData.layerOrder`, else inferred
   */
  order?: readonly string[];
  /**
   * For each slot name, the parts that are mutually exclusive in it, as in `{ head: ['Hat', 'Cap'] }`.
   * @defaultValue Each part's `userData.slot`, else its name
   */
  slots?: Readonly<Record<string, readonly string[]>>;
  /**
   * For a part or slot, the parts or slots that are not drawn while it is equipped, as in `{ Hood: ['Hair'] }`.
   * @defaultValue Each part's `userData.hides`
   */
  hides?: Readonly<Record<string, readonly string[]>>;
  /**
   * Removes the net root motion from all clips (`true`) or from the named clips. Sway about the path is preserved.
   * @defaultValue `false`
   */
  inPlace?: boolean | readonly string[];
  /**
   * Receives the completed fraction, which increases from 0 to 1, and the name of the current phase. It may call any
   * Parka API. If it throws, the bake stops and rejects with that error.
   */
  onProgress?: (fraction: number, phase: string) => void;
  /** Terminates the workers when it aborts. The bake then rejects with the signal's reason. */
  signal?: AbortSignal;
  /**
   * Whether to read and write bakes in IndexedDB, which holds the 32 most recently used, up to 256 MB.
   * @defaultValue `true`
   */
  cache?: boolean;
  /** A precomputed bake. If it is missing, corrupt or stale, Parka logs a warning with the cause and bakes instead. */
  baked?: BakedFile;
  /**
   * Creates a worker that runs `three-parka/worker`, for pages whose Content Security Policy forbids `blob:` workers.
   * @defaultValue Inline workers, or the calling thread where there is no `Worker`
   */
  worker?: () => Worker;
  /**
   * The bake steps to skip, to measure their effect.
   * @defaultValue `[]`
   */
  disable?: readonly BakeStep[];
}

/**
 * The options of {@link Wardrobe.add}. `slots`, `hides` and `inPlace` extend the earlier values, and `order`, `cache`
 * and `worker` replace them. An earlier `inPlace: true` also applies to the added clips.
 */
export type AddOptions = Omit<WardrobeOptions, 'disable'>;

const DEFAULTS = {
  order: [],
  slots: {},
  hides: {},
  inPlace: false,
  cache: true,
  disable: [],
} satisfies WardrobeOptions;

/** Validated options with defaults applied. They share no array with the caller. */
export type WardrobeSettings = WardrobeOptions & Required<Pick<WardrobeOptions, keyof typeof DEFAULTS>>;

type NameTable = WardrobeSettings['slots'];

const ADD_KEYS: OptionKeys<AddOptions> = {
  order: true,
  slots: true,
  hides: true,
  inPlace: true,
  onProgress: true,
  signal: true,
  cache: true,
  baked: true,
  worker: true,
};
const BAKE_KEYS: OptionKeys<WardrobeOptions> = { ...ADD_KEYS, disable: true };

const isNameList = (value: unknown) => Array.isArray(value) && value.every((name) => typeof name === 'string');
/** The tag check excludes arrays, and a `Map`, which would read as an empty table. */
const isNameTable = (value: unknown) =>
  Object.prototype.toString.call(value) === '[object Object]' && Object.values(value as object).every(isNameList);
const isFunction = (value: unknown) => typeof value === 'function';

const VALIDATORS: Record<keyof WardrobeOptions, [expected: string, isValid: (value: unknown) => boolean]> = {
  order: ['an array of part or slot names', isNameList],
  slots: ["an object of part name arrays, such as { head: ['Hat', 'Cap'] }", isNameTable],
  hides: ["an object of part name arrays, such as { Hood: ['Hair'] }", isNameTable],
  inPlace: ['a boolean or an array of clip names', (value) => typeof value === 'boolean' || isNameList(value)],
  onProgress: ['a function', isFunction],
  signal: ['an AbortSignal', (value) => isFunction((value as AbortSignal)?.throwIfAborted)],
  cache: ['a boolean', (value) => typeof value === 'boolean'],
  baked: [
    'a URL, an ArrayBuffer or a Uint8Array',
    (value) =>
      typeof value === 'string' || value instanceof URL || value instanceof ArrayBuffer || ArrayBuffer.isView(value),
  ],
  worker: ['a function that returns a Worker', isFunction],
  disable: [
    `an array of ${formatNames(BAKE_STEPS)}`,
    (value) => Array.isArray(value) && value.every((step) => BAKE_STEPS.includes(step)),
  ],
};

function mergeNameTables(base: NameTable, added: NameTable = {}): NameTable {
  const merged = new Map(Object.entries(base));
  for (const [key, names] of Object.entries(added)) merged.set(key, [...(merged.get(key) ?? []), ...names]);
  return Object.fromEntries(merged);
}

/** Validates the options of `bakeWardrobe` or, with the wardrobe's `previousSettings`, those of `add`. */
export function resolveOptions(options: WardrobeOptions = {}, previousSettings?: WardrobeSettings): WardrobeSettings {
  assertKnownKeys('options', options, previousSettings ? ADD_KEYS : BAKE_KEYS);
  for (const [name, [expected, isValid]] of Object.entries(VALIDATORS)) {
    const value = options[name as keyof WardrobeOptions];
    if (value !== undefined && !isValid(value)) throwInvalidArgument(`options.${name}`, expected, value);
  }
  const base: WardrobeSettings = previousSettings ?? DEFAULTS;
  const inPlace = options.inPlace ?? base.inPlace === true;
  return {
    order: [...(options.order ?? base.order)],
    slots: mergeNameTables(base.slots, options.slots),
    hides: mergeNameTables(base.hides, options.hides),
    inPlace: typeof inPlace === 'boolean' ? inPlace : [...inPlace],
    cache: options.cache ?? base.cache,
    worker: options.worker ?? base.worker,
    disable: [...(options.disable ?? base.disable)],
    onProgress: options.onProgress,
    signal: options.signal,
    baked: options.baked,
  };
}
