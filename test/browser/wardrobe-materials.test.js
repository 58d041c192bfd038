import { MToonMaterial } from '@pixiv/three-vrm';
import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect, test } from 'vitest';
import { createCharacter } from '../support/character.js';
import { computeMeanColor, computePixelError, countPixels, isBlue, isGreen, isRed } from '../support/pixels.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';
import { bakeMinimal } from '../support/wardrobe.js';

const createSource = (Material, options) =>
  createCharacter({
    parts: ['body', 'Trousers', 'Coat'],
    density: 0.5,
    gap: 0.01,
    material: (parameters) => new Material(parameters),
    ...options,
  });
const getMeshes = ({ scene }) => scene.getObjectsByProperty('isMesh', true);

/** A row of flat colors, block-compressed as after KTX2 transcoding, so that the CPU has no pixels to read. */
function createCompressedPalette(colors565) {
  const data = new Uint16Array(colors565.flatMap((color) => [color, color, 0, 0]));
  const width = colors565.length * 4;
  const texture = new THREE.CompressedTexture([{ data, width, height: 4 }], width, 4, THREE.RGB_S3TC_DXT1_Format);
  return Object.assign(texture, { minFilter: THREE.LinearFilter, needsUpdate: true });
}

/** Each creates a source with the properties that such a file has after three has loaded it. */
const SOURCE_FACTORIES = {
  'a Mixamo FBX: Phong with specular maps, centimeters, no index, duplicate bones, and a texture that loads late'() {
    const source = createSource(THREE.MeshPhongMaterial, { scale: 100 });
    source.scene.scale.setScalar(0.01);
    const [body, , coat] = getMeshes(source);
    for (const mesh of getMeshes(source)) mesh.geometry = mesh.geometry.toNonIndexed();
    const duplicateBones = coat.skeleton.bones.map((bone) => bone.add(new THREE.Bone()).children.at(-1));
    for (const duplicate of duplicateBones) duplicate.name = duplicate.parent.name;
    coat.bind(new THREE.Skeleton(duplicateBones, coat.skeleton.boneInverses), coat.bindMatrix);
    const darkSpecularMap = Object.assign(new THREE.DataTexture(new Uint8Array([20, 20, 20, 255])), {
      needsUpdate: true,
    });
    for (const { material } of [body, coat])
      material.setValues({ specular: 0xbbbbbb, shininess: 2, specularMap: darkSpecularMap });
    const loadedMap = body.material.map;
    body.material.map = new THREE.DataTexture();
    return { source, load: () => body.material.map.copy(loadedMap) };
  },

  'a Ready Player Me avatar: normal and roughness maps, and 72 face morphs'() {
    const source = createSource(THREE.MeshStandardMaterial);
    const [body] = getMeshes(source);
    const flatMap = Object.assign(new THREE.DataTexture(new Uint8Array([128, 128, 255, 255])), { needsUpdate: true });
    for (const { material } of getMeshes(source))
      Object.assign(material, { normalMap: flatMap, roughnessMap: flatMap });
    const targets = body.geometry.morphAttributes.position;
    while (targets.length < 72) targets.push(Object.assign(targets[1].clone(), { name: `viseme${targets.length}` }));
    body.updateMorphTargets();
    return { source };
  },

  'a VRM with MToon: a shade color for each part, and outlines'() {
    const source = createSource(MToonMaterial, { textured: false });
    for (const [index, mesh] of getMeshes(source).entries()) {
      const { material, geometry } = mesh;
      material.shadeColorFactor = material.color.clone().multiplyScalar([0.9, 0.5, 0.2][index]);
      material.shadingShiftFactor = -0.7;
      const outline = Object.assign(material.clone(), { isOutline: true, side: THREE.BackSide });
      Object.assign(outline, { outlineWidthMode: 'worldCoordinates', outlineWidthFactor: 0.001 });
      mesh.material = [material, outline];
      for (const pass of [0, 1]) geometry.addGroup(0, geometry.index.count, pass);
    }
    return { source };
  },

  'an unlit character with 512 bones, each in use, and a minute of clips'() {
    const source = createSource(THREE.MeshBasicMaterial, { density: 1 });
    const [{ skeleton, geometry }] = getMeshes(source);
    const { skinIndex } = geometry.attributes;
    for (let vertex = 0; skeleton.bones.length < 512; vertex++) {
      const parent = skinIndex.getX(vertex);
      skinIndex.setX(vertex, skeleton.bones.push(skeleton.bones[parent].add(new THREE.Bone()).children.at(-1)) - 1);
      skeleton.boneInverses.push(skeleton.boneInverses[parent].clone());
    }
    skeleton.init();
    source.animations[0].duration = 60;
    return { source };
  },

  'a compressed palette under a texture transform, vertex colors, and two materials on a mesh'() {
    const source = createSource(THREE.MeshLambertMaterial, { textured: false });
    const [body, trousers, coat] = getMeshes(source);
    coat.material = new THREE.MeshLambertMaterial({ map: createCompressedPalette([0xf800, 0x07e0, 0x001f, 0xffe0]) });
    coat.geometry.attributes.uv.array.fill(0.125);
    coat.material.map.offset.x = 0.5;
    trousers.geometry.setAttribute('color', trousers.geometry.attributes.position.clone());
    trousers.material = new THREE.MeshLambertMaterial({ vertexColors: true });
    body.material = [body.material, new THREE.MeshLambertMaterial({ color: 0xff00ff })];
    const half = Math.floor(body.geometry.index.count / 12) * 3;
    body.geometry.addGroup(0, half, 0);
    body.geometry.addGroup(half, Infinity, 1);
    return { source };
  },
};

