/** A least-recently-used cache of packed bakes. It stores bytes, because WebKit's private mode rejects a `Blob`. */
import { createStore, delMany, get, set, type UseStore, update } from 'idb-keyval';

const MAX_TOTAL_BYTE_LENGTH = 256 * 2 ** 20;
const MAX_ENTRY_COUNT = 32;
/** An entry is split into records, because browsers limit the size of one, and clone it in a single task. */
const RECORD_BYTE_LENGTH = 4 * 2 ** 20;
/** Some browsers never complete an IndexedDB request. */
const REQUEST_TIMEOUT_MILLISECONDS = 4000;
/** The key of the list of entries, most recently used first. */
const INDEX_KEY = 'index';

interface IndexEntry {
  key: string;
  /** In bytes. */
  size: number;
}

/** The database opens on first use. */
const database = createStore('three-parka', 'bakes');
const store: UseStore = (mode, callback) =>
  new Promise((resolve, reject) => {
    const timer = setTimeout(reject, REQUEST_TIMEOUT_MILLISECONDS, new Error('Parka: an IndexedDB request timed out.'));
    database(mode, callback)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });

const parseIndex = (index: unknown): IndexEntry[] =>
  Array.isArray(index) ? index.filter((entry) => entry?.size > 0) : [];

const getRecordKeys = ({ key, size }: IndexEntry): string[] =>
  Array.from({ length: Math.ceil(size / RECORD_BYTE_LENGTH) }, (_, i) => (i === 0 ? key : `${key}/${i}`));

/** Moves `entry` to the front of the index, and evicts the entries that exceed the limits. */
async function touchEntry(entry: IndexEntry): Promise<void> {
  const evictedKeys: string[] = [];
  const updateIndex = (index: unknown) => {
    let totalByteLength = 0;
    return [entry, ...parseIndex(index).filter(({ key }) => key !== entry.key)].filter((other, i) => {
      totalByteLength += other.size;
      const isWithinLimits = totalByteLength <= MAX_TOTAL_BYTE_LENGTH && i < MAX_ENTRY_COUNT;
      if (!isWithinLimits) evictedKeys.push(...getRecordKeys(other));
      return isWithinLimits;
    });
  };
  await update(INDEX_KEY, updateIndex, store);
  await delMany(evictedKeys, store);
}

/** Returns undefined if there is no such entry. The caller must validate the bytes, since a record may be missing. */
export async function readCacheEntry(key: string): Promise<Uint8Array | undefined> {
  const entry = parseIndex(await get(INDEX_KEY, store)).find((other) => other.key === key);
  if (!entry) return undefined;
  const bytes = new Uint8Array(entry.size);
  for (const [i, recordKey] of getRecordKeys(entry).entries()) {
    bytes.set((await get<Uint8Array>(recordKey, store)) ?? [], i * RECORD_BYTE_LENGTH);
  }
  await touchEntry(entry);
  return bytes;
}

export async function writeCacheEntry(key: string, bytes: Uint8Array): Promise<void> {
  if (bytes.length > MAX_TOTAL_BYTE_LENGTH) return;
  const entry = { key, size: bytes.length };
  // Indexed first, so that a page closed between the writes leaves no record that would never be evicted.
  await touchEntry(entry);
  for (const [i, recordKey] of getRecordKeys(entry).entries()) {
    // A copy, because cloning a subarray clones its whole buffer.
    await set(recordKey, bytes.slice(i * RECORD_BYTE_LENGTH, (i + 1) * RECORD_BYTE_LENGTH), store);
  }
}
