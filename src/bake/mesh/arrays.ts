type NumericArray = Float32Array | Uint32Array | Uint16Array | Uint8Array;

const createArrayLike = <T extends NumericArray>(template: T, length: number): T =>
  new (template.constructor as new (length: number) => T)(length);

/** Concatenates one or more typed arrays. */
export function concat<T extends NumericArray>(arrays: T[]): T {
  const length = arrays.reduce((sum, array) => sum + array.length, 0);
  const result = createArrayLike(arrays[0], length);
  let offset = 0;
  for (const array of arrays) {
    result.set(array, offset);
    offset += array.length;
  }
  return result;
}

/** Copies the items at `indices` from an array with `itemSize` components per item. */
export function gather<T extends NumericArray>(source: T, itemSize: number, indices: ArrayLike<number>): T {
  const result = createArrayLike(source, indices.length * itemSize);
  for (let i = 0; i < indices.length; i++) {
    for (let k = 0; k < itemSize; k++) result[i * itemSize + k] = source[indices[i] * itemSize + k];
  }
  return result;
}

/** Returns the integers from 0 to `length - 1`. */
export const createSequence = (length: number): Uint32Array => new Uint32Array(length).map((_, i) => i);

/**
 * Stable counting sort of the indices 0 to `count - 1` by `keys`, which must be below `keyCount`. Ties keep their order
 * in `inputOrder`. The indices with key `k` are `sorted[offsets[k]]` to `sorted[offsets[k + 1] - 1]`.
 */
export function sortByKey(
  keys: Uint32Array,
  count: number,
  keyCount: number,
  inputOrder?: Uint32Array,
  sorted: Uint32Array = new Uint32Array(count),
): { sorted: Uint32Array; offsets: Uint32Array } {
  const offsets = new Uint32Array(keyCount + 2);
  for (let i = 0; i < count; i++) offsets[keys[i] + 2]++;
  for (let key = 2; key < keyCount + 2; key++) offsets[key] += offsets[key - 1];
  for (let i = 0; i < count; i++) {
    const index = inputOrder ? inputOrder[i] : i;
    sorted[offsets[keys[index] + 1]++] = index;
  }
  return { sorted, offsets };
}

/** Returns the quantile at `fraction` in [0, 1], without interpolation, or 0 if `values` is empty. */
export const computeQuantile = (values: ArrayLike<number>, fraction: number): number =>
  new Float32Array(values).sort()[Math.floor((values.length - 1) * fraction)] ?? 0;

/** Hashes an integer to a number in [0, 1). */
export function hashToUnitInterval(seed: number): number {
  let hash = Math.imul(seed ^ (seed >>> 15) ^ 0x9e3779b9, 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return ((hash ^ (hash >>> 16)) >>> 0) / 2 ** 32;
}

export const clamp = (value: number, min: number, max: number): number => Math.min(Math.max(value, min), max);

const UNORM16_MAX = 0xffff;

/** Maps [0, 1] to a value that rounds to the nearest UNORM16 when it is stored in a `Uint16Array`. */
export const encodeUnorm16 = (value: number): number => clamp(value, 0, 1) * UNORM16_MAX + 0.5;

export const decodeUnorm16 = (value: number): number => value / UNORM16_MAX;
