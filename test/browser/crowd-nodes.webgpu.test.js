import { CSMShadowNode } from 'three/addons/csm/CSMShadowNode.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';
import { bakeWardrobe } from 'three-parka/webgpu';
import { expect, test } from 'vitest';
import { createCharacter } from '../support/character.js';
import { createFourJointCone } from '../support/deforming-sources.js';
import { createPipelineDraw } from '../support/effects-webgpu.js';
import { expectFidelity } from '../support/fidelity.js';
import { bakeCharacter, FULL_OUTFIT, findLodIndex, LOW_POLY_OPTIONS } from '../support/fixtures.js';
import { computePixelError, countPixels, isBlue, isGreen } from '../support/pixels.js';
import { createProp, createStaticSource } from '../support/props.js';
import { addFloor } from '../support/scenarios.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const defaultCharacter = await bakeCharacter();
const WALKER = { position: [0.2, 0, 0], heading: 0.6, outfit: FULL_OUTFIT, clip: 'walk', time: 0.3 };

/** Creates a crowd of one and the same character as `SkinnedMesh`es. `measureError` compares them at one LOD. */
async function createPair({ source, wardrobe }, outfit = FULL_OUTFIT) {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe);
  const id = crowd.spawn({ ...WALKER, outfit });
  const { root, mixer } = createReferenceCharacter(source, WALKER);
  root.position.fromArray(WALKER.position);
  root.rotation.y = WALKER.heading;
  async function measureError(screenHeight, draw) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    return computePixelError(
      await testScene.updateAndCapture(crowd, 0, draw),
      await testScene.captureReference(crowd, root, draw),
    );
  }
  return { testScene, crowd, id, root, mixer, measureError };
}

test("the application's nodes mean what they do on a SkinnedMesh, per-part and merged", async () => {
  const flash = TSL.uniform(new THREE.Color(1, 1, 1));
  const nodesByPart = {
    Coat: () => ({
      colorNode: TSL.mix(TSL.color('red'), TSL.color('white'), TSL.positionLocal.x.step(0)),
      positionNode: TSL.positionLocal.add(TSL.normalLocal.mul(0.05)),
    }),
    Trousers: ({ map }) => ({ colorNode: TSL.texture(map).mul(TSL.color(0x20a040)).mul(flash) }),
    Hat: () => ({ colorNode: TSL.vec3(TSL.uv().y.mul(3).fract(), 0, 1) }),
    body: () => ({ emissiveNode: TSL.vec3(0, 0, TSL.positionWorld.y.step(1).mul(0.3)) }),
  };
  // This renderer also reads nodes that an application puts on a loader's non-node material.
  const material = (parameters) =>
    Object.assign(
      parameters.name === 'Trousers' ? new THREE.MeshLambertMaterial() : new THREE.MeshLambertNodeMaterial(),
      { name: parameters.name },
      nodesByPart[parameters.name]?.(parameters),
    );
  const { testScene, crowd, measureError } = await createPair(await bakeCharacter({ material, textured: true }));
  expect(await measureError(100)).toBeLessThan(10);
  const meshNames = [];
  crowd.object.traverse(({ name }) => meshNames.push(name.split(',')[0]));
  expect(meshNames.filter((name) => FULL_OUTFIT.includes(name))).toEqual(['Hat']);
  expect(await measureError(Infinity)).toBeLessThan(2.5);

  crowd.debug.level = findLodIndex(crowd, 100);
  expect(countPixels(await testScene.updateAndCapture(crowd), isGreen)).toBeGreaterThan(200);
  flash.value.set(1, 0, 0);
  expect(countPixels(await testScene.updateAndCapture(crowd), isGreen)).toBe(0);
});

