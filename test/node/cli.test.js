import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { BAKE_STEPS, bakeWardrobe } from 'three-parka';
import { afterAll, beforeEach, describe, expect, test, vi } from 'vitest';
import { installBrowserGlobals } from '../../src/cli/browser-globals.ts';
import { runCommand } from '../../src/cli/command.ts';
import { loadModel } from '../../src/cli/load-model.ts';
import { readOptionsFile } from '../../src/cli/options-file.ts';
import { exportCharacter } from '../support/export-character.js';

vi.mock('../../src/wardrobe/bake-wardrobe.ts', { spy: true });

const CLI_SCRIPT = join(import.meta.dirname, '../../scripts/cli.js');
const OPTIONS = { order: ['Coat', 'body'], disable: BAKE_STEPS };
const ENCODERS = {
  'UTF-8 with a byte order mark': (text) => Buffer.from(`\uFEFF${text}`),
  'UTF-16LE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le'),
  'UTF-16BE': (text) => Buffer.from(`\uFEFF${text}`, 'utf16le').swap16(),
};

const originalDirectory = process.cwd();
const temporaryDirectory = fs.mkdtempDisposableSync(join(tmpdir(), 'parka-cli-'));
const runBake = (line) => runCommand(['bake', ...line.split(' ')]);
const runProcess = (line) => promisify(execFile)(process.execPath, [CLI_SCRIPT, 'bake', ...line.split(' ')]);
const readJson = (path) => JSON.parse(fs.readFileSync(path, 'utf8'));
const formatWithCrlf = (value) => JSON.stringify(value, null, 2).replaceAll('\n', '\r\n');

installBrowserGlobals();

beforeEach(async () => {
  process.chdir(fs.mkdtempSync(join(temporaryDirectory.path, 'case-')));
  await exportCharacter('.');
  fs.writeFileSync('options.json', JSON.stringify(OPTIONS));
  bakeWardrobe.mockClear();
});

afterAll(() => {
  process.chdir(originalDirectory);
  temporaryDirectory.remove();
});

test('run from source, it creates the output directory and writes a bake that the library accepts', async () => {
  const { stdout } = await runProcess('character.gltf --options options.json --out dist/assets/character.bake');
  expect(stdout).toContain('Coat, body');
  expect(fs.readdirSync('dist/assets')).toEqual(['character.bake']);
  const { source } = await loadModel('character.gltf');
  const wardrobe = await bakeWardrobe(source, { ...OPTIONS, baked: fs.readFileSync('dist/assets/character.bake') });
  expect(wardrobe.origin).toBe('file');
});

test('an error goes to standard error, with exit code 1', () =>
  expect(runProcess('character.gltf')).rejects.toMatchObject({ code: 1, stderr: expect.stringMatching(/^Usage/) }));

