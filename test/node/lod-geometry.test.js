import * as THREE from 'three';
import { expect, test } from 'vitest';
import { createSequence } from '../../src/bake/mesh/arrays.ts';
import { ClosestPointBvh } from '../../src/bake/mesh/closest-point-bvh.ts';
import { pairTriangles } from '../../src/bake/mesh/quads.ts';
import { getDistance, interpolateAttribute } from '../../src/bake/mesh/triangles.ts';
import { addSet, createBitsetLists, toVisibilityCondition } from '../../src/bake/occlusion/bitset-lists.ts';
import { createRandom } from '../support/random.js';

const SEEDS = [1, 2, 3, 4];
const { attributes, index } = new THREE.TorusKnotGeometry(1, 0.3, 24, 6);
const knot = { positions: attributes.position.array, indices: new Uint32Array(index.array) };
const triangleCount = knot.indices.length / 3;
const getTriangle = (t) => knot.indices.subarray(t * 3, t * 3 + 3);

test.for(SEEDS)('the BVH finds a point within 20%% of the closest distance (seed %i)', (seed) => {
  const random = createRandom(seed);
  const queries = new Float32Array(150).map(() => random.between(-2, 2));
  const bvh = new ClosestPointBvh(knot, createSequence(triangleCount));
  const points = bvh.findClosestPoints(queries, new Float32Array(queries.length), { normalPenalty: 0 });
  const positions = interpolateAttribute(knot.positions, 3, knot.indices, points);
  for (let i = 0; i < queries.length / 3; i++) {
    const query = new THREE.Vector3().fromArray(queries, i * 3);
    const distances = Array.from({ length: triangleCount }, (_, t) =>
      new THREE.Triangle()
        .setFromAttributeAndIndices(attributes.position, ...getTriangle(t))
        .closestPointToPoint(query, new THREE.Vector3())
        .distanceTo(query),
    );
    expect(getDistance(queries, i, positions, i)).toBeLessThan(Math.min(...distances) * 1.2 + 1e-6);
  }
});

test.for(SEEDS)('a list of occluder sets is conservative, and exact within its capacity (seed %i)', (seed) => {
  const CAPACITY = 4;
  const random = createRandom(seed);
  // Part indices 28 to 36 straddle a word boundary.
  const pickParts = (maxCount) => Array.from({ length: 1 + random.below(maxCount) }, () => 28 + random.below(9));
  const isVisible = (sets, outfit) => sets.some((set) => !set.some((part) => outfit.includes(part)));
  for (let trial = 0; trial < 50; trial++) {
    const sets = Array.from({ length: 1 + random.below(8) }, () => pickParts(4));
    const lists = createBitsetLists(1, 2, CAPACITY);
    for (const set of sets) {
      const bits = new Int32Array(2);
      for (const part of set) bits[part >> 5] |= 1 << part;
      addSet(lists, 0, bits, 0);
    }
    const outfit = pickParts(9);
    const expected = isVisible(sets, outfit);
    if (sets.length <= CAPACITY || expected) expect(isVisible(toVisibilityCondition(lists, 0), outfit)).toBe(expected);
  }
});

test.for(SEEDS)('quads contain each triangle that is not skipped once, with its winding (seed %i)', (seed) => {
  const random = createRandom(seed);
  const triangleKeys = new Int32Array(triangleCount).map(() => random.below(4) - 1);
  const toCanonicalForm = (...vertices) => {
    const first = vertices.indexOf(Math.min(...vertices));
    return [0, 1, 2].map((k) => vertices[(first + k) % 3]).join();
  };
  const vertices = Array.from(pairTriangles(knot, triangleKeys).corners, (corner) => knot.indices[corner]);
  const actual = [];
  while (vertices.length) {
    const [a, b, c, d] = vertices.splice(0, 4);
    actual.push(toCanonicalForm(a, b, c), ...(c === d ? [] : [toCanonicalForm(c, b, d)]));
  }
  const expected = [...triangleKeys.keys()]
    .filter((t) => triangleKeys[t] >= 0)
    .map((t) => toCanonicalForm(...getTriangle(t)));
  expect(actual.sort()).toEqual(expected.sort());
});
