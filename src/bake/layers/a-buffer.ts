import { gather, sortByKey } from '../mesh/arrays.ts';
import { createViewDirections, DEPTH_RANGE, OrthographicRasterizer } from '../mesh/rasterizer.ts';
import type { PosedVertices } from '../mesh/skin.ts';
import { poseSamples } from '../poses/pose-samples.ts';
import type { SampledPart } from './sample-part.ts';

const VIEW_COUNT = 20;
/** In millimeters. A lined garment is thinner than this, and a hand is thicker. */
const MAX_CLOTH_THICKNESS = 12;

/** Per-pixel fragment lists of one view, sorted front to back. */
export interface ABuffer {
  rasterizer: OrthographicRasterizer;
  depthsPerMillimeter: number;
  /** The fragments of a pixel are `pixelOffsets[pixel]` to `pixelOffsets[pixel + 1] - 1`. */
  pixelOffsets: Uint32Array;
  depths: Uint32Array;
  /** `part * 2`, plus 1 for a back face. */
  faceIds: Uint32Array;
  /** The skinned samples of each part. */
  posedParts: PosedVertices[];
}

export const getFrontFaceId = (part: number): number => part * 2;
export const getFacePart = (faceId: number): number => faceId >> 1;
export const isBackFace = (faceId: number): boolean => (faceId & 1) === 1;

/**
 * Yields an A-buffer of all parts for each of `VIEW_COUNT` directions. The fragments of a pixel lie on one ray, so their
 * depths compare exactly. Each result is valid until the next.
 */
export function* renderABuffers(
  parts: SampledPart[],
  pose: Float32Array,
  unitsPerMillimeter: number,
  pixelMillimeters: number,
): Generator<ABuffer> {
  const pixelSize = pixelMillimeters * unitsPerMillimeter;
  const posedParts = poseSamples(parts, pose, unitsPerMillimeter);
  const posedPositions = posedParts.map(({ positions }) => positions);
  const rasterizer = new OrthographicRasterizer(posedPositions, pixelSize, pixelSize);
  for (const direction of createViewDirections(VIEW_COUNT)) {
    rasterizer.beginView(direction);
    for (const [i, part] of parts.entries())
      rasterizer.drawMesh(part, posedPositions[i], getFrontFaceId(i), getFrontFaceId(i) + 1);
    const { fragmentPixels, fragmentDepths, fragmentIds, fragmentCount, resolution } = rasterizer;
    const depthOrder = sortByKey(fragmentDepths, fragmentCount, DEPTH_RANGE).sorted;
    const { sorted, offsets } = sortByKey(fragmentPixels, fragmentCount, resolution ** 2, depthOrder);
    yield {
      rasterizer,
      depthsPerMillimeter: unitsPerMillimeter / rasterizer.depthUnit,
      pixelOffsets: offsets,
      depths: gather(fragmentDepths, 1, sorted),
      faceIds: gather(fragmentIds, 1, sorted),
      posedParts,
    };
  }
}

/** True if the ray exits at `fragment` the solid that it entered at `entry`. A garment's lining is not an exit. */
export const isExit = ({ depths, faceIds, depthsPerMillimeter }: ABuffer, entry: number, fragment: number): boolean =>
  faceIds[fragment] === faceIds[entry] + 1 &&
  depths[fragment] - depths[entry] > MAX_CLOTH_THICKNESS * depthsPerMillimeter;

/** True if `fragment` is inside the solid that the ray entered at `entry`. */
export function isEnclosed(aBuffer: ABuffer, entry: number, fragment: number): boolean {
  for (let i = entry + 1; i < fragment; i++) if (isExit(aBuffer, entry, i)) return false;
  return true;
}
