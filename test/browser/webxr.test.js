import * as THREE from 'three';
import { getComponents } from 'three-parka';
import { expect, test } from 'vitest';
import { bakeCharacter, FULL_OUTFIT, findLodIndex } from '../support/fixtures.js';
import { computePixelError, countPixels, isRed } from '../support/pixels.js';
import { advanceFrame } from '../support/renderer.js';
import { createSnowTestScene } from '../support/snow.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';
import { startXrSession } from '../support/xr.js';

const EYE_SIZE = 256;

/** Runs `update`, checks that it leaves the renderer as it found it, and renders. */
function updateAndRender({ renderer, scene, camera }, update) {
  const gl = renderer.getContext();
  const getState = () => [renderer.getRenderTarget()?.texture.uuid, renderer.xr.enabled, gl.getError()];
  const expectedState = getState();
  advanceFrame(renderer);
  update();
  expect(getState()).toEqual(expectedState);
  renderer.render(scene, camera);
}

test('both eyes see the crowd, at the LOD for their own resolution', async () => {
  const { source, wardrobe } = await bakeCharacter();
  const testScene = await createTestScene({ size: 32, antialias: false });
  const { headset, captureEyes } = await startXrSession(testScene.renderer, { eyeSize: EYE_SIZE, eyeDistance: 1 });
  const crowd = testScene.createCrowd(wardrobe);
  const reference = new THREE.Group();
  // From 3.6 m, only the right eye sees the second character.
  const [id] = [0, 3.6].map((x) => {
    const options = { position: [x, 0, 0], outfit: FULL_OUTFIT, clip: 'walk', time: 0.1 };
    reference.add(createReferenceCharacter(source, options).root.translateX(x));
    return crowd.spawn(options);
  });
  testScene.scene.add(reference);

  // The first update renders the atlas, within an XR frame.
  for (const [screenHeight, maxError] of [
    [64, 12],
    [240, 5],
  ]) {
    headset.position.set(0, 0.9, (0.9 * EYE_SIZE) / screenHeight);
    [crowd.object.visible, reference.visible] = [true, false];
    const eyes = await captureEyes(() =>
      updateAndRender(testScene, () => {
        crowd.update(0, testScene.camera);
        expect(getComponents(crowd.world).LODState.level[id]).toBe(findLodIndex(crowd, screenHeight));
      }),
    );
    // The update already had this frame's head pose, so the render did not batch the crowd again.
    expect(crowd.stats.cpu.batchViews).toBe(0);

    [crowd.object.visible, reference.visible] = [false, true];
    const expectedEyes = await captureEyes(() => updateAndRender(testScene, () => {}));
    for (const [i, eye] of eyes.entries()) {
      expect(countPixels(eye, isRed)).toBeGreaterThan(200);
      expect(computePixelError(eye, expectedEyes[i]), `eye ${i}, ${screenHeight} pixels`).toBeLessThan(maxError);
    }
    if (screenHeight === 64) expect(countPixels(eyes[1], isRed)).toBeGreaterThan(countPixels(eyes[0], isRed) * 1.5);
  }
});

test('both eyes see the snow, and a dent that is stamped within an XR frame', async () => {
  const testScene = await createSnowTestScene();
  const { headset, captureEyes } = await startXrSession(testScene.renderer, { eyeSize: 64, eyeDistance: 0.5 });
  headset.position.set(0, 1.2, 0);
  headset.quaternion.set(-Math.SQRT1_2, 0, 0, Math.SQRT1_2);
  const snow = testScene.createSnow();
  const drawFrame = () => updateAndRender(testScene, () => snow.update(0.01));

  const undisturbedEyes = await captureEyes(drawFrame);
  snow.stamp({ position: [0, 0, 0], radius: 0.3 });
  const dentedEyes = await captureEyes(drawFrame);

  for (const [i, eye] of dentedEyes.entries()) {
    const { data } = undisturbedEyes[i];
    expect(countPixels(undisturbedEyes[i], (r, g, b) => Math.min(r, g, b) > 118)).toBe(64 * 64);
    const isChanged = (r, x, y) => Math.abs(r - data[(y * 64 + x) * 4]) > 10;
    // The snow's top is 1 m from the eyes, which are 0.25 m to either side of the dent: 8 pixels of parallax.
    const isInDent = (x, y) => Math.hypot(x - (i === 0 ? 40 : 24), y - 32) < 20;
    expect(countPixels(eye, (r, _g, _b, x, y) => isChanged(r, x, y) && isInDent(x, y))).toBeGreaterThan(50);
    expect(countPixels(eye, (r, _g, _b, x, y) => isChanged(r, x, y) && !isInDent(x, y))).toBe(0);
  }
});
