import * as THREE from 'three';
import { describe, expect, test } from 'vitest';
import { createShading, UNMERGED } from '../../src/crowd/batching/shading-groups.ts';
import { ADDRESS_MASK } from '../../src/crowd/texture-buffer.ts';
import { createHeadlessCrowd } from '../support/headless-crowd.js';
import { createRandom } from '../support/random.js';
import { createProceduralTexture, createStrandTexture, createWaveNormalMap } from '../support/textures.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const LODS = [Infinity, 160, 64, 24, 8].map((screenHeight) => ({ screenHeight, merged: screenHeight < Infinity }));

/** Returns the shading of a character 1 unit tall that has a square of `size` units for each material. */
function createSquareShading(materials, size = 1) {
  const geometry = new THREE.PlaneGeometry(size, size);
  const square = { positions: geometry.attributes.position.array, indices: geometry.index.array };
  return createShading({
    materials,
    sourceParts: materials.map((_, materialIndex) => ({ primitives: [{ ...square, materialIndex }] })),
    geometries: materials.map(() => [geometry]),
    renderOrders: materials.map(() => [0]),
    height: 1,
    lods: LODS,
  });
}

const countGroups = (...materials) => createSquareShading(materials).groups.length;
const createPhysical = (parameters) => new THREE.MeshPhysicalMaterial(parameters);
const createGray = () => createProceduralTexture(() => [0.5, 0.5, 0.5], { size: 1 });

describe('shading groups', () => {
  const sheen = { sheen: 1, sheenColor: 0xffffff };
  const envMap = createGray();

  test.for([
    [THREE.MeshPhysicalMaterial, { sheenColor: 0xffffff }, { sheen: 1 }],
    [THREE.MeshPhysicalMaterial, sheen, { sheenColor: 0xff0000 }],
    [THREE.MeshPhysicalMaterial, sheen, { sheenRoughness: 0.3 }],
    [THREE.MeshPhysicalMaterial, sheen, { sheenColorMap: createGray() }],
    [THREE.MeshPhysicalMaterial, {}, { clearcoat: 1 }],
    [THREE.MeshPhysicalMaterial, { clearcoat: 1 }, { clearcoatRoughness: 0.5 }],
    [THREE.MeshPhysicalMaterial, {}, { iridescence: 1 }],
    [THREE.MeshPhysicalMaterial, { iridescence: 1 }, { iridescenceIOR: 2 }],
    [THREE.MeshPhysicalMaterial, {}, { ior: 2.3 }],
    [THREE.MeshPhysicalMaterial, {}, { specularIntensity: 0 }],
    [THREE.MeshPhysicalMaterial, {}, { specularColor: 0xff0000 }],
    [THREE.MeshPhysicalMaterial, {}, { transmission: 0.01 }],
    [THREE.MeshPhysicalMaterial, { transmission: 1 }, { thickness: 1 }],
    [THREE.MeshStandardMaterial, { envMap }, { envMapIntensity: 2 }],
    [THREE.MeshStandardMaterial, { lightMap: envMap }, { lightMapIntensity: 2 }],
    [THREE.MeshStandardMaterial, {}, { defines: { STANDARD: '', CUSTOM: '' } }],
    [THREE.MeshPhongMaterial, {}, { specular: 0xff8000 }],
    [THREE.MeshPhongMaterial, { specular: 0x808080 }, { shininess: 200 }],
    [THREE.MeshLambertMaterial, { envMap }, { reflectivity: 0.5 }],
    [THREE.MeshMatcapMaterial, { matcap: envMap }, { matcap: createGray() }],
    ...[
      { depthWrite: false },
      { depthTest: false },
      { colorWrite: false },
      { polygonOffset: true },
      { premultipliedAlpha: true },
      { blendDst: THREE.OneFactor },
      { stencilWrite: true },
      { shadowSide: THREE.DoubleSide },
    ].map((change) => [THREE.MeshBasicMaterial, {}, change]),
  ])('a visible difference splits a group: case %#', ([Material, parameters, change]) => {
    const createMaterial = (...values) => new Material(Object.assign({}, ...values));
    expect(countGroups(createMaterial(parameters), createMaterial(parameters))).toBe(1);
    expect(countGroups(createMaterial(parameters), createMaterial(parameters, change))).toBe(2);
  });

  test('a property that Parka does not know splits a group', () => {
    const createMaterial = (fuzz) => Object.assign(createPhysical(), { fuzz });
    expect(countGroups(createMaterial(1), createMaterial(1), createMaterial(2))).toBe(2);
  });

  test('materials share a group if they differ in what the atlas stores, or too little to see', () => {
    const materials = [
      new THREE.MeshStandardMaterial({ color: 0xff0000, roughness: 0.2, emissive: 0x00ff00, side: THREE.DoubleSide }),
      new THREE.MeshStandardMaterial({ map: createGray(), aoMap: createGray(), alphaTest: 0.3, envMapIntensity: 2 }),
      createPhysical({ ior: 1.45, normalMap: createWaveNormalMap(4, 0.2) }),
      createPhysical({ sheenColor: 0xff0000, clearcoatRoughness: 1, clearcoat: 0.02 }),
    ];
    expect(countGroups(...materials)).toBe(1);
  });

  test('the number of groups is bounded for any number of materials', () => {
    const random = createRandom(1);
    const createMaterials = (spread) =>
      Array.from({ length: 200 }, () => {
        const getValue = () => 0.5 + (random() - 0.5) * spread;
        const sheenColor = new THREE.Color(getValue(), getValue(), getValue());
        return createPhysical({ sheen: 1, sheenColor, clearcoat: getValue() });
      });
    expect(countGroups(...createMaterials(0.05))).toBe(1);
    expect(countGroups(...createMaterials(1))).toBeLessThanOrEqual(13);
  });

  test('only a sparse cut-out gets a blended pass', () => {
    const getPasses = (parameters, size) =>
      createSquareShading([createPhysical(parameters)], size).groups.map(({ pass }) => pass);
    const solidMap = createProceduralTexture((u) => [1, 1, 1, Number(u < 0.7)], { size: 256 });
    expect(getPasses({ map: createStrandTexture(0.25), alphaTest: 0.5 })).toEqual(['solid', 'coverage']);
    expect(getPasses({ opacity: 0.4, alphaHash: true })).toEqual(['solid', 'coverage']);
    expect(getPasses({ map: solidMap, alphaTest: 0.5 })).toEqual(['whole']);
    expect(getPasses({ map: createStrandTexture(0.25) })).toEqual(['whole']);
    expect(getPasses({ map: createStrandTexture(0.25), alphaTest: 0.5 }, 0.05)).toEqual(['whole']);
  });

  test('a cut-out whose texels cannot be read gets a blended pass', () => {
    const { groups } = createSquareShading([
      createPhysical({ map: new THREE.CompressedTexture([], 4, 4), alphaTest: 0.5 }),
    ]);
    expect(groups.map(({ pass }) => pass)).toEqual(['solid', 'coverage']);
  });

  test('a material is merged from the first LOD at which its relief is not visible', () => {
    const { surfaces, groupByMaterial } = createSquareShading([
      createPhysical({ normalMap: createWaveNormalMap(24, 0.2) }),
      createPhysical({ normalMap: createWaveNormalMap(24, 1) }),
      createPhysical({ displacementMap: new THREE.Texture(), displacementScale: 0.04 }),
      createPhysical({ anisotropy: 1, metalness: 1, roughness: 0.3 }),
    ]);
    expect(surfaces.map(({ firstFlatLod }) => LODS[firstFlatLod]?.screenHeight)).toEqual([160, 24, 8, undefined]);
    expect(groupByMaterial).toEqual([0, 0, 0, UNMERGED]);
  });
});

