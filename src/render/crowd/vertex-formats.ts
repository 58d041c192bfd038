/**
 * The packed vertex formats, which shaders/crowd decodes. Fields are listed from the least significant bit.
 *
 * A per-part vertex has two `uvec4` attributes besides three's usual ones:
 *
 * | Word | `parkaSkinData` | `parkaVertexData` |
 * | --- | --- | --- |
 * | x | joint 0: 16, joint 1: 16 | triangle group: 5, part: 27 |
 * | y | joint 2: 16, joint 3: 16 | address of the morph groups: 24, their count: 8 |
 * | z | weight 0: 16, weight 1: 16 | address of the vertex's morph deltas |
 * | w | weight 2: 16, weight 3: 16 | depth offset, as a float |
 *
 * A merged vertex is one texel, then a texel of four 10 × 3-bit position deltas for each inline morph group, and then an
 * extension texel if the wardrobe needs four joints or indirect morph deltas:
 *
 * | Word | First texel | Extension texel |
 * | --- | --- | --- |
 * | x | position x: 16, position y: 16 | joint 2: 16, joint 3: 16 |
 * | y | position z: 16, octahedral normal: 16 | as in `parkaVertexData` |
 * | z | u: 16, v: 16 | as in `parkaVertexData` |
 * | w | joint 0: 11, joint 1: 11, weight 1: 5, depth offset: 5 | weights 1 to 3: 10 × 3 |
 */
import { MathUtils } from 'three';
import { MAX_TRIANGLE_GROUPS } from '../../bake/types.ts';

export const createBitMask = (bitCount: number): number => 2 ** bitCount - 1;

/** The names of the geometry's attributes, by their names in shaders/crowd. */
export const ATTRIBUTE_NAMES = {
  instance: 'parkaInstance',
  skinData: 'parkaSkinData',
  vertexData: 'parkaVertexData',
} as const;

/** The triangles of a merged LOD come in pairs, which index the four vertices of a quad in this order. */
export const QUAD_INDICES = [0, 1, 2, 2, 1, 3];

export const UNORM16_MAX = createBitMask(16);
export const TRIANGLE_GROUP_BITS = Math.log2(MAX_TRIANGLE_GROUPS);

export const JOINT_BITS = 11;
export const WEIGHT_BITS = 5;
export const WEIGHT_SHIFT = 2 * JOINT_BITS;
/** The second weight is at most 0.5, so its field spans only that range. */
export const WEIGHT_SCALE = 2 * createBitMask(WEIGHT_BITS);
export const DEPTH_OFFSET_SHIFT = WEIGHT_SHIFT + WEIGHT_BITS;
export const DEPTH_OFFSET_MAX = createBitMask(32 - DEPTH_OFFSET_SHIFT);

export const DELTA_BITS = 10;
export const DELTA_BIAS = 1 << (DELTA_BITS - 1);
export const DELTA_MAX = DELTA_BIAS - 1;
/** The difference of two unit vectors is at most 2 along an axis. */
export const NORMAL_DELTA_SCALE = Math.floor(DELTA_MAX / 2);
/** Each weight but the first is at most 0.5. */
export const EXTENDED_WEIGHT_SCALE = 2 * DELTA_MAX;
export const ZERO_DELTA = DELTA_BIAS | (DELTA_BIAS << DELTA_BITS) | (DELTA_BIAS << (2 * DELTA_BITS));

export const OCTAHEDRAL_SCALE = 127;

export const packUnorm16 = (value: number): number => Math.round(MathUtils.clamp(value, 0, 1) * UNORM16_MAX);

/** Packs the vector at `offset`, times `scale`, as three biased 10-bit integers. */
export function pack10x3(vectors: Float32Array, offset: number, scale: number): number {
  let word = 0;
  for (let axis = 0; axis < 3; axis++) {
    const value = MathUtils.clamp(Math.round(vectors[offset + axis] * scale), -DELTA_MAX, DELTA_MAX);
    word |= (value + DELTA_BIAS) << (axis * DELTA_BITS);
  }
  return word;
}

/** Packs the unit vector at `offset` in two bytes, by octahedral mapping. */
export function packOctahedral(vectors: Float32Array, offset: number): number {
  const norm = Math.abs(vectors[offset]) + Math.abs(vectors[offset + 1]) + Math.abs(vectors[offset + 2]) || 1;
  const x = vectors[offset] / norm;
  const y = vectors[offset + 1] / norm;
  const isFolded = vectors[offset + 2] < 0;
  const u = isFolded ? (1 - Math.abs(y)) * (x < 0 ? -1 : 1) : x;
  const v = isFolded ? (1 - Math.abs(x)) * (y < 0 ? -1 : 1) : y;
  return Math.round((u + 1) * OCTAHEDRAL_SCALE) | (Math.round((v + 1) * OCTAHEDRAL_SCALE) << 8);
}
