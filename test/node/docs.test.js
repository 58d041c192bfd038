import { spawnSync } from 'node:child_process';
import { existsSync, globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const root = join(import.meta.dirname, '../..');
const readText = (path) => readFileSync(join(root, path), 'utf8');

const PAGES = globSync(['*.md', 'docs/*.md'], { cwd: root });
const stripCodeBlocks = (text) => text.replace(/^ *```[\s\S]*?^ *```/gm, '');

test("every code block compiles against the package's types", () => {
  // Inside the checkout, where three and its types are found.
  const cache = join(root, 'node_modules/.cache');
  mkdirSync(cache, { recursive: true });
  const directory = mkdtempSync(join(cache, 'parka-docs-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));

  const files = PAGES.flatMap((page) => {
    const text = readText(page);
    return [...text.matchAll(/^ *```(ts|typescript|js|javascript|[jt]sx)\b.*(\n[\s\S]*?)^ *```/gm)].map(
      (block, index) => {
        const file = `${page.replace(/\W/g, '-')}-${index}.${block[1].endsWith('x') ? 'tsx' : 'ts'}`;
        // Errors then have the page's own line numbers.
        writeFileSync(join(directory, file), text.slice(0, block.index).replace(/.+/g, '') + block[2]);
        return file;
      },
    );
  });
  expect(files.length).toBeGreaterThan(0);
  const config = {
    extends: join(root, 'examples/tsconfig.json'),
    compilerOptions: { moduleDetection: 'force', noUnusedLocals: false, noUnusedParameters: false },
    files: [...files, join(root, 'test/docs/globals.d.ts')],
    include: [join(root, 'src/**/*.d.ts')],
  };
  writeFileSync(join(directory, 'tsconfig.json'), JSON.stringify(config));
  const { stdout, status } = spawnSync('npx tsc', { cwd: directory, shell: true, encoding: 'utf8' });
  expect(stdout).toBe('');
  expect(status).toBe(0);
});

test.each(PAGES)('the links of %s resolve', (page) => {
  const getAnchors = (path) =>
    [...stripCodeBlocks(readText(path)).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...stripCodeBlocks(readText(page)).matchAll(/\]\((?!\w+:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(join(root, path)) || (anchor && !getAnchors(path).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
