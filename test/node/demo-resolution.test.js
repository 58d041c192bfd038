import { afterEach, expect, test, vi } from 'vitest';
import { createDynamicResolution } from '../../demo/src/dynamic-resolution.ts';

afterEach(() => vi.unstubAllGlobals());

test('dynamic resolution ignores isolated slow frames, and falls to no less than 720p under sustained load', () => {
  const globals = { innerWidth: 1920, innerHeight: 1080, devicePixelRatio: 2, addEventListener() {} };
  for (const [name, value] of Object.entries(globals)) vi.stubGlobal(name, value);
  const domElement = {};
  const setDrawingBufferSize = (width, height, pixelRatio) =>
    Object.assign(domElement, { width: Math.floor(width * pixelRatio), height: Math.floor(height * pixelRatio) });
  const resolution = createDynamicResolution({ domElement, setDrawingBufferSize }, false);

  for (let frame = 0; frame < 600; frame++) resolution.update(frame % 30 ? 1 / 60 : 0.1);
  expect(domElement.height).toBe(1440);
  for (let frame = 0; frame < 600; frame++) resolution.update(1 / 30);
  expect(domElement.height).toBe(720);
  resolution.reset();
  expect(domElement.height).toBe(1440);
});
