// Generates characters from a seed, by combining the traits that each defeat one shortcut of the LODs.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { createTexture } from './props.js';
import { createRandom } from './random.js';

const CLIP_DURATION = 1;
const Y_AXIS = new THREE.Vector3(0, 1, 0);

/** Returns a capsule between two points. */
function createLimbGeometry(start, end, radius) {
  const direction = end.clone().sub(start);
  return new THREE.CapsuleGeometry(radius, direction.length(), 3, 10, 3)
    .applyQuaternion(new THREE.Quaternion().setFromUnitVectors(Y_AXIS, direction.clone().normalize()))
    .translate(...start.clone().lerp(end, 0.5));
}

/** Each body plan returns limbs as [parent index, start, end, radius]. The first is the torso. */
const BODY_PLANS = {
  biped: (random) => [
    [-1, [0, 0.9, 0], [0, 1.35, 0], random.between(0.14, 0.22)],
    [0, [0, 1.55, 0], [0, 1.65, 0], 0.12],
    ...[-1, 1].flatMap((side) => [
      [0, [side * 0.28, 1.4, 0], [side * 0.32, 0.85, 0], 0.05],
      [0, [side * 0.1, 0.85, 0], [side * 0.12, 0.08, 0], 0.08],
    ]),
  ],
  'thin-legged quadruped'(random) {
    const [height, radius] = [random.between(0.6, 1.1), random.between(0.02, 0.035)];
    return [
      [-1, [0, height, -0.5], [0, height, 0.5], 0.2],
      [0, [0, height + 0.1, 0.55], [0, height + 0.45, 0.8], 0.09],
      ...[-1, 1].flatMap((x) => [-1, 1].map((z) => [0, [x * 0.13, height, z * 0.45], [x * 0.15, 0, z * 0.5], radius])),
    ];
  },
  'long, low animal': () =>
    Array.from({ length: 6 }, (_, i) => [i - 1, [0, 0.2, 1 - i * 0.4], [0, 0.2, 0.6 - i * 0.4], 0.2 - i * 0.025]),
};

/** Each trait modifies a character, given the builder's context. */
const TRAITS = {
  'stepped keys'({ bones, tracks, random }) {
    const values = [0, 2.5].flatMap((angle) => new THREE.Quaternion().setFromAxisAngle(Y_AXIS, angle).toArray());
    const times = [0, random.between(0.3, 0.7)];
    tracks.push(
      new THREE.QuaternionKeyframeTrack(`${bones[0].name}.quaternion`, times, values, THREE.InterpolateDiscrete),
    );
  },
  'root motion'({ bones: [root], tracks, random }) {
    const end = root.position.clone().setZ(random.between(5, 30));
    tracks.push(new THREE.VectorKeyframeTrack(`${root.name}.position`, [0, CLIP_DURATION], [...root.position, ...end]));
  },
  'prop scaled from 0'({ addProp, tracks }) {
    addProp('shield').scale.setScalar(0);
    tracks.push(new THREE.VectorKeyframeTrack('shield.scale', [0.1, 0.3], [0, 0, 0, 1, 1, 1]));
  },
  'visibility track'({ addProp, tracks, random }) {
    addProp('lantern');
    tracks.push(new THREE.BooleanKeyframeTrack('lantern.visible', [0, random.between(0.3, 0.7)], [true, false]));
  },
  'rigid plates'({ addProp }) {
    for (let i = 0; i < 24; i++) addProp(`plate${i}`, new THREE.BoxGeometry(0.1, 0.1, 0.1));
  },
  'morph animation'({ body, tracks, random }) {
    const targetCount = 15 + random.below(10);
    const { position } = body.geometry.attributes;
    body.geometry.morphAttributes.position = Array.from({ length: targetCount }, (_, target) => {
      const morphed = position.clone();
      for (let i = 0; i < morphed.count; i++) {
        const wave = Math.sin((target / targetCount) * 2 * Math.PI + 2 * (morphed.getY(i) + morphed.getZ(i)));
        morphed.setX(i, morphed.getX(i) + 0.15 * wave);
      }
      return morphed;
    });
    body.updateMorphTargets();
    const times = Array.from({ length: targetCount }, (_, key) => (key * CLIP_DURATION) / (targetCount - 1));
    const weights = times.flatMap((_, key) => times.map((_, target) => Number(target === key)));
    tracks.push(new THREE.NumberKeyframeTrack('body.morphTargetInfluences', times, weights));
  },
  'four weights'({ addSkinnedPart, limbs, bones }) {
    const geometry = new THREE.CylinderGeometry(0.22, 0.4, 0.4, 24, 4, true).translate(...limbs[0].start);
    addSkinnedPart('skirt', [[geometry, [0, 1, 2, 3].map((i) => (bones.length - i) % bones.length)]]).material.side =
      THREE.DoubleSide;
  },
  sheen({ addSkinnedPart, limbs: [{ start, end, radius }], random }) {
    const material = new THREE.MeshPhysicalMaterial({ color: 0x101030, sheen: 1, sheenColor: pickColor(random) });
    addSkinnedPart('vest', [[createLimbGeometry(start, end, radius + 0.02), [0]]], material);
  },
  'second UV set'({ body: { geometry, material } }) {
    const { position } = geometry.attributes;
    const uvs = Array.from({ length: position.count }, (_, i) => [position.getZ(i) / 4 + 0.5, position.getY(i) / 2]);
    geometry.setAttribute('uv1', new THREE.Float32BufferAttribute(uvs.flat(), 2));
    const emissiveMap = createTexture(32, (u, v) => (u + v > 0.85 ? [0, 120, 200, 255] : [0, 0, 0, 255]));
    Object.assign(material, { emissiveMap: Object.assign(emissiveMap, { channel: 1 }) }).emissive.set(0xffffff);
  },
};

