import * as THREE from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { describe, expect, test } from 'vitest';
import { LIMITS } from '../../src/utils/limits.ts';
import { bindRig } from '../../src/wardrobe/bind-rig.ts';
import {
  computeMaxDifference,
  computeMaxSkinningError,
  getBakedPositions,
  getReferencePositionsAtTime,
} from '../support/skinning.js';
import { restorePipeline, stubPipeline } from '../support/stub-pipeline.js';
import { bakeMinimal, createSmallCharacter, getNames } from '../support/wardrobe.js';

stubPipeline();

const quad = new THREE.PlaneGeometry();
const material = new THREE.MeshBasicMaterial();
const createMesh = (name = '') => Object.assign(new THREE.Mesh(quad, material), { name });
/** Names `object` as GLTFLoader names a node. */
const setGltfName = (object, name) =>
  Object.assign(object, { name: THREE.PropertyBinding.sanitizeNodeName(name), userData: { name } });
const createGarmentSource = (...parts) => ({ scene: createSmallCharacter({ parts }).scene, animations: [] });

describe('parts', () => {
  test('are mesh nodes with all their primitives, in a clone too', async () => {
    const scene = new THREE.Group().add(
      setGltfName(new THREE.Group(), 'Left boot').add(
        createMesh('Cube'),
        createMesh('Cube_1'),
        setGltfName(createMesh(), 'Spur'),
      ),
      setGltfName(new THREE.Object3D(), 'Hat').add(
        createMesh('mesh_0'),
        new THREE.Group().add(createMesh('mesh_1'), createMesh('mesh_1_1')),
      ),
      setGltfName(createMesh(), 'Hat_1'),
    );
    const wardrobe = await bakeMinimal({ scene: scene.clone() }, { hides: { 'Left boot': ['Spur'] } });
    expect(getNames(wardrobe.parts)).toEqual(['Left_boot', 'Spur', 'Hat', 'Hat_2', 'Hat_1']);
    expect(wardrobe.data.sourceParts.map((part) => part.primitives.length)).toEqual([2, 1, 1, 2, 1]);
    expect(wardrobe.parts[0].hides).toEqual(['Spur']);
  });

  test('in a manually created group stay separate, with unique names', async () => {
    const scene = new THREE.Group().add(
      new THREE.Group().add(createMesh('Sock'), createMesh('Sock_1'), createMesh('Sock')),
      createMesh(),
    );
    expect(getNames((await bakeMinimal(scene)).parts)).toEqual(['Sock', 'Sock_1', 'Sock_2', 'part']);
  });

  test('that are invisible are included, with visible: false', async () => {
    const source = createSmallCharacter();
    source.scene.getObjectByName('Coat').visible = false;
    expect((await bakeMinimal(source)).parts.map((part) => part.visible)).toEqual([true, false]);
  });
});

test('a group with animations, as FBXLoader returns, is a source', async () => {
  restorePipeline();
  const { scene, animations } = createSmallCharacter();
  const wardrobe = await bakeMinimal(Object.assign(scene, { animations }));
  expect(getNames(wardrobe.clips)).toEqual(['idle', 'walk', 'wave']);
  expect(wardrobe.shapes).toEqual(['heavy', 'smile']);
  expect(wardrobe.bones).toEqual(expect.arrayContaining(['Armature', 'Hips', 'RightHand']));
  expect(wardrobe.height).toBeCloseTo(1.8, 5);
  expect(wardrobe.levels[0]).toEqual({ pixels: Infinity, triangles: getBakedPositions(wardrobe.data).length / 9 });
});

