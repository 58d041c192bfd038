import xxhash from 'xxhash-wasm';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { getByteView } from './serialize.ts';

const CHUNK_BYTE_LENGTH = 2 ** 20;

/** Each call of `xxhash` compiles a WebAssembly module, so one instance is shared. */
let hasher: ReturnType<typeof xxhash> | undefined;

/** Returns the XXH64 digest of the concatenated items, as 16 hexadecimal digits. */
export async function computeHash(items: (string | ArrayBufferView)[], slicer: TimeSlicer): Promise<string> {
  hasher ??= xxhash();
  const hash = (await hasher).create64();
  for (const item of items) {
    const bytes = typeof item === 'string' ? new TextEncoder().encode(item) : getByteView(item);
    for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTE_LENGTH) {
      await slicer.yieldIfNeeded();
      hash.update(bytes.subarray(offset, offset + CHUNK_BYTE_LENGTH));
    }
  }
  return hash.digest().toString(16).padStart(16, '0');
}