test('a part with tangents, vertex colors and custom attributes is drawn', async () => {
  const normalMap = new THREE.DataTexture(new Uint8Array([220, 128, 200, 255]), 1, 1);
  normalMap.needsUpdate = true;
  const material = (parameters) =>
    new THREE.MeshStandardNodeMaterial({
      ...parameters,
      normalMap,
      vertexColors: true,
      emissiveNode: TSL.attribute('glow'),
    });
  const source = createCharacter({ ...LOW_POLY_OPTIONS, material });
  source.scene.traverse(({ geometry }) => {
    if (!geometry) return;
    const createAttribute = (value) =>
      new THREE.BufferAttribute(new Float32Array(geometry.attributes.position.count * 3).fill(value), 3);
    geometry.setAttribute('color', createAttribute(0.5)).setAttribute('glow', createAttribute(0.1)).computeTangents();
  });
  const { measureError } = await createPair({ source, wardrobe: await bakeWardrobe(source) }, ['body']);
  expect(await measureError(Infinity)).toBeLessThan(2.5);
});

test("a fragment shader reads the character's model matrix", async () => {
  const { modelPosition, modelScale, modelWorldMatrix, vec3, vec4 } = TSL;
  const colorNode = vec3(modelPosition.x.mul(4), modelWorldMatrix.mul(vec4(0, 0, 1, 0)).x, modelScale.y.mul(0.1));
  const material = () => new THREE.MeshBasicNodeMaterial({ colorNode });
  const { measureError } = await createPair(await bakeCharacter({ ...LOW_POLY_OPTIONS, material }), ['body']);
  expect(await measureError(Infinity)).toBeLessThan(1);
});

test("a part with ten custom attributes fits WebGPU's 16 attributes and 8 vertex buffers", async () => {
  const names = Array.from({ length: 10 }, (_, i) => `custom${i}`);
  const sum = TSL.add(...names.map((name) => TSL.attribute(name, 'float')));
  const material = (parameters) =>
    new THREE.MeshLambertNodeMaterial({ ...parameters, emissiveNode: TSL.vec3(TSL.varying(sum), 0, 0) });
  const source = createCharacter({ ...LOW_POLY_OPTIONS, material });
  const { geometry } = source.scene.getObjectByName('body');
  // three itself can draw this many only if they are interleaved.
  const values = new Float32Array(geometry.attributes.position.count * names.length).fill(0.05);
  const buffer = new THREE.InterleavedBuffer(values, names.length);
  for (const [i, name] of names.entries())
    geometry.setAttribute(name, new THREE.InterleavedBufferAttribute(buffer, 1, i));
  const { measureError } = await createPair({ source, wardrobe: await bakeWardrobe(source) }, ['body']);
  expect(await measureError(Infinity)).toBeLessThan(2.5);
});

test('a pass with several outputs gets the posed normals, and the velocity of camera, character and limbs', async () => {
  const { testScene, crowd, id, root, mixer, measureError } = await createPair(defaultCharacter);
  const scenePass = TSL.pass(testScene.scene, testScene.camera);
  scenePass.setMRT(TSL.mrt({ output: TSL.output, normal: TSL.normalView, velocity: TSL.velocity }));
  const [normal, velocity] = ['normal', 'velocity'].map((name) => scenePass.getTextureNode(name));
  const drawNormals = createPipelineDraw(testScene, TSL.vec4(normal.xyz.abs(), 1));
  expect(await measureError(Infinity, drawNormals)).toBeLessThan(0.5);
  expect(await measureError(100, drawNormals)).toBeLessThan(2);

  const drawVelocity = createPipelineDraw(
    testScene,
    TSL.vec4(velocity.x.mul(-4).add(0.2), velocity.y.mul(4).add(0.2), 0.2, 1),
  );
  const advanceAndCapture = async (seconds) => {
    testScene.camera.position.x += seconds / 2;
    root.position.x -= seconds / 4;
    root.rotation.y += seconds;
    mixer.update(seconds);
    crowd.move(id, root.position, root.rotation.y);
    crowd.setSpeed(id, Math.sign(seconds));
    return testScene.updateAndCapture(crowd, Math.abs(seconds), drawVelocity);
  };
  const captureMotion = async () => (await advanceAndCapture(-0.1)) && advanceAndCapture(0.1);
  crowd.object.visible = false;
  const empty = await captureMotion();
  testScene.scene.add(root);
  const expected = await captureMotion();
  [crowd.object.visible, root.visible] = [true, false];
  for (const [screenHeight, maxError] of [
    [Infinity, 1.5],
    [100, 6],
  ]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    expect(computePixelError(await captureMotion(), expected, empty)).toBeLessThan(maxError);
  }
});