describe('separate files', () => {
  const singleFile = createSmallCharacter();

  test('match a single file, in any order', async () => {
    const wardrobe = await bakeMinimal([
      { animations: createSmallCharacter().animations },
      createGarmentSource('body'),
      createGarmentSource('Coat'),
    ]);
    expect(computeMaxSkinningError(wardrobe, singleFile, [0.3])).toBeLessThan(0.02);
    expect(wardrobe.data.rig.jointNodes).toHaveLength(13);
  });

  test('may contain a prop on a bone', async () => {
    const [prop, expected] = [createGarmentSource(), createSmallCharacter()];
    for (const { scene } of [prop, expected])
      scene.getObjectByName('RightFoot').add(createMesh('Skate').translateY(0.1));
    const { data } = await bakeMinimal([createSmallCharacter(), prop]);
    const skate = getBakedPositions(data, data.clips[1], 0.3).slice(-18);
    expect(
      computeMaxDifference(
        getReferencePositionsAtTime(expected.scene, expected.animations[1], 0.3).slice(0, 18),
        skate,
        1.8,
      ),
    ).toBeLessThan(0.02);
  });

  test.each([0.01, 1])('may be in other units, under an armature scaled by %f', async (scale) => {
    const coat = createGarmentSource('Coat');
    const skinned = coat.scene.getObjectByName('Coat');
    skinned.geometry.scale(100, 100, 100);
    for (const bone of skinned.skeleton.bones) bone.position.multiplyScalar(100);
    coat.scene.updateMatrixWorld();
    skinned.skeleton.calculateInverses();
    coat.scene.getObjectByName('Armature').scale.setScalar(scale);
    expect(
      computeMaxSkinningError(await bakeMinimal([createSmallCharacter({ parts: ['body'] }), coat]), singleFile, [0.3]),
    ).toBeLessThan(0.02);
  });

  test('may have other bone axes', async () => {
    const coat = createGarmentSource('Coat');
    const { skeleton } = coat.scene.getObjectByName('Coat');
    const roll = new THREE.Quaternion().setFromEuler(new THREE.Euler(0, 1, 2));
    skeleton.bones[0].quaternion.copy(roll);
    for (const bone of skeleton.bones.slice(1)) bone.position.applyQuaternion(roll.clone().invert());
    coat.scene.updateMatrixWorld();
    skeleton.calculateInverses();
    expect(
      computeMaxSkinningError(await bakeMinimal([createSmallCharacter({ parts: ['body'] }), coat]), singleFile, [0.3]),
    ).toBeLessThan(0.02);
  });

  test('may contain clips for the same skeleton under other names', async () => {
    const { scene, animations } = createSmallCharacter({ morphs: false });
    const bones = [];
    scene.traverse((object) => object.isBone && bones.push(object));
    // As exporters do, key every bone's position.
    const walk = animations[1].clone();
    const positionTracks = bones.map(
      ({ name, position }) =>
        walk.tracks.find((track) => track.name === `${name}.position`) ??
        new THREE.VectorKeyframeTrack(`${name}.position`, [0], [...position]),
    );
    walk.tracks = [...new Set([...positionTracks, ...walk.tracks])];
    for (const track of walk.tracks) track.name = `DEF-${track.name}`;
    const wardrobe = await bakeMinimal([{ scene }, { animations: [walk] }]);
    expect(computeMaxSkinningError(wardrobe, { scene, animations: [animations[1]] }, [0.3])).toBeLessThan(0.02);

    for (const track of positionTracks) track.values.reverse();
    await expect(bakeMinimal([{ scene }, { animations: [walk] }])).rejects.toThrow(/another skeleton.*"DEF-Hips"/);
  });
});

describe('add', () => {
  test('preserves indices, and matches a single bake', async () => {
    const wardrobe = await bakeMinimal(createSmallCharacter({ parts: ['body'] }));
    const previousData = wardrobe.data;
    const addPromise = Promise.all([
      wardrobe.add(createGarmentSource('Coat')),
      wardrobe.add(createGarmentSource('Hat'), { hides: { Hat: ['Coat'] } }),
    ]);
    expect(wardrobe.data).toBe(previousData);
    await addPromise;
    expect(getNames(wardrobe.parts)).toEqual(['body', 'Coat', 'Hat']);
    expect(wardrobe.parts[2].hides).toEqual(['Coat']);
    expect(previousData.sourceParts).toHaveLength(1);
    expect(
      computeMaxSkinningError(wardrobe, createSmallCharacter({ parts: ['body', 'Coat', 'Hat'] }), [0.3]),
    ).toBeLessThan(0.02);
  });

  test('bakes no mesh for clips alone', async () => {
    const { scene, animations } = createSmallCharacter();
    const wardrobe = await bakeMinimal({ scene, animations: [] });
    const { atlas } = wardrobe.data;
    await wardrobe.add({ animations });
    expect(wardrobe.data.atlas).toBe(atlas);
    expect(computeMaxSkinningError(wardrobe, { scene, animations }, [0.3])).toBeLessThan(0.02);
  });

  test('a clip with root motion needs no bake', async () => {
    const wardrobe = await bakeMinimal(createSmallCharacter());
    const { atlas } = wardrobe.data;
    const track = new THREE.VectorKeyframeTrack('Hips.position', [0, 1], [0, 1, 0, 0, 1, 5]);
    await wardrobe.add({ animations: [new THREE.AnimationClip('dash', 1, [track])] });
    expect(wardrobe.data.atlas).toBe(atlas);
  });

  test("rejects a garment on another skeleton with the missing bones' names, and changes nothing", async () => {
    const wardrobe = await bakeMinimal(createSmallCharacter({ parts: ['body'] }));
    const { data, parts } = wardrobe;
    const coat = createGarmentSource('Coat');
    coat.scene.getObjectByName('LeftArm').name = 'LeftWing';
    coat.scene.getObjectByName('RightArm').name = 'RightWing';
    await expect(wardrobe.add(coat)).rejects.toThrow(/"Coat" is bound to another skeleton.*"LeftWing", "RightWing"/);
    expect(wardrobe.data).toBe(data);
    expect(wardrobe.parts).toBe(parts);
    await wardrobe.add(createGarmentSource('Coat'));
    expect(getNames(wardrobe.parts)).toEqual(['body', 'Coat']);
  });

  test('rejects when the wardrobe is disposed', async () => {
    const wardrobe = await bakeMinimal(createSmallCharacter({ parts: ['body'] }));
    const addPromise = wardrobe.add(createGarmentSource('Coat'));
    await Promise.resolve();
    wardrobe.dispose();
    await expect(addPromise).rejects.toThrow('disposed');
    expect(() => wardrobe.data).toThrow('disposed');
  });
});

