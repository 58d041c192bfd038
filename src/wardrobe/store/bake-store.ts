import type { BakeStep } from '../../bake/steps.ts';
import type { BakeInput, BakeOutput } from '../../bake/types.ts';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import type { BakedFile } from '../options.ts';
import { readCacheEntry, writeCacheEntry } from './cache.ts';
import { compressBake, readBakedFile } from './file.ts';
import { computeCacheKey, computeFingerprint } from './fingerprint.ts';
import { packBake, restoreSourceAttributes, unpackBake } from './pack.ts';
import { findStalenessCause } from './staleness.ts';
import { BAKE_VERSION } from './version.ts';

/** Reads and writes the stored bake of one input. */
export interface BakeStore {
  /** If the file is unusable, logs a warning with the cause and returns undefined. */
  readFile(file: BakedFile, signal: AbortSignal): Promise<BakeOutput | undefined>;
  encodeFile(output: BakeOutput): Promise<Uint8Array<ArrayBuffer>>;
  /** Returns undefined on a miss or any error. */
  readCache(): Promise<BakeOutput | undefined>;
  /** Ignores errors: the next load then bakes again. */
  writeCache(output: BakeOutput): Promise<void>;
}

const HEADER_ERRORS = {
  magic: 'it is not a bake file',
  version: 'it was written by another version of Parka',
  checksum: 'it is corrupt',
};

export function createBakeStore(input: BakeInput, disabledSteps: readonly BakeStep[], slicer: TimeSlicer): BakeStore {
  // Started now and awaited later, so that it overlaps the download.
  const fingerprint = computeFingerprint(input, disabledSteps, slicer);
  const getCacheKey = async () => `${BAKE_VERSION}-${await computeCacheKey(await fingerprint, slicer)}`;
  const encodeBake = async (output: BakeOutput) => packBake(output, input, await fingerprint, BAKE_VERSION, slicer);
  const decodeBake = async (bytes: Uint8Array) => {
    const stored = await unpackBake(bytes, BAKE_VERSION, slicer);
    if (typeof stored === 'string') throw new Error(HEADER_ERRORS[stored]);
    const cause = findStalenessCause(stored.fingerprint, await fingerprint);
    if (cause) throw new Error(`it is stale: ${cause}`);
    return restoreSourceAttributes(stored.output, input, slicer);
  };

  return {
    async readFile(file, signal) {
      try {
        const [bytes] = await Promise.all([readBakedFile(file, signal, slicer), fingerprint]);
        return await decodeBake(bytes);
      } catch (error) {
        signal.throwIfAborted();
        console.warn(
          `Parka: ignoring options.baked, because ${(error as Error).message}. ` +
            'Write the file with `three-parka bake` or `wardrobe.saveBake()`.',
        );
        return undefined;
      }
    },
    encodeFile: async (output) => compressBake(await encodeBake(output), slicer),
    async readCache() {
      try {
        const bytes = await readCacheEntry(await getCacheKey());
        return bytes && (await decodeBake(bytes));
      } catch {
        return undefined;
      }
    },
    async writeCache(output) {
      try {
        await writeCacheEntry(await getCacheKey(), await encodeBake(output));
      } catch {}
    },
  };
}
