import * as THREE from 'three';
import { createSnow } from 'three-parka/snow';
import { expect, test } from 'vitest';
import { commands } from 'vitest/browser';
import { bakeCharacter, LOW_POLY_OPTIONS } from '../support/fixtures.js';
import { createTestScene } from '../support/test-scene.js';

test("every system and the bake's phases are spans on Parka's tracks in a recorded trace", async () => {
  const testScene = await createTestScene({ size: 32 });
  const { renderer, scene, camera } = testScene;
  renderer.shadowMap.enabled = testScene.sun.castShadow = true;

  await commands.startTrace();
  const phases = new Set();
  const { wardrobe } = await bakeCharacter(LOW_POLY_OPTIONS, {
    cache: false,
    onProgress: (_, phase) => phases.add(phase),
  });
  const crowd = testScene.createCrowd(wardrobe);
  const ground = new THREE.Mesh(new THREE.PlaneGeometry(9, 9).rotateX(-Math.PI / 2));
  const snow = createSnow({ renderer, scene, world: crowd.world, ground, follow: camera, detail: 0.25 });
  crowd.spawn({ position: [0, 0, 0], stomper: true });
  await testScene.updateAndCapture(crowd, 0.1);
  snow.update(0.1);
  const spans = (await commands.endTrace()).filter((span) => span.trackGroup === 'Parka');

  const getSpanNames = (track) => spans.filter((span) => span.track === track).map((span) => span.name ?? span.message);
  expect(getSpanNames('Crowd')).toEqual(expect.arrayContaining(Object.keys(crowd.stats.cpu)));
  expect(getSpanNames('Snow')).toEqual(expect.arrayContaining(Object.keys(snow.stats.cpu)));
  expect(getSpanNames('Bake').length).toBeGreaterThan(1);
  expect([...phases]).toEqual(expect.arrayContaining(getSpanNames('Bake')));
  for (const span of spans) expect(span.end).toBeGreaterThanOrEqual(span.start);
});
