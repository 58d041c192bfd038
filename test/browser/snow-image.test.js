import * as THREE from 'three';
import { getComponents } from 'three-parka/snow';
import { expect, test } from 'vitest';
import { SOLE, WALK } from '../support/character.js';
import {
  computeMean,
  countChangedPixels,
  createBox,
  createGround,
  createSnowTestScene,
  DEPTH,
  MIN_THICKNESS,
} from '../support/snow.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const TOLERANCE = 0.05 * DEPTH;

function expectNear(actual, expected, message, tolerance = TOLERANCE) {
  expect(actual, message).not.toBeNull();
  expect(Math.abs(actual - expected), `${message}: actual ${actual}, expected ${expected}`).toBeLessThanOrEqual(
    tolerance,
  );
}

/** Checks a dent on level ground, both in the result of `dentAt` and in the rendered heights. */
function expectDent(snow, getHeight, [x, z], dent, message, tolerance = undefined) {
  expectNear(snow.dentAt(x, z), dent, `${message}, dentAt`, tolerance);
  expectNear(getHeight(x, z), Math.max(DEPTH - dent, MIN_THICKNESS), `${message}, drawn`, tolerance);
}

test('a dent has half its depth halfway through recovery, at any frame rate and after the clipmap has scrolled', async () => {
  const testScene = await createSnowTestScene();
  const snow = testScene.createSnow();
  const cases = [
    ...[10, 60, 240].map((frameRate) => ({ frameRate, seconds: 10, distance: 0 })),
    { frameRate: 60, seconds: 10, distance: 300 },
    { frameRate: 240, seconds: 600, distance: 0 },
    { frameRate: 60, seconds: 600, distance: 300 },
  ];
  for (const { frameRate, seconds, distance } of cases) {
    snow.recoverSeconds = seconds;
    snow.stamp({ position: [0, 0, 0], radius: 0.3 });
    testScene.player.position.x = distance;
    for (let frame = 0; frame < (frameRate * seconds) / 2; frame++) snow.update(1 / frameRate);
    testScene.player.position.x = 0;
    snow.update(0);
    expectDent(
      snow,
      await testScene.captureHeights(),
      [0, 0],
      DEPTH / 2,
      `${seconds} s at ${frameRate}, ${distance} m`,
    );
    snow.update(seconds * 0.6);
    expectDent(snow, await testScene.captureHeights(), [0, 0], 0, 'refilled');
  }
});

test("a stamp's depth is its penetration, and persists for days, 10 km from the origin", async () => {
  const testScene = await createSnowTestScene();
  const ground = createGround();
  const [x, z] = [10_000, -10_000];
  ground.position.set(x, 0, z);
  testScene.player.position.set(x, 0, z);
  // The snow stays in world space, like the ground, which is not in this scene.
  testScene.scene.position.set(3, 1, 0);
  const snow = testScene.createSnow({ ground, recoverSeconds: 10 });
  snow.update(3 * 24 * 3600 + 7);
  snow.recoverSeconds = Infinity;
  const stamps = { full: [-1, 0, DEPTH], half: [0, 0.1, 0.1], air: [1, 0.25, 0] };
  for (const [dx, y] of Object.values(stamps)) snow.stamp({ position: [x + dx, y, z - 0.5], radius: 0.25 });
  snow.stamp({ position: [x, -2, z + 0.6], radius: 0.25 });
  snow.update(1e6);

  const getHeight = await testScene.captureHeights({ width: 3 });
  for (const [name, [dx, , dent]] of Object.entries(stamps)) expectDent(snow, getHeight, [x + dx, z - 0.5], dent, name);
  expectDent(snow, getHeight, [x, z + 0.6], 0, 'tunnel');
  const directions = Array.from({ length: 24 }, (_, angle) => [Math.cos(angle), Math.sin(angle)]);
  const rim = Math.max(...directions.map(([cos, sin]) => getHeight(x - 1 + cos * 0.34, z - 0.5 + sin * 0.34)));
  expect(rim).toBeGreaterThan(DEPTH + 0.008);

  snow.clear();
  snow.update(0);
  expectDent(snow, await testScene.captureHeights({ width: 3 }), [x - 1, z - 0.5], 0, 'cleared');
});

