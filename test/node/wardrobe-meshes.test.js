import * as THREE from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { describe, expect, test } from 'vitest';
import {
  computeMaxDifference,
  computeMaxSkinningError,
  getBakedPositions,
  getReferencePositions,
  getReferencePositionsAtTime,
} from '../support/skinning.js';
import { restorePipeline, stubPipeline } from '../support/stub-pipeline.js';
import { bakeMinimal, createSmallCharacter, getNames } from '../support/wardrobe.js';

stubPipeline();

const setName = (object, name) => Object.assign(object, { name });
const createBox = (name, size = 0.1) =>
  setName(new THREE.Mesh(new THREE.BoxGeometry(size, 2 * size, size), new THREE.MeshBasicMaterial()), name);
const getValues = (attribute) =>
  Array.from({ length: attribute.count * attribute.itemSize }, (_, i) => attribute.array[i]);

/** Binds `mesh` to a new skeleton whose inverse bind matrices are mapped by `change`. */
function rebindMesh(mesh, change) {
  const { bones, boneInverses } = mesh.skeleton;
  mesh.bind(
    new THREE.Skeleton(
      bones,
      boneInverses.map((matrix, i) => change(matrix.clone(), bones[i])),
    ),
    mesh.bindMatrix,
  );
}

/** Each gives the test character a trait of real model files, and returns the joints that this should add. */
const TRAITS = {
  'no changes'() {},
  'quantized positions, dequantized by the inverse bind matrices'({ coat }) {
    const dequantization = new THREE.Matrix4().makeScale(2, 2, 2).setPosition(0, 1, 0);
    coat.geometry.applyMatrix4(dequantization.clone().invert()).morphAttributes = {};
    const integers = getValues(coat.geometry.attributes.position).map((value) => Math.round(value * 32767));
    coat.geometry.setAttribute('position', new THREE.Int16BufferAttribute(integers, 3, true));
    rebindMesh(coat, (inverse) => inverse.multiply(dequantization));
  },
  'another joint order'({ coat }) {
    const { bones, boneInverses } = coat.skeleton;
    coat.bind(new THREE.Skeleton(bones.toReversed(), boneInverses.toReversed()), coat.bindMatrix);
    const { array } = coat.geometry.attributes.skinIndex;
    array.set(array.map((joint) => bones.length - 1 - joint));
  },
  'a garment bound in another pose'({ coat }) {
    rebindMesh(coat, (inverse, bone) =>
      bone.name === 'LeftArm' ? inverse.premultiply(new THREE.Matrix4().makeRotationZ(0.5)) : inverse,
    );
    return { extraJointCount: 1 };
  },
  'an armature scaled by 100': ({ getNode }) => void getNode('Armature').scale.setScalar(100),
  'an armature scaled by 0.01': ({ getNode }) => void getNode('Armature').scale.setScalar(0.01),
  'a mirrored armature': ({ getNode }) => void getNode('Armature').scale.set(-1, 1, 1),
  'Z-up meshes with a bind matrix'({ body, coat }) {
    for (const mesh of [body, coat]) {
      mesh.geometry
        .rotateX(Math.PI / 2)
        .morphAttributes.position.map((morph) => morph.applyMatrix4(new THREE.Matrix4().makeRotationX(Math.PI / 2)));
      mesh.bind(mesh.skeleton, new THREE.Matrix4().makeRotationX(-Math.PI / 2));
    }
  },
  'a rest pose that is not the bind pose'({ getNode }) {
    getNode('LeftArm').rotation.z = 1;
    getNode('Hips').rotation.y = 0.4;
  },
  'a translated and rotated scene root'({ scene }) {
    scene.position.set(3, 1, -2);
    scene.rotation.y = 2;
  },
  'a skinned mesh whose node is translated': ({ coat }) => void coat.position.set(5, 0, 0),
  'a detached mesh'({ coat }) {
    coat.bindMode = THREE.DetachedBindMode;
    coat.position.set(0.5, 0, 0);
    coat.rotation.y = 1;
    return { extraJointCount: 6 };
  },
  'a node with matrixAutoUpdate off'({ getNode }) {
    getNode('Armature').matrixAutoUpdate = false;
    getNode('Armature').matrix.makeRotationY(1).setPosition(1, 0, 0);
  },
  'interleaved attributes'({ coat }) {
    const { position, normal } = coat.geometry.attributes;
    const rows = Array.from({ length: position.count }, (_, i) =>
      [normal, position].flatMap((attribute) => [attribute.getX(i), attribute.getY(i), attribute.getZ(i)]),
    );
    const buffer = new THREE.InterleavedBuffer(new Float32Array(rows.flat()), 6);
    coat.geometry.setAttribute('normal', new THREE.InterleavedBufferAttribute(buffer, 3, 0));
    coat.geometry.setAttribute('position', new THREE.InterleavedBufferAttribute(buffer, 3, 3));
  },
  'half floats'({ coat }) {
    const halfFloats = getValues(coat.geometry.attributes.position).map(THREE.DataUtils.toHalfFloat);
    coat.geometry.setAttribute('position', new THREE.Float16BufferAttribute(halfFloats, 3));
  },
  'no index, UV or normal'({ body }) {
    body.geometry = body.geometry.toNonIndexed().deleteAttribute('uv').deleteAttribute('normal');
  },
  'groups and a draw range'({ body }) {
    body.material = [body.material, body.material.clone()];
    for (const [index, start] of [0, 90, 300].entries())
      body.geometry.addGroup(start, index === 2 ? Infinity : 90, index % 2);
    body.geometry.setDrawRange(30, body.geometry.index.count - 60);
  },
  'non-zero rest morph weights'({ body, coat }) {
    body.morphTargetInfluences = [0.7, 0.4];
    coat.morphTargetInfluences = [0.7];
  },
  'absolute morph targets'({ body }) {
    const { attributes, morphAttributes } = body.geometry;
    for (const { array } of morphAttributes.position)
      array.set(array.map((value, i) => value + attributes.position.array[i]));
    body.geometry.morphTargetsRelative = false;
    body.morphTargetInfluences[0] = 0.5;
  },
  'props on bones, one of them mirrored'({ getNode }) {
    getNode('RightHand').add(createBox('Sword').translateY(-0.2).rotateX(1));
    getNode('LeftHand').add(createBox('Shield'));
    getNode('Shield').scale.set(-1, 2, 1);
    return { extraJointCount: 2 };
  },
  'a prop that is scaled to 0 until a clip shows it'({ getNode, animations }) {
    getNode('RightHand').add(createBox('Torch'));
    getNode('Torch').scale.setScalar(0);
    animations[2].tracks.push(new THREE.VectorKeyframeTrack('Torch.scale', [0, 1], [0, 0, 0, 1, 1, 1]));
    return { extraJointCount: 1 };
  },
  'unnamed bones, whose tracks use uuids'({ body, animations }) {
    for (const bone of body.skeleton.bones) {
      for (const track of animations.flatMap((clip) => clip.tracks))
        track.name = track.name.replace(`${bone.name}.`, `${bone.uuid}.`);
      bone.name = '';
    }
  },
  'nested duplicate bones, as FBXLoader creates'({ coat }) {
    const duplicates = coat.skeleton.bones.map((bone) =>
      bone.add(setName(new THREE.Bone(), bone.name)).children.at(-1),
    );
    coat.bind(new THREE.Skeleton(duplicates, coat.skeleton.boneInverses), coat.bindMatrix);
  },
};