test('it reads Draco meshes with KTX2 textures', async () => {
  const quad = 'RFJBQ08CAgEBAAAABAIAAgAAAR//AREB/wAAAQAJAwAAAgEBAQADAwEwARADACSCSgQAAAAA/z8AAAAAAAAAAAAAAAAAAAAAgD8O';
  const extensions = { KHR_draco_mesh_compression: { bufferView: 0, attributes: { POSITION: 0 } } };
  const extensionNames = ['KHR_draco_mesh_compression', 'KHR_texture_basisu'];
  const gltf = {
    asset: { version: '2.0' },
    extensionsUsed: extensionNames,
    extensionsRequired: extensionNames,
    buffers: [{ uri: `data:application/octet-stream;base64,${quad}`, byteLength: 75 }],
    bufferViews: [{ buffer: 0, byteLength: 75 }],
    accessors: [
      { type: 'SCALAR', componentType: 5123, count: 6 },
      { type: 'VEC3', componentType: 5126, count: 4, min: [0, 0, 0], max: [1, 1, 0] },
    ],
    images: [{ uri: 'flag.ktx2' }],
    textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
    materials: [{ pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    meshes: [{ primitives: [{ attributes: { POSITION: 1 }, indices: 0, material: 0, extensions }] }],
    nodes: [{ name: 'Flag', mesh: 0 }],
    scenes: [{ nodes: [0] }],
  };
  fs.writeFileSync('flag.gltf', JSON.stringify(gltf));
  const { source } = await loadModel('flag.gltf');
  const { geometry, material } = source.scene.getObjectByName('Flag');
  expect([geometry.index.count, material.map.isTexture]).toEqual([6, true]);
});

describe.each(Object.entries(ENCODERS))('in %s with CRLF', (_, encode) => {
  test('it reads an options file', async () => {
    fs.writeFileSync('options.json', encode(formatWithCrlf({ order: ['Écharpe', '帽子'] })));
    expect((await readOptionsFile('options.json')).order).toEqual(['Écharpe', '帽子']);
  });

  test('it reads a .gltf file', async () => {
    fs.writeFileSync('character.gltf', encode(formatWithCrlf(readJson('character.gltf')).replaceAll('Coat', '外套')));
    expect((await loadModel('character.gltf')).source.scene.getObjectByName('外套').isSkinnedMesh).toBe(true);
  });
});

test('it replaces an earlier bake through a symbolic link, and ignores baked in the options file', async () => {
  fs.writeFileSync('options.json', JSON.stringify({ ...OPTIONS, baked: 'link.bake', cache: true }));
  fs.writeFileSync('earlier.bake', '');
  fs.symlinkSync('earlier.bake', 'link.bake');
  await runBake('character.gltf --options options.json --out link.bake');
  expect(bakeWardrobe.mock.calls[0][1].baked).toBeUndefined();
  expect(fs.lstatSync('link.bake').isSymbolicLink()).toBe(true);
  expect(fs.statSync('earlier.bake').size).toBeGreaterThan(0);
});

describe('before baking, it rejects', () => {
  async function expectRejection(line, message) {
    await expect(runBake(line)).rejects.toThrow(message);
    expect(bakeWardrobe).not.toHaveBeenCalled();
  }

  test.each([
    ['an unknown key', '{ "oder": [] }', /unknown key "oder" in options.json.*order/],
    ['a key that JSON cannot represent', '{ "worker": null }', 'unknown key "worker"'],
    ['an invalid value', '{ "order": "Coat" }', 'options.order must be'],
    ['null', 'null', 'options.json must be an object'],
    ['an array', '[]', 'options.json must be an object'],
    ['invalid JSON', '{ order: [] }', 'cannot read --options options.json'],
    ['Windows-1252', Buffer.from('{ "order": ["Écharpe"] }', 'latin1'), /options.json.*utf-8/],
  ])('an options file with %s', (_, contents, message) => {
    fs.writeFileSync('options.json', contents);
    return expectRejection('character.gltf --options options.json --out x.bake', message);
  });

  test('a file that is not a model', () => expectRejection('character.png --out x.bake', 'cannot read character.png'));

  test.each([
    ['character.gltf', 'not a model'],
    ['other.glb', 'not a model'],
    ['character.bin', 'would overwrite'],
    ['character.png', 'would overwrite'],
    ['./options.json', 'would overwrite'],
    ['clips/character.bin', 'would overwrite'],
    ['missing/../character.bin', 'would overwrite'],
    ['clips-link/character.png', 'would overwrite'],
    ['symbolic-link.bake', 'would overwrite'],
    ['hard-link.bake', 'would overwrite'],
    ['clips', 'not a directory'],
    ['clips-link', 'not a directory'],
    ['missing/', 'not a directory'],
    ['missing/..', 'not a directory'],
    ['options.json/x.bake', 'cannot write --out'],
    [`${'x'.repeat(300)}.bake`, 'cannot write --out'],
  ])('--out %s', async (out, message) => {
    fs.mkdirSync('clips');
    await exportCharacter('clips');
    fs.symlinkSync('clips', 'clips-link', 'junction');
    fs.symlinkSync('character.gltf', 'symbolic-link.bake');
    fs.linkSync('character.bin', 'hard-link.bake');
    await expectRejection(`character.gltf --clips clips/character.gltf --options options.json --out ${out}`, message);
  });

  test.each(['caf%C3%A9%231.png', 'café#1.png', '.\\café#1.png'])('--out naming the texture %s', (uri) => {
    fs.renameSync('character.png', 'café#1.png');
    fs.writeFileSync('character.gltf', JSON.stringify({ ...readJson('character.gltf'), images: [{ uri }] }));
    return expectRejection('character.gltf --out café#1.png', 'would overwrite');
  });

  // Permissions do not apply to root, and Windows has no such mode.
  test.skipIf(!process.getuid?.())('--out in a read-only directory', () => {
    fs.mkdirSync('read-only', { mode: 0o555 });
    return expectRejection('character.gltf --out read-only/x.bake', 'cannot write --out');
  });
});
