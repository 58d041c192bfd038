import * as THREE from 'three';
import { expect, test } from 'vitest';
import {
  createBirdShape,
  createFlipBook,
  createFourJointCone,
  createHornedShape,
  createHorseShape,
} from '../support/deforming-sources.js';
import { expectFidelity } from '../support/fidelity.js';
import { computePixelError } from '../support/pixels.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';
import { bakeMinimal } from '../support/wardrobe.js';

test('a horse of 200 morph targets gallops at every distance', async () => {
  const source = createFlipBook((phase) => createHorseShape(phase && phase * 5, 6), { frameCount: 200, duration: 8 });
  await expectFidelity(source, [
    { clip: 'loop', time: 6.9, azimuth: 1.3 },
    { clip: 'loop', time: 2, azimuth: 3.6 },
  ]);
});

test('a flat wing without normals bends, and is lit as it bends', async () => {
  const source = createFlipBook(createBirdShape, { normals: 'none', side: THREE.DoubleSide });
  await expectFidelity(source, [{ clip: 'loop', time: 0.03, polar: 1 }], { screenHeights: [220, 32] });
});

test('a morph target grows a horn from a point', async () => {
  await expectFidelity(createFlipBook(createHornedShape, { normals: 'flat' }), [{ clip: 'loop', time: 0.45 }], {
    screenHeights: [100],
  });
});

test('a mesh with four similar weights keeps its shape on merged LODs', async () => {
  await expectFidelity(createFourJointCone(), [{ clip: 'spread', time: 0.8 }], { screenHeights: [32] });
});

test('the shadow of a merged LOD follows a morph track', async () => {
  const source = createFlipBook(createHornedShape);
  const testScene = await createTestScene();
  const { renderer, scene, sun } = testScene;
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
  scene.add(Object.assign(ground, { receiveShadow: true }));
  renderer.shadowMap.enabled = true;
  sun.castShadow = true;
  sun.position.set(3, 3, 0);
  testScene.frameCharacter(50, { polar: 0.3 });
  const crowd = testScene.createCrowd(await bakeMinimal(source));
  crowd.spawn({ position: [0, 0, 0], clip: 'loop', time: 0.5 });
  const captureReference = (time) =>
    testScene.captureReference(crowd, createReferenceCharacter(source, { clip: 'loop', time }).root);

  const actual = await testScene.updateAndCapture(crowd);
  const [expected, withoutHorn] = [await captureReference(0.5), await captureReference(0)];
  expect(computePixelError(actual, expected)).toBeLessThan(computePixelError(withoutHorn, expected) / 3);
});