test("a crowd's footprints are at its contacts, visible at 400 m, and unchanged after the clipmap scrolls away and back", async () => {
  const testScene = await createSnowTestScene({ size: 96 });
  const crowd = testScene.createCrowd(await bakeMinimal(createSmallCharacter({ parts: ['body'] })));
  crowd.object.visible = false;
  const snow = testScene.createSnow({ world: crowd.world, depth: 0.08 });
  const far = { x: 400, z: 0, width: 8 };
  const [undisturbed, farUndisturbed] = [await testScene.captureTopDown(), await testScene.captureTopDown(far)];

  const steps = [];
  snow.addEventListener('step', (step) => steps.push({ ...step }));
  const walkers = [0, 400].map((x) => crowd.spawn({ position: [x, 0, -1], clip: 'walk', time: 0.1, stomper: true }));
  const { Transform, rowOf } = getComponents(crowd.world);
  for (let frame = 0; frame < 20; frame++) {
    for (const walker of walkers) Transform.position[rowOf(walker) * 3 + 2] += WALK.speed / 10;
    crowd.update(0.1, testScene.camera);
    snow.update(0.1);
  }
  expect(steps.filter(({ entity }) => entity === walkers[0])).toHaveLength(4);
  for (const { x, z } of steps) {
    expect(snow.dentAt(x, z + SOLE.length * 0.3)).toBeCloseTo(0.08, 3);
    expect(snow.dentAt(x + SOLE.length * 0.5, z)).toBe(0);
  }
  const stamped = await testScene.captureTopDown();
  expect(countChangedPixels(undisturbed, stamped)).toBeGreaterThan(200);
  expect(countChangedPixels(farUndisturbed, await testScene.captureTopDown(far))).toBeGreaterThan(50);

  for (let step = 1; step <= 60; step++) {
    const angle = (step / 60) * 2 * Math.PI;
    testScene.player.position.set(45 - 45 * Math.cos(angle), 0, Math.round(45 * Math.sin(angle)));
    snow.update(0.1);
  }
  expect(countChangedPixels(stamped, await testScene.captureTopDown())).toBeLessThan(10);
});

test('mesh stompers stamp their shape and a continuous trail, but not from above the snow, a tunnel or a teleport', async () => {
  const testScene = await createSnowTestScene();
  const snow = testScene.createSnow({ detail: 1, rim: 0 });
  const ball = new THREE.Mesh(new THREE.SphereGeometry(0.6, 32, 24));
  ball.position.set(0, 0.62, 0);
  const [above, below] = [0.3, -1].map((y, i) =>
    createBox(0.4, 0.4, 0.4)
      .translateY(y)
      .translateX(i * 2 - 1),
  );

  const limb = new THREE.SkinnedMesh(createBox(0.4, 0.4, 0.4).geometry);
  const { count } = limb.geometry.attributes.position;
  const weights = Array.from({ length: count * 4 }, (_, i) => Number(i % 4 === 0));
  limb.geometry.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(count * 4, 4));
  limb.geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(weights, 4));
  const bone = new THREE.Bone();
  limb.add(bone).bind(new THREE.Skeleton([bone]));
  bone.position.set(-1, 0.1, -1);

  const crates = new THREE.InstancedMesh(limb.geometry, limb.material, 1);
  crates.setMatrixAt(0, new THREE.Matrix4().makeTranslation(1, 0, -1));
  const sledge = createBox(0.3, 0.3, 0.3).translateX(-1.4).translateZ(1.1);
  for (const stomper of [ball, above, below, limb, crates, sledge]) snow.addStomper(stomper);
  snow.update(0);
  snow.removeStomper(ball);
  for (const x of [0.3, 30]) {
    sledge.position.x = x;
    snow.update(1 / 60);
  }

  const getHeight = await testScene.captureHeights({ width: 3 });
  for (const radius of [0, 0.3]) {
    expectDent(
      snow,
      getHeight,
      [radius, 0],
      DEPTH - 0.62 + Math.sqrt(0.36 - radius * radius),
      `ball at ${radius}`,
      0.04,
    );
  }
  expectDent(snow, getHeight, [0.45, 0.45], 0, "the corner of the ball's bounds");
  expectDent(snow, getHeight, [-1, 0], 0, 'air');
  expectDent(snow, getHeight, [1, 0], 0, 'tunnel');
  expectDent(snow, getHeight, [-1, -1], 0.1, 'skinned');
  expectDent(snow, getHeight, [1, -1], DEPTH, 'instanced');
  for (let x = -1.4; x < 0.3; x += 0.07) expectDent(snow, getHeight, [x, 1.1], DEPTH, `trail at ${x}`);
  expectDent(snow, getHeight, [1, 1.1], 0, 'teleport');

  for (const x of [300, 0]) {
    testScene.player.position.x = x;
    snow.update(0);
  }
  expectDent(snow, await testScene.captureHeights({ width: 3 }), [-0.5, 1.1], DEPTH, 'the trail, after 300 m');
});

