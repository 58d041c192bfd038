import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { expect, test } from 'vitest';
import { expectFidelity } from '../support/fidelity.js';
import { computePixelError } from '../support/pixels.js';
import { createReferenceCharacter, createTestScene } from '../support/test-scene.js';
import { createProceduralTexture, createStrandTexture, createWaveNormalMap } from '../support/textures.js';

const createStandard = (parameters) => new THREE.MeshStandardMaterial({ roughness: 0.8, ...parameters });

/** Returns a source 1.8 units tall: a stack of open cones, one for each material. */
function createCones(materials, heightSegmentCount = 2) {
  const height = 1.8 / materials.length;
  const meshes = materials.map((material, i) => {
    const geometry = new THREE.CylinderGeometry(0.25, 0.35, height, 16, heightSegmentCount, true);
    return Object.assign(new THREE.Mesh(geometry.translate(0, (i + 0.5) * height, 0), material), { name: `cone${i}` });
  });
  return { scene: new THREE.Group().add(...meshes), animations: [] };
}

const createHalves = (lower, upper, parameters) =>
  createProceduralTexture((_, v) => (v < 0.5 ? lower : upper), parameters);

test('each part keeps its own shading and the maps that only it has', async () => {
  const sheenColorMap = createHalves([1, 0, 0.5], [0, 0, 0]);
  const source = createCones([
    createStandard({ color: 0x302018 }),
    createStandard({ color: new THREE.Color(3, 0.2, 0.1), metalness: 0.5 }),
    new THREE.MeshPhysicalMaterial({
      color: 0x100010,
      sheen: 1,
      sheenColor: 0xffffff,
      sheenRoughness: 0.6,
      sheenColorMap,
    }),
    createStandard({ color: 0x808080, lightMap: createHalves([0, 1, 0], [0, 0, 1]), lightMapIntensity: 4 }),
  ]);
  await expectFidelity(source, [{}], { screenHeights: [100] });
});

test('each map is read by its own UV set and transform, at every LOD', async () => {
  const emissiveMap = createHalves([0, 0, 0], [0, 0.5, 1], { channel: 2 });
  emissiveMap.offset.y = 0.2;
  const aoMap = createHalves([1], [0], { channel: 1 });
  const map = createHalves([0.6, 0.3, 0.1], [0.1, 0.6, 0.1], { channel: 3 });
  const source = createCones([createStandard({ map, aoMap, emissiveMap, emissive: 0xffffff })], 24);
  const [mesh] = source.scene.children;
  // Without an index, `uv1` can have a seam where the other sets have none.
  mesh.geometry = mesh.geometry.toNonIndexed();
  const { position } = mesh.geometry.attributes;
  const setUvs = (name, getV) => {
    const uvs = Float32Array.from({ length: position.count * 2 }, (_, i) => (i % 2 ? getV(i >> 1) : 0.5));
    mesh.geometry.setAttribute(name, new THREE.BufferAttribute(uvs, 2));
  };
  const getCentroidY = (first) => (position.getY(first) + position.getY(first + 1) + position.getY(first + 2)) / 3;
  setUvs('uv1', (vertex) => Number(getCentroidY(vertex - (vertex % 3)) > 1.2));
  setUvs('uv2', (vertex) => position.getX(vertex) + 0.5);
  setUvs('uv3', (vertex) => position.getY(vertex));
  await expectFidelity(source, [{}], { screenHeights: [300, 100] });
});

test('displacement and strong normal maps are not lost', async () => {
  const displacementMap = createProceduralTexture((_, v) => [Math.sin(v * Math.PI)]);
  const source = createCones(
    [
      createStandard({ color: 0xd02020, displacementMap, displacementScale: 0.2 }),
      createStandard({ normalMap: createWaveNormalMap(3, 1.2) }),
    ],
    8,
  );
  const testScene = await createTestScene();
  const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false }));
  crowd.spawn({ position: [0, 0, 0] });
  const actual = await testScene.updateAndCapture(crowd);
  expect(computePixelError(actual, await testScene.captureReference(crowd, source.scene))).toBeLessThan(2.5);
});

test.for([true, false])(
  'sparse strands keep their coverage, and that of their shadow (MSAA: %s)',
  async (antialias) => {
    const source = createCones([
      createStandard({ map: createStrandTexture(0.25), alphaTest: 0.5, side: THREE.DoubleSide }),
    ]);
    const testScene = await createTestScene({ size: 128, antialias });
    const { renderer, scene, sun } = testScene;
    const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false }));
    crowd.spawn({ position: [0, 0, 0] });
    const wall = new THREE.Mesh(
      new THREE.PlaneGeometry(9, 9).translate(0, 1, -1),
      new THREE.MeshLambertMaterial({ color: 0xffffff }),
    );
    scene.add(Object.assign(wall, { receiveShadow: true }));
    scene.getObjectByProperty('isAmbientLight', true).intensity = 0;
    renderer.shadowMap.enabled = sun.castShadow = true;
    sun.position.set(4, 0, 4);
    testScene.frameCharacter(60, { azimuth: 0, polar: Math.PI / 2 });
    const { data } = await testScene.updateAndCapture(crowd);

    /** Returns the mean linear red of 6 columns from `left`. */
    function getBrightness(left) {
      let sum = 0;
      for (let i = 0; i < 6 * 30; i++)
        sum += (data[((50 + Math.floor(i / 6)) * 128 + left + (i % 6)) * 4] / 255) ** 2.2;
      return sum / (6 * 30);
    }
    // Light passes two layers of strands, so 0.56 of it is left. Blending in sRGB leaves less.
    const [throughStrands, inShadow] = [61, 34].map((left) => getBrightness(left) / getBrightness(100));
    expect(throughStrands).toSatisfy((ratio) => ratio > 0.25 && ratio < 0.7);
    expect(inShadow).toSatisfy((ratio) => ratio > 0.45 && ratio < 0.7);
  },
);

test('a transparent character shows the ones behind it, at any pair of LODs', async () => {
  const createGlass = (color) => createStandard({ color, transparent: true, opacity: 0.5 });
  const source = createCones([createGlass(0xff0000), createGlass(0x0000ff)]);
  const testScene = await createTestScene({ size: 256 });
  const crowd = testScene.createCrowd(await bakeWardrobe(source, { cache: false }));
  const references = new THREE.Group();
  // Nearest first, and offset so that each part covers the other part of the next character.
  for (const position of [
    [0, 0, 0],
    [0.1, 0.6, -0.8],
    [-0.1, -0.6, -3],
    [0, 0, -4],
  ]) {
    crowd.spawn({ position });
    references.add(
      createReferenceCharacter(source).root.translateX(position[0]).translateY(position[1]).translateZ(position[2]),
    );
  }
  testScene.frameCharacter(300, { azimuth: 0, polar: Math.PI / 2 });
  const actual = await testScene.updateAndCapture(crowd);
  expect(computePixelError(actual, await testScene.captureReference(crowd, references))).toBeLessThan(1.5);
});