function createCharacterWithTrait(trait) {
  const source = createSmallCharacter();
  const getNode = (name) => source.scene.getObjectByName(name);
  return { source, ...TRAITS[trait]({ ...source, getNode, body: getNode('body'), coat: getNode('Coat') }) };
}

describe('the rest pose and clips match three.js', () => {
  test.each(Object.keys(TRAITS))('with %s', async (trait) => {
    const { source, extraJointCount = 0 } = createCharacterWithTrait(trait);
    const wardrobe = await bakeMinimal(source);
    expect(computeMaxSkinningError(wardrobe, source, [0, 0.3])).toBeLessThan(0.02);
    expect(wardrobe.data.rig.jointNodes).toHaveLength(13 + extraJointCount);
  });
});

test.each([
  'quantized positions, dequantized by the inverse bind matrices',
  'an armature scaled by 100',
  'Z-up meshes with a bind matrix',
  'a mirrored armature',
  'props on bones, one of them mirrored',
  'no index, UV or normal',
])('model space equals world space, and normals face outward, with %s', async (trait) => {
  const { data } = await bakeMinimal(createCharacterWithTrait(trait).source);
  const primitives = data.sourceParts.flatMap((part) => part.primitives);
  const bindPositions = primitives.flatMap(({ indices, positions }) =>
    [...indices].flatMap((i) => [...positions.subarray(i * 3, i * 3 + 3)]),
  );
  expect(computeMaxDifference(bindPositions, getBakedPositions(data), data.height)).toBeLessThan(0.02);
  for (const { indices, positions, normals } of primitives) {
    const readVector = (array, offset) => new THREE.Vector3().fromArray(array, indices[offset] * 3);
    for (let offset = 0; offset < indices.length; offset += 3) {
      const face = THREE.Triangle.getNormal(
        ...[0, 1, 2].map((i) => readVector(positions, offset + i)),
        new THREE.Vector3(),
      );
      expect(readVector(normals, offset).length()).toBeCloseTo(1, 4);
      expect(face.dot(readVector(normals, offset))).toBeGreaterThan(0);
    }
  }
});

