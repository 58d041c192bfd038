import * as THREE from 'three';
import { getComponents } from 'three-parka';
import { expect, test } from 'vitest';
import {
  bakeCharacter,
  countDrawnTriangles,
  FULL_OUTFIT,
  findLodIndex,
  LOW_POLY_OPTIONS,
} from '../support/fixtures.js';
import { computePixelError, countPixels, isBlue, isRed } from '../support/pixels.js';
import { addFloor } from '../support/scenarios.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { source, wardrobe } = await bakeCharacter();
/** Its shirt is a millimeter outside its coat. */
const interpenetrating = await bakeCharacter({
  parts: ['Shirt', 'Coat'],
  density: 0.6,
  gap: -0.001,
  declareOrder: true,
});
const WALKER = { position: [0, 0, 0], outfit: FULL_OUTFIT, clip: 'walk', time: 0.1 };

/** The row of the image below which the coat covers the whole shirt. */
const COLLAR_ROW = 38;

async function createWalker(sceneOptions) {
  const testScene = await createTestScene(sceneOptions);
  const crowd = testScene.createCrowd(wardrobe);
  return { testScene, crowd, id: crowd.spawn(WALKER), reference: createReferenceCharacter(source, WALKER) };
}

const getLod = (crowd, id) => getComponents(crowd.world).LODState.level[id];
const isShadow = (r, g, b) => r === g && g === b && r < 190;

test.for([
  ['directional', () => new THREE.DirectionalLight(0xffffff, 3)],
  ['spot', () => new THREE.SpotLight(0xffffff, 3, 0, 0.7, 0, 0)],
  ['point', () => new THREE.PointLight(0xffffff, 3, 30, 0)],
])('a %s light casts the moving shadow of a character that is off screen', async ([, createLight]) => {
  const { testScene, crowd, id, reference } = await createWalker();
  const light = createLight();
  light.position.set(-4, 4, 0);
  addFloor(testScene, light);
  testScene.camera.position.set(2.4, 3.4, 0);
  testScene.camera.lookAt(2.4, 0, 0);
  if (light.isDirectionalLight) light.position.x = -8;

  const first = await testScene.updateAndCapture(crowd);
  expect(countPixels(first, isRed)).toBe(0);
  const expected = countPixels(await testScene.captureReference(crowd, reference.root), isShadow);
  expect(expected).toBeGreaterThan(300);
  expect(countPixels(first, isShadow) / expected).toBeCloseTo(1, 0.6);
  crowd.play(id, 'wave', { fade: 0, time: 0.9 });
  expect(computePixelError(await testScene.updateAndCapture(crowd), first)).toBeGreaterThan(0.1);

  crowd.object.castShadow = false;
  expect(countPixels(await testScene.updateAndCapture(crowd), isShadow)).toBeLessThan(expected / 10);
});

test('a character receives shadows, per-part and merged', async () => {
  const { testScene, crowd } = await createWalker();
  const light = new THREE.DirectionalLight(0xffffff, 3);
  light.position.set(0, 3, 6);
  addFloor(testScene, light);
  const wall = new THREE.Mesh(new THREE.BoxGeometry(4, 8, 0.1).translate(0, 0, 4.5), new THREE.MeshBasicMaterial());
  testScene.scene.add(wall);
  const isLitRed = (r, g, b) => isRed(r, g, b) && r > 160;
  for (const screenHeight of [160, 24]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    wall.castShadow = false;
    expect(countPixels(await testScene.updateAndCapture(crowd), isLitRed)).toBeGreaterThan(200);
    wall.castShadow = true;
    expect(countPixels(await testScene.updateAndCapture(crowd), isLitRed)).toBe(0);
  }
});

test.for([
  ['logarithmic depth', { logarithmicDepthBuffer: true }, false],
  ['reversed depth', { reversedDepthBuffer: true }, false],
  ['an orthographic camera', {}, true],
])('the depth offset keeps a shirt inside its coat with %s', async ([, options, orthographic]) => {
  const testScene = await createTestScene(options);
  const crowd = testScene.createCrowd(interpenetrating.wardrobe);
  crowd.spawn({ ...WALKER, outfit: ['Shirt', 'Coat'] });
  const camera = orthographic ? new THREE.OrthographicCamera(-1, 1, 1, -1, 0.1, 20) : testScene.camera;
  camera.position.copy(testScene.camera.position);
  camera.quaternion.copy(testScene.camera.quaternion);
  Object.assign(crowd.debug, { level: findLodIndex(crowd, 64), hideCovered: false });
  const countShirtPixels = async (layerOffset) => {
    crowd.debug.layerOffset = layerOffset;
    crowd.update(0, camera);
    const image = await testScene.capture(() => testScene.renderer.render(testScene.scene, camera));
    return countPixels(image, (r, g, b, _x, y) => y > COLLAR_ROW && isBlue(r, g, b));
  };
  const countWithoutOffset = await countShirtPixels(false);
  expect(countWithoutOffset).toBeGreaterThan(15);
  expect(await countShirtPixels(true)).toBeLessThan(countWithoutOffset / 3);
});

