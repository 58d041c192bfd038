import { clear, createStore, entries, get, keys, set } from 'idb-keyval';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { readCacheEntry, writeCacheEntry } from '../../src/wardrobe/store/cache.ts';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const store = createStore('three-parka', 'bakes');
const bakeWithCache = (options, source = createSmallCharacter()) =>
  bakeMinimal(source, { cache: undefined, ...options });
const getOrigin = async (...args) => (await bakeWithCache(...args)).origin;
const getBakeEntry = async () => (await entries(store)).find(([key]) => key !== 'index');

beforeEach(() => clear(store));
afterEach(() => vi.restoreAllMocks());

test('the second load comes from the cache and starts no worker, unless the source has changed', async () => {
  const first = await bakeWithCache();
  const worker = vi.fn();
  const second = await bakeWithCache({ worker });
  expect([first.origin, second.origin]).toEqual(['bake', 'cache']);
  expect(worker).not.toHaveBeenCalled();
  expect(second.data.lods).toEqual(first.data.lods);
  expect(second.data.atlas).toEqual(first.data.atlas);
  expect(await getOrigin({ cache: false })).toBe('bake');
  expect(await getOrigin({}, createSmallCharacter({ gap: 0.005 }))).toBe('bake');
  expect(await getOrigin()).toBe('cache');
});

test("entries are bytes, because WebKit's private mode rejects a Blob", async () => {
  await bakeWithCache();
  expect((await getBakeEntry())[1]).toBeInstanceOf(Uint8Array);
});

test.each([
  ['truncated', (bytes) => bytes.slice(0, -9)],
  ['of another type', () => 'invalid'],
])('an entry that is %s costs one bake', async (_, corruptEntry) => {
  await bakeWithCache();
  const [key] = await getBakeEntry();
  await set(key, corruptEntry(await get(key, store)), store);
  await set('index', 'invalid', store);
  expect([await getOrigin(), await getOrigin()]).toEqual(['bake', 'cache']);
});

test('an unavailable cache costs a bake', async () => {
  vi.spyOn(IDBDatabase.prototype, 'transaction').mockImplementation(() => {
    throw new DOMException('Denied', 'SecurityError');
  });
  expect(await getOrigin()).toBe('bake');
});

test('the least recently used entries are evicted', async () => {
  for (let i = 0; i < 34; i++) await writeCacheEntry(`bake ${i}`, new Uint8Array(1));
  const storedKeys = await keys(store);
  expect(storedKeys).toHaveLength(32 + 1);
  expect(storedKeys).not.toContain('bake 1');
});

test('a baked file is fetched from its URL, and a missing one costs a warning', async () => {
  const url = URL.createObjectURL(new Blob([await (await bakeWithCache()).saveBake()]));
  expect(await getOrigin({ baked: url })).toBe('file');
  const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
  expect(await getOrigin({ baked: '/missing.bake' })).toBe('cache');
  expect(warn).toHaveBeenCalledOnce();
});

test('a large entry is stored in small records, which are evicted together', async () => {
  const bytes = new Uint8Array(9 * 2 ** 20 + 1);
  for (let i = 0; i < bytes.length; i += 1021) bytes[i] = i % 251;
  await writeCacheEntry('large', bytes);
  const recordSizes = (await entries(store)).map(([, value]) => value.buffer?.byteLength ?? 0);
  expect(Math.max(...recordSizes)).toBe(4 * 2 ** 20);
  expect(indexedDB.cmp(await readCacheEntry('large'), bytes)).toBe(0);

  for (let i = 0; i < 32; i++) await writeCacheEntry(`small ${i}`, Uint8Array.of(i));
  expect((await keys(store)).filter((key) => key.startsWith('large'))).toEqual([]);
});
