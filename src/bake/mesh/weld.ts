import { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import type { SkinnedGeometry } from '../types.ts';
import { hasInfluence } from './skin.ts';

/** In millimeters. It is invisible, but many float32 ULPs. */
const SEPARATION = 0.004;

/**
 * Returns the first vertex with the same position, for each vertex. `MeshoptSimplifier` must be ready.
 *
 * Rigid pieces that touch in the bind pose move apart in other poses. meshoptimizer welds by position alone, so
 * coincident vertices that follow different joints are first displaced, in place.
 */
export function weldPositions(mesh: SkinnedGeometry, unitsPerMillimeter: number): Uint32Array {
  const { positions, joints } = mesh;
  const positionRemap = MeshoptSimplifier.generatePositionRemap(positions, 3);
  /** For a welded vertex, the first vertex of each other piece at its position. */
  const otherPieces = new Map<number, number[]>();
  positionRemap.forEach((welded, vertex) => {
    const hasJoint = (other: number) => hasInfluence(mesh, other, joints[vertex * 4]);
    if (welded === vertex || hasJoint(welded)) return;
    const pieces = otherPieces.getOrInsertComputed(welded, () => []);
    if (!pieces.some(hasJoint)) pieces.push(vertex);
    const pieceIndex = pieces.findIndex(hasJoint);
    for (let k = 0; k < 3; k++) positions[vertex * 3 + k] += (pieceIndex + 1) * SEPARATION * unitsPerMillimeter;
  });
  return otherPieces.size ? MeshoptSimplifier.generatePositionRemap(positions, 3) : positionRemap;
}