test('swapping the LayerIndex values of two parts swaps which one is seen, at every LOD', async () => {
  const { testScene, crowd, id } = await createWalker();
  crowd.play(id, null, { fade: 0 });
  const { LayerIndex } = getComponents(crowd.world);
  const [shirt, coat] = ['Shirt', 'Coat'].map(
    (name) => crowd.partEntities[wardrobe.parts.findIndex((part) => part.name === name)],
  );
  const captureSwapped = () => {
    [LayerIndex.value[shirt], LayerIndex.value[coat]] = [LayerIndex.value[coat], LayerIndex.value[shirt]];
    return testScene.updateAndCapture(crowd);
  };
  const countOnChest = (image, isColor) =>
    countPixels(image, (r, g, b, x, y) => y > COLLAR_ROW && y < 54 && Math.abs(x - 64) < 7 && isColor(r, g, b));
  for (let lod = 0; lod < crowd.stats.levels.length; lod++) {
    crowd.debug.level = lod;
    const original = await testScene.updateAndCapture(crowd);
    const swapped = await captureSwapped();
    expect(countOnChest(original, isRed), `LOD ${lod}`).toBeGreaterThan(100);
    expect(countOnChest(swapped, isBlue), `LOD ${lod}`).toBeGreaterThan(100);
    expect(countOnChest(swapped, isRed), `LOD ${lod}`).toBeLessThan(20);
    expect(computePixelError(await captureSwapped(), original)).toBe(0);
  }
});

test('the depth offset does not move a character through a wall just in front of it', async () => {
  const { testScene, crowd, id } = await createWalker();
  crowd.play(id, null);
  testScene.scene.add(
    new THREE.Mesh(new THREE.PlaneGeometry(9, 9).translate(0, 0, 0.22), new THREE.MeshBasicMaterial()),
  );
  testScene.frameCharacter(100, { azimuth: 0, polar: Math.PI / 2 });
  for (const screenHeight of [400, 100, 64]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    expect(countPixels(await testScene.updateAndCapture(crowd), isRed)).toBe(0);
  }
});

test('the LOD follows the screen height, whatever changes it, with hysteresis', async () => {
  const { testScene, crowd, id } = await createWalker();
  const { camera, renderer } = testScene;
  const updateAndGetLod = async () => {
    camera.updateProjectionMatrix();
    await testScene.updateAndCapture(crowd);
    return getLod(crowd, id);
  };
  testScene.frameCharacter(24);
  expect(await updateAndGetLod()).toBe(findLodIndex(crowd, 24));
  camera.zoom = 64 / 24;
  expect(await updateAndGetLod()).toBe(findLodIndex(crowd, 64));
  camera.zoom = 1;
  renderer.setPixelRatio(64 / 24);
  expect(await updateAndGetLod()).toBe(findLodIndex(crowd, 64));
  renderer.setViewport(0, 0, 48, 48);
  expect(await updateAndGetLod()).toBe(findLodIndex(crowd, 24));
  renderer.setPixelRatio(1);

  let switchCount = 0;
  for (let screenHeight = 20, lod = await updateAndGetLod(); screenHeight < 90; screenHeight *= 1.01) {
    for (const jitter of [0.97, 1.03, 0.97]) {
      testScene.frameCharacter(screenHeight * jitter);
      crowd.update(0, camera);
      switchCount += Number(getLod(crowd, id) !== lod);
      lod = getLod(crowd, id);
    }
  }
  expect(switchCount).toBe(findLodIndex(crowd, 24) - findLodIndex(crowd, 100));
});

test('the LOD follows the size of a render target', async () => {
  const { testScene, crowd, id } = await createWalker();
  const target = new (THREE.WebGLRenderTarget ?? THREE.RenderTarget)(341, 341);
  testScene.frameCharacter(24);
  await testScene.updateAndCapture(crowd, 0, () => {
    testScene.renderer.setRenderTarget(target);
    testScene.renderer.render(testScene.scene, testScene.camera);
    testScene.renderer.setRenderTarget(null);
  });
  expect(getLod(crowd, id)).toBe(findLodIndex(crowd, 64));
});

