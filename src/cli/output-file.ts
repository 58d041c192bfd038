import { statSync } from 'node:fs';
import { mkdir, realpath, rename, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join, sep } from 'node:path';
import { throwInvalidArgument } from '../utils/validation.ts';

const MODEL_EXTENSION = /\.(glb|gltf|vrm|fbx)$/i;

const getTemporaryPath = (path: string) => `${path}.${process.pid}.tmp`;

/** Follows symbolic links. Returns undefined if `path` is not accessible. */
function getStats(path: string) {
  try {
    return statSync(path, { bigint: true });
  } catch {
    return undefined;
  }
}

/** Creates the missing directories of `out`, checks that a file can be created there, and returns the resolved path. */
async function resolveWritablePath(out: string): Promise<string> {
  try {
    await mkdir(dirname(out), { recursive: true });
    const unresolvedPath = join(await realpath(dirname(out)), basename(out));
    const path = getStats(unresolvedPath)?.isFile() ? await realpath(unresolvedPath) : unresolvedPath;
    await writeFile(getTemporaryPath(path), '', { flag: 'wx' });
    await rm(getTemporaryPath(path));
    return path;
  } catch (error) {
    throw new Error(`Parka: cannot write --out ${out}: ${(error as Error).message}`, { cause: error });
  }
}

/** Returns the path to write for `--out`. Throws unless it is a writable file that is none of `inputPaths`. */
export async function prepareOutputPath(out: string, inputPaths: string[]): Promise<string> {
  // This catches `--out a.glb b.glb`, where the output's name was omitted.
  if (MODEL_EXTENSION.test(out)) throwInvalidArgument('--out', 'a bake file, not a model', out);
  const throwNotAFile = () => throwInvalidArgument('--out', 'a regular file, not a directory or device', out);
  if (out.endsWith('/') || out.endsWith(sep) || getStats(out)?.isFile() === false) throwNotAFile();

  // Compared only after the directories exist, because `missing/../model.bin` does not resolve before that.
  const path = await resolveWritablePath(out);
  const outputStats = getStats(path);
  if (!outputStats) return path;
  if (!outputStats.isFile()) throwNotAFile();
  // The device and inode identify a file through any link or spelling, including case on macOS and Windows.
  for (const inputPath of inputPaths) {
    const inputStats = getStats(inputPath);
    if (inputStats?.dev === outputStats.dev && inputStats.ino === outputStats.ino)
      throw new Error(`Parka: --out ${out} would overwrite the input file ${inputPath}.`);
  }
  return path;
}

/** Writes a temporary file and renames it, so that no server or build reads a partial file. */
export async function writeFileAtomically(path: string, bytes: Uint8Array): Promise<void> {
  const temporaryPath = getTemporaryPath(path);
  try {
    await writeFile(temporaryPath, bytes, { flag: 'wx' });
    await rename(temporaryPath, path);
  } finally {
    await rm(temporaryPath, { force: true });
  }
}