test.for(Object.keys(SOURCE_FACTORIES))('matches the reference at per-part and merged LODs: %s', async (name) => {
  const { source, load } = SOURCE_FACTORIES[name]();
  const testScene = await createTestScene({ size: 192 });
  const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false }));
  crowd.spawn({ position: [0, 0, 0], clip: 'walk', time: 0.3 });
  testScene.frameCharacter(40);
  await testScene.updateAndCapture(crowd);
  load?.();

  const { root } = createReferenceCharacter(source, { clip: 'walk', time: 0.3 });
  const captureAtHeight = async (heightPixels) => {
    testScene.frameCharacter(heightPixels);
    return [await testScene.updateAndCapture(crowd), await testScene.captureReference(crowd, root)];
  };
  const [far, referenceFar] = await captureAtHeight(40);
  const near = await captureAtHeight(180);
  expect(computePixelError(far, referenceFar)).toBeLessThan(10);
  for (const [channel, value] of computeMeanColor(far).entries())
    expect(Math.abs(value - computeMeanColor(referenceFar)[channel])).toBeLessThan(6);
  expect(computePixelError(...near)).toBeLessThan(4);
});

test('an outline follows its surface when both are simplified', async () => {
  const source = createSource(MToonMaterial, { parts: ['body'], density: 3, textured: false });
  const [body] = getMeshes(source);
  body.material.shadeColorFactor = body.material.color;
  const outline = new MToonMaterial({ isOutline: true, side: THREE.BackSide, outlineWidthFactor: 0.01 });
  body.material = [body.material, Object.assign(outline, { outlineWidthMode: 'worldCoordinates' })];
  for (const pass of [0, 1]) body.geometry.addGroup(0, body.geometry.index.count, pass);

  const testScene = await createTestScene({ size: 192 });
  const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false }));
  crowd.spawn({ position: [0, 0, 0] });
  const countOutlinePixels = (image) => countPixels(image, (red) => red < 70);
  const [actualCount, referenceCount] = [
    countOutlinePixels(await testScene.updateAndCapture(crowd)),
    countOutlinePixels(await testScene.captureReference(crowd, source.scene)),
  ];
  expect(referenceCount).toBeGreaterThan(200);
  expect(Math.abs(actualCount / referenceCount - 1)).toBeLessThan(0.2);
});

test("a VRM's face keeps its cut-outs and its blending order, without a call of vrm.update", async () => {
  const createLayer = (name, color, parameters, renderOrder = 0) => {
    const material = new MToonMaterial({
      color,
      shadeColorFactor: new THREE.Color(color),
      depthWrite: false,
      ...parameters,
    });
    const geometry = new THREE.PlaneGeometry(1, 1.8).translate(0, 0.9, 0);
    return Object.assign(new THREE.Mesh(geometry, material), { name, renderOrder });
  };
  const highlight = createLayer('Highlight', 0x0000ff, { transparent: true }, 20);
  const iris = createLayer('Iris', 0xff0000, { transparent: true }, 19);
  const hair = createLayer('Hair', 0x00ff00).translateX(-0.5);
  hair.material.map = Object.assign(new THREE.DataTexture(new Uint8Array([255, 255, 255, 0])), { needsUpdate: true });
  hair.material.alphaTest = 0.5;

  const testScene = await createTestScene({ size: 32 });
  const crowd = testScene.createCrowd(await bakeMinimal(new THREE.Group().add(highlight, iris, hair)));
  crowd.pin(crowd.spawn({ position: [0, 0, 0] }));
  const image = await testScene.updateAndCapture(crowd);
  expect([isBlue, isRed, isGreen].map((predicate) => countPixels(image, predicate) > 20)).toEqual([true, false, false]);
});