const pickColor = (random) => new THREE.Color().setHSL(random(), 0.6, random.between(0.25, 0.5));

/** Returns the track of a limb that swings about a horizontal axis, with `keyRate` keys per second. */
function createSwingTrack(bone, keyRate, random) {
  const axis = new THREE.Vector3(1, random.between(-1, 1), 0).normalize();
  const [amplitude, phase] = [random.between(0.15, 0.6), random() * 2 * Math.PI];
  const times = Array.from({ length: keyRate + 1 }, (_, key) => (key * CLIP_DURATION) / keyRate);
  const values = times.flatMap((time) =>
    new THREE.Quaternion().setFromAxisAngle(axis, amplitude * Math.sin(phase + 4 * Math.PI * time)).toArray(),
  );
  return new THREE.QuaternionKeyframeTrack(`${bone.name}.quaternion`, times, values);
}

/**
 * Returns a wardrobe source with one clip, 'move', and a `description` of its traits. Any three consecutive seeds cover
 * every body plan and every trait.
 */
export function createRandomCharacter(seed) {
  const random = createRandom(seed);
  const [planName, createLimbs] = Object.entries(BODY_PLANS)[seed % 3];
  const limbs = createLimbs(random).map(([parent, start, end, radius]) => ({
    parent,
    start: new THREE.Vector3(...start),
    end: new THREE.Vector3(...end),
    radius,
  }));
  const scene = new THREE.Group();
  const bones = limbs.map((_, i) => Object.assign(new THREE.Bone(), { name: `bone${i}` }));
  for (const [i, { parent, start }] of limbs.entries()) {
    bones[i].position.copy(start);
    (bones[parent] ?? scene).attach(bones[i]);
  }
  scene.updateMatrixWorld(true);
  const skeleton = new THREE.Skeleton(bones);
  const createMaterial = () => new THREE.MeshStandardMaterial({ color: pickColor(random), roughness: 0.8 });

  /** Each primitive is a geometry, and the joints that weigh equally on it. */
  function addSkinnedPart(name, primitives, material = createMaterial()) {
    const geometries = primitives.map(([geometry, joints]) => {
      const repeat = (getValue) =>
        Array.from({ length: geometry.attributes.position.count * 4 }, (_, i) => getValue(i % 4));
      return geometry
        .setAttribute(
          'skinIndex',
          new THREE.Uint16BufferAttribute(
            repeat((k) => joints[k] ?? 0),
            4,
          ),
        )
        .setAttribute(
          'skinWeight',
          new THREE.Float32BufferAttribute(
            repeat((k) => (k < joints.length) / joints.length),
            4,
          ),
        );
    });
    const mesh = Object.assign(new THREE.SkinnedMesh(mergeGeometries(geometries), material), { name });
    scene.add(mesh);
    mesh.bind(skeleton, new THREE.Matrix4());
    return mesh;
  }

  /** Adds a rigid mesh on the surface of a random limb. */
  function addProp(name, geometry = new THREE.SphereGeometry(0.18, 16, 8)) {
    const index = random.below(limbs.length);
    const { start, end, radius } = limbs[index];
    const mesh = Object.assign(new THREE.Mesh(geometry, createMaterial()), { name });
    mesh.position.subVectors(end, start).multiplyScalar(random()).x += radius * random.pick([-1, 1]);
    bones[index].add(mesh);
    return mesh;
  }

  const body = addSkinnedPart(
    'body',
    limbs.map(({ start, end, radius }, i) => [createLimbGeometry(start, end, radius), [i]]),
  );
  const keyRate = random.pick([24, 25, 30]);
  const tracks = bones.slice(1).map((bone) => createSwingTrack(bone, keyRate, random));
  const traitNames = Object.keys(TRAITS).filter((_, i) => (i + seed) % 3 === 0 || random() < 0.2);
  for (const name of traitNames) TRAITS[name]({ random, limbs, bones, body, tracks, addSkinnedPart, addProp });

  return {
    scene,
    animations: [new THREE.AnimationClip('move', CLIP_DURATION, tracks)],
    description: [planName, `${keyRate} keys per second`, ...traitNames].join(', '),
  };
}
