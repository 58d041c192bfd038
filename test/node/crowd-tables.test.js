import { expect, test } from 'vitest';
import {
  createAppearanceBuffer,
  freeAppearance,
  getMorphWeight,
  updateAppearance,
  WHITE,
} from '../../src/crowd/outfit/appearance-buffer.ts';
import { createOutfitRules, getVisibleGroupMask } from '../../src/crowd/outfit/outfit-rules.ts';
import {
  createOutfitTable,
  freeUnusedOutfits,
  getOutfitCount,
  internOutfit,
} from '../../src/crowd/outfit/outfit-table.ts';
import { createRandom } from '../support/random.js';

const toPartList = (parts) => Uint16Array.of(parts.length, ...parts);

test('equal outfits share an id, which is valid while the outfit is in use', () => {
  const random = createRandom(1);
  const outfits = createOutfitTable();
  const expectedIds = new Map([['', 0]]);
  for (let i = 0; i < 20; i++) {
    for (let j = 0; j < 500; j++) {
      const parts = Array.from({ length: random.below(5) }, () => random.below(8));
      const id = internOutfit(outfits, toPartList(parts));
      expect(id).toBe(expectedIds.getOrInsert(parts.join(), id));
    }
    expect(new Set(expectedIds.values()).size).toBe(expectedIds.size);

    const isUsed = Uint8Array.from({ length: outfits.idCount }, (_, id) => id === 0 || random() < 0.5);
    freeUnusedOutfits(outfits, isUsed);
    for (const [parts, id] of expectedIds) if (!isUsed[id]) expectedIds.delete(parts);
    expect(getOutfitCount(outfits)).toBe(expectedIds.size);
  }
});

test('a triangle group is visible if one of its occluder sets has no part in the outfit', () => {
  const random = createRandom(2);
  const parts = Array.from({ length: 12 }, (_, part) => part);
  const sampleParts = (probability) => parts.slice(1).filter(() => random() < probability);
  for (let i = 0; i < 200; i++) {
    const visibilityConditions = Array.from({ length: 1 + random.below(32) }, () =>
      Array.from({ length: random.below(5) }, () => sampleParts(0.2)),
    );
    const submesh = { index: 0, part: 0, meshes: [{ visibilityConditions }] };
    const rules = createOutfitRules(
      { submeshes: [submesh], data: { layerIndices: parts } },
      { slots: parts, layerIndices: parts, hides: parts.map(() => []), cullOccluded: true },
    );
    const outfit = [0, ...sampleParts(0.5)];
    const mask = getVisibleGroupMask(rules, submesh, 0, toPartList(outfit));
    const expected = visibilityConditions.map((sets) => sets.some((set) => !set.some((part) => outfit.includes(part))));
    expect(expected.map((_, group) => ((mask >> group) & 1) === 1)).toEqual(expected);
  }
});

test('each appearance keeps its tints and morph weights, up to a tint for each of 1,024 parts', () => {
  const random = createRandom(3);
  const appearances = createAppearanceBuffer({ groupCount: 2 }, new Float32Array(8));
  const createCharacter = () => ({ handle: 0, tints: new Map(), weights: new Float32Array(8) });
  const characters = Array.from({ length: 8 }, createCharacter);
  for (let i = 0; i < 8000; i++) {
    const index = random.below(characters.length);
    const character = characters[index];
    if (index > 0 && random() < 0.02) {
      freeAppearance(appearances, character.handle);
      characters[index] = createCharacter();
    } else if (random() < 0.2) {
      const morph = random.below(8);
      character.weights[morph] = random();
      const morphWeights = [morph, character.weights[morph]];
      character.handle = updateAppearance(appearances, character.handle, { tints: [], morphWeights });
    } else {
      const [part, tint] = [random.below(index === 0 ? 1024 : 20), random() < 0.2 ? WHITE : random.below(WHITE)];
      character.tints.set(part, tint);
      character.handle = updateAppearance(appearances, character.handle, { tints: [part, tint], morphWeights: [] });
    }
  }
  const allTints = Array.from({ length: 1024 }, (_, part) => [part, part]);
  const allTintsHandle = updateAppearance(appearances, 0, { tints: allTints.flat(), morphWeights: [] });
  characters.push({ handle: allTintsHandle, tints: allTints, weights: [0] });

  // The vertex shader's lookup.
  const fetchTint = (handle, part) => {
    const offset = ((handle >>> 10) + (((Math.imul(part, 2654435769) >>> 16) * (handle & 511)) >>> 16)) * 4;
    const texel = handle & 511 ? appearances.buffer.words.subarray(offset, offset + 4) : [];
    return (texel.find((word) => word >>> 22 === part) ?? WHITE) & WHITE;
  };
  for (const { handle, tints, weights } of characters) {
    expect([...tints].map(([part]) => [part, fetchTint(handle, part)])).toEqual([...tints]);
    expect([...weights].map((_, morph) => getMorphWeight(appearances, handle, morph))).toEqual([...weights]);
  }
});
