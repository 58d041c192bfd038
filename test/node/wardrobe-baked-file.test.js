import { deflateSync, inflateSync } from 'node:zlib';
import { bakeWardrobe } from 'three-parka';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { computeBakeVersion } from '../../scripts/bake-version.js';
import { createTimeSlicer } from '../../src/utils/time-slicer.ts';
import { computeCacheKey, computeFingerprint } from '../../src/wardrobe/store/fingerprint.ts';
import { areSketchesClose, computeSketch } from '../../src/wardrobe/store/sketch.ts';
import { BAKE_VERSION } from '../../src/wardrobe/store/version.ts';
import { createRandom } from '../support/random.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const bakeToFile = async (source) => (await bakeMinimal(source)).saveBake();
const file = await bakeToFile(createSmallCharacter());

/** Returns `file` with one bit of its decompressed contents flipped. A negative `offset` counts from the end. */
function flipBit(offset) {
  const contents = inflateSync(file);
  contents[offset < 0 ? contents.length + offset : offset] ^= 1;
  return deflateSync(contents);
}

function createEditedSource(edit) {
  const source = createSmallCharacter();
  edit({ ...source, coat: source.scene.getObjectByName('Coat') });
  return source;
}

afterEach(() => vi.restoreAllMocks());

describe('a baked file is valid', () => {
  test('and equals a new bake exactly', async () => {
    const expected = await bakeWardrobe(createSmallCharacter());
    const loaded = await bakeWardrobe(createSmallCharacter(), { baked: await expected.saveBake() });
    expect(loaded.origin).toBe('file');
    for (const key of ['layerIndices', 'lods', 'atlas']) {
      expect(expected.data[key]).toBeDefined();
      expect(loaded.data[key]).toEqual(expected.data[key]);
    }
  });

  test('after a change of colors, hides or inPlace', async () => {
    const source = createEditedSource(({ coat }) => coat.material.color.set('teal'));
    const wardrobe = await bakeMinimal(source, { baked: file.buffer, hides: { Coat: ['body'] }, inPlace: true });
    expect(wardrobe.origin).toBe('file');
  });

  test('in an engine whose Math functions round differently', async () => {
    const createRotatedSource = () => createEditedSource(({ scene }) => scene.rotation.set(Math.PI, 0.7, -Math.PI));
    const baked = await bakeToFile(createRotatedSource());
    const originals = ['sin', 'cos', 'acos', 'atan2', 'pow', 'hypot'].map((name) => [name, Math[name]]);
    onTestFinished(() => Object.assign(Math, Object.fromEntries(originals)));
    for (const [name, original] of originals) Math[name] = (...args) => original(...args) * (1 + 1e-9) + 1e-17;
    expect((await bakeMinimal(createRotatedSource(), { baked })).origin).toBe('file');
  });

  test('on the oldest three, which interpolates quaternions differently', async () => {
    // As gltfpack writes them: 12-bit components, so not of unit length.
    const quantizeRotations = (source) => {
      for (const track of source.animations.flatMap((clip) => clip.tracks))
        if (track.ValueTypeName === 'quaternion') track.values = track.values.map((x) => Math.round(x * 2047) / 2047);
      return source;
    };
    const baked = await bakeToFile(quantizeRotations(createSmallCharacter()));
    vi.resetModules();
    vi.doMock('three', () => import('three-oldest'));
    onTestFinished(() => vi.doUnmock('three'));
    const oldest = await import('../support/wardrobe.js');
    expect((await oldest.bakeMinimal(quantizeRotations(oldest.createSmallCharacter()), { baked })).origin).toBe('file');

    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    await oldest.bakeMinimal(oldest.createSmallCharacter({ parts: ['body'] }), { baked });
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/extra parts "Coat".*r170/));
  });

  test('for an add, if it contains all the sources', async () => {
    const body = createSmallCharacter({ parts: ['body'] });
    const coat = { scene: createSmallCharacter({ parts: ['Coat'] }).scene };
    const wardrobe = await bakeMinimal(body);
    await wardrobe.add(coat, { baked: await bakeToFile([body, coat]) });
    expect(wardrobe.origin).toBe('file');
  });
});

test('an unusable file is replaced by a bake', async () => {
  vi.spyOn(console, 'warn').mockImplementation(() => {});
  expect((await bakeMinimal(createSmallCharacter({ parts: ['body'] }), { baked: file })).origin).toBe('bake');
});

