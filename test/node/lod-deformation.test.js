import * as THREE from 'three';
import { bakeWardrobe } from 'three-parka';
import { describe, expect, test } from 'vitest';
import { getLodMorphs } from '../../src/bake/morphs.ts';
import { createCrowdAsset } from '../../src/crowd/asset.ts';
import { compactMorphWeights, MORPH_SLOT_MASK } from '../../src/crowd/outfit/morph-layout.ts';
import { createTextureBuffer } from '../../src/crowd/texture-buffer.ts';
import { createGeometryBuffer, getVertexStride } from '../../src/render/crowd/geometry-buffer.ts';
import { getShaderVariant } from '../../src/render/crowd/shader-variant.ts';
import {
  createFlipBook,
  createFourJointCone,
  createHornedShape,
  createHorseShape,
} from '../support/deforming-sources.js';
import { createHeadlessCrowd, ORIGIN } from '../support/headless-crowd.js';
import { createProp, createStaticSource } from '../support/props.js';
import { createRandom } from '../support/random.js';
import { bakeMinimal, createSmallCharacter } from '../support/wardrobe.js';

const findLodIndex = ({ lods }, screenHeight) => lods.findIndex((lod) => lod.screenHeight === screenHeight);
const getMergedVariant = (asset, screenHeight) =>
  getShaderVariant(asset, { submesh: null, lod: findLodIndex(asset.data, screenHeight) });

/** Returns the triangles of the first primitive at `lod`, with `target` at weight 1. */
function getMorphedTriangles({ lods, sourceParts }, lod, target) {
  const [[mesh]] = lods[lod].meshes;
  const { deltaIndices, targets } = getLodMorphs(mesh, sourceParts[0].primitives[0]);
  const points = Array.from(mesh.indices, (vertex) =>
    new THREE.Vector3()
      .fromArray(mesh.positions, vertex * 3)
      .add(new THREE.Vector3().fromArray(targets[target].positions, deltaIndices[vertex] * 3)),
  );
  const triangles = Array.from({ length: points.length / 3 }, (_, t) => new THREE.Triangle(...points.slice(t * 3)));
  return triangles.filter((triangle) => triangle.getArea() > 0);
}

/** Returns the largest distance from a centroid of `from` to `to`. */
function computeMaxDistance(from, to) {
  const closest = new THREE.Vector3();
  const getDistance = (point) => Math.min(...to.map((t) => t.closestPointToPoint(point, closest).distanceTo(point)));
  return Math.max(...from.map((triangle) => getDistance(triangle.getMidpoint(new THREE.Vector3()))));
}

const horseSource = createFlipBook(createHorseShape);
// Without occlusion culling, so that the LODs keep the surfaces inside the torso too.
const BAKE_OPTIONS = { disable: ['cover'] };
const horse = await bakeWardrobe(horseSource, BAKE_OPTIONS);

