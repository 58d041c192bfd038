// Small details, thin limbs and LOD switches, compared with unmodified three.js.
import { bakeWardrobe, createCrowd } from 'three-parka';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { compareViews } from '../../src/inspect/compare.ts';
import { measureSwitch } from '../../src/inspect/measure.ts';
import { createOffscreenRenderer } from '../../src/inspect/offscreen-renderer.ts';
import { createMeasurementSession } from '../../src/inspect/session.ts';
import { createCubeStack, createDoll, createRobot, createSpider } from '../support/creatures.js';

const offscreen = createOffscreenRenderer();
afterAll(() => offscreen.dispose());

async function createSession(source) {
  const wardrobe = await bakeWardrobe(source, { cache: false });
  const session = await createMeasurementSession(createCrowd, offscreen, [source], wardrobe, {});
  onTestFinished(() => session.dispose());
  return { session, lods: wardrobe.data.lods };
}

/** Returns the square around the doll's eyes, which excludes the silhouette of its head. */
function cropFace({ size, rgb }, screenHeight) {
  const faceSize = Math.round(screenHeight * 0.24);
  const [left, top] = [-0.045, -0.322].map((center) => Math.round((size - faceSize) / 2 + center * screenHeight));
  const rows = Array.from({ length: faceSize }, (_, y) => ((top + y) * size + left) * 3);
  return {
    size: faceSize,
    rgb: Float32Array.from(rows.flatMap((start) => [...rgb.subarray(start, start + faceSize * 3)])),
  };
}

test.for(['islands', 'part'])('eyes keep their shape while they are 3 pixels wide: %s', async (eyeKind) => {
  const { session } = await createSession(createDoll(eyeKind));
  for (const screenHeight of [150, 100, 64]) {
    const { views } = await session.renderViews(session.getCharacter(), screenHeight);
    const [actual, expected] = [views, session.getReference(screenHeight).views].map(([front]) =>
      cropFace(front, screenHeight),
    );
    expect(Math.min(...expected.rgb)).toBeLessThan(10);
    expect.soft(compareViews([actual], [expected]).localError, `local error at ${screenHeight} px`).toBeLessThan(20);
  }
});

test.for([
  ['a spider', createSpider],
  ['a robot of 60 parts', createRobot],
  ['a mesh of rigid pieces that touch in the bind pose', createCubeStack],
])('%s matches three.js, and keeps its color at each LOD switch', async ([, createSource]) => {
  const { session, lods } = await createSession(createSource());
  for (const screenHeight of [100, 32]) {
    const actual = await session.measureError(session.getCharacter(), screenHeight);
    const source = await session.measureError(session.getBaseline(1), screenHeight);
    expect.soft(actual.pixelError, `pixel error at ${screenHeight} px`).toBeLessThan(source.pixelError + 5);
    expect.soft(actual.colorShift, `color shift at ${screenHeight} px`).toBeLessThan(2.5);
  }
  for (const [lodIndex, { merged, maxScreenHeight }] of lods.entries()) {
    if (!merged) continue;
    const { colorShift } = await measureSwitch(session, lodIndex, maxScreenHeight);
    expect.soft(colorShift, `color shift of the switch at ${maxScreenHeight} px`).toBeLessThan(2);
  }
});