test("the surface follows the topmost ground, the height map and the ground's edges, also after refreshGround", async () => {
  const testScene = await createSnowTestScene({ size: 128 });
  const getSlopeHeight = (x) => x * 0.1;
  const block = createBox(1.6, 0.8, 1.6).translateY(-0.4).translateX(-1.5).translateZ(1.5);
  const ground = new THREE.Group().add(createGround({ size: 6, height: getSlopeHeight }), block);
  // The first row is toward +Z.
  const depths = new Uint8Array(64).map((_, i) => (i < 32 ? 255 : i % 8 < 4 ? 0 : 128));
  const heightMap = new THREE.DataTexture(depths, 8, 8, THREE.RedFormat);
  const snow = testScene.createSnow({ ground, heightMap, detail: 1 });
  snow.stamp({ position: [1.5, getSlopeHeight(1.5) + 0.1, 1.5], radius: 0.5 });
  snow.update(0);

  const view = { width: 8, below: 0.5, over: 0.9 };
  const expectSurfaceHeight = (getHeight, x, z, height, message) => {
    expectNear(snow.surfaceAt(x, z), height, `${message}, surfaceAt`);
    expectNear(getHeight(x, z), height, `${message}, drawn`, 0.02);
  };
  let getHeight = await testScene.captureHeights(view);
  expectSurfaceHeight(getHeight, 0.3, 1.5, getSlopeHeight(0.3) + DEPTH, 'slope');
  expectSurfaceHeight(getHeight, -1.5, 1.5, 0.4 + DEPTH, 'block');
  expectSurfaceHeight(getHeight, 1.5, -1.5, getSlopeHeight(1.5) + DEPTH / 2, 'half depth');
  for (const x of [1.3, 1.7])
    expectSurfaceHeight(getHeight, x, 1.5, getSlopeHeight(1.5) + 0.1, 'a level stamp on the slope');
  expect(getHeight(-1.5, -1.5)).toBeNull();
  expect([getHeight(3.3, 1), snow.surfaceAt(3.3, 1), snow.dentAt(3.3, 1)]).toEqual([null, null, 0]);

  ground.position.y = 0.25;
  depths.fill(255);
  snow.refreshGround();
  snow.update(0);
  getHeight = await testScene.captureHeights(view);
  expectSurfaceHeight(getHeight, -1.5, -1.5, 0.25 + getSlopeHeight(-1.5) + DEPTH, 'raised');
  expectSurfaceHeight(getHeight, 1.5, 1.5, 0.25 + getSlopeHeight(1.5) + 0.1, 'the stamp, raised');
  for (let z = 0.9; z < 2.2; z += 0.1) {
    expectSurfaceHeight(getHeight, -0.76, z, 0.65 + DEPTH, "the block's edge");
    expectSurfaceHeight(getHeight, -0.62, z, 0.25 + getSlopeHeight(-0.62) + DEPTH, "the block's base");
    expectSurfaceHeight(getHeight, 2.94, z, 0.25 + getSlopeHeight(2.94) + DEPTH, "the ground's edge");
  }
});

test('the far field follows the height map on a ground of two triangles', async () => {
  const testScene = await createSnowTestScene();
  const depths = new Uint8Array(64 * 64).map((_, i) => 150 + 100 * Math.sin((i % 64) / 3));
  const heightMap = new THREE.DataTexture(depths, 64, 64, THREE.RedFormat);
  const snow = testScene.createSnow({ ground: createGround({ size: 128 }), heightMap, depth: 2 });
  const getHeight = await testScene.captureHeights({ width: 64, below: 0.5, over: 2.5 });
  for (let x = -30.5; x < 31; x++) expectNear(getHeight(x, 0.5), snow.surfaceAt(x, 0.5), `at ${x}`, 0.06);
});

test.each([1, 0.25])('the surface has no cracks at detail %s, for any clipmap center', async (detail) => {
  const testScene = await createSnowTestScene({ size: 192 });
  const ground = createGround({ size: 200, cells: 100, height: (x, z) => Math.sin(x / 7) * Math.cos(z / 5) });
  testScene.scene.add(ground);
  const snow = testScene.createSnow({ ground, detail, material: new THREE.MeshBasicMaterial() });
  const getMinBlue = ({ data }) => data.reduce((min, value, i) => (i % 4 === 2 ? Math.min(min, value) : min));
  for (const [x, z, width] of [
    [0.49, -0.51, 9],
    [-32.2, 31.9, 70],
  ]) {
    testScene.player.position.set(x, 0, z);
    snow.update(0);
    expect(getMinBlue(await testScene.captureTopDown({ width }))).toBeGreaterThan(200);
    testScene.camera.position.set(x, 7, z);
    testScene.camera.lookAt(x + 8, 0, z + 2);
    expect(getMinBlue(await testScene.capture())).toBeGreaterThan(200);
  }
});

