import * as THREE from 'three';
import { expect, test, vi } from 'vitest';
import { bakeCharacter, FULL_OUTFIT, findLodIndex } from '../support/fixtures.js';
import { computePixelError, countPixels, isBlue, isGreen, isRed } from '../support/pixels.js';
import { addFloor } from '../support/scenarios.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';

const { wardrobe } = await bakeCharacter();
const WALKER = { position: [0, 0, 0], outfit: FULL_OUTFIT, clip: 'walk', time: 0.1 };

function createPatchedMaterialFactory(patch) {
  return ({ name, ...parameters }) =>
    Object.assign(new THREE.MeshLambertMaterial(parameters), name === 'Coat' && { onBeforeCompile: patch });
}

test("a material's own patch applies at every LOD, to its part alone", async () => {
  const stripe = { value: new THREE.Color(0, 0, 1) };
  const patched = await bakeCharacter({
    material: createPatchedMaterialFactory((shader) => {
      shader.uniforms.stripe = stripe;
      shader.vertexShader = `varying float height;\n${shader.vertexShader.replace('#include <begin_vertex>', '$& \nheight = position.y;')}`;
      shader.fragmentShader = `varying float height; uniform vec3 stripe;\n${shader.fragmentShader}`.replace(
        '#include <map_fragment>',
        '$& \nif (height < 1.2) diffuseColor.rgb = stripe;',
      );
    }),
  });
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(patched.wardrobe);
  crowd.spawn(WALKER);
  const expected = await testScene.captureReference(crowd, createReferenceCharacter(patched.source, WALKER).root);
  for (const screenHeight of [400, 64, 24]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    const image = await testScene.updateAndCapture(crowd);
    for (const isColor of [isRed, isGreen, isBlue]) {
      expect(countPixels(image, isColor) / countPixels(expected, isColor), `${screenHeight} pixels`).toBeCloseTo(
        1,
        0.2,
      );
    }
  }
  stripe.value.set(1, 0, 0);
  expect(countPixels(await testScene.updateAndCapture(crowd), isBlue)).toBeLessThan(countPixels(expected, isBlue) / 4);
});

test("a uniform that a patch keeps in userData reaches every LOD, and the application's meshes", async () => {
  const patched = await bakeCharacter({
    material: createPatchedMaterialFactory(function (shader) {
      shader.uniforms.coatColor = { value: new THREE.Color('red') };
      shader.fragmentShader = `uniform vec3 coatColor;\n${shader.fragmentShader}`.replace(
        'diffuse, opacity',
        'coatColor, opacity',
      );
      Object.assign(this.userData, { shader, owner: this.userData });
    }),
  });
  const { userData } = patched.source.scene.getObjectByName('Coat').material;
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(patched.wardrobe);
  crowd.spawn(WALKER);
  const { root } = createReferenceCharacter(patched.source, WALKER);
  const captureLod = (screenHeight) => {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    return testScene.updateAndCapture(crowd);
  };
  const draws = [() => captureLod(400), () => testScene.captureReference(crowd, root), () => captureLod(64)];
  for (const [i, compile] of draws.entries()) {
    await compile();
    userData.shader.uniforms.coatColor.value.set(i % 2 ? 'red' : 'blue');
    for (const draw of draws.slice(0, i + 1))
      expect(countPixels(await draw(), i % 2 ? isRed : isBlue)).toBeGreaterThan(400);
  }
});

test('a shader without the skinning chunk throws an error that names it', async () => {
  const material = createPatchedMaterialFactory((shader) => {
    shader.vertexShader = shader.vertexShader.replace('#include <skinning_vertex>', '');
  });
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd((await bakeCharacter({ material })).wardrobe);
  crowd.spawn(WALKER);
  await expect(testScene.updateAndCapture(crowd)).rejects.toThrow(/cannot patch.*skinning_vertex/);
});

test('unlit, toon, blended and hand-written materials keep their appearance on merged LODs', async () => {
  const materials = {
    body: (parameters) => new THREE.MeshToonMaterial(parameters),
    Trousers: (parameters) => new THREE.MeshBasicMaterial(parameters),
    Shirt: (parameters) => new THREE.MeshPhongMaterial(parameters),
    Coat: (parameters) => new THREE.MeshLambertMaterial({ ...parameters, transparent: true, opacity: 0.5 }),
    Hat: () =>
      new THREE.ShaderMaterial({
        vertexShader: `#include <common>\n#include <skinning_pars_vertex>\nvoid main() {\n${['skinbase_vertex', 'begin_vertex', 'skinning_vertex', 'project_vertex'].map((chunk) => `#include <${chunk}>\n`).join('')}}`,
        fragmentShader: 'void main() { gl_FragColor = vec4(0.0, 1.0, 1.0, 1.0); }',
      }),
  };
  const mixed = await bakeCharacter({
    material: (parameters) => (materials[parameters.name] ?? materials.body)(parameters),
  });
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(mixed.wardrobe);
  crowd.spawn(WALKER);
  const expected = await testScene.captureReference(crowd, createReferenceCharacter(mixed.source, WALKER).root);
  for (const [screenHeight, maxError] of [
    [400, 3],
    [100, 8],
  ]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    const image = await testScene.updateAndCapture(crowd);
    expect(computePixelError(image, expected)).toBeLessThan(maxError);
    expect(countPixels(image, (r, g, b) => r < 9 && g > 250 && b > 250)).toBeGreaterThan(10);
  }
});

