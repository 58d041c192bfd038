import * as THREE from 'three';
import { expect, test } from 'vitest';
import { measureScreenErrors } from '../../src/bake/lod/screen-error.ts';
import { findRetainedParts } from '../../src/bake/lod/switch-shift.ts';
import { createSequence } from '../../src/bake/mesh/arrays.ts';
import { ClosestPointBvh } from '../../src/bake/mesh/closest-point-bvh.ts';
import { interpolateAttribute } from '../../src/bake/mesh/triangles.ts';
import { createRandom } from '../support/random.js';

const IDENTITY_POSE = new Float32Array([1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0]);

function createLodMesh({ attributes: { position, normal }, index }) {
  return {
    positions: position.array,
    normals: normal.array,
    joints: new Uint16Array(position.count * 4),
    weights: new Float32Array(position.count * 4).map((_, i) => (i % 4 ? 0 : 1)),
    indices: Uint32Array.from(index.array),
    viewShapes: [],
    colorIds: new Uint16Array(position.count),
    visibilityConditions: [[[]]],
    groupEndOffsets: Uint32Array.of(index.count / 3),
  };
}

const createSpherePart = (radius, y = 0) => [
  createLodMesh(new THREE.SphereGeometry(radius, 24, 16).translate(0, y, 0)),
];
const createPosedOutfit = (partCount) => ({
  outfit: new Set(createSequence(partCount)),
  poses: [IDENTITY_POSE],
  height: 1,
});

test('the screen error is proportional to the lost coverage, and ignores a distant prop', () => {
  const [sphere, smallerSphere] = [0.3, 0.27].map((radius) => createSpherePart(radius));
  const prop = [createLodMesh(new THREE.BoxGeometry().translate(0, -100, 0))];
  const [unchanged, smaller, missing] = measureScreenErrors({
    ...createPosedOutfit(2),
    sourceMeshes: [sphere, prop],
    lods: [
      [sphere, []],
      [smallerSphere, prop],
      [[], prop],
    ].map((meshes) => ({ meshes, screenHeight: 400 })),
  });
  expect(unchanged).toBe(0);
  expect(missing).toBe(40);
  // 19% of the disk is lost, and the normals of the rest differ slightly.
  expect(smaller).toBeGreaterThan(missing * 0.19);
  expect(smaller).toBeLessThan(missing * 0.25);
});

test('a part is retained at a LOD switch only if its loss would shift the color', () => {
  const [body, head, button] = [createSpherePart(0.25), createSpherePart(0.14, 0.4), createSpherePart(0.03, -0.3)];
  const lods = [
    [body, head, button],
    [body, head, []],
    [body, [], []],
  ].map((meshes) => ({ meshes, maxScreenHeight: 24 }));
  expect(findRetainedParts({ ...createPosedOutfit(3), lods })).toEqual([[], [], [1]]);
});

test('a part is retained if one of its colors is lost, although its coverage stays the same', () => {
  const [[before], [after]] = [createSpherePart(0.4), createSpherePart(0.4)];
  before.colorIds.fill(1, 0, before.colorIds.length / 2);
  const findRetained = (mesh) =>
    findRetainedParts({
      ...createPosedOutfit(1),
      lods: [before, mesh].map((item) => ({ meshes: [[item]], maxScreenHeight: 24 })),
    });
  expect(findRetained({ ...before })).toEqual([[], []]);
  expect(findRetained(after)).toEqual([[], [0]]);
});

test('findLastExits agrees with a brute-force raycast', () => {
  const random = createRandom(1);
  const geometry = new THREE.TorusKnotGeometry(1, 0.3, 48, 6);
  const mesh = createLodMesh(geometry);
  const [rayCount, maxDistance, NO_HIT] = [300, 1.5, 0xffffffff];
  const createVector = () => new THREE.Vector3(...[0, 0, 0].map(() => random.between(-1.5, 1.5)));
  const rays = Array.from({ length: rayCount }, () => new THREE.Ray(createVector(), createVector().normalize()));
  const [origins, directions] = ['origin', 'direction'].map((key) =>
    Float32Array.from(rays.flatMap((ray) => [...ray[key]])),
  );
  const exits = { triangles: new Uint32Array(rayCount).fill(NO_HIT), barycentrics: new Float32Array(rayCount * 3) };
  new ClosestPointBvh(mesh, createSequence(mesh.indices.length / 3)).findLastExits(
    origins,
    directions,
    maxDistance,
    exits,
    () => true,
  );
  const positions = interpolateAttribute(mesh.positions, 3, mesh.indices, exits);

  const reference = new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ side: THREE.BackSide }));
  rays.forEach(({ origin, direction }, i) => {
    const expected = new THREE.Raycaster(origin, direction, 0, maxDistance).intersectObject(reference).at(-1);
    if (expected) expect(expected.point.distanceTo(new THREE.Vector3().fromArray(positions, i * 3))).toBeLessThan(0.01);
    else expect(exits.triangles[i]).toBe(NO_HIT);
  });
  expect(exits.triangles.filter((t) => t !== NO_HIT).length).toBeGreaterThan(50);
});
