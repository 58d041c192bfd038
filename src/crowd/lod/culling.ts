import type { QueryResult } from 'bitecs';
import { Sphere } from 'three';
import { PoseSource } from '../../components/character.ts';
import { isTransformFinite } from '../../math/transform.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';
import type { View } from '../view.ts';
import {
  type BoundsComponents,
  type BoundsResources,
  type CharacterBounds,
  computeBounds,
  getMaxBoundingRadius,
  isMagnified,
} from './bounds.ts';
import { FrustumLayout, isPerspective } from './frustum.ts';

/** From this projected radius in pixels, the conservative sphere around the origin is replaced by the pose's bounds. */
const MIN_TIGHT_BOUNDS_RADIUS = 100;

const originSphere = new Sphere();
/** The output of `raisePixelsPerUnit`. A double passed to or from a call that is not inlined is boxed. */
const pixelsPerUnit = new Float64Array(1);

/** Fills the view's `visibleIndices` and `screenHeights`. A position or scale that is not finite is culled. */
export function cullCharacters(
  view: View,
  components: BoundsComponents,
  resources: BoundsResources,
  characters: QueryResult,
  entityIndexMask: number,
): void {
  const { position, scale } = components.Transform;
  const { poseSource } = components.Animation;
  const { height } = resources.asset.data;
  const { clipTable } = resources.asset;
  const hasMagnifyingClips = clipTable.magnifyingClipCount > 0;
  // `Math.fround` unboxes the result once, instead of in each iteration.
  const boundingRadius = Math.fround(getMaxBoundingRadius(resources));
  const { frusta } = view;
  const hasOneFrustum = frusta.length === FrustumLayout.stride;
  const focalLength = frusta[FrustumLayout.focalLength];
  const { clips } = PoseSource;
  let { visibleIndices, screenHeights } = view;
  let visibleCount = 0;

  for (let i = 0; i < characters.length; i++) {
    const entityIndex = characters[i] & entityIndexMask;
    const offset = entityIndex * 3;
    const x = position[offset];
    const y = position[offset + 1];
    const z = position[offset + 2];
    const scaleY = Math.abs(scale[offset + 1]);
    // A branchless upper bound on the largest scale, exact if the scale is uniform.
    const radius =
      boundingRadius *
      (scaleY + Math.abs(Math.abs(scale[offset]) - scaleY) + Math.abs(Math.abs(scale[offset + 2]) - scaleY));

    if (poseSource[entityIndex] !== clips) {
      pixelsPerUnit[0] = Number.POSITIVE_INFINITY;
    } else if (hasOneFrustum) {
      // Unrolled, because a loop takes 50% longer. The comparisons are negated so that NaN is culled.
      if (!(frusta[0] * x + frusta[1] * y + frusta[2] * z + frusta[3] > -radius)) continue;
      if (!(frusta[4] * x + frusta[5] * y + frusta[6] * z + frusta[7] > -radius)) continue;
      if (!(frusta[8] * x + frusta[9] * y + frusta[10] * z + frusta[11] > -radius)) continue;
      if (!(frusta[12] * x + frusta[13] * y + frusta[14] * z + frusta[15] > -radius)) continue;
      if (!(frusta[16] * x + frusta[17] * y + frusta[18] * z + frusta[19] > -radius)) continue;
      if (!(frusta[20] * x + frusta[21] * y + frusta[22] * z + frusta[23] > -radius)) continue;
      pixelsPerUnit[0] = focalLength / (frusta[24] * x + frusta[25] * y + frusta[26] * z + frusta[27]);
    } else {
      originSphere.center.x = x;
      originSphere.center.y = y;
      originSphere.center.z = z;
      originSphere.radius = radius;
      pixelsPerUnit[0] = 0;
      raisePixelsPerUnit(frusta, originSphere, false);
    }
    if (
      !(pixelsPerUnit[0] >= 0 && pixelsPerUnit[0] * radius < MIN_TIGHT_BOUNDS_RADIUS) ||
      (hasMagnifyingClips && isMagnified(components, clipTable, entityIndex))
    ) {
      if (!isTransformFinite(components.Transform, entityIndex)) continue;
      projectBounds(frusta, computeBounds(components, resources, entityIndex));
    }
    if (pixelsPerUnit[0] * radius === 0) continue;

    if (visibleCount === visibleIndices.length) {
      visibleIndices = ensureCapacity(visibleIndices, visibleCount + 1);
      screenHeights = ensureCapacity(screenHeights, visibleCount + 1);
    }
    visibleIndices[visibleCount] = entityIndex;
    screenHeights[visibleCount++] = pixelsPerUnit[0] * height * scaleY;
  }
  view.visibleIndices = visibleIndices;
  view.screenHeights = screenHeights;
  view.visibleCount = visibleCount;
}

/** Sets `pixelsPerUnit` for a posed character, including its magnification, or to 0 if it is outside the frusta. */
function projectBounds(frusta: Float64Array, { body, detached, magnification }: CharacterBounds): void {
  pixelsPerUnit[0] = 0;
  raisePixelsPerUnit(frusta, body, false);
  if (!detached.isEmpty()) raisePixelsPerUnit(frusta, detached, true);
  pixelsPerUnit[0] *= magnification;
}

/**
 * Raises `pixelsPerUnit` to its value at the center of `sphere` in each frustum that the sphere intersects. The center
 * of a sphere that `isSparse` may be far from any geometry, so its depth counts as at least the radius.
 */
function raisePixelsPerUnit(frusta: Float64Array, sphere: Sphere, isSparse: boolean): void {
  const { x, y, z } = sphere.center;
  for (let offset = 0; offset < frusta.length; offset += FrustumLayout.stride) {
    const depthPlane = offset + FrustumLayout.depthPlane;
    for (let plane = offset; plane <= depthPlane; plane += 4) {
      const distance = frusta[plane] * x + frusta[plane + 1] * y + frusta[plane + 2] * z + frusta[plane + 3];
      if (plane === depthPlane) {
        const focalLength = frusta[offset + FrustumLayout.focalLength];
        const minDepth = isSparse && isPerspective(frusta, offset) ? sphere.radius : 0;
        pixelsPerUnit[0] = Math.max(pixelsPerUnit[0], focalLength / Math.max(distance, minDepth, 1e-6));
      } else if (!(distance > -sphere.radius)) {
        break;
      }
    }
  }
}
