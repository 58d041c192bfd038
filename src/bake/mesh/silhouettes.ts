import { createViewDirections, type Direction, OrthographicRasterizer } from './rasterizer.ts';
import { computeBounds, type TriangleMesh } from './triangles.ts';

/** In millimeters. */
export const SILHOUETTE_PIXEL_SIZE = 12;
const VIEWPORT_MARGIN = 200;
/** A large part that consists of thin limbs needs smaller pixels. `maxRunLength` is in pixels, the others in millimeters. */
const THIN_PART = { minExtent: 800, maxRunLength: 4, pixelSize: 4 };
/** The upper hemisphere without its pole: opposite views have the same silhouette, and top-down views are rare. */
const VIEW_DIRECTIONS = createViewDirections(28).slice(2, 14);

export interface Silhouette {
  rasterizer: OrthographicRasterizer;
  direction: Direction;
  /** 1 for each covered pixel. */
  mask: Uint8Array;
}

export function renderSilhouettes(mesh: TriangleMesh, unitsPerMillimeter: number): Silhouette[] {
  function render(pixelSize: number): Silhouette[] {
    const rasterizer = new OrthographicRasterizer(
      [mesh.positions],
      pixelSize * unitsPerMillimeter,
      VIEWPORT_MARGIN * unitsPerMillimeter,
    );
    return VIEW_DIRECTIONS.map((direction) => ({
      rasterizer,
      direction,
      mask: renderCoverageMask(rasterizer, direction, mesh),
    }));
  }
  const silhouettes = render(SILHOUETTE_PIXEL_SIZE);
  const isLarge = computeBounds([mesh.positions], 3).extent > THIN_PART.minExtent * unitsPerMillimeter;
  return isLarge && computeMeanRunLength(silhouettes) < THIN_PART.maxRunLength
    ? render(THIN_PART.pixelSize)
    : silhouettes;
}

/** Returns the mean length of the horizontal runs of covered pixels. */
function computeMeanRunLength(silhouettes: Silhouette[]): number {
  let [pixelCount, runCount] = [0, 0];
  for (const { mask } of silhouettes) {
    for (let i = 1; i < mask.length; i++) {
      pixelCount += mask[i];
      if (mask[i] > mask[i - 1]) runCount++;
    }
  }
  return pixelCount / runCount;
}

/** Leaves `rasterizer` set to `direction`. */
export function renderCoverageMask(
  rasterizer: OrthographicRasterizer,
  direction: Direction,
  { positions, indices }: TriangleMesh,
): Uint8Array {
  const mesh = { indices, triangleFlags: new Uint8Array(indices.length / 3), vertexCount: positions.length / 3 };
  rasterizer.beginView(direction);
  rasterizer.drawMesh(mesh, positions, 0, 0);
  const mask = new Uint8Array(rasterizer.resolution ** 2);
  for (let i = 0; i < rasterizer.fragmentCount; i++) mask[rasterizer.fragmentPixels[i]] = 1;
  return mask;
}
