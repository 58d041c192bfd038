import { readFile } from 'node:fs/promises';
import { assertKnownKeys, type OptionKeys, throwInvalidArgument } from '../utils/validation.ts';
import { resolveOptions, type WardrobeOptions } from '../wardrobe/options.ts';
import { decodeText } from './text.ts';

/** Every option that JSON can represent, so that the application can import the same file. */
const FILE_KEYS: OptionKeys<Omit<WardrobeOptions, 'onProgress' | 'signal' | 'worker'>> = {
  order: true,
  slots: true,
  hides: true,
  inPlace: true,
  cache: true,
  baked: true,
  disable: true,
};

/** Reads and validates the file of `--options`. `baked` and `cache` are ignored, because the command always bakes. */
export async function readOptionsFile(path: string): Promise<WardrobeOptions> {
  let options: WardrobeOptions;
  try {
    options = JSON.parse(decodeText(await readFile(path), { fatal: true }));
  } catch (error) {
    throw new Error(`Parka: cannot read --options ${path}: ${(error as Error).message}`, { cause: error });
  }
  if (Array.isArray(options)) throwInvalidArgument(path, 'an object', options);
  assertKnownKeys(path, options, FILE_KEYS);
  return { ...resolveOptions(options), baked: undefined, cache: false };
}
