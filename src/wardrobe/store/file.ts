/** A `baked` file is a packed bake in the zlib format. Unlike gzip, no server mistakes it for a content encoding. */
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { BakedFile } from '../options.ts';
import { sumBy } from '../sum-by.ts';
import { getByteView } from './serialize.ts';

const CHUNK_BYTE_LENGTH = 2 ** 17;

/** Yields between chunks, because browsers compress and decompress each chunk synchronously on the main thread. */
function createChunkedStream(bytes: Uint8Array<ArrayBuffer>, slicer: TimeSlicer): ReadableStream<BufferSource> {
  let offset = 0;
  return new ReadableStream({
    async pull(controller) {
      await slicer.yieldIfNeeded();
      if (offset >= bytes.length) return controller.close();
      controller.enqueue(bytes.subarray(offset, offset + CHUNK_BYTE_LENGTH));
      offset += CHUNK_BYTE_LENGTH;
    },
  });
}

async function transformBytes(
  bytes: Uint8Array<ArrayBuffer>,
  transform: CompressionStream | DecompressionStream,
  slicer: TimeSlicer,
): Promise<Uint8Array<ArrayBuffer>> {
  const chunks: Uint8Array[] = [];
  // Safari's ReadableStream is not async iterable.
  await createChunkedStream(bytes, slicer)
    .pipeThrough(transform)
    .pipeTo(new WritableStream({ write: (chunk) => void chunks.push(chunk) }));
  const result = new Uint8Array(sumBy(chunks, (chunk) => chunk.length));
  let offset = 0;
  for (const chunk of chunks) {
    await slicer.yieldIfNeeded();
    result.set(chunk, offset);
    offset += chunk.length;
  }
  return result;
}

export const compressBake = (packedBake: Uint8Array<ArrayBuffer>, slicer: TimeSlicer) =>
  transformBytes(packedBake, new CompressionStream('deflate'), slicer);

async function fetchBytes(url: string | URL, signal: AbortSignal): Promise<ArrayBuffer> {
  try {
    const response = await fetch(url, { signal });
    if (!response.ok) throw new Error(`HTTP status ${response.status}`);
    return await response.arrayBuffer();
  } catch (error) {
    throw new Error(`fetching ${url} failed: ${(error as Error).message}`, { cause: error });
  }
}

/** Fetches `file` if it is a URL, and returns the packed bake in it. */
export async function readBakedFile(file: BakedFile, signal: AbortSignal, slicer: TimeSlicer): Promise<Uint8Array> {
  const data = typeof file === 'string' || file instanceof URL ? await fetchBytes(file, signal) : file;
  const bytes = ArrayBuffer.isView(data) ? getByteView(data) : new Uint8Array(data);
  return transformBytes(bytes, new DecompressionStream('deflate'), slicer).catch((error) => {
    throw new Error('it is corrupt, or not a bake file', { cause: error });
  });
}
