import { MeshPhongMaterial } from 'three';
import { expect, test } from 'vitest';
import { bakeCharacter, FULL_OUTFIT, findLodIndex } from '../support/fixtures.js';
import { computePixelError } from '../support/pixels.js';
import { SCENARIOS, setUpScenario } from '../support/scenarios.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { source, wardrobe } = await bakeCharacter({
  // Specular highlights reveal a wrong view direction.
  material: (parameters) => new MeshPhongMaterial({ ...parameters, specular: 0x909090, shininess: 20 }),
});
const WALKER = { position: [0, 0, 0], outfit: FULL_OUTFIT, clip: 'walk', time: 0.1 };

test.for(Object.entries(SCENARIOS))('a character looks as three draws it with %s', async ([, configure]) => {
  const testScene = await createTestScene();
  const { crowd, draw, empty } = await setUpScenario(testScene, configure, wardrobe);
  crowd.spawn(WALKER);
  const expected = await testScene.captureReference(crowd, createReferenceCharacter(source, WALKER).root, draw);
  for (const [screenHeight, maxError] of [
    [Infinity, 2],
    [100, 12],
  ]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    const error = computePixelError(await testScene.updateAndCapture(crowd, 0, draw), expected, empty);
    // Where the character barely changes the image, a missing one would be within `maxError` too.
    expect(error, `${screenHeight} pixels`).toBeLessThan(
      Math.min(maxError, computePixelError(empty, expected, empty) / 2),
    );
  }
});