describe('the warning names the cause', () => {
  async function expectWarning(source, options, cause) {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    // Stops the bake as soon as it starts, to save time.
    const worker = () => {
      throw new Error('Bake started');
    };
    await expect(bakeMinimal(source, { baked: file, worker, ...options })).rejects.toThrow('Bake started');
    expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(cause));
  }

  test.each([
    [
      'a vertex moves by 1 mm',
      ({ coat }) => (coat.geometry.attributes.position.array[15] += 0.001),
      /vertex values.*of "Coat" differ/,
    ],
    ['the winding changes', ({ coat }) => coat.geometry.index.array.reverse(), 'triangles of "Coat"'],
    ['a material changes', ({ coat }) => coat.material.setValues({ transparent: true }), /material.*of "Coat" differ/],
    ['a morph target is renamed', ({ coat }) => (coat.morphTargetDictionary = { tall: 0 }), 'morph targets of "Coat"'],
    ['a part is renamed', ({ coat }) => (coat.name = 'Jacket'), 'lacks the parts "Jacket"'],
    ['a bone rotates', ({ scene }) => scene.getObjectByName('LeftArm').rotateZ(0.05), 'rest pose'],
    ['a clip is removed', ({ animations }) => animations.splice(1, 1), 'animation clips'],
  ])('if %s', (_, edit, cause) => expectWarning(createEditedSource(edit), {}, cause));

  test.each([
    ['order differs', { order: ['Coat', 'body'] }, 'options.order'],
    ['slots differs', { slots: { torso: ['Coat', 'body'] } }, 'options.slots'],
    ['disable differs', { disable: ['move', 'fit', 'resample', 'cover'] }, 'options.disable'],
    ['the file is from another version', { baked: flipBit(20) }, 'another version'],
    ['the file is from release 0.1.0', { baked: deflateSync(`three-parka bake${'0'.repeat(52)}`) }, 'another version'],
    ['a bit is flipped', { baked: flipBit(-5) }, 'corrupt'],
    ['the file is truncated', { baked: file.subarray(0, 500) }, 'corrupt'],
    ['the file is a web page', { baked: Buffer.from('<!doctype html>') }, 'not a bake file'],
  ])('if %s', (_, options, cause) => expectWarning(createSmallCharacter(), options, cause));
});

describe('the fingerprint', () => {
  const slicer = createTimeSlicer();

  test.each([0.01, 1.8, 180])('of a character %f units tall separates rounding from edits', async (height) => {
    const random = createRandom(height * 100);
    const values = Float32Array.from({ length: 10_000 }, () => (random() - 0.5) * height);
    const sketch = await computeSketch([values], height, slicer);
    const isClose = async (other) => areSketchesClose(sketch, await computeSketch([other], height, slicer));
    for (let i = 0; i < 50; i++) {
      const roundedBits = new Int32Array(values.buffer).map((bits) => bits + Math.floor(random() * 3) - 1);
      expect(await isClose(new Float32Array(roundedBits.buffer))).toBe(true);
      const index = Math.floor(random() * values.length);
      expect(await isClose(values.with(index, values[index] + height / 2000))).toBe(false);
    }
  });

  test('gives a cache key that ignores rounding, and separates other vertices and poses', async () => {
    const { sourceParts, height, rig } = (await bakeMinimal(createSmallCharacter())).data;
    const computeKey = async (parts, pose) =>
      computeCacheKey(await computeFingerprint({ parts, rig, clips: [], poses: [pose], height }, [], slicer), slicer);
    const pose = rig.inverseBindMatrices;
    const movedParts = structuredClone(sourceParts);
    movedParts[1].primitives[0].positions[0] += 0.01;
    const key = await computeKey(sourceParts, pose);
    expect(
      await computeKey(
        sourceParts,
        pose.map((value) => value + 1e-6),
      ),
    ).toBe(key);
    expect(await computeKey(sourceParts, pose.with(3, 0.5))).not.toBe(key);
    expect(await computeKey(movedParts, pose)).not.toBe(key);
  });
});

describe('the bake version', () => {
  /** Computes the version with `suffix` appended to each module whose path matches `pattern`. */
  async function computeEditedVersion(pattern, suffix) {
    const transform = vi.fn((code) => `${code}\n${suffix}`);
    const { version } = await computeBakeVersion([
      { name: 'edit', transform: { filter: { id: pattern }, handler: transform } },
    ]);
    expect(transform).toHaveBeenCalled();
    return version;
  }

  test('ignores comments and unused code', async () => {
    expect(await computeEditedVersion(/\.[jt]s$/, '/** A comment. */ const unusedConstant = 1;')).toBe(BAKE_VERSION);
  });

  test.each([
    ['an algorithm', /src\/bake\/.*simplif/],
    ['meshoptimizer', /node_modules\/meshoptimizer/],
    ['the file format', /store\/pack/],
  ])('changes with %s', async (_, pattern) => {
    expect(await computeEditedVersion(pattern, 'Math.seed = 1;')).not.toBe(BAKE_VERSION);
  });
});
