import { globSync, statSync } from 'node:fs';
import { resolve } from 'node:path';

const DEMO_DIRECTORY = resolve(import.meta.dirname, '..');

export const resolveDemoPath = (path: string) => resolve(DEMO_DIRECTORY, path);

/** Returns 0 if the file does not exist. */
const getModifiedTime = (path: string) => statSync(resolveDemoPath(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;

/** Whether `outputPath` is missing, or older than a match of `inputPatterns`. All are relative to demo/. */
export function isStale(outputPath: string, inputPatterns: string[]): boolean {
  const outputTime = getModifiedTime(outputPath);
  return globSync(inputPatterns, { cwd: DEMO_DIRECTORY }).some((path) => getModifiedTime(path) > outputTime);
}
