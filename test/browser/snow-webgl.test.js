import { addEntity, createWorld } from 'bitecs';
import * as THREE from 'three';
import { expect, test } from 'vitest';
import {
  computeMean,
  countChangedPixels,
  createBox,
  createGround,
  createSnowTestScene,
  DEPTH,
} from '../support/snow.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

test('standing feet stamp a slope, but not from a bridge, from a tunnel or without a Stomper', async () => {
  const testScene = await createSnowTestScene();
  const world = createWorld();
  const height = (x, z) => x * 0.3 + z * 0.2;
  const snow = testScene.createSnow({ world, ground: createGround({ height }), recoverSeconds: 5 });
  const crowd = testScene.createCrowd(await bakeMinimal(createSmallCharacter({ parts: ['body'] })), { world });
  const xPositions = [
    [0, true],
    [1.5, true],
    [-2.5, true],
    [0, false],
  ].map(([clearance, stomper], i) => {
    crowd.spawn({ position: [i * 10, height(i * 10, 0) + clearance, 0], stomper });
    return i * 10;
  });
  for (let frame = 0; frame < 100; frame++) {
    crowd.update(0.1, testScene.camera);
    snow.update(0.1);
  }
  const [standing, ...others] = xPositions.map((x) => Math.min(snow.dentAt(x - 0.1, 0.05), snow.dentAt(x + 0.1, 0.05)));
  expect(standing).toBeGreaterThan(DEPTH * 0.9);
  expect(others).toEqual([0, 0, 0]);
});

test('a step listener may despawn, respawn, update and dispose the crowd', async () => {
  const testScene = await createSnowTestScene();
  const crowd = testScene.createCrowd(await bakeMinimal(createSmallCharacter({ parts: ['body'] })));
  const snow = testScene.createSnow({ world: crowd.world });
  const spawn = (x, entity) => crowd.spawn({ entity, position: [x, 0, 0], clip: 'walk', time: 0.1, stomper: true });
  const entities = [spawn(0), spawn(10), spawn(20, addEntity(crowd.world)), spawn(30)];
  const received = [];
  let onFirstStep;
  snow.addEventListener('step', ({ x }) => received.push(Math.abs(Math.round(x))) === 1 && onFirstStep());
  /** Updates until the characters, which walk in phase, have taken one step. Returns the x of each event. */
  function runUntilStep(callback) {
    onFirstStep = callback;
    received.length = 0;
    for (let frame = 0; frame < 20 && received.length === 0; frame++) {
      crowd.update(0.1, testScene.camera);
      snow.update(0.1);
    }
    return received;
  }

  const despawnAndRecycle = () => {
    crowd.despawn(entities[2]);
    crowd.despawn(entities[1]);
    expect(crowd.spawn({ position: [40, 0, 0], stomper: true })).toBe(entities[1]);
    crowd.update(0, testScene.camera);
    snow.update(0);
  };
  expect(runUntilStep(despawnAndRecycle)).toEqual([0, 30]);
  expect(runUntilStep(() => crowd.dispose())).toHaveLength(1);
});

test('tracks are redrawn after the context is lost and restored', async () => {
  const testScene = await createSnowTestScene();
  const snow = testScene.createSnow({ ground: createGround({ height: (x) => x * 0.1 }) });
  const undisturbed = await testScene.captureTopDown();
  snow.stamp({ position: [0, 0, 0], radius: 0.4 });
  snow.update(0);
  const before = await testScene.captureTopDown();
  expect(countChangedPixels(undisturbed, before)).toBeGreaterThan(300);

  const canvas = testScene.renderer.domElement;
  const waitForEvent = (name) => new Promise((resolve) => canvas.addEventListener(name, () => setTimeout(resolve)));
  testScene.renderer.forceContextLoss();
  await waitForEvent('webglcontextlost');
  snow.update(0);
  testScene.renderer.forceContextRestore();
  await waitForEvent('webglcontextrestored');
  snow.update(0);
  expect(countChangedPixels(before, await testScene.captureTopDown())).toBe(0);
});

test("the material's onBeforeCompile applies, and a normal pass shows the dent's walls", async () => {
  const testScene = await createSnowTestScene();
  const material = new THREE.MeshPhongMaterial();
  material.onBeforeCompile = (shader) => {
    shader.fragmentShader = shader.fragmentShader.replace('#include <fog_fragment>', 'gl_FragColor.r = 0.0;');
  };
  const snow = testScene.createSnow({ material });
  snow.stamp({ position: [0, 0, 0], radius: 0.5 });
  snow.update(0);
  const image = await testScene.captureTopDown();
  expect([computeMean(image, 0, 0, 64, 0), computeMean(image, 0, 0, 64, 1) > 100]).toEqual([0, true]);

  testScene.scene.overrideMaterial = new THREE.MeshNormalMaterial();
  const normals = await testScene.captureTopDown();
  expect(computeMean(normals, 14, 31, 2, 0)).toBeGreaterThan(180);
  expect(computeMean(normals, 48, 31, 2, 0)).toBeLessThan(75);
});

test('spray is advected by the wind, and by the impulse of a moving mesh', async () => {
  const testScene = await createSnowTestScene({ size: 128 });
  testScene.scene.background.set(0);
  const snow = testScene.createSnow({ spray: true, material: new THREE.MeshBasicMaterial({ color: 0 }) });
  /** Returns the mean X displacement of the spray of 40 stamps, in meters. */
  async function measureDisplacement(moveAir) {
    snow.spray = false;
    snow.update(0);
    snow.spray = true;
    snow.update(0);
    for (let i = 0; i < 40; i++) snow.stamp({ position: [0.5, 0, 0.5], radius: 0.1 });
    moveAir();
    for (let frame = 0; frame < 6; frame++) snow.update(0.05);
    const { data } = await testScene.captureTopDown({ x: 0.5, z: 0.5, width: 4 });
    const sprayPixels = Array.from({ length: 128 * 128 }, (_, i) => i).filter((i) => data[i * 4] > 10);
    return sprayPixels.reduce((sum, i) => sum + ((i % 128) - 63.5) / 32, 0) / sprayPixels.length;
  }
  expect(Math.abs(await measureDisplacement(() => {}))).toBeLessThan(0.08);
  expect(await measureDisplacement(() => snow.wind.set(-3, 0, 0))).toBeLessThan(-0.15);

  // The box moves fast, but too short a distance to emit spray.
  const moveBox = () => {
    const box = createBox(0.1, 0.1, 0.1).translateX(0.5).translateZ(0.9);
    snow.wind.set(0, 0, 0);
    snow.addStomper(box);
    snow.update(0);
    box.translateX(0.0004);
    snow.update(0.0001);
  };
  expect(await measureDisplacement(moveBox)).toBeGreaterThan(0.12);
});

test('a scene that is the ground excludes the meshes of crowds and snows', async () => {
  const testScene = await createSnowTestScene();
  const crowd = testScene.createCrowd(await bakeMinimal(createSmallCharacter()));
  crowd.pin(crowd.spawn({ position: [0, 0, 0] }));
  await testScene.updateAndCapture(crowd);
  const snow = testScene.createSnow({ ground: testScene.scene.add(createGround()) });
  snow.refreshGround();
  // A crowd's meshes are positioned at the camera.
  const { x, z } = testScene.camera.position;
  expect(snow.groundAt(x, z)).toBeCloseTo(0, 5);
});
