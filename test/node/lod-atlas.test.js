import { LIMITS } from 'three-parka';
import { expect, test } from 'vitest';
import { packCells } from '../../src/bake/atlas/cells.ts';
import { chooseCellScale, downsamplePatch } from '../../src/bake/atlas/downsample.ts';
import { canFitAtlas } from '../../src/bake/atlas/layout.ts';
import { evaluateFrame } from '../../src/bake/clips/skeleton-proxy.ts';
import { decodeUnorm16, encodeUnorm16 } from '../../src/bake/mesh/arrays.ts';
import { bakeLods } from '../../src/bake/pipeline.ts';
import { tasks } from '../../src/bake/tasks.ts';
import { createProp, createStaticSource, createTexture, createTubeGeometry } from '../support/props.js';
import { createRandom } from '../support/random.js';
import { bakeMinimal } from '../support/wardrobe.js';

const SEEDS = [1, 2, 3, 4];
const CELL_COUNT = 80;

const createRandomCells = (random) =>
  packCells(...[0, 1].map(() => Uint32Array.from({ length: CELL_COUNT }, () => 1 + random.below(12))));

/** Returns the texel coordinates of a point in each cell, at `fractions` between its first and last texel center. */
const getCellPoints = ({ origins, widths, heights }, fractions) =>
  fractions.map((fraction, i) => origins[i] + 0.5 + fraction * ((i % 2 ? heights : widths)[i >> 1] - 1));

const getAxisSize = ({ width, height }, i) => (i % 2 ? height : width);

test.for(SEEDS)('packed cells never overlap (seed %i)', (seed) => {
  const { width, height, origins, widths, heights } = createRandomCells(createRandom(seed));
  const useCounts = new Uint8Array(width * height);
  widths.forEach((cellWidth, i) => {
    for (let texel = 0; texel < cellWidth * heights[i]; texel++) {
      useCounts[(origins[i * 2 + 1] + Math.floor(texel / cellWidth)) * width + origins[i * 2] + (texel % cellWidth)]++;
    }
  });
  const totalArea = widths.reduce((sum, cellWidth, i) => sum + cellWidth * heights[i], 0);
  expect(useCounts.filter((count) => count === 1).length).toBe(totalArea);
});

test.for(SEEDS)('downsampling keeps each vertex and splat at its relative position in its cell (seed %i)', (seed) => {
  const random = createRandom(seed);
  const cells = createRandomCells(random);
  const fractions = Array.from({ length: CELL_COUNT * 2 }, () => random.pick([0, 1, random()]));
  const points = getCellPoints(cells, fractions);
  const patchUvs = Uint16Array.from(points, (value, i) => encodeUnorm16(value / getAxisSize(cells, i)));

  const { patch, meshUvs } = downsamplePatch({
    patch: { cells, splats: [{ patchUvs }] },
    meshUvs: [Float32Array.from(points)],
    scale: 0.4,
  });
  expect(patch.cells.width * patch.cells.height).toBeLessThan((cells.width * cells.height) / 3);
  for (const [i, expected] of getCellPoints(patch.cells, fractions).entries()) {
    expect(meshUvs[0][i]).toBeCloseTo(expected, 3);
    expect(decodeUnorm16(patch.splats[0].patchUvs[i]) * getAxisSize(patch.cells, i)).toBeCloseTo(expected, 2);
  }
});

test('the cell scale is close to the largest that fits', () => {
  const random = createRandom(1);
  const patchCells = Array.from({ length: 30 }, () => createRandomCells(random));
  const canFitAtScale = (scale) =>
    canFitAtlas(
      patchCells.map((cells) => downsamplePatch({ patch: { cells, splats: [] }, meshUvs: [], scale }).patch.cells),
      200,
    );
  const scale = chooseCellScale({ patchCells, maxSize: 200 });
  expect(canFitAtScale(scale)).toBe(true);
  expect(canFitAtScale(scale + 0.1)).toBe(false);
  expect(() => chooseCellScale({ patchCells, maxSize: 32 })).toThrow(/2400 quads.*32 × 32/);
});

test('a wardrobe with the maximum number of textured parts fits a 4096 × 4096 atlas', async () => {
  const prop = createProp('Coat', createTubeGeometry(0.4), { map: createTexture(2, () => [255, 255, 255, 255]) });
  const { sourceParts, rig, height: characterHeight } = (await bakeMinimal(createStaticSource(prop))).data;
  // Material variants are baked once, but each has its own patches.
  const parts = Array.from({ length: LIMITS.parts }, (_, materialIndex) => ({
    ...sourceParts[0],
    primitives: [{ ...sourceParts[0].primitives[0], materialIndex }],
  }));
  const input = { parts, rig, clips: [], poses: [evaluateFrame(rig, rig.restPose).joints], height: characterHeight };
  const runTask = async (name, argument) => tasks[name](structuredClone(argument));
  const data = await bakeLods(input, runTask, { disable: ['cover', 'fit'] });

  const { width, height, patches } = data.atlas;
  expect(Math.max(width, height)).toBeLessThanOrEqual(4096);
  expect(width * height).toBeGreaterThan(4096 ** 2 * 0.8);

  const meshes = data.lods.filter(({ merged }) => merged).flatMap((lod) => lod.meshes.flat());
  const isInsidePatch = ({ uvs }, i) =>
    uvs.every((value, k) => {
      const texel = value * getAxisSize(data.atlas, k) - (k % 2 ? patches[i].y : patches[i].x);
      return texel > 0 && texel < getAxisSize(patches[i], k);
    });
  expect(meshes.length).toBe(patches.length);
  expect(meshes.every(isInsidePatch)).toBe(true);
});
