import * as THREE from 'three';

/** Parent and bind-pose world position of each bone. The character is 1.8 m tall, faces +Z, and its left is +X. */
const BONES = { Hips: [null, 0, 0.95, 0], Spine: ['Hips', 0, 1.2, 0], Head: ['Spine', 0, 1.54, 0] };
const SIDES = { Left: 1, Right: -1 };
for (const [side, x] of Object.entries(SIDES)) {
  BONES[`${side}Arm`] = ['Spine', 0.27 * x, 1.46, 0];
  BONES[`${side}Hand`] = [`${side}Arm`, 0.27 * x, 0.95, 0];
  BONES[`${side}Thigh`] = ['Hips', 0.1 * x, 0.92, 0];
  BONES[`${side}Shin`] = [`${side}Thigh`, 0.1 * x, 0.5, 0];
  BONES[`${side}Foot`] = [`${side}Shin`, 0.1 * x, 0.08, 0];
}
const BONE_NAMES = Object.keys(BONES);
const LEG_BONE_LENGTH = 0.42;

/** sRGB. */
export const COLORS = {
  body: 0xe0ac8a,
  Shirt: 0x2060e0,
  Trousers: 0x20a040,
  Coat: 0xd02020,
  Hat: 0xf0d020,
  Cap: 0x9030c0,
};
/** The left foot lands at time 0 and the right half a cycle later. Each is planted for the fraction `stance` of it. */
export const WALK = { duration: 1, speed: 1, stance: 0.6 };
export const SOLE = { length: 0.26, width: 0.1 };

const saturate = (value) => Math.min(1, Math.max(0, value));

/** A body segment. `profile` is (y, half width, half depth) in ascending order; `bones` is [lower, blend height, upper]. */
const TORSO = {
  x: 0,
  profile: [
    [0.86, 0.17, 0.1],
    [0.98, 0.19, 0.12],
    [1.15, 0.16, 0.11],
    [1.38, 0.2, 0.125],
    [1.48, 0.18, 0.09],
    [1.53, 0.05, 0.05],
  ],
  bones: ['Hips', 1.15, 'Spine'],
};
const HEAD = {
  x: 0,
  profile: [
    [1.5, 0.045, 0.045],
    [1.57, 0.05, 0.055],
    [1.62, 0.08, 0.09],
    [1.7, 0.09, 0.1],
    [1.77, 0.065, 0.075],
    [1.8, 0.02, 0.02],
  ],
  bones: ['Spine', 1.5, 'Head'],
};
const createArm = (side) => ({
  x: 0.27 * SIDES[side],
  profile: [
    [0.8, 0.02, 0.03],
    [0.88, 0.03, 0.045],
    [0.96, 0.03, 0.03],
    [1.2, 0.042, 0.045],
    [1.44, 0.055, 0.055],
    [1.49, 0.03, 0.03],
  ],
  bones: [`${side}Hand`, 0.95, `${side}Arm`],
});
const createLeg = (side) => ({
  x: 0.1 * SIDES[side],
  profile: [
    [0.07, 0.04, 0.04],
    [0.35, 0.058, 0.06],
    [0.5, 0.055, 0.058],
    [0.8, 0.08, 0.085],
    [0.92, 0.07, 0.08],
  ],
  bones: [`${side}Shin`, 0.5, `${side}Thigh`],
});
const mapSides = (callback) => Object.keys(SIDES).map(callback);

function getRadii(profile, y) {
  const upper = Math.max(
    1,
    profile.findIndex((row) => row[0] >= y - 1e-9),
  );
  const [low, high] = [profile[upper - 1], profile[upper]];
  return [1, 2].map((i) => THREE.MathUtils.mapLinear(y, low[0], high[0], low[i], high[i]));
}

