const ARRAY_CONSTRUCTORS = {
  Int8Array,
  Uint8Array,
  Int16Array,
  Uint16Array,
  Int32Array,
  Uint32Array,
  Float32Array,
  Float64Array,
};

export type TypedArray = (typeof ARRAY_CONSTRUCTORS)[keyof typeof ARRAY_CONSTRUCTORS]['prototype'];

export const getByteView = ({ buffer, byteOffset, byteLength }: ArrayBufferView) =>
  new Uint8Array(buffer as ArrayBuffer, byteOffset, byteLength);

/** Appends each distinct typed array in `data` to `arrays`, and writes only its type and length to the JSON. */
export function stringifyWithArrays(data: unknown, arrays: TypedArray[]): string {
  const indexByArray = new Map<TypedArray, number>();
  return JSON.stringify(data, (_, value) => {
    if (typeof value === 'number' && !Number.isFinite(value)) return { $number: String(value) };
    if (!ArrayBuffer.isView(value)) return value;
    const array = value as TypedArray;
    if (indexByArray.has(array)) return { $reference: indexByArray.get(array) };
    indexByArray.set(array, arrays.push(array) - 1);
    return { $array: array[Symbol.toStringTag], length: array.length };
  });
}

/** Inverts `stringifyWithArrays`. The typed arrays are zero-filled, and appended to `arrays` in the same order. */
export function parseWithArrays(json: string, arrays: TypedArray[]): unknown {
  return JSON.parse(json, (_, value) => {
    if (value?.$number) return Number(value.$number);
    if (value?.$reference !== undefined) return arrays[value.$reference];
    if (!value?.$array) return value;
    arrays.push(new ARRAY_CONSTRUCTORS[value.$array as keyof typeof ARRAY_CONSTRUCTORS](value.length));
    return arrays.at(-1);
  });
}