test('refreshMaterials regroups a material that has changed', async () => {
  const source = createSmallCharacter();
  const { crowd, runFrames, getCameraBatches } = createHeadlessCrowd(await bakeMinimal(source));
  crowd.spawn({ position: [0, 0, -20] });
  const getBlendFlags = () => {
    runFrames(1);
    return getCameraBatches().map(({ isBlended }) => isBlended);
  };
  expect(getBlendFlags()).toEqual([false]);
  source.scene.getObjectByName('Coat').material.transparent = true;
  crowd.refreshMaterials();
  expect(getBlendFlags()).toEqual([false, true]);
});

describe('blended draws', async () => {
  const material = (parameters) => new THREE.MeshStandardMaterial({ ...parameters, transparent: true, opacity: 0.5 });
  const wardrobe = await bakeMinimal(createSmallCharacter({ material }));

  /** Returns the batches in the order in which three draws them, and the depth of each instance in each. */
  function drawCharacters(depths) {
    const { crowd, camera, runFrames } = createHeadlessCrowd(wardrobe);
    for (const [i, depth] of depths.entries())
      crowd.spawn({ position: [0, 0, 3 - depth], scale: [i % 5 === 1 ? -1 : 1, 1, 1] });
    runFrames(1);
    const batches = crowd.object
      .getCameraMeshes(camera)
      .toSorted((a, b) => a.geometry.boundingSphere.center.z - b.geometry.boundingSphere.center.z)
      .map((mesh) => mesh.userData.batch);
    const getAddresses = ({ instances, instanceCount }) =>
      Array.from({ length: instanceCount }, (_, i) => instances[i * 2] & ADDRESS_MASK);
    // Instance data is written in the order of spawning.
    const addresses = [...new Set(batches.flatMap(getAddresses))].sort((a, b) => a - b);
    expect(addresses).toHaveLength(depths.length);
    const depthsByBatch = batches.map((batch) =>
      getAddresses(batch).map((address) => depths[addresses.indexOf(address)]),
    );
    return { batches, depthsByBatch };
  }
  const sortFarthestFirst = (depths) => depths.toSorted((a, b) => b - a);

  test('characters are drawn back to front across parts and LODs, each from the skin outward', () => {
    const { batches, depthsByBatch } = drawCharacters([3, 40, 4, 3.5, 12, 90, 41, 5, 13]);
    expect(depthsByBatch.flat()).toEqual(sortFarthestFirst(depthsByBatch.flat()));
    expect(batches.slice(-4).map(({ submesh }) => wardrobe.parts[submesh.part].name)).toEqual([
      ...wardrobe.order,
      ...wardrobe.order,
    ]);
  });

  test('a large crowd has a bounded number of draws, each of them sorted', () => {
    const random = createRandom(2);
    const { batches, depthsByBatch } = drawCharacters(
      Array.from({ length: 2000 }, () => 3 + Math.floor(random() * 2000) / 10),
    );
    expect(batches.length).toBeLessThan(100);
    for (const depths of depthsByBatch) expect(depths).toEqual(sortFarthestFirst(depths));
  });
});