/** Tessellates a segment from `minY` to `maxY`, offset outward by `gap`, and capped where the segment ends. */
function createTube({ x, profile, bones }, density, gap = 0, minY = profile[0][0], maxY = profile.at(-1)[0]) {
  const radialSegmentCount = Math.max(4, Math.round(3 * density) * 4);
  const subdivisionCount = Math.max(1, Math.round(2 * density));
  const heights = profile.flatMap(([y], i) =>
    i === 0
      ? []
      : Array.from({ length: subdivisionCount }, (_, s) =>
          THREE.MathUtils.lerp(profile[i - 1][0], y, s / subdivisionCount),
        ),
  );
  const rings = [minY, ...heights.filter((y) => y > minY + 1e-6 && y < maxY - 1e-6), maxY].map((y) => [y, 1, 0]);
  if (minY === profile[0][0] && gap === 0) rings.unshift([minY, 0, 0]);
  if (maxY === profile.at(-1)[0]) rings.push([maxY, 0, gap]);
  const vertices = [];
  const indices = [];
  rings.forEach(([y, radiusScale, capOffset], ring) => {
    const [width, depth] = getRadii(profile, y);
    for (let step = 0; step <= radialSegmentCount; step++) {
      const angle = ((step % radialSegmentCount) / radialSegmentCount) * 2 * Math.PI + Math.PI;
      const outward = new THREE.Vector3(Math.sin(angle), 0, Math.cos(angle));
      const slope =
        (getRadii(profile, Math.max(minY, y - 0.02))[0] - getRadii(profile, Math.min(maxY, y + 0.02))[0]) / 0.04;
      const normal = radiusScale ? [outward.x * (depth / width), slope, outward.z] : [0, ring ? 1 : -1, 0];
      vertices.push({
        position: [
          x + outward.x * (width + gap) * radiusScale,
          y + (y === profile.at(-1)[0] ? gap : capOffset),
          outward.z * (depth + gap) * radiusScale,
        ],
        normal: new THREE.Vector3(...normal).normalize().toArray(),
        uv: [step / radialSegmentCount, ring / (rings.length - 1)],
        bones: [bones[0], bones[2]],
        blend: saturate((y - bones[1]) / 0.12 + 0.5),
        heavy: [outward.x * 0.02 * radiusScale, 0, outward.z * 0.04 * radiusScale].map((value) =>
          bones[2] === 'Head' ? 0 : value,
        ),
      });
      const vertex = vertices.length - 1;
      const vertexBelow = vertex - radialSegmentCount - 1;
      if (ring === 0 || step === 0) continue;
      if (rings[ring - 1][1]) indices.push(vertexBelow - 1, vertexBelow, vertex);
      if (radiusScale) indices.push(vertexBelow - 1, vertex, vertex - 1);
    }
  });
  return { vertices, indices };
}

function createFoot(side) {
  const box = new THREE.BoxGeometry(SOLE.width, 0.08, SOLE.length, 1, 1, 2).translate(0.1 * SIDES[side], 0.04, 0.06);
  const readAttribute = (name, i) =>
    Array.from({ length: box.attributes[name].itemSize }, (_, c) => box.attributes[name].getComponent(i, c));
  const vertices = Array.from({ length: box.attributes.position.count }, (_, i) => ({
    position: readAttribute('position', i),
    normal: readAttribute('normal', i),
    uv: readAttribute('uv', i),
    bones: [`${side}Foot`, 'Hips'],
    blend: 0,
    heavy: [0, 0, 0],
  }));
  return { vertices, indices: [...box.index.array] };
}

const PART_BUILDERS = {
  body: (density) => [
    createTube(TORSO, density),
    createTube(HEAD, density),
    ...mapSides((side) => createTube(createArm(side), density)),
    ...mapSides((side) => createTube(createLeg(side), density)),
    ...mapSides(createFoot),
  ],
  Trousers: (density, gap) => [
    createTube(TORSO, density, gap, 0.86, 1.08),
    ...mapSides((side) => createTube(createLeg(side), density, gap, 0.12)),
  ],
  Shirt: (density, gap) => [
    createTube(TORSO, density, 2 * gap, 0.98),
    ...mapSides((side) => createTube(createArm(side), density, gap, 1.2)),
  ],
  Coat: (density, gap) => [
    createTube(TORSO, density, 3 * gap, 0.92, 1.48),
    ...mapSides((side) => createTube(createArm(side), density, 2 * gap, 0.98)),
  ],
  Hat: (density, gap) => [createTube(HEAD, density, 3 * gap, 1.7)],
  Cap: (density, gap) => [createTube(HEAD, density, gap, 1.735)],
};