test('a second camera sees what the first does not', async () => {
  const { testScene, crowd, reference } = await createWalker();
  const second = testScene.camera.clone();
  testScene.camera.lookAt(0, 1, 100);
  expect(countPixels(await testScene.updateAndCapture(crowd))).toBe(0);
  const draw = () => testScene.renderer.render(testScene.scene, second);
  expect(
    computePixelError(await testScene.capture(draw), await testScene.captureReference(crowd, reference.root, draw)),
  ).toBeLessThan(8);
  expect(countDrawnTriangles(crowd)).toBe(0);
});

test("characters are in world space, whatever moves the scene or the crowd's parent", async () => {
  const { testScene, crowd } = await createWalker();
  const expected = await testScene.updateAndCapture(crowd);
  const parent = new THREE.Group().translateX(3).rotateY(1).add(crowd.object);
  testScene.scene.add(parent).translateY(2).updateMatrixWorld();
  testScene.sun.position.y -= 2;
  expect(computePixelError(await testScene.updateAndCapture(crowd), expected)).toBe(0);
  expect(new THREE.Box3().setFromObject(testScene.scene).isEmpty()).toBe(true);

  parent.visible = false;
  expect(countPixels(await testScene.updateAndCapture(crowd))).toBe(0);
  parent.visible = true;
  crowd.object.layers.set(3);
  expect(countPixels(await testScene.updateAndCapture(crowd))).toBe(0);
  testScene.camera.layers.enable(3);
  expect(computePixelError(await testScene.updateAndCapture(crowd), expected)).toBe(0);
});

test("a pose that leaves the rest pose's bounds is not culled", async () => {
  const traveling = await bakeCharacter({ ...LOW_POLY_OPTIONS, rootMotion: true });
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(traveling.wardrobe);
  crowd.spawn({ position: [0, 0, 0], clip: 'walk', time: 0.99, scale: [1, 1, 8] });
  testScene.frameCharacter(300, { position: [0, 0, 8], azimuth: Math.PI / 2 });
  expect(countPixels(await testScene.updateAndCapture(crowd))).toBeGreaterThan(1000);
});

test('10 km from the origin, and after days of play, the image is the same', async () => {
  const { testScene, crowd, id } = await createWalker();
  crowd.pin(id);
  testScene.frameCharacter(1000);
  const expected = await testScene.updateAndCapture(crowd);
  crowd.move(id, [10_000.1, 300, -10_000.7]);
  testScene.frameCharacter(1000, { position: [10_000.1, 300, -10_000.7] });
  expect(computePixelError(await testScene.updateAndCapture(crowd, 3 * 86_400), expected)).toBeLessThan(0.05);
});

test("dispose frees the crowd's resources, and none of the application's", async () => {
  const { source, wardrobe } = await bakeCharacter({ ...LOW_POLY_OPTIONS, textured: true });
  const testScene = await createTestScene();
  addFloor(testScene, new THREE.DirectionalLight());
  const { root } = createReferenceCharacter(source);
  const captureSource = async () => {
    testScene.scene.add(root);
    const image = await testScene.capture();
    testScene.scene.remove(root);
    return image;
  };
  const before = await captureSource();
  const createAndDisposeCrowd = async () => {
    const crowd = testScene.createCrowd(wardrobe);
    for (let i = 0; i < 100; i++) crowd.spawn({ position: [0, 0, -i * 2] });
    await testScene.updateAndCapture(crowd);
    crowd.dispose();
    expect(() => crowd.spawn(WALKER)).toThrow(/disposed/);
    const { geometries, textures } = testScene.renderer.info.memory;
    return { geometries, textures, children: testScene.scene.children.length };
  };
  expect(await createAndDisposeCrowd()).toEqual(await createAndDisposeCrowd());
  expect(computePixelError(await captureSource(), before)).toBe(0);
});

test('a crowd that is disposed during prewarm leaks nothing', async () => {
  const testScene = await createTestScene();
  const { memory } = testScene.renderer.info;
  const createAndDisposeCrowd = async (disposeEarly) => {
    const crowd = testScene.createCrowd(interpenetrating.wardrobe);
    const prewarmed = crowd.prewarm(testScene.camera);
    if (disposeEarly) crowd.dispose();
    await prewarmed;
    crowd.dispose();
    return { geometries: memory.geometries, textures: memory.textures };
  };
  const afterWaiting = await createAndDisposeCrowd(false);
  expect(await createAndDisposeCrowd(true)).toEqual(afterWaiting);
});
