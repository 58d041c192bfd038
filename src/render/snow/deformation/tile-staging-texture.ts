import { DataTexture, LinearFilter, RedFormat } from 'three';
import { CELL_SIZE, findTile, TILE_RESOLUTION, type Tile } from '../../../snow/deformation/tiles.ts';
import type { SnowRenderInputs } from '../inputs.ts';
import type { TextureSlot } from './texture-slot.ts';

const TILE_SHIFT = Math.log2(TILE_RESOLUTION);
const CELL_MASK = TILE_RESOLUTION - 1;
/** A tile's cells, and a border of its neighbors' cells for bilinear filtering. */
const SLOT_SIZE = TILE_RESOLUTION + 2;
const SLOTS_PER_ROW = 8;
const TEXTURE_SIZE = SLOT_SIZE * SLOTS_PER_ROW;
export const STAGING_SLOT_COUNT = SLOTS_PER_ROW ** 2;

/** Transfers the cells of CPU tiles to the GPU, as deformation fractions. */
export interface TileStagingTexture {
  readonly texture: DataTexture;
  /** Writes `tile` to slot `slotIndex`, and sets `slot` to the tile's location. */
  writeTile(tile: Tile, slotIndex: number, slot: TextureSlot): void;
}

export function createTileStagingTexture(deformation: SnowRenderInputs['deformation']): TileStagingTexture {
  const texels = new Uint8ClampedArray(TEXTURE_SIZE ** 2);
  const texture = new DataTexture(new Uint8Array(texels.buffer), TEXTURE_SIZE, TEXTURE_SIZE, RedFormat);
  texture.minFilter = texture.magFilter = LinearFilter;
  texture.needsUpdate = true;

  function writeTile(tile: Tile, slotIndex: number, slot: TextureSlot): void {
    const left = (slotIndex % SLOTS_PER_ROW) * SLOT_SIZE + 1;
    const top = Math.floor(slotIndex / SLOTS_PER_ROW) * SLOT_SIZE + 1;
    for (let row = -1; row <= TILE_RESOLUTION; row++) {
      for (let column = -1; column <= TILE_RESOLUTION; column++) {
        // The arithmetic shifts give a tile offset of -1, 0 or 1.
        const isBorder = (row | column) >> TILE_SHIFT !== 0;
        const source = isBorder
          ? findTile(deformation.tiles, tile.column + (column >> TILE_SHIFT), tile.row + (row >> TILE_SHIFT))
          : tile;
        const cellIndex = (row & CELL_MASK) * TILE_RESOLUTION + (column & CELL_MASK);
        const fraction = source?.cells ? source.cells[cellIndex] + source.epoch - deformation.recoveryTime : 0;
        texels[(top + row) * TEXTURE_SIZE + left + column] = fraction * 255;
      }
    }
    texture.needsUpdate = true;
    slot.u = left / TEXTURE_SIZE;
    slot.v = top / TEXTURE_SIZE;
    slot.uvPerMeter = 1 / (CELL_SIZE * TEXTURE_SIZE);
  }

  return { texture, writeTile };
}
