/** A `number[]` or typed array, whose length is checked at run time. An array literal, which is a tuple, is not one. */
export type UnsizedArray = ArrayLike<number> & { readonly 0?: never };

/** `[x, y, z]`, an array or typed array of three numbers, or an object with `x`, `y` and `z`, such as three's `Vector3`. */
export type Vector3Like =
  | readonly [x: number, y: number, z: number]
  | UnsizedArray
  | { readonly x: number; readonly y: number; readonly z: number };

/** Throws an error that names the parameter, the expected value and the actual `value`. */
export function throwInvalidArgument(name: string, expected: string, value: unknown): never {
  const actual =
    typeof value === 'string' ? `"${value}"` : Array.isArray(value) ? `[${value.join(', ')}]` : String(value);
  throw new Error(`Parka: ${name} must be ${expected}, but is ${actual}.`);
}

export function assertFinite(name: string, value: number): number {
  return Number.isFinite(value) ? value : throwInvalidArgument(name, 'a finite number', value);
}

export function assertNonNegative(name: string, value: number): number {
  return Number.isFinite(value) && value >= 0 ? value : throwInvalidArgument(name, 'a finite number, 0 or more', value);
}

export function assertPositive(name: string, value: number): number {
  return Number.isFinite(value) && value > 0 ? value : throwInvalidArgument(name, 'a finite number above 0', value);
}

/** Returns `dt`, or 0 if it is negative, as the first delta of three's `Timer` can be. Throws if it is not finite. */
export function clampDeltaTime(dt: number): number {
  return Math.max(0, assertFinite('dt', dt));
}

/** Every key of an options type. The type checker reports a missing or an extra key. */
export type OptionKeys<Options> = Readonly<Record<keyof Options, true>>;

/** Throws unless `options` is undefined, or an object whose own enumerable keys are all in `validKeys`. */
export function assertKnownKeys(name: string, options: unknown, validKeys: Readonly<Record<string, true>>): void {
  if (options === undefined) return;
  if (typeof options !== 'object' || options === null) throwInvalidArgument(name, 'an object', options);
  // for...in allocates nothing, and `play` may be called for each character in each frame.
  for (const key in options) {
    if (validKeys[key] !== true && Object.hasOwn(options, key)) {
      throw new Error(`Parka: unknown key "${key}" in ${name}. Valid keys: ${Object.keys(validKeys).join(', ')}.`);
    }
  }
}

/** Copies a vector to `target` at `offset`. If it is not three finite numbers, throws and writes nothing. */
export function readVector3(name: string, value: Vector3Like, target: Float64Array | number[], offset = 0): void {
  if (typeof value !== 'object' || value === null) throwInvalidArgument(name, 'three finite numbers', value);
  const hasNamedComponents = 'x' in value;
  const x = hasNamedComponents ? value.x : (value as ArrayLike<number>)[0];
  const y = hasNamedComponents ? value.y : value[1];
  const z = hasNamedComponents ? value.z : value[2];
  if (!(Number.isFinite(x) && Number.isFinite(y) && Number.isFinite(z)))
    throwInvalidArgument(name, 'three finite numbers', [x, y, z]);
  target[offset] = x;
  target[offset + 1] = y;
  target[offset + 2] = z;
}
