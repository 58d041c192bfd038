import { describe, expect, test } from 'vitest';
import { bakeMinimal, createSmallCharacter, getNames } from '../support/wardrobe.js';

const createCharacterWithHats = (options) =>
  createSmallCharacter({ parts: ['Coat', 'body', 'Hat', 'Cap'], ...options });
const createGarmentSource = (name) => ({ scene: createSmallCharacter({ parts: [name] }).scene });
const bakeBody = () => bakeMinimal(createSmallCharacter({ parts: ['body'] }));
const getPartValues = (wardrobe, key) => wardrobe.parts.map((part) => part[key]);

test('the layer order comes from the option, else custom properties, else the geometry', async () => {
  const inferred = await bakeMinimal(createSmallCharacter({ parts: ['Coat', 'body'] }));
  expect(inferred.order).toEqual(['body', 'Coat']);
  expect(getPartValues(inferred, 'layerSource')).toEqual(['inferred', 'inferred']);

  const source = createCharacterWithHats({ declareOrder: true });
  const fromProperties = await bakeMinimal(source);
  expect(fromProperties.order).toEqual(['body', 'Coat', 'Hat', 'Cap']);
  expect(getPartValues(fromProperties, 'layerSource')).toEqual(Array(4).fill('declared'));

  const fromOption = await bakeMinimal(source, { order: ['head', 'Coat', 'body'] });
  expect(fromOption.order).toEqual(['Hat', 'Cap', 'Coat', 'body']);
});

test('slots and hides come from the options, else custom properties', async () => {
  const source = createCharacterWithHats();
  source.scene.getObjectByName('Coat').userData.hides = 'head, NotLoadedYet';
  const fromProperties = await bakeMinimal(source);
  expect(getPartValues(fromProperties, 'slot')).toEqual(['Coat', 'body', 'head', 'head']);
  expect(getPartValues(fromProperties, 'hides')).toEqual([['Hat', 'Cap'], [], [], []]);

  const fromOptions = await bakeMinimal(source, { slots: { outer: ['Coat', 'Cap'] }, hides: { Coat: ['body'] } });
  expect(getPartValues(fromOptions, 'slot')).toEqual(['outer', 'body', 'head', 'outer']);
  expect(getPartValues(fromOptions, 'hides')).toEqual([['body'], [], [], []]);
});

describe('onProgress', () => {
  test('increases monotonically from 0 to 1', async () => {
    const fractions = [];
    await bakeMinimal(createSmallCharacter(), { onProgress: (fraction) => fractions.push(fraction) });
    expect(new Set(fractions).size).toBeGreaterThan(4);
    expect(fractions).toEqual(fractions.toSorted((a, b) => a - b));
    expect([fractions[0], fractions.at(-1)]).toEqual([0, 1]);
  });

  test.each([0, 0.05, 0.3, 1])('may abort at %s, and is not called again', async (threshold) => {
    const controller = new AbortController();
    let lateCallCount = 0;
    const onProgress = (fraction) => {
      if (controller.signal.aborted) lateCallCount++;
      if (fraction >= threshold) controller.abort(new Error('Canceled'));
    };
    const bakePromise = bakeMinimal(createSmallCharacter(), { signal: controller.signal, onProgress });
    await expect(bakePromise).rejects.toThrow('Canceled');
    expect(lateCallCount).toBe(0);
  });

  test.each([0, 0.3, 1])('may dispose the wardrobe at %s of an add', async (threshold) => {
    const wardrobe = await bakeBody();
    const onProgress = (fraction) => fraction >= threshold && wardrobe.dispose();
    await expect(wardrobe.add(createGarmentSource('Coat'), { onProgress })).rejects.toThrow('disposed');
    expect(getNames(wardrobe.parts)).toEqual(['body']);
  });

  test.each([0, 0.3, 1])('may throw at %s of an add, which then changes nothing', async (threshold) => {
    const wardrobe = await bakeBody();
    const { data } = wardrobe;
    const onProgress = (fraction) => {
      if (fraction >= threshold) throw new Error('Listener failed');
    };
    await expect(wardrobe.add(createGarmentSource('Coat'), { onProgress })).rejects.toThrow('Listener failed');
    expect(wardrobe.data).toBe(data);
  });

  test('may call add, saveBake and bakeWardrobe', async () => {
    const wardrobe = await bakeBody();
    const expectedBytes = await wardrobe.saveBake();
    let nestedCalls;
    const onProgress = (fraction) => {
      if (fraction > 0.3) nestedCalls ??= [wardrobe.saveBake(), wardrobe.add(createGarmentSource('Hat')), bakeBody()];
    };
    await wardrobe.add(createGarmentSource('Coat'), { onProgress });
    const [bytes, , otherWardrobe] = await Promise.all(nestedCalls);
    expect(Buffer.compare(bytes, expectedBytes)).toBe(0);
    expect(getNames(wardrobe.parts)).toEqual(['body', 'Coat', 'Hat']);
    expect(getNames(otherWardrobe.parts)).toEqual(['body']);
  });

  test('may modify the options object without affecting the wardrobe', async () => {
    const order = ['Coat', 'body'];
    const wardrobe = await bakeMinimal(createSmallCharacter(), { order, onProgress: () => order.sort().reverse() });
    await wardrobe.add({ animations: createSmallCharacter().animations });
    expect(wardrobe.order).toEqual(['Coat', 'body']);
  });
});

test.each([
  [{ oder: [] }, /unknown key "oder" in options.*order/],
  [{ oder: undefined }, 'unknown key "oder"'],
  [{ order: 'Coat' }, 'options.order must be'],
  [{ order: ['Cloak'] }, /"Cloak" in options.order.*"Coat"/],
  [{ order: ['Coat', 'Coat'] }, '"Coat" twice'],
  [{ slots: { top: ['Cloak'] } }, '"Cloak" in options.slots'],
  [{ slots: { Coat: 'top' } }, 'options.slots must be'],
  [{ slots: new Map([['top', ['Coat']]]) }, 'options.slots must be'],
  [{ slots: { a: ['Coat'], b: ['Coat'] } }, 'both "a" and "b"'],
  [{ hides: { Coat: ['Hair'] } }, '"Hair" in options.hides'],
  [{ inPlace: ['swim'] }, '"swim" in options.inPlace'],
  [{ disable: ['gravity'] }, 'options.disable must be'],
  [{ baked: 3 }, 'options.baked must be'],
])('bakeWardrobe rejects %j', (options, message) =>
  expect(bakeMinimal(createSmallCharacter(), options)).rejects.toThrow(message),
);

test('add rejects unknown keys, including disable, by name', async () => {
  const wardrobe = await bakeBody();
  for (const key of ['slot', 'disable'])
    await expect(wardrobe.add(createGarmentSource('Coat'), { [key]: [] })).rejects.toThrow(`unknown key "${key}"`);
});
