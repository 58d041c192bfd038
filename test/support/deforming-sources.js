// Characters whose LODs need more than two joints per vertex, or fitted morph targets.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

const X_AXIS = new THREE.Vector3(1, 0, 0);

/**
 * Returns a source with one target for each of `frameCount` phases of `createShape(phase)`, and a clip 'loop' that blends
 * consecutive targets. `normals` is 'morphed', 'static', 'flat' (by the material) or 'none'.
 */
export function createFlipBook(createShape, { frameCount = 15, duration = 1, normals = 'morphed', side } = {}) {
  const geometry = createShape(null);
  const frames = Array.from({ length: frameCount }, (_, i) => createShape(i / frameCount).attributes);
  const getTargets = (name) => frames.map((frame, i) => Object.assign(frame[name], { name: `frame${i}` }));
  geometry.morphAttributes.position = getTargets('position');
  if (normals === 'morphed') geometry.morphAttributes.normal = getTargets('normal');
  if (normals === 'none') geometry.deleteAttribute('normal');
  const material = new THREE.MeshStandardMaterial({
    vertexColors: true,
    roughness: 0.8,
    flatShading: normals === 'flat',
    side: side ?? THREE.FrontSide,
  });
  const mesh = Object.assign(new THREE.Mesh(geometry, material), { name: 'creature' });

  const times = Array.from({ length: frameCount + 1 }, (_, key) => (key * duration) / frameCount);
  const weights = times.flatMap((_, key) => frames.map((_, target) => Number(target === key % frameCount)));
  const track = new THREE.NumberKeyframeTrack('creature.morphTargetInfluences', times, weights);
  return { scene: new THREE.Group().add(mesh), animations: [new THREE.AnimationClip('loop', duration, [track])] };
}

function setColor(geometry, color) {
  const rgb = new THREE.Color(color).toArray();
  const values = Float32Array.from(geometry.attributes.position.array, (_, i) => rgb[i % 3]);
  return geometry.setAttribute('color', new THREE.BufferAttribute(values, 3));
}

/** Bends a limb that hangs from the origin, by an angle that grows along it. */
function bendLimb(geometry, length, angle) {
  const { position, normal } = geometry.attributes;
  const vector = new THREE.Vector3();
  for (let i = 0; i < position.count; i++) {
    const fraction = -position.getY(i) / length;
    position.setXYZ(
      i,
      ...vector.fromBufferAttribute(position, i).applyAxisAngle(X_AXIS, angle * (0.6 + 0.4 * fraction)),
    );
    normal.setXYZ(i, ...vector.fromBufferAttribute(normal, i).applyAxisAngle(X_AXIS, angle * (0.6 + 0.8 * fraction)));
  }
  return geometry;
}

/** A galloping quadruped that faces +Z. The legs of each pair have different colors, and coincide in the base shape. */
export function createHorseShape(phase, segmentCount = 8) {
  const createCapsule = (radius, length) => new THREE.CapsuleGeometry(radius, length, 3, segmentCount, segmentCount);
  const legs = [0, 1, 2, 3].map((leg) => {
    const angle = phase === null ? 0 : 0.9 * Math.sin(2 * Math.PI * (phase + [0, 0.5, 0.2, 0.7][leg]));
    const geometry = bendLimb(createCapsule(0.07, 0.86).translate(0, -0.5, 0), 1, angle);
    const x = phase === null ? 0 : leg % 2 ? 0.1 : -0.1;
    return setColor(geometry.translate(x, 1, leg < 2 ? 0.45 : -0.45), leg % 2 ? 0xd8c8a8 : 0x604020);
  });
  const torso = createCapsule(0.26, 0.9)
    .rotateX(Math.PI / 2)
    .translate(0, 1.1, 0);
  const nod = phase === null ? 0 : 0.3 * Math.cos(2 * Math.PI * phase);
  const neck = createCapsule(0.12, 0.55)
    .translate(0, 0.35, 0)
    .rotateX(0.7 + nod)
    .translate(0, 1.15, 0.55);
  return mergeGeometries([setColor(torso, 0xa06030), setColor(neck, 0xa06030), ...legs]);
}

/** A bird whose wings are one flat sheet in the base shape, and curl in the targets. It needs `DoubleSide`. */
export function createBirdShape(phase) {
  const wings = new THREE.PlaneGeometry(2, 0.6, 32, 4).rotateX(-Math.PI / 2);
  const { position } = wings.attributes;
  const lift = phase === null ? 0 : 0.8 * Math.cos(2 * Math.PI * phase);
  for (let i = 0; i < position.count; i++) position.setY(i, lift * Math.sin(2.2 * Math.abs(position.getX(i))) ** 2);
  wings.computeVertexNormals();
  const body = new THREE.SphereGeometry(1, 12, 8).scale(0.2, 0.3, 0.6);
  return mergeGeometries([setColor(wings, 0xf090a0), setColor(body, 0xd04060)]);
}

/** An ellipsoid with a horn that is a single point in the base shape, and is fully grown at phase 0.5. */
export function createHornedShape(phase) {
  const scale = phase === null ? 0 : Math.sin(Math.PI * phase) ** 2;
  const horn = new THREE.CylinderGeometry(0.04, 0.12, 1, 8, 2).translate(0, 0.5, 0);
  horn.attributes.position.applyMatrix4(new THREE.Matrix4().makeScale(scale, scale, scale).setPosition(0, 0.9, 0));
  return mergeGeometries([
    setColor(new THREE.SphereGeometry(0.5, 10, 8).scale(0.3, 1, 0.3).translate(0, 0.5, 0), 0x3060c0),
    setColor(horn, 0xf0d040),
  ]);
}

/** A cone whose vertices have four similar weights, and a clip 'spread' that turns each joint about another axis. */
export function createFourJointCone() {
  const geometry = new THREE.CylinderGeometry(0.2, 0.5, 1.6, 16, 6).translate(0, 0.8, 0);
  const { position } = geometry.attributes;
  const weights = Float32Array.from({ length: position.count * 4 }, (_, i) => {
    return 0.25 + (i & 1 ? 0.1 : -0.1) * position.getComponent(i >> 2, i & 2);
  });
  geometry.setAttribute('skinWeight', new THREE.BufferAttribute(weights, 4));
  geometry.setAttribute(
    'skinIndex',
    new THREE.BufferAttribute(
      Uint16Array.from(weights, (_, i) => i & 3),
      4,
    ),
  );
  const bones = [0, 1, 2, 3].map((i) => Object.assign(new THREE.Bone(), { name: `joint${i}` }));
  const mesh = new THREE.SkinnedMesh(geometry, new THREE.MeshStandardMaterial({ color: 0x2040c0 }));
  mesh.name = 'cone';
  const scene = new THREE.Group().add(...bones, mesh);
  mesh.bind(new THREE.Skeleton(bones));

  const tracks = [
    [1, 0, 0],
    [0, 1, 0],
    [0, 0, 1],
    [0, -0.6, -0.8],
  ].map((axis, i) => {
    const rotation = new THREE.Quaternion().setFromAxisAngle(new THREE.Vector3(...axis), 1.2);
    return new THREE.QuaternionKeyframeTrack(`joint${i}.quaternion`, [0, 0.5], [0, 0, 0, 1, ...rotation]);
  });
  return { scene, animations: [new THREE.AnimationClip('spread', 1, tracks)] };
}