function createGeometry(segments, morphNames) {
  const vertices = [];
  const indices = [];
  for (const segment of segments) {
    for (const index of segment.indices) indices.push(index + vertices.length);
    for (const vertex of segment.vertices) vertices.push(vertex);
  }
  const createAttribute = (itemSize, getItem) => new THREE.Float32BufferAttribute(vertices.flatMap(getItem), itemSize);
  const geometry = new THREE.BufferGeometry().setIndex(indices);
  geometry.attributes = {
    position: createAttribute(3, (v) => v.position),
    normal: createAttribute(3, (v) => v.normal),
    uv: createAttribute(2, (v) => v.uv),
    skinIndex: new THREE.Uint16BufferAttribute(
      vertices.flatMap((v) => [...v.bones.map((b) => BONE_NAMES.indexOf(b)), 0, 0]),
      4,
    ),
    skinWeight: createAttribute(4, (v) => [1 - v.blend, v.blend, 0, 0]),
  };
  const morphDeltas = {
    heavy: (v) => v.heavy,
    smile: ({ position: [x, y, z] }) => [0, 0, Math.abs(y - 1.62) < 0.03 && Math.abs(x) < 0.05 && z > 0 ? 0.02 : 0],
  };
  if (morphNames.length)
    geometry.morphAttributes.position = morphNames.map((name) =>
      Object.assign(createAttribute(3, morphDeltas[name]), { name }),
    );
  geometry.morphTargetsRelative = true;
  return geometry;
}

/** Returns a texture of white and light gray stripes, which the material's color tints. */
function createStripes() {
  const pixels = Uint8Array.from({ length: 16 * 16 * 4 }, (_, i) => (i % 4 === 3 || (i >> 7) % 2 ? 255 : 215));
  const texture = new THREE.DataTexture(pixels, 16, 16);
  return Object.assign(texture, {
    colorSpace: THREE.SRGBColorSpace,
    magFilter: THREE.LinearFilter,
    minFilter: THREE.LinearMipmapLinearFilter,
    generateMipmaps: true,
    needsUpdate: true,
  });
}

/** Returns a clip with 30 keys per second. `getPose(phase)` returns each track's value, for a phase in [0, 1]. */
function createClip(name, duration, getPose) {
  const times = Array.from({ length: duration * 30 + 1 }, (_, key) => key / 30);
  const poses = times.map((time) => getPose(time / duration));
  const tracks = Object.keys(poses[0]).map((track) => {
    const Track = track.endsWith('quaternion')
      ? THREE.QuaternionKeyframeTrack
      : track.endsWith('position')
        ? THREE.VectorKeyframeTrack
        : THREE.NumberKeyframeTrack;
    return new Track(
      track,
      times,
      poses.flatMap((values) => values[track]),
    );
  });
  return new THREE.AnimationClip(name, duration, tracks);
}

const createRotation = (x, z = 0) => new THREE.Quaternion().setFromEuler(new THREE.Euler(x, 0, z)).toArray();

