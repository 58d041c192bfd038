// Characters with thin limbs, many small parts or small details, which simplification tends to remove.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { createProp, createStaticSource } from './props.js';

const Y_AXIS = new THREE.Vector3(0, 1, 0);

/** Returns a closed cylinder between two points. */
function createRodGeometry(radius, from, to) {
  const direction = new THREE.Vector3(...to).sub(new THREE.Vector3(...from));
  return new THREE.CylinderGeometry(radius, radius, direction.length(), 8, 2)
    .translate(0, direction.length() / 2, 0)
    .applyQuaternion(new THREE.Quaternion().setFromUnitVectors(Y_AXIS, direction.normalize()))
    .translate(...from);
}

const createPolylineGeometries = (radius, ...points) =>
  points.slice(1).map((point, i) => createRodGeometry(radius, points[i], point));

const createEllipsoidGeometry = (radii, center, segmentCount = 24) =>
  new THREE.SphereGeometry(1, segmentCount, segmentCount / 2).scale(...radii).translate(...center);

function paintGeometry(geometry, color) {
  const rgb = new THREE.Color(color).toArray();
  const colors = new Float32Array(geometry.attributes.position.count * 3).map((_, i) => rgb[i % 3]);
  return geometry.setAttribute('color', new THREE.BufferAttribute(colors, 3));
}

/** One mesh, 1 unit tall, with eight legs and two antennae that are thinner than a pixel at a height of 100 pixels. */
export function createSpider() {
  const legs = Array.from({ length: 8 }, (_, i) => {
    const [x, z] = [Math.cos((i + 0.5) * (Math.PI / 4)), Math.sin((i + 0.5) * (Math.PI / 4))];
    return createPolylineGeometries(0.003, [0, 0.5, 0], [x * 0.35, 0.9, z * 0.35], [x * 0.55, 0, z * 0.55]);
  });
  const antennae = [-1, 1].map((x) => createPolylineGeometries(0.002, [0, 0.5, 0.1], [x * 0.1, 1, 0.3]));
  const body = createEllipsoidGeometry([0.1, 0.08, 0.16], [0, 0.5, 0]);
  return createStaticSource(
    createProp('body', mergeGeometries([body, ...legs.flat(), ...antennae.flat()]), { color: 0x301810 }),
  );
}

/** A robot of 60 small, rigid parts in five chains, which the clip `walk` swings. */
export function createRobot() {
  const colors = [0xe0e0e0, 0xd04010, 0x203050];
  const shapes = [
    () => new THREE.BoxGeometry(0.09, 0.05, 0.07),
    () => new THREE.TorusGeometry(0.045, 0.012, 6, 12),
    () => new THREE.CylinderGeometry(0.015, 0.03, 0.07, 10),
  ];
  const chains = [0, -0.25, 0.25, -0.1, 0.1].map((x, chainIndex) => {
    const chain = Object.assign(new THREE.Group(), { name: `chain${chainIndex}` });
    chain.position.set(x, chainIndex < 3 ? 1.7 - Math.abs(x) : 0.85, 0);
    for (let i = 0; i < 12; i++) {
      const part = createProp(`part${chainIndex}_${i}`, shapes[i % 3](), { color: colors[(i + chainIndex) % 3] });
      part.position.y = -0.035 - i * 0.07;
      part.rotation.y = i + chainIndex;
      chain.add(part);
    }
    return chain;
  });
  const tracks = chains.slice(1).map(({ name }, i) => {
    const rotations = [0.4, -0.4, 0.4].map((angle) => new THREE.Euler(i % 2 ? angle : -angle));
    const values = rotations.flatMap((rotation) => new THREE.Quaternion().setFromEuler(rotation).toArray());
    return new THREE.QuaternionKeyframeTrack(`${name}.quaternion`, [0, 0.5, 1], values);
  });
  return { ...createStaticSource(...chains), animations: [new THREE.AnimationClip('walk', 1, tracks)] };
}

/** One skinned mesh of stacked cubes, which share corners in the bind pose. The clip `walk` separates them. */
export function createCubeStack() {
  const bones = Array.from({ length: 6 }, (_, i) => Object.assign(new THREE.Bone(), { name: `bone${i}` }));
  const cubes = bones.map((_, i) => {
    const cube = new THREE.BoxGeometry(0.25, 0.25, 0.25, 4, 4, 4).translate(0, 0.125 + i * 0.25, 0);
    const createAttribute = (value) =>
      new Float32Array(cube.attributes.position.count * 4).map((_, k) => (k % 4 ? 0 : value));
    cube.setAttribute('skinIndex', new THREE.Uint16BufferAttribute(createAttribute(i), 4));
    cube.setAttribute('skinWeight', new THREE.BufferAttribute(createAttribute(1), 4));
    return paintGeometry(cube, i % 2 ? 0xe0c040 : 0x2040a0);
  });
  const mesh = new THREE.SkinnedMesh(mergeGeometries(cubes), new THREE.MeshLambertMaterial({ vertexColors: true }));
  mesh.name = 'body';
  mesh.bind(new THREE.Skeleton(bones));
  const tracks = bones.map(
    ({ name }, i) =>
      new THREE.VectorKeyframeTrack(`${name}.position`, [0, 0.3, 1], [0, 0, 0, (i % 2) * 0.2, i * 0.05, 0, 0, 0, 0]),
  );
  return { ...createStaticSource(mesh, ...bones), animations: [new THREE.AnimationClip('walk', 1, tracks)] };
}

/**
 * A doll 1.8 units tall that faces +Z. Its round, black eyes are 5 pixels wide at a height of 100 pixels. They are
 * `'islands'` of the body's mesh, or a separate `'part'`. Its skirt of rings exhausts the
 * triangle budget.
 */
export function createDoll(eyeKind) {
  const geometries = [
    [
      createEllipsoidGeometry([0.32, 0.32, 0.32], [0, 1.48, 0], 32),
      createEllipsoidGeometry([0.2, 0.6, 0.2], [0, 0.6, 0]),
    ],
    [-0.11, 0.11].map((x) => createEllipsoidGeometry([0.045, 0.045, 0.018], [x, 1.48, 0.305], 16)),
  ].map((islands) => mergeGeometries(islands));
  const rings = Array.from({ length: 48 }, (_, i) =>
    new THREE.TorusGeometry(0.09, 0.025, 5, 10)
      .rotateX(i)
      .translate(0.35, 0.15 + i * 0.014, 0)
      .rotateY(i * 2.4),
  );
  const colors = [0xd09060, 0x000000];
  const parts =
    eyeKind === 'part'
      ? ['body', 'Eyes'].map((name, i) => createProp(name, geometries[i], { color: colors[i] }))
      : [
          createProp('body', mergeGeometries(geometries.map((island, i) => paintGeometry(island, colors[i]))), {
            vertexColors: true,
          }),
        ];
  return createStaticSource(...parts, createProp('Rings', mergeGeometries(rings), { color: 0xa0a0c0 }));
}
