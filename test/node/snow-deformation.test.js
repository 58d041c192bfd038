import * as THREE from 'three';
import { expect, test } from 'vitest';
import { createHeadlessSnow } from '../support/headless-snow.js';
import { createRandom } from '../support/random.js';
import { createGround, DEPTH } from '../support/snow.js';

test('groundAt matches a raycast from above, on transformed, instanced and batched meshes', () => {
  const random = createRandom(1);
  const geometry = new THREE.IcosahedronGeometry(2, 1);
  const instanced = new THREE.InstancedMesh(geometry, undefined, 12);
  const batched = new THREE.BatchedMesh(16, 240, 0, new THREE.MeshBasicMaterial());
  const geometryId = batched.addGeometry(geometry);
  const createMatrix = (i) => new THREE.Matrix4().makeRotationX(i).setPosition(random.between(-9, 9), 0, i * 1.5 - 9);
  for (let i = 0; i < instanced.count; i++) {
    instanced.setMatrixAt(i, createMatrix(i));
    batched.setMatrixAt(batched.addInstance(geometryId), createMatrix(i));
  }
  for (const instanceId of [0, 5, 6]) batched.deleteInstance(instanceId);
  const hills = createGround({ size: 16, cells: 24, height: (x, z) => Math.sin(x) + Math.cos(z * 0.7) });
  const ground = new THREE.Group().add(hills, instanced, batched).rotateY(0.4);
  ground.scale.set(-1.2, 1.2, 1.2);
  const snow = createHeadlessSnow({ ground });

  const raycaster = new THREE.Raycaster(new THREE.Vector3(), new THREE.Vector3(0, -1, 0));
  for (let i = 0; i < 400; i++) {
    const { x, z } = raycaster.ray.origin.set(random.between(-13, 13), 9, random.between(-13, 13));
    const [hit] = raycaster.intersectObject(ground);
    expect(snow.groundAt(x, z)).toEqual(hit ? expect.closeTo(hit.point.y, 4) : null);
  }
});

test('dentAt matches a list of every stamp, out to 450 m and in full tiles', () => {
  const snow = createHeadlessSnow({ recoverSeconds: 30 });
  const random = createRandom(2);
  const stamps = [];
  for (let time = 0; time < 40; time++) {
    for (let i = 0; i < 30; i++) {
      const range = i < 20 ? 2 : 450;
      const [x, y, z] = [random.between(-range, range), random.between(0, DEPTH), random.between(-range, range)];
      stamps.push({ x, y, z, time, radius: random.between(0.1, 0.2) });
      snow.stamp({ position: [x, y, z], radius: stamps.at(-1).radius });
    }
    snow.update(1);
  }
  const getMaxDepth = (x, z, margin) =>
    stamps
      .filter((stamp) => Math.hypot(stamp.x - x, stamp.z - z) < stamp.radius + margin)
      .reduce((max, { y, time }) => Math.max(max, DEPTH - y - (DEPTH * (40 - time)) / 30), 0);
  for (const { x, z } of stamps) {
    expect(snow.dentAt(x, z)).toBeGreaterThan(getMaxDepth(x, z, -0.09) - 1e-4);
    // A wall and a cell may extend beyond a stamp's radius.
    expect(snow.dentAt(x, z)).toBeLessThan(getMaxDepth(x, z, 0.18) + 1e-4);
  }
});

test('a stamp next to a follow object that has just teleported is kept', () => {
  const snow = createHeadlessSnow({ ground: createGround({ size: 10_000 }) });
  snow.follow.position.x = 3000;
  snow.stamp({ position: [3000, 0, 0], radius: 1 });
  snow.update(0);
  expect(snow.dentAt(3000, 0)).toBe(DEPTH);
});

test.each([
  ['bytes', Uint8Array.of(51, 255), THREE.UnsignedByteType],
  ['16-bit integers', Uint16Array.of(13107, 65535), THREE.UnsignedShortType],
  ['half floats', Uint16Array.from([0.2, 1], THREE.DataUtils.toHalfFloat), THREE.HalfFloatType],
  ['floats', Float32Array.of(0.2, 7), THREE.FloatType],
])('a DataTexture of %s scales the depth, with its first row toward +Z unless flipY is set', (_name, data, type) => {
  const heightMap = new THREE.DataTexture(data, 1, 2, THREE.RedFormat, type);
  const snow = createHeadlessSnow({ heightMap, ground: createGround({ size: 4 }), depth: 1 });
  expect([snow.surfaceAt(0, 1), snow.surfaceAt(0, -1)]).toEqual([0.2, 1]);
  heightMap.flipY = true;
  snow.refreshGround();
  expect([snow.surfaceAt(0, 1), snow.surfaceAt(0, -1)]).toEqual([1, 0.2]);
});