function getWalkPose(phase, rootMotion) {
  const hipDrop = 0.07;
  const strideLength = WALK.speed * WALK.duration * WALK.stance;
  const pose = { 'Hips.position': [0, 0.95 - hipDrop, rootMotion ? phase * WALK.speed * WALK.duration : 0] };
  for (const [side, x] of Object.entries(SIDES)) {
    const cycle = (phase + (x > 0 ? 0 : 0.5)) % 1;
    const swing = saturate((cycle - WALK.stance) / (1 - WALK.stance));
    const footZ = strideLength * (0.5 - saturate(cycle / WALK.stance) + THREE.MathUtils.smoothstep(swing, 0, 1));
    const footDepth = 2 * LEG_BONE_LENGTH - hipDrop - 0.14 * Math.sin(swing * Math.PI);
    const kneeAngle = Math.acos(Math.hypot(footZ, footDepth) / (2 * LEG_BONE_LENGTH));
    const thighAngle = -Math.atan2(footZ, footDepth) - kneeAngle;
    pose[`${side}Thigh.quaternion`] = createRotation(thighAngle);
    pose[`${side}Shin.quaternion`] = createRotation(2 * kneeAngle);
    pose[`${side}Foot.quaternion`] = createRotation(-thighAngle - 2 * kneeAngle);
    pose[`${side}Arm.quaternion`] = createRotation(0.4 * x * Math.cos(phase * 2 * Math.PI));
  }
  return pose;
}

/**
 * Returns a skinned, textured character in layers, as `{ scene, animations }`. Its clips are 'idle' (2 s), 'walk' (see `WALK`) and
 * the one-shot 'wave' (1 s, which ends with the right arm up and a smile). Every part has the morph 'heavy', and the body
 * has 'smile' too. Hat and Cap share the slot 'head'.
 *
 * @param options.parts Keys of `COLORS`. The default is all of them, from the skin outward.
 * @param options.density 1 gives about 3,100 triangles. The count is proportional to its square.
 * @param options.gap Meters between layers.
 * @param options.declareOrder Sets each mesh's `userData.layerOrder`.
 * @param options.rootMotion Adds root motion to the walk.
 * @param options.scale Scale of the armature node: 100 gives a character 180 units tall.
 * @param options.material Creates each part's material from `{ color, map, name }`.
 */
export function createCharacter({
  parts = Object.keys(PART_BUILDERS),
  density = 1,
  gap = 0.004,
  textured = true,
  morphs = true,
  declareOrder = false,
  rootMotion = false,
  scale = 1,
  material = (parameters) => new THREE.MeshStandardMaterial({ roughness: 0.9, ...parameters }),
} = {}) {
  const scene = new THREE.Group();
  const armature = Object.assign(new THREE.Object3D(), { name: 'Armature' });
  scene.add(armature);
  const bones = {};
  for (const [name, [parent, ...position]] of Object.entries(BONES)) {
    bones[name] = Object.assign(new THREE.Bone(), { name });
    bones[name].position.fromArray(position);
    if (parent) bones[name].position.sub(new THREE.Vector3().fromArray(BONES[parent], 1));
    (bones[parent] ?? armature).add(bones[name]);
  }
  scene.updateMatrixWorld();
  const skeleton = new THREE.Skeleton(Object.values(bones));
  const map = textured ? createStripes() : null;
  for (const name of parts) {
    const morphNames = !morphs ? [] : name === 'body' ? ['heavy', 'smile'] : ['heavy'];
    const geometry = createGeometry(PART_BUILDERS[name](density, gap), morphNames);
    const mesh = Object.assign(new THREE.SkinnedMesh(geometry, material({ color: COLORS[name], map, name })), { name });
    if (name === 'Hat' || name === 'Cap') mesh.userData.slot = 'head';
    if (declareOrder) mesh.userData.layerOrder = Object.keys(PART_BUILDERS).indexOf(name);
    mesh.frustumCulled = false;
    mesh.bind(skeleton, new THREE.Matrix4());
    armature.add(mesh);
  }
  armature.scale.setScalar(scale);
  scene.updateMatrixWorld();

  const animations = [
    createClip('idle', 2, (phase) => ({ 'Spine.quaternion': createRotation(0.06 * Math.sin(phase * 2 * Math.PI)) })),
    createClip('walk', WALK.duration, (phase) => getWalkPose(phase, rootMotion)),
    createClip('wave', 1, (phase) => ({
      'RightArm.quaternion': createRotation(0, -2.6 * THREE.MathUtils.smoothstep(phase, 0, 0.7)),
      ...(morphs && parts.includes('body') && { 'body.morphTargetInfluences[smile]': [phase] }),
    })),
  ];
  return { scene, animations };
}