test('refreshMaterials shows a changed material at every LOD', async () => {
  const character = await bakeCharacter();
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(character.wardrobe);
  crowd.spawn(WALKER);
  await testScene.updateAndCapture(crowd);
  character.source.scene.getObjectByName('Coat').material.color.set(0x0000ff);
  crowd.refreshMaterials();
  for (const screenHeight of [400, 24]) {
    crowd.debug.level = findLodIndex(crowd, screenHeight);
    expect(countPixels(await testScene.updateAndCapture(crowd), isBlue)).toBeGreaterThan(400);
  }
});

test('after prewarm no LOD, outfit or shadow compiles a shader, and the image is unchanged', async () => {
  const testScene = await createTestScene();
  const { renderer, camera } = testScene;
  addFloor(testScene);
  // three compiles the shadows of its very first frame as if there were no lights.
  await testScene.capture();
  const crowd = testScene.createCrowd(wardrobe);
  const id = crowd.spawn({ ...WALKER, outfit: ['body'] });
  const before = await testScene.updateAndCapture(crowd);
  Object.assign(testScene.sun.shadow, { autoUpdate: false, needsUpdate: true });
  crowd.object.visible = false;
  await crowd.prewarm(camera);
  crowd.object.visible = true;
  expect(computePixelError(await testScene.updateAndCapture(crowd), before)).toBe(0);
  testScene.sun.shadow.autoUpdate = true;

  const linkProgram = vi.spyOn(renderer.getContext(), 'linkProgram');
  const renderEveryLod = async (draw) => {
    for (let lod = 0; lod < crowd.stats.levels.length; lod++) {
      crowd.debug.level = lod;
      crowd.setOutfit(id, lod % 2 ? FULL_OUTFIT : ['body', 'Shirt', 'Cap']);
      await testScene.updateAndCapture(crowd, 0.1, draw);
    }
  };
  await renderEveryLod();
  expect(linkProgram).not.toHaveBeenCalled();

  // The new clones of the materials reuse the old programs. Only the atlas's are linked again.
  crowd.refreshMaterials();
  linkProgram.mockClear();
  await renderEveryLod();
  expect(linkProgram).not.toHaveBeenCalled();

  // A kind of target that prewarm did not see compiles for every LOD in its first frame.
  renderer.setRenderTarget(new THREE.WebGLRenderTarget(64, 64));
  await testScene.updateAndCapture(crowd);
  linkProgram.mockClear();
  await renderEveryLod();
  expect(linkProgram).not.toHaveBeenCalled();
});

test('everything draws again after a lost context', async () => {
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(wardrobe);
  crowd.pin(crowd.spawn({ ...WALKER, position: [-0.5, 0, 0] }));
  crowd.spawn({ ...WALKER, position: [0.5, 0, -3], tints: { Coat: 0x808080 } });
  const before = await testScene.updateAndCapture(crowd);

  const { domElement } = testScene.renderer;
  const triggerAndWait = (eventType, trigger) =>
    new Promise((resolve) => {
      domElement.addEventListener(eventType, () => setTimeout(resolve), { once: true });
      trigger();
    });
  await triggerAndWait('webglcontextlost', () => testScene.renderer.forceContextLoss());
  crowd.update(0, testScene.camera);
  await triggerAndWait('webglcontextrestored', () => testScene.renderer.forceContextRestore());
  expect(computePixelError(await testScene.updateAndCapture(crowd), before)).toBe(0);
});

test('stats.gpu is measured on request, which leaves the image unchanged', async ({ skip }) => {
  const testScene = await createTestScene();
  testScene.renderer.shadowMap.enabled = testScene.sun.castShadow = true;
  const crowd = testScene.createCrowd(wardrobe);
  crowd.spawn(WALKER);
  const expected = await testScene.updateAndCapture(crowd);
  expect(crowd.stats.gpu).toBeNull();
  crowd.stats.measureGpu = true;
  expect(computePixelError(await testScene.updateAndCapture(crowd), expected)).toBe(0);
  skip(!testScene.renderer.extensions.has('EXT_disjoint_timer_query_webgl2'), 'no EXT_disjoint_timer_query_webgl2');
  await vi.waitFor(async () => {
    await testScene.updateAndCapture(crowd);
    expect(crowd.stats.gpu).toBeGreaterThan(0);
  }, 30_000);
});
