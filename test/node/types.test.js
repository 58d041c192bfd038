import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

test('the public types accept valid code, and reject each line marked @ts-expect-error', () => {
  const cwd = new URL('../types', import.meta.url);
  const { stdout, status } = spawnSync('npx tsc', { cwd, shell: true, encoding: 'utf8' });
  expect(stdout).toBe('');
  expect(status).toBe(0);
});