test.each([
  'an armature scaled by 0.01',
  'a mirrored armature',
  'a detached mesh',
  'no index, UV or normal',
  'a prop that is scaled to 0 until a clip shows it',
])('the LODs are finite and simplified with %s', async (trait) => {
  restorePipeline();
  const { data, levels } = await bakeMinimal(createCharacterWithTrait(trait).source);
  expect(levels.at(-1).triangles).toBeLessThan(levels[0].triangles / 2);
  for (const mesh of data.lods.flatMap((lod) => lod.meshes.flat()))
    expect(mesh.positions.every(Number.isFinite)).toBe(true);
});

test('skin weights are sorted, and normalized as GLTFLoader does', async () => {
  const source = createSmallCharacter();
  const body = source.scene.getObjectByName('body');
  const bytes = getValues(body.geometry.attributes.skinWeight).map((weight) => Math.round(weight * 200));
  body.geometry.setAttribute('skinWeight', new THREE.Uint8BufferAttribute(bytes, 4, true));
  const wardrobe = await bakeMinimal(source);
  body.geometry.setAttribute('skinWeight', new THREE.Float32BufferAttribute(bytes, 4));
  body.normalizeSkinWeights();
  expect(computeMaxSkinningError(wardrobe, source, [0.3])).toBeLessThan(0.02);
  const { weights } = wardrobe.data.sourceParts[0].primitives[0];
  expect(weights.every((weight, i) => i % 4 === 0 || weight <= weights[i - 1])).toBe(true);
});

test('a character without a skin is animated by its nodes', async () => {
  const scene = new THREE.Group().add(createBox('torso', 0.3).translateY(0.7).add(createBox('arm').translateX(0.3)));
  const animations = [
    new THREE.AnimationClip('turn', 1, [new THREE.NumberKeyframeTrack('torso.rotation[y]', [0, 1], [0, 2])]),
  ];
  const wardrobe = await bakeMinimal({ scene, animations });
  expect(getNames(wardrobe.parts)).toEqual(['torso', 'arm']);
  expect(computeMaxSkinningError(wardrobe, { scene, animations }, [0.3])).toBeLessThan(0.02);
});

test('each instance of an InstancedMesh is included', async () => {
  const source = createSmallCharacter({ parts: ['body'] });
  const buttons = new THREE.InstancedMesh(new THREE.BoxGeometry(0.1, 0.1, 0.1), new THREE.MeshBasicMaterial(), 2);
  buttons.setMatrixAt(1, new THREE.Matrix4().setPosition(0, 2.95, 0));
  source.scene.add(buttons);
  const wardrobe = await bakeMinimal(source);
  expect(wardrobe.parts).toHaveLength(2);
  expect(wardrobe.height).toBeCloseTo(3.05, 4);
});

test("the source's parent is ignored, and the source is not modified", async () => {
  const source = createSmallCharacter();
  const expected = getReferencePositions(source.scene);
  const parent = new THREE.Group().translateX(7).add(source.scene);
  parent.updateMatrixWorld();
  const serializeSource = () => JSON.stringify([parent, source.animations, parent.getObjectByName('Head').matrixWorld]);
  const before = serializeSource();
  const { data } = await bakeMinimal(source, { inPlace: true });
  expect(computeMaxDifference(expected, getBakedPositions(data), data.height)).toBeLessThan(0.02);
  expect(serializeSource()).toBe(before);
});

