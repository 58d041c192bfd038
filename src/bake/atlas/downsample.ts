/** Lowers the texel density of the patches of a wardrobe that would not otherwise fit in the atlas. */
import { decodeUnorm16, encodeUnorm16 } from '../mesh/arrays.ts';
import { type Cells, packCells, type UnplacedPatch } from './cells.ts';
import { canFitAtlas } from './layout.ts';

const BISECTION_STEP_COUNT = 6;

/** Scales the distance between the first and last texel center of each cell. A scale of 0 leaves one texel per cell. */
function scaleCells({ widths, heights }: Cells, scale: number): Cells {
  const scaleSize = (size: number) => Math.round((size - 1) * scale) + 1;
  return packCells(widths.map(scaleSize), heights.map(scaleSize));
}

/** Returns about the largest scale in [0, 1) at which all patches fit in an atlas of `maxSize` by `maxSize` texels. */
export function chooseCellScale({ patchCells, maxSize }: { patchCells: Cells[]; maxSize: number }): number {
  const canFitAtScale = (scale: number) => {
    // Variants share one `Cells` object.
    const scaledCells = new Map<Cells, Cells>();
    const sizes = patchCells.map((cells) => scaledCells.getOrInsertComputed(cells, () => scaleCells(cells, scale)));
    return canFitAtlas(sizes, maxSize);
  };
  if (!canFitAtScale(0)) {
    const quadCount = patchCells.reduce((sum, { widths }) => sum + widths.length, 0);
    throw new Error(
      `Parka: the merged LODs have ${quadCount} quads, which do not fit in a ${maxSize} × ${maxSize} atlas.`,
    );
  }
  let [low, high] = [0, 1];
  for (let step = 0; step < BISECTION_STEP_COUNT; step++) {
    const middle = (low + high) / 2;
    if (canFitAtScale(middle)) low = middle;
    else high = middle;
  }
  return low;
}

export interface DownsampleJob {
  patch: UnplacedPatch;
  /** UVs of the meshes that use the patch, in texels. */
  meshUvs: Float32Array[];
  scale: number;
}

/** Scales and repacks the cells of a patch. Each splat and vertex keeps its relative position in its cell. */
export function downsamplePatch({ patch, meshUvs, scale }: DownsampleJob): Omit<DownsampleJob, 'scale'> {
  const source = patch.cells;
  const target = scaleCells(source, scale);
  const texelCells = buildTexelCellMap(source);

  const remappedUv = new Float64Array(2);
  const remapAxis = (value: number, originIndex: number, sourceSize: number, targetSize: number) => {
    const fraction = sourceSize > 1 ? (value - source.origins[originIndex] - 0.5) / (sourceSize - 1) : 0;
    return target.origins[originIndex] + 0.5 + fraction * (targetSize - 1);
  };
  const remapUv = (u: number, v: number) => {
    const cell = texelCells[Math.floor(v) * source.width + Math.floor(u)];
    remappedUv[0] = remapAxis(u, cell * 2, source.widths[cell], target.widths[cell]);
    remappedUv[1] = remapAxis(v, cell * 2 + 1, source.heights[cell], target.heights[cell]);
  };

  const remapMeshUvs = (uvs: Float32Array) => {
    const result = new Float32Array(uvs.length);
    for (let offset = 0; offset < uvs.length; offset += 2) {
      remapUv(uvs[offset], uvs[offset + 1]);
      result.set(remappedUv, offset);
    }
    return result;
  };
  const remapSplatUvs = (uvs: Uint16Array) => {
    const result = new Uint16Array(uvs.length);
    for (let offset = 0; offset < uvs.length; offset += 2) {
      remapUv(decodeUnorm16(uvs[offset]) * source.width, decodeUnorm16(uvs[offset + 1]) * source.height);
      result[offset] = encodeUnorm16(remappedUv[0] / target.width);
      result[offset + 1] = encodeUnorm16(remappedUv[1] / target.height);
    }
    return result;
  };

  const splats = patch.splats.map((batch) => ({ ...batch, patchUvs: remapSplatUvs(batch.patchUvs) }));
  return { patch: { cells: target, splats }, meshUvs: meshUvs.map(remapMeshUvs) };
}

/** Returns the cell index of each texel of a patch, in row-major order. */
function buildTexelCellMap({ width, height, origins, widths, heights }: Cells): Uint32Array {
  const texelCells = new Uint32Array(width * height);
  for (let cell = 0; cell < widths.length; cell++) {
    for (let row = 0; row < heights[cell]; row++) {
      const start = (origins[cell * 2 + 1] + row) * width + origins[cell * 2];
      texelCells.fill(cell, start, start + widths[cell]);
    }
  }
  return texelCells;
}
