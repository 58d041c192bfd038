type NumericArray = Float64Array | Float32Array | Uint32Array | Int32Array | Uint16Array | Uint8Array;

/** Returns `array` if it has at least `length` elements, or else a geometrically grown copy padded with `fill`. */
export function ensureCapacity<T extends NumericArray>(array: T, length: number, fill = 0): T {
  return length <= array.length ? array : reallocate(array, length, fill);
}

/** A separate function, so that `ensureCapacity` is small enough to be inlined into hot loops. */
function reallocate<T extends NumericArray>(array: T, length: number, fill: number): T {
  const resized = new (array.constructor as new (length: number) => T)(Math.max(length, Math.ceil(array.length * 1.5)));
  resized.set(array);
  if (fill !== 0) resized.fill(fill, array.length);
  return resized;
}