test('the source may be animated while it is baked', async () => {
  const source = createSmallCharacter();
  const expected = getReferencePositions(source.scene);
  const bakePromise = bakeMinimal(source);
  new THREE.AnimationMixer(source.scene).clipAction(source.animations[1]).play().getMixer().update(0.3);
  const { data } = await bakePromise;
  expect(computeMaxDifference(expected, getBakedPositions(data), data.height)).toBeLessThan(0.02);
});

test.each([
  ['SkeletonUtils.clone', clone],
  ["Object3D's clone, which keeps the original's bones", (scene) => scene.clone()],
])('a scene from %s animates', async (_, cloneScene) => {
  const { scene, animations } = createSmallCharacter();
  const { data } = await bakeMinimal({ scene: cloneScene(scene), animations });
  expect(
    computeMaxDifference(
      getReferencePositionsAtTime(scene, animations[1], 0.3),
      getBakedPositions(data, data.clips[1], 0.3),
      data.height,
    ),
  ).toBeLessThan(0.02);
});

test('primitives that share a vertex buffer contain only the vertices that they use', async () => {
  const source = createSmallCharacter({ parts: ['body'], density: 1 });
  const body = source.scene.getObjectByName('body');
  const { count } = body.geometry.attributes.position;
  body.geometry.setAttribute('uv1', new THREE.Float32BufferAttribute(getValues(body.geometry.attributes.position), 3));
  const groupIndexCount = Math.ceil(body.geometry.index.count / 24) * 3;
  body.material = Array.from({ length: 8 }, () => new THREE.MeshToonMaterial());
  for (let group = 0; group < 8; group++) body.geometry.addGroup(group * groupIndexCount, groupIndexCount, group);
  const { sourceParts, geometries } = (await bakeMinimal(source)).data;
  const { primitives } = sourceParts[0];
  expect(primitives.reduce((sum, { positions }) => sum + positions.length / 3, 0)).toBeLessThan(1.2 * count);
  for (const [index, { positions }] of primitives.entries()) {
    expect(computeMaxDifference(geometries[0][index].attributes.uv1.array, positions, 1)).toBe(0);
  }
});

test('non-indexed triangles are welded', async () => {
  const getVertexCount = async (source) =>
    (await bakeMinimal(source)).data.sourceParts[0].primitives[0].positions.length / 3;
  expect(await getVertexCount(createCharacterWithTrait('no index, UV or normal').source)).toBeLessThanOrEqual(
    await getVertexCount(createSmallCharacter()),
  );
});

test('materials determine opacity, sidedness, vertex colors and the UV channel', async () => {
  const map = Object.assign(new THREE.Texture(), { channel: 1 });
  const materialParameters = [
    {},
    { alphaTest: 0.5, side: THREE.DoubleSide },
    { transparent: true },
    { transmission: 1 },
    { side: THREE.BackSide },
    { vertexColors: true, map },
  ];
  const scene = new THREE.Group();
  for (const parameters of materialParameters) {
    const geometry = new THREE.PlaneGeometry();
    geometry.setAttribute('color', new THREE.Uint8BufferAttribute(Array(12).fill(51), 3, true));
    geometry.setAttribute('uv1', new THREE.Float32BufferAttribute(Array(8).fill(0.25), 2));
    scene.add(new THREE.Mesh(geometry, new THREE.MeshPhysicalMaterial(parameters)));
  }
  const primitives = (await bakeMinimal({ scene })).data.sourceParts.map((part) => part.primitives[0]);
  expect(primitives.map((primitive) => primitive.opaque)).toEqual([true, false, false, false, false, true]);
  expect(primitives.map((primitive) => primitive.doubleSided)).toEqual([false, true, false, false, false, false]);
  expect(primitives[0].colors).toBeNull();
  expect(primitives[5].colors.slice(0, 4)).toEqual(Float32Array.of(0.2, 0.2, 0.2, 1));
  expect(primitives[5]).toMatchObject({ textured: true, uvAttribute: 'uv1', uvs: new Float32Array(8).fill(0.25) });
});