test("the surface uses the scene's lights and fog, follows its material, and has glints", async () => {
  const testScene = await createSnowTestScene();
  const snow = testScene.createSnow({ material: null });
  snow.stamp({ position: [0, 0, 0], radius: 0.6 });
  testScene.sun.position.set(0, 3, 1);
  testScene.sun.intensity = 1;
  testScene.scene.fog = new THREE.Fog(0x0000ff, 50, 60);
  await snow.prewarm(testScene.camera);
  const lit = await testScene.captureTopDown();
  const getBlueRatio = (left, top) => computeMean(lit, left, top, 6, 2) / computeMean(lit, left, top, 6, 0);
  expect(getBlueRatio(29, 29)).toBeGreaterThan(getBlueRatio(0, 0) * 1.15);

  const undisturbedView = { x: 3, width: 0.5 };
  const powder = await testScene.captureTopDown(undisturbedView);
  const glintCount = powder.data.filter((value, i) => i % 4 === 1 && value > computeMean(powder, 0, 0, 64) + 50).length;
  expect(glintCount).toBeGreaterThan(0);
  expect(glintCount).toBeLessThan(80);

  testScene.sun.color.set(0xff0000);
  expect(computeMean(await testScene.captureTopDown(), 0, 0, 6)).toBeLessThan(computeMean(lit, 0, 0, 6) * 0.7);
  snow.material.color.set(0x00ff00);
  expect(computeMean(await testScene.captureTopDown(), 0, 0, 6, 2)).toBeLessThan(10);
  Object.assign(testScene.scene.fog, { near: 1, far: 2 });
  expect(computeMean(await testScene.captureTopDown(), 0, 0, 6, 2)).toBe(255);
});

test("the material's color map tiles the surface", async () => {
  const testScene = await createSnowTestScene();
  const map = new THREE.DataTexture(Uint8Array.of(255, 0, 0, 255, 0, 0, 255, 255), 2, 1);
  Object.assign(map, { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, needsUpdate: true });
  testScene.createSnow({ material: new THREE.MeshBasicMaterial({ map }) });
  const image = await testScene.captureTopDown();
  const colors = [8, 24, 40, 56].map((left) => computeMean(image, left, 8, 2, 0) > computeMean(image, left, 8, 2, 2));
  expect(colors).toEqual([true, false, true, false]);
});

const { DirectionalLight, SpotLight, PointLight } = THREE;

test.each(Object.entries({ DirectionalLight, SpotLight, PointLight }))(
  "a dent's wall casts a shadow from a %s",
  async (_name, Light) => {
    const testScene = await createSnowTestScene();
    testScene.scene.clear();
    testScene.renderer.shadowMap.enabled = true;
    const light = new Light(0xffffff, Light === DirectionalLight ? 4 : 200);
    light.position.set(-6, 3, 0);
    light.castShadow = true;
    light.shadow.mapSize.setScalar(256);
    Object.assign(light.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2, near: 1, far: 12 });
    light.angle = 0.4;
    // A plane on the dent's floor is shaded by the shadow map alone.
    const plane = createGround({ size: 1.4 }).translateY(0.03);
    Object.assign(plane, { material: new THREE.MeshLambertMaterial(), receiveShadow: true });
    testScene.scene.add(light, plane);
    const snow = testScene.createSnow({ depth: 0.4, material: new THREE.MeshBasicMaterial() });
    snow.stamp({ position: [0, 0, 0], radius: 0.9 });
    snow.update(0);
    const image = await testScene.captureTopDown();
    expect(computeMean(image, 12, 30, 4)).toBeLessThan(10);
    expect(computeMean(image, 48, 30, 4)).toBeGreaterThan(60);
  },
);

test.each(['logarithmicDepthBuffer', 'reversedDepthBuffer'])(
  'the surface occludes what it covers with %s',
  async (option) => {
    const testScene = await createSnowTestScene({ [option]: true });
    const plane = createGround({ size: 4 }).translateY(0.1);
    testScene.scene.add(plane);
    const snow = testScene.createSnow({ material: new THREE.MeshBasicMaterial() });
    snow.addStomper(createBox(0.8, 1, 0.8));
    snow.update(0);
    testScene.camera.position.set(0, 3, 0.01);
    testScene.camera.lookAt(0, 0, 0);
    const image = await testScene.capture();
    expect(computeMean(image, 26, 26, 12, 2)).toBe(0);
    expect(computeMean(image, 0, 0, 12, 2)).toBeGreaterThan(200);
  },
);

