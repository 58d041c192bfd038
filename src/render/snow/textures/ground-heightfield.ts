import { DataTexture, FloatType, RGBAFormat, Vector2, Vector3 } from 'three';
import {
  HEIGHTFIELD_LEVEL,
  HEIGHTFIELD_RESOLUTION,
  HEIGHTFIELD_SPACING,
  SCROLL_STEP_TEXELS,
  TEXEL_SIZES,
} from '../../../snow/deformation/clipmap.ts';
import type { Rect } from '../../../snow/rect.ts';
import { createGroundSample, MAX_GROUND_SLOPE, sampleGround, sampleNormal } from '../../../snow/terrain/ground.ts';
import type { SnowBackend } from '../backend.ts';
import type { SnowRenderInputs } from '../inputs.ts';

/** The channels of a texel. shaders/snow/terrain.glsl reads them. */
const Texel = { height: 0, discontinuityDistance: 1, farFieldOffset: 2, packedNormal: 3, stride: 4 } as const;

/** The radius in texels within which the distance to a discontinuity is stored. */
const MARGIN = 4;
/** In meters. */
export const MAX_DISCONTINUITY_DISTANCE = MARGIN * HEIGHTFIELD_SPACING;
/** A normal's X and Z are two 12-bit digits of one integer, which a 32-bit float holds exactly. */
export const NORMAL_RADIX = 2 ** 12;
/** The digit that encodes 0. */
export const NORMAL_BIAS = NORMAL_RADIX / 2;

const WRAP_MASK = HEIGHTFIELD_RESOLUTION - 1;
/** The width in texels of the strip that one scroll step of the clipmap exposes. */
const STRIP_WIDTH = (SCROLL_STEP_TEXELS * TEXEL_SIZES[HEIGHTFIELD_LEVEL]) / HEIGHTFIELD_SPACING;
/** The discontinuity distance of a texel without ground. */
const NO_GROUND_DISTANCE = -4;
/** Low enough to count as a cliff, and exact as a 32-bit float. */
const NO_GROUND_HEIGHT = -(2 ** 29);
/** A larger second difference of the heights, in meters, is a step. */
const MAX_SECOND_DIFFERENCE = 0.13;
/** A larger height difference across two texels, in meters, is a cliff. */
const MAX_CENTRAL_DIFFERENCE = MAX_GROUND_SLOPE * HEIGHTFIELD_SPACING * 2;
/** The square root of 2, rounded up. */
const DIAGONAL_LENGTH = 1.42;

/** A toroidal texture of the topmost ground around the clipmap's center, from the same triangles as the CPU queries. */
export interface GroundHeightfield {
  readonly texture: DataTexture;
  /** Resamples and uploads `rect`, whose edges must be whole meters. */
  update(rect: Rect): void;
  dispose(): void;
}

const sample = createGroundSample();
const normal = new Vector3();
const stripPosition = new Vector2();

