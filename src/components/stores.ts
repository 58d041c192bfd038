type ColumnArray = Float64Array | Float32Array | Uint32Array | Int32Array | Uint16Array | Int16Array | Uint8Array;

/** A field's array type, its number of elements per entity, and their initial values (zeros by default). */
type Column = readonly [type: new (length: number) => ColumnArray, width: number, initial?: readonly number[]];

export type Schema = Readonly<Record<string, Column>>;

/** A component's typed arrays. An entity's elements start at its entity index times the field's width. */
export type Store<S extends Schema = Schema> = { [Name in keyof S]: InstanceType<S[Name][0]> };

/** A column viewed as bytes, so that one monomorphic loop resets every array type. */
interface ColumnBytes {
  name: string;
  Type: Column[0];
  bytes: Uint8Array;
  /** One entity's initial values. */
  initialBytes: Uint8Array;
}

const columnsByStore = new WeakMap<Store, ColumnBytes[]>();
const getColumns = (store: Store) => columnsByStore.get(store) as ColumnBytes[];

export function createStore<S extends Schema>(schema: S): Store<S> {
  const store: Record<string, ColumnArray> = {};
  const columns = Object.entries(schema).map(([name, [Type, width, initial = []]]) => {
    const initialValues = new Type(width);
    initialValues.set(initial);
    store[name] = new Type(0);
    return { name, Type, bytes: new Uint8Array(0), initialBytes: new Uint8Array(initialValues.buffer) };
  });
  columnsByStore.set(store, columns);
  return store as Store<S>;
}

/** Replaces the store's arrays with copies that hold `capacity` entities. */
export function growStore(store: Record<string, ColumnArray>, capacity: number): void {
  for (const column of getColumns(store)) {
    const { name, Type, bytes: oldBytes, initialBytes } = column;
    store[name] = new Type((capacity * initialBytes.length) / store[name].BYTES_PER_ELEMENT);
    column.bytes = new Uint8Array(store[name].buffer);
    column.bytes.set(oldBytes);
    const added = column.bytes.subarray(oldBytes.length);
    added.set(initialBytes);
    for (let length = initialBytes.length; length < added.length; length *= 2) added.copyWithin(length, 0, length);
  }
}

/** Restores an entity's initial values. bitecs recycles ids without clearing their data. */
export function resetEntity(store: Store, entityIndex: number): void {
  const columns = getColumns(store);
  for (let i = 0; i < columns.length; i++) {
    const { bytes, initialBytes } = columns[i];
    const offset = entityIndex * initialBytes.length;
    for (let j = 0; j < initialBytes.length; j++) bytes[offset + j] = initialBytes[j];
  }
}