test('sand slumps to its angle of repose, and wind fills its tracks', async () => {
  const testScene = await createSnowTestScene();
  const sand = testScene.createSnow({ kind: 'sand', rim: 0, detail: 1 });
  sand.stamp({ position: [0, 0, 0], radius: 0.2 });
  sand.update(0);
  expectNear((await testScene.captureHeights())(0.42, 0), DEPTH, 'fresh');
  for (let frame = 0; frame < 10; frame++) sand.update(0.1);
  const getHeight = await testScene.captureHeights();
  expectDent(sand, getHeight, [0.42, 0], DEPTH / 2, 'slumped', 0.02);
  const angle = THREE.MathUtils.radToDeg(Math.atan((sand.dentAt(0.4, 0) - sand.dentAt(0.44, 0)) / 0.04));
  expectNear(angle, 34, 'angle', 2);

  sand.wind.set(0, 0, 5);
  sand.update(20);
  expectDent(sand, await testScene.captureHeights(), [0, 0], DEPTH / 2, 'after 100 m of wind');
});

test('spray, snowfall, fog and the debug view are each drawn when enabled, and add no mesh before that', async () => {
  const testScene = await createSnowTestScene({ size: 96 });
  const snow = testScene.createSnow({ material: new THREE.MeshBasicMaterial({ color: 0 }) });
  testScene.scene.background.set(0);
  testScene.camera.position.set(0, 0.8, 1.6);
  testScene.camera.lookAt(0, 0.4, 0);
  const stampAndCapture = async () => {
    snow.update(0);
    for (let i = 0; i < 4; i++) snow.stamp({ position: [0, 0, 0], radius: 0.3 });
    snow.update(0.1);
    return testScene.capture();
  };
  const baseline = await stampAndCapture();
  expect(snow.object.children).toHaveLength(2);
  for (const [name, on, off] of [
    ['spray', true, false],
    ['snowfall', 0.3, 0],
    ['fog', 1, 0],
    ['debug', true, false],
  ]) {
    snow[name] = on;
    // Fog particles are at random positions, so move back until all are in view.
    if (name === 'fog') testScene.camera.translateZ(60);
    expect(countChangedPixels(baseline, await stampAndCapture(), 3), name).toBeGreaterThan(8);
    snow[name] = off;
    if (name === 'fog') testScene.camera.translateZ(-60);
    expect(countChangedPixels(baseline, await stampAndCapture(), 0), name).toBe(0);
  }
  Object.assign(snow, { spray: true, fog: 1, debug: true });
  await stampAndCapture();
  expectNear((await testScene.captureHeights())(0, 0.9), DEPTH, 'under an override material');
});

test("update restores the renderer's state, and dispose frees every GPU resource", async () => {
  const testScene = await createSnowTestScene();
  const { renderer, scene } = testScene;
  const target = new THREE.WebGLRenderTarget(8, 8);
  renderer.setRenderTarget(target);
  renderer.render(scene, testScene.camera);
  const getResourceCounts = () => [renderer.info.memory.geometries, renderer.info.memory.textures];
  const initialCounts = getResourceCounts();
  renderer.setViewport(1, 2, 30, 40);
  renderer.setClearColor(0x123456, 0.5);
  renderer.xr.enabled = renderer.shadowMap.needsUpdate = true;
  const getRendererState = () => [
    renderer.getRenderTarget(),
    renderer.getViewport(new THREE.Vector4()),
    [renderer.getClearColor(new THREE.Color()).getHex(), renderer.getClearAlpha()],
    [renderer.autoClear, renderer.sortObjects, renderer.xr.enabled, renderer.info.autoReset],
    [renderer.shadowMap.enabled, renderer.shadowMap.needsUpdate],
  ];
  const before = getRendererState();

  const material = new THREE.MeshBasicMaterial();
  material.addEventListener('dispose', () => expect.unreachable("the application's material was disposed"));
  const snow = testScene.createSnow({ material, recoverSeconds: 1 });
  snow.stats.measureGpu = snow.debug = true;
  const box = createBox(0.2, 0.2, 0.2);
  snow.addStomper(box);
  for (const x of [0, 1, 20, 0]) {
    testScene.player.position.x = x;
    snow.update(0.4);
  }
  expect(getRendererState()).toEqual(before);

  renderer.xr.enabled = false;
  renderer.render(scene, testScene.camera);
  snow.dispose();
  box.geometry.dispose();
  expect(getResourceCounts()).toEqual(initialCounts);
  expect(scene.getObjectByName('snow')).toBeUndefined();
  expect(() => snow.update(0)).toThrow(/disposed/);
});