export function createGroundHeightfield(
  { terrain, clipmap }: Pick<SnowRenderInputs, 'terrain' | 'clipmap'>,
  backend: Pick<SnowBackend, 'uploadRegion'>,
): GroundHeightfield {
  const texture = createFloatTexture(HEIGHTFIELD_RESOLUTION, HEIGHTFIELD_RESOLUTION);
  const columnStrip = createFloatTexture(STRIP_WIDTH, HEIGHTFIELD_RESOLUTION);
  const rowStrip = createFloatTexture(HEIGHTFIELD_RESOLUTION, STRIP_WIDTH);
  const texels = texture.image.data as Float32Array;
  /** The heights of the rect being updated, with `MARGIN` more texels on each side. */
  const heights = new Float32Array((HEIGHTFIELD_RESOLUTION + MARGIN * 2) ** 2);

  function sampleRect(left: number, top: number, columnCount: number, rowCount: number): void {
    const { ground, vertexOffsets } = terrain;
    for (let row = -MARGIN, i = 0; row < rowCount + MARGIN; row++) {
      sample.z = (top + row) * HEIGHTFIELD_SPACING;
      for (let column = -MARGIN; column < columnCount + MARGIN; column++, i++) {
        sample.x = (left + column) * HEIGHTFIELD_SPACING;
        const hasGround = sampleGround(ground, sample);
        heights[i] = hasGround ? sample.y - clipmap.origin.y : NO_GROUND_HEIGHT;
        if (row < 0 || column < 0 || row >= rowCount || column >= columnCount) continue;

        const offset = getTexelOffset(left + column, top + row);
        if (!hasGround) {
          texels[offset + Texel.height] = texels[offset + Texel.farFieldOffset] = 0;
          texels[offset + Texel.discontinuityDistance] = NO_GROUND_DISTANCE;
          texels[offset + Texel.packedNormal] = NORMAL_BIAS * NORMAL_RADIX + NORMAL_BIAS;
          continue;
        }
        sampleNormal(ground, sample, normal);
        const firstIndex = sample.triangleIndex * 3;
        texels[offset + Texel.height] = heights[i];
        texels[offset + Texel.discontinuityDistance] = MAX_DISCONTINUITY_DISTANCE;
        texels[offset + Texel.farFieldOffset] =
          vertexOffsets[ground.indices[firstIndex]] * (1 - sample.u - sample.v) +
          vertexOffsets[ground.indices[firstIndex + 1]] * sample.u +
          vertexOffsets[ground.indices[firstIndex + 2]] * sample.v;
        texels[offset + Texel.packedNormal] = packNormal(normal);
      }
    }
  }

  /** Tests the three heights at `index - step`, `index` and `index + step` for a step or a cliff. */
  function isDiscontinuous(index: number, step: number, isDiagonal: boolean): boolean {
    const backward = heights[index] - heights[index - step];
    const forward = heights[index + step] - heights[index];
    const length = isDiagonal ? DIAGONAL_LENGTH : 1;
    return (
      Math.abs(forward - backward) > MAX_SECOND_DIFFERENCE * length ||
      Math.abs(forward + backward) > MAX_CENTRAL_DIFFERENCE * length
    );
  }

  /** Lowers each texel's discontinuity distance to its Chebyshev distance from the nearest discontinuity. */
  function markDiscontinuities(left: number, top: number, columnCount: number, rowCount: number): void {
    const stride = columnCount + MARGIN * 2;
    for (let row = 1 - MARGIN; row < rowCount + MARGIN - 1; row++) {
      for (let column = 1 - MARGIN; column < columnCount + MARGIN - 1; column++) {
        const index = (row + MARGIN) * stride + column + MARGIN;
        const hasDiscontinuity =
          isDiscontinuous(index, 1, false) ||
          isDiscontinuous(index, stride, false) ||
          isDiscontinuous(index, stride - 1, true) ||
          isDiscontinuous(index, stride + 1, true);
        if (!hasDiscontinuity) continue;
        for (let z = Math.max(row + 1 - MARGIN, 0); z < Math.min(row + MARGIN, rowCount); z++) {
          for (let x = Math.max(column + 1 - MARGIN, 0); x < Math.min(column + MARGIN, columnCount); x++) {
            const offset = getTexelOffset(left + x, top + z) + Texel.discontinuityDistance;
            const distance = Math.max(Math.abs(x - column), Math.abs(z - row)) * HEIGHTFIELD_SPACING;
            texels[offset] = Math.min(texels[offset], distance);
          }
        }
      }
    }
  }

  function uploadStrip(strip: DataTexture, left: number, top: number): void {
    const { data, width, height } = strip.image as { data: Float32Array; width: number; height: number };
    for (let row = 0, target = 0; row < height; row++) {
      const source = getTexelOffset(left, top + row);
      for (let i = 0; i < width * Texel.stride; i++) data[target++] = texels[source + i];
    }
    strip.needsUpdate = true;
    backend.uploadRegion(strip, texture, stripPosition.set(left, top));
  }

  return {
    texture,
    update({ minX, minZ, maxX, maxZ }) {
      const left = (minX / HEIGHTFIELD_SPACING) | 0;
      const top = (minZ / HEIGHTFIELD_SPACING) | 0;
      const columnCount = ((maxX - minX) / HEIGHTFIELD_SPACING) | 0;
      const rowCount = ((maxZ - minZ) / HEIGHTFIELD_SPACING) | 0;
      sampleRect(left, top, columnCount, rowCount);
      markDiscontinuities(left, top, columnCount, rowCount);
      if (columnCount === STRIP_WIDTH) uploadStrip(columnStrip, left & WRAP_MASK, 0);
      else if (rowCount === STRIP_WIDTH) uploadStrip(rowStrip, 0, top & WRAP_MASK);
      else texture.needsUpdate = true;
    },
    dispose() {
      for (const resource of [texture, columnStrip, rowStrip]) resource.dispose();
    },
  };
}

function createFloatTexture(width: number, height: number): DataTexture {
  return new DataTexture(new Float32Array(width * height * Texel.stride), width, height, RGBAFormat, FloatType);
}

function getTexelOffset(column: number, row: number): number {
  return ((row & WRAP_MASK) * HEIGHTFIELD_RESOLUTION + (column & WRAP_MASK)) * Texel.stride;
}

function packNormal({ x, z }: Vector3): number {
  const highDigit = Math.round(x * (NORMAL_BIAS - 1)) + NORMAL_BIAS;
  const lowDigit = Math.round(z * (NORMAL_BIAS - 1)) + NORMAL_BIAS;
  return highDigit * NORMAL_RADIX + lowDigit;
}
