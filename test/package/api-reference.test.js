import { execSync } from 'node:child_process';
import { mkdtempDisposableSync, readdirSync, readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';

const root = join(import.meta.dirname, '../..');
const readPages = (directory) =>
  Object.fromEntries(readdirSync(directory).map((file) => [file, readFileSync(join(directory, file), 'utf8')]));

test('docs/api/ is what `npm run docs` generates', () => {
  using output = mkdtempDisposableSync(join(tmpdir(), 'parka-api-'));
  execSync(`npm run docs -- -- --out "${output.path}"`, { cwd: root });
  expect(readPages(join(root, 'docs/api'))).toEqual(readPages(output.path));
});
