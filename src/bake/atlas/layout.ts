import { type AtlasLayout, type AtlasPatch, MAX_ATLAS_SIZE } from '../types.ts';
import type { UnplacedPatch } from './cells.ts';
import { type Packing, packShelves } from './shelf-packing.ts';

type Size = Pick<Packing, 'width' | 'height'>;

/** Packs into a near square. If that is taller than `maxSize`, repacks at the full width. */
function packPatches(sizes: Size[], maxSize: number): Packing {
  const widths = sizes.map(({ width }) => width);
  const heights = sizes.map(({ height }) => height);
  const packing = packShelves(widths, heights);
  return packing.height > maxSize ? packShelves(widths, heights, maxSize) : packing;
}

export function canFitAtlas(patchSizes: Size[], maxSize: number): boolean {
  const { width, height } = packPatches(patchSizes, maxSize);
  return width <= maxSize && height <= maxSize;
}

/** Positions each patch in the atlas, and converts its meshes' `uvs` in place from patch texels to atlas UVs. */
export function layOutAtlas(entries: { patch: UnplacedPatch; meshes: { uvs: Float32Array }[] }[]): AtlasLayout {
  const patchSizes = entries.map(({ patch }) => patch.cells);
  const { width, height, origins } = packPatches(patchSizes, MAX_ATLAS_SIZE);
  const patches = entries.map(({ patch: { cells, splats }, meshes }, i): AtlasPatch => {
    const [x, y] = origins.subarray(i * 2, i * 2 + 2);
    for (const { uvs } of meshes) {
      for (let offset = 0; offset < uvs.length; offset += 2) {
        uvs[offset] = (uvs[offset] + x) / width;
        uvs[offset + 1] = (uvs[offset + 1] + y) / height;
      }
    }
    return { x, y, width: cells.width, height: cells.height, splats };
  });
  return { width, height, patches };
}