test('bindRig matches a clone to the rig, including unnamed bones', async () => {
  const source = createSmallCharacter();
  source.scene.getObjectByName('LeftHand').name = '';
  const { data } = await bakeMinimal(source);
  const copy = clone(source.scene);
  const { nodes, morphWeights } = bindRig(data, copy);
  expect(new Set([...data.rig.jointNodes].map((node) => nodes[node]))).toEqual(
    new Set(copy.getObjectByName('body').skeleton.bones),
  );
  expect(morphWeights[1]).toBe(copy.getObjectByName('Coat').morphTargetInfluences);
  copy.getObjectByName('Head').removeFromParent();
  expect(() => bindRig(data, copy)).toThrow('"Head"');
});

describe('rejects', () => {
  const createOverLimit = (limit, createItem) => Array.from({ length: limit + 1 }, createItem);
  const createInvalidSource = (change) => {
    const source = createSmallCharacter();
    change(source.scene.getObjectByName('Coat').geometry, source);
    return source;
  };
  const createOversizedMesh = () => {
    const geometry = quad.clone().setIndex(new THREE.BufferAttribute(new Uint8Array(LIMITS.triangles * 3 + 3), 1));
    return new THREE.Mesh(geometry, material);
  };
  test.each([
    ['no source', () => undefined, 'source must be'],
    ['a URL', () => 'people.glb', 'source must be'],
    ['a file with no mesh', () => ({ scene: new THREE.Group(), animations: [] }), 'no mesh'],
    ['clips alone', () => ({ animations: createSmallCharacter().animations }), 'no mesh'],
    [
      'a NaN vertex',
      () => createInvalidSource((geometry) => geometry.attributes.position.setX(3, NaN)),
      '"Coat" has a vertex',
    ],
    [
      'an out-of-range index',
      () => createInvalidSource((geometry) => geometry.index.setX(3, 60000)),
      '"Coat" has an index of 60000',
    ],
    [
      'an out-of-range skinIndex',
      () => createInvalidSource((geometry) => geometry.attributes.skinIndex.array.fill(99)),
      '"Coat" has a skinIndex of 99',
    ],
    [
      'a NaN keyframe',
      () => createInvalidSource((_, { animations }) => animations[1].tracks[0].values.fill(NaN, 6, 7)),
      'clip "walk"',
    ],
    [
      'an excessive clip duration',
      () => createInvalidSource((_, { animations }) => Object.assign(animations[0], { duration: 1e9 })),
      /boneSeconds.*clip "idle"/,
    ],
    [
      'too many parts',
      () => new THREE.Group().add(...createOverLimit(LIMITS.parts, () => createMesh())),
      `${LIMITS.parts} parts`,
    ],
    [
      'too many bones',
      () => createMesh().add(...createOverLimit(LIMITS.bones, () => new THREE.Bone())),
      `${LIMITS.bones} bones`,
    ],
    [
      'too many clips',
      () => ({
        scene: createMesh(),
        animations: createOverLimit(LIMITS.clips, () => new THREE.AnimationClip('', 1, [])),
      }),
      `${LIMITS.clips} clips`,
    ],
    ['too many triangles', createOversizedMesh, `${LIMITS.triangles} triangles`],
  ])('%s', (_, createSource, message) => expect(bakeMinimal(createSource())).rejects.toThrow(message));
});