describe('morph animation', () => {
  test.for([
    ['legs that coincide in the base shape', () => horse, 4],
    [
      'a horn that is a point in the base shape',
      () => bakeWardrobe(createFlipBook(createHornedShape), BAKE_OPTIONS),
      7,
    ],
  ])('each LOD of %s is within 2.5 pixels of the source in a target', async ([, getWardrobe, target]) => {
    const { data } = await getWardrobe();
    const expected = getMorphedTriangles(data, 0, target);
    for (const screenHeight of [400, 100, 32, 17]) {
      const actual = getMorphedTriangles(data, findLodIndex(data, screenHeight), target);
      const distance = Math.max(computeMaxDistance(actual, expected), computeMaxDistance(expected, actual));
      expect.soft((distance / data.height) * screenHeight, `${screenHeight} px`).toBeLessThan(2.5);
    }
  });

  test('a ray hits a leg of a merged LOD where the clip has moved it', () => {
    const { crowd, camera, runFrames } = createHeadlessCrowd(horse);
    camera.position.z = 20;
    crowd.spawn({ position: ORIGIN, clip: 'loop', time: 4 / 15 });
    runFrames(1, 0);
    const castRay = (y, z) =>
      new THREE.Raycaster(new THREE.Vector3(5, y, z), new THREE.Vector3(-1, 0, 0)).intersectObject(crowd.object);
    const angle = 0.9 * Math.sin((2 * Math.PI * 4) / 15) * (0.6 + 0.4 * 0.8);
    expect(castRay(1 - 0.8 * Math.cos(angle), 0.45 + 0.8 * Math.sin(angle))).toMatchObject([{ part: 'creature' }]);
    expect(castRay(0.2, 0.45)).toEqual([]);
  });

  test('fitted deltas survive a bake file', async () => {
    const loaded = await bakeWardrobe(horseSource, { ...BAKE_OPTIONS, baked: await horse.saveBake() });
    const getMorphs = ({ data }) => data.lods.at(-2).meshes[0][0].morphs;
    expect(loaded.origin).toBe('file');
    expect(getMorphs(loaded).targets).toHaveLength(15);
    expect(getMorphs(loaded)).toEqual(getMorphs(horse));
  });

  test('the size of a merged vertex does not depend on the number of targets', () => {
    const asset = createCrowdAsset(horse.data);
    const vertexTexelCount = asset.mergedQuadCount * 4 * getVertexStride(asset);
    expect(getVertexStride(asset)).toBe(2);
    // Fewer deltas than one for each merged vertex, because coincident vertices share theirs.
    const texelsPerTarget = (createGeometryBuffer(asset).buffer.texelCount - vertexTexelCount) / 16;
    const perPartVertexCount = horse.data.lods[0].meshes[0][0].sourceVertices.length * 2;
    expect(texelsPerTarget).toBeLessThan(perPartVertexCount + asset.mergedQuadCount * 4 * 0.9);
  });

  test("a pose lists each part's active targets in order", () => {
    const random = createRandom(5);
    const groupsByPart = [[{ poseTexel: 3 }], [], Array.from({ length: 255 }, (_, i) => ({ poseTexel: 4 + i }))];
    for (const density of [0, 0.01, 0.5, 1]) {
      const buffer = createTextureBuffer('poses');
      const weights = Float32Array.from({ length: 1024 }, () => (random() < density ? random() * 6 - 3 : 0));
      buffer.floats.set(weights, 16);
      compactMorphWeights(buffer, 1, { groupsByPart });
      for (const [start, end] of [
        [0, 4],
        [4, 1024],
      ]) {
        const expected = [...weights.subarray(start, end).entries()].filter(([, weight]) => weight !== 0);
        const entries = buffer.words.slice(16 + start, 16 + end);
        const actualWeights = new Float32Array(entries.map((entry) => entry & ~MORPH_SLOT_MASK).buffer);
        expect(entries.findLastIndex(Boolean) + 1).toBe(expected.length);
        for (const [i, [slot, weight]] of expected.entries()) {
          expect(entries[i] & MORPH_SLOT_MASK).toBe(slot);
          expect(actualWeights[i]).toBeCloseTo(weight, 3);
        }
      }
    }
  });

  /** A cube 1 unit tall, with a target that moves it by each of `distances`. A clip animates the first. */
  async function createCubeAsset(distances) {
    const geometry = new THREE.BoxGeometry();
    geometry.morphAttributes.position = distances.map((x) => geometry.clone().translate(x, 0, 0).attributes.position);
    const source = createStaticSource(createProp('cube', geometry));
    const track = new THREE.NumberKeyframeTrack('cube.morphTargetInfluences[0]', [0, 1], [0, 1]);
    const animations = [new THREE.AnimationClip('blink', 1, [track])];
    return createCrowdAsset((await bakeMinimal({ ...source, animations })).data);
  }

  test('a track plays down to the LOD where it moves a vertex by less than a pixel', async () => {
    const asset = await createCubeAsset([0.015]);
    const isPlayed = (screenHeight) => getMergedVariant(asset, screenHeight).hasIndirectMorphs;
    expect([160, 64, 45, 8].map(isPlayed)).toEqual([true, true, false, false]);
  });

  test('a track below a pixel costs nothing, and a shape that is above one is applied', async () => {
    const asset = await createCubeAsset([0.003, 0.008]);
    expect(getMergedVariant(asset, 160)).toMatchObject({ hasIndirectMorphs: false, inlineGroupCount: 1 });
    expect(getMergedVariant(asset, 64)).toMatchObject({ hasIndirectMorphs: false, inlineGroupCount: 0 });
  });
});

describe('joints per vertex', () => {
  test('a mesh that two joints would distort in one clip of many keeps four', async () => {
    const { scene, animations } = createFourJointCone();
    const track = new THREE.VectorKeyframeTrack('joint0.position', [0, 1], [0, 0, 0, 0, 0.001, 0]);
    for (let i = 0; i < 20; i++) animations.push(new THREE.AnimationClip(`idle${i}`, 1, [track]));
    const asset = createCrowdAsset((await bakeWardrobe({ scene, animations })).data);
    for (const screenHeight of [160, 32])
      expect(getMergedVariant(asset, screenHeight)).toMatchObject({ hasExtendedSkin: true, isTwoBone: false });
  });

  test('a small part keeps four while its error is visible', async () => {
    const source = createFourJointCone();
    source.scene.getObjectByName('cone').geometry.scale(0.1, 0.1, 0.1);
    source.scene.add(createProp('pole', new THREE.BoxGeometry(0.1, 1.7, 0.1).translate(0.5, 0.85, 0)));
    const asset = createCrowdAsset((await bakeWardrobe(source)).data);
    expect([160, 8].map((screenHeight) => getMergedVariant(asset, screenHeight).hasExtendedSkin)).toEqual([
      true,
      false,
    ]);
  });

  test('a humanoid keeps two, and its vertices have no extension texel', async () => {
    const asset = createCrowdAsset((await bakeWardrobe(createSmallCharacter({ morphs: false }))).data);
    expect(asset.hasFourJoints).not.toContain(true);
    expect(getVertexStride(asset)).toBe(1);
    expect(getMergedVariant(asset, 32).isTwoBone).toBe(true);
  });
});
