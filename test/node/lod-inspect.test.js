import { formatReport, inspect } from 'three-parka/inspect';
import { expect, test } from 'vitest';
import { BACKGROUND_GRAY, compareViews, downsampleImage } from '../../src/inspect/compare.ts';
import { createCharacter } from '../support/character.js';

test('the metrics are CIE76 distances over the covered pixels only', () => {
  const createImage = (...rgb) => ({ size: 2, rgb: new Float32Array(12).map((_, i) => rgb[i] ?? BACKGROUND_GRAY) });
  const { pixelError, colorShift } = compareViews([createImage(255, 0, 0)], [createImage(0, 0, 255)]);
  expect(pixelError).toBeCloseTo(176.3, 1);
  expect(colorShift).toBeCloseTo(176.3, 1);
});

test('the local error is that of the worst 3 × 3 pixels in any view', () => {
  const createImage = (isBlack) => ({
    size: 30,
    rgb: new Float32Array(30 * 30 * 3).map((_, i) => (isBlack(Math.floor(i / 3) % 30, Math.floor(i / 90)) ? 0 : 255)),
  });
  const white = createImage(() => false);
  const spot = compareViews([white, createImage((x, y) => x >= 27 && y >= 27)], [white, white]);
  expect(spot.pixelError).toBeCloseTo(0.5, 2);
  expect(spot.localError).toBeCloseTo(100, 2);
  // One column in three is black, which averages to sRGB 170.
  expect(compareViews([createImage((x) => x === 10)], [white]).localError).toBeCloseTo(30.4, 1);
});

test('downsampling averages blocks of pixels and flips the rows', () => {
  const rgba = new Uint8Array(4 * 4 * 4);
  rgba.set([200, 100, 40, 255]);
  expect([...downsampleImage(rgba, 2, 2).rgb]).toEqual([0, 0, 0, 0, 0, 0, 50, 25, 10, 0, 0, 0]);
});

test.for([
  [{ zooom: true }, /unknown key "zooom".*zoom/],
  [{ steps: 'yes' }, /steps must be a boolean, but is "yes"/],
  [{ onProgress: 1 }, /onProgress must be a function/],
  [{ wardrobe: Promise.resolve() }, /wardrobe must be the result of bakeWardrobe/],
  [null, /options must be an object/],
])('inspect rejects the options %o by name', async ([options, expectedError]) => {
  await expect(inspect(createCharacter({ parts: ['body'] }), options)).rejects.toThrow(expectedError);
});

test('formatReport prints a table for each section that has measurements', () => {
  const measurement = { pixels: 64, triangles: 500, pixelError: 3.5, colorShift: 0.25, localError: 12 };
  const text = formatReport({
    outfit: ['body'],
    order: ['body'],
    sourceTriangles: 50_000,
    levels: [
      { ...measurement, pixels: 160, stockError: 1, plainTriangles: 2050 },
      { ...measurement, stockError: 4, plainTriangles: null },
    ],
    zoom: [],
    switches: [],
    steps: [{ without: 'fit', levels: [{ ...measurement, pixelError: 5.6 }] }],
  });
  expect(text).toContain(
    '| 160 | 500 | 3.50 | 0.25 | 12.0 | 1.00 | 4.1 |\n| 64 | 500 | 3.50 | 0.25 | 12.0 | 4.00 | over 100 |',
  );
  expect(text).toContain('| none | 3.5 (500) |\n| fit | 5.6 (500) |');
  expect(text).not.toMatch(/Zoom|Switches/);
});