test('a morph track has the velocity of the same motion by a transform, per-part and merged', async () => {
  const geometry = new THREE.BoxGeometry().translate(0, 0.9, 0);
  const reference = createProp('reference', geometry.clone());
  geometry.morphAttributes.position = [geometry.clone().translate(1, 0, 0).attributes.position];
  const track = new THREE.NumberKeyframeTrack('box.morphTargetInfluences', [0, 1], [0, 1]);
  const animations = [new THREE.AnimationClip('slide', 1, [track])];
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(
    await bakeWardrobe({ ...createStaticSource(createProp('box', geometry)), animations }),
  );
  const id = crowd.spawn({ position: [0, 0, 0], clip: 'slide' });
  const scenePass = TSL.pass(testScene.scene, testScene.camera);
  scenePass.setMRT(TSL.mrt({ output: TSL.output, velocity: TSL.velocity }));
  const drawVelocity = createPipelineDraw(testScene, TSL.vec4(scenePass.getTextureNode('velocity').x.mul(4), 0, 0, 1));
  const captureMotion = async () => {
    let image;
    for (const dt of [0, 0.1, -0.1]) {
      reference.position.x += dt;
      crowd.setSpeed(id, Math.sign(dt));
      const capture = await testScene.updateAndCapture(crowd, Math.abs(dt), drawVelocity);
      if (dt > 0) image = capture;
    }
    return image;
  };

  crowd.update(0.2, testScene.camera);
  reference.position.x = 0.2;
  crowd.object.visible = false;
  const empty = await captureMotion();
  testScene.scene.add(reference);
  const expected = await captureMotion();
  [crowd.object.visible, reference.visible] = [true, false];
  for (const screenHeight of [Infinity, 100]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    expect(computePixelError(await captureMotion(), expected, empty)).toBeLessThan(3);
  }
});

test('a merged LOD skins with four joints where two would distort it', async () => {
  await expectFidelity(createFourJointCone(), [{ clip: 'spread', time: 0.8 }], { screenHeights: [100] });
});

test('a toon outline pass traces the posed character', async () => {
  const { testScene, crowd, measureError } = await createPair(
    await bakeCharacter({ material: (parameters) => new THREE.MeshToonMaterial(parameters) }),
  );
  const drawOutlined = createPipelineDraw(
    testScene,
    TSL.toonOutlinePass(testScene.scene, testScene.camera, new THREE.Color('blue'), 0.03),
  );
  for (const [screenHeight, maxError] of [
    [Infinity, 3],
    [100, 14],
  ]) {
    expect(await measureError(screenHeight, drawOutlined)).toBeLessThan(maxError);
    expect(countPixels(await testScene.updateAndCapture(crowd, 0, drawOutlined), isBlue)).toBeGreaterThan(300);
  }
});

test('each cascade of a CSMShadowNode has its own characters', async () => {
  const { testScene, crowd, root } = await createPair(defaultCharacter);
  const light = new THREE.DirectionalLight(0xffffff, 3);
  light.shadow.shadowNode = new CSMShadowNode(light, { cascades: 2, maxFar: 40 });
  addFloor(testScene, light);
  light.position.set(-4, 4, 0);
  light.shadow.camera.far = 400;
  Object.assign(testScene.camera, { far: 40 }).updateProjectionMatrix();
  testScene.camera.position.set(1, 5, 6);
  testScene.camera.lookAt(1, 0, -4);

  const giant = { ...WALKER, position: [0, 0, -22], heading: 0, scale: 4 };
  crowd.spawn(giant);
  const far = createReferenceCharacter(defaultCharacter.source, giant).root.translateZ(-22);
  far.scale.setScalar(4);
  const images = [
    await testScene.updateAndCapture(crowd),
    await testScene.captureReference(crowd, new THREE.Group().add(root, far)),
  ];
  for (const half of [0, 1]) {
    const [actual, expected] = images.map((image) =>
      countPixels(image, (r, g, b, _x, y) => r === g && g === b && r > 125 && r < 200 && y >> 6 === half),
    );
    expect(expected).toBeGreaterThan(15);
    expect(actual / expected).toBeCloseTo(1, 0.3);
  }
});
