import { Box3, type Mesh, Vector3 } from 'three';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import { isPositionInRange, MAX_SWEEP_DISTANCE } from '../limits.ts';
import { applyImpulse, createImpulse, type ImpulseTarget } from '../particles/impulse.ts';
import { containsPoint } from '../rect.ts';
import { sampleSnowDepth } from '../terrain/depth-map.ts';
import { createGroundSample, sampleGround } from '../terrain/ground.ts';
import type { Terrain } from '../terrain/terrain.ts';
import { MIN_CLEARANCE, type StampTarget } from './apply-stamp.ts';
import { LEVEL_COUNT } from './clipmap.ts';
import type { MeshStamp } from './deformation-renderer.ts';
import { recordCell } from './deformation-store.ts';
import { createPointSets, isSizeInRange, type RigidPointSet, updatePointSetMatrix } from './point-sets.ts';
import { CELL_SIZE } from './tiles.ts';

/** A mesh stomper's state in one snow. The GPU stamps its exact shape, and the CPU stamps its point sets into cells. */
export interface MeshSweep extends MeshStamp {
  readonly pointSets: readonly RigidPointSet[];
  /** The largest spacing of the point sets, in meters. */
  readonly spacing: number;
  /** The points of all sets, in world space. */
  readonly worldPoints: Float64Array;
  /** The mean of `worldPoints`. */
  readonly centroid: Vector3;
  /** Points above this height cannot touch the snow anywhere along the sweep. */
  maxContactY: number;
  /** `DeformationStore.recoveryTime` at the last stamp, or NaN if the next stamp starts a new trail. */
  stampTime: number;
}

/** A stationary mesh is stamped again after this fraction of a recovery period. */
const RESTAMP_INTERVAL = 0.005;
/** The distance between the ground samples that bound `maxContactY`, in meters. */
const GROUND_SAMPLE_SPACING = 0.35;
/** The distance between the copies of a point along the sweep, in meters. */
const SWEEP_STEP = CELL_SIZE * 0.7;
/** The longest diagonal of a stomper's bounds, in meters: instances on opposite sides of the clipmap still fit. */
const MAX_DIAGONAL = MAX_SWEEP_DISTANCE * 2;

const sample = createGroundSample();
const impulse = createImpulse();
const previousCentroid = new Vector3();
const cell = { x: DOUBLE_ZERO, z: DOUBLE_ZERO, depthFraction: DOUBLE_ZERO };

/** Returns null while the meshes' scale is out of range. Their world matrices must be current. */
export function createMeshSweep(meshes: readonly Mesh[]): MeshSweep | null {
  const pointSets = createPointSets(meshes);
  if (!pointSets) return null;
  return {
    meshes,
    bounds: new Box3(),
    groundY: Number.NaN,
    sweepX: DOUBLE_ZERO,
    sweepY: DOUBLE_ZERO,
    sweepZ: DOUBLE_ZERO,
    pointSets,
    spacing: pointSets.reduce((max, { spacing }) => Math.max(max, spacing), 0),
    worldPoints: new Float64Array(pointSets.reduce((sum, { points }) => sum + points.length, 0)),
    centroid: new Vector3(),
    maxContactY: DOUBLE_ZERO,
    stampTime: Number.NaN,
  };
}

/** Stamps the meshes along the path of their centroid since the previous stamp, if they have moved or a restamp is due. */
export function stampMeshSweep(
  target: StampTarget & ImpulseTarget & { readonly settings: { readonly teleportDistance: number } },
  sweep: MeshSweep,
  dt: number,
): void {
  const { terrain, deformation } = target;
  const { pointSets, bounds, centroid } = sweep;
  let hasMoved = false;
  for (let i = 0; i < pointSets.length; i++) hasMoved = updatePointSetMatrix(pointSets[i]) || hasMoved;
  if (!hasMoved && deformation.recoveryTime - sweep.stampTime < RESTAMP_INTERVAL) return;

  previousCentroid.copy(centroid);
  transformPoints(sweep);
  if (!isSweepInRange(sweep)) {
    sweep.stampTime = Number.NaN;
    return;
  }
  const distance = previousCentroid.distanceTo(centroid);
  const isContinuous = !Number.isNaN(sweep.stampTime) && distance <= target.settings.teleportDistance;
  sweep.sweepX = isContinuous ? previousCentroid.x - centroid.x : 0;
  sweep.sweepY = isContinuous ? previousCentroid.y - centroid.y : 0;
  sweep.sweepZ = isContinuous ? previousCentroid.z - centroid.z : 0;
  sweep.stampTime = deformation.recoveryTime;
  if (!containsPoint(target.clipmap.levelRects[LEVEL_COUNT - 1], centroid)) return;

  impulse.velocityX = dt > 0 ? -sweep.sweepX / dt : 0;
  impulse.velocityZ = dt > 0 ? -sweep.sweepZ / dt : 0;
  impulse.radius = sweep.spacing;
  impulse.particleCount = isContinuous ? Math.min(distance, 0.3) * 3 : 0;
  computeMaxContactY(terrain, sweep);
  if (!stampPoints(target, sweep)) return;

  sample.x = centroid.x;
  sample.z = centroid.z;
  if (sampleGround(terrain.ground, sample)) sweep.groundY = sample.y;
  // The surface extends beyond its outermost points.
  bounds.expandByScalar(sweep.spacing * 1.5);
  deformation.stampCount++;
  target.renderer.drawMeshes(sweep);
}

function isSweepInRange({ pointSets, bounds, centroid }: MeshSweep): boolean {
  const diagonalSq = bounds.min.distanceToSquared(bounds.max);
  return isPositionInRange(centroid) && diagonalSq <= MAX_DIAGONAL ** 2 && pointSets.every(isSizeInRange);
}

/** Computes `worldPoints`, `bounds` and `centroid`. */
function transformPoints({ pointSets, worldPoints, bounds: { min, max }, centroid }: MeshSweep): void {
  min.x = min.y = min.z = Number.MAX_VALUE;
  max.x = max.y = max.z = -Number.MAX_VALUE;
  centroid.x = centroid.y = centroid.z = 0;
  for (let i = 0, offset = 0; i < pointSets.length; i++) {
    const { points } = pointSets[i];
    const m = pointSets[i].matrix.elements;
    for (let j = 0; j < points.length; j += 3, offset += 3) {
      const x = m[0] * points[j] + m[4] * points[j + 1] + m[8] * points[j + 2] + m[12];
      const y = m[1] * points[j] + m[5] * points[j + 1] + m[9] * points[j + 2] + m[13];
      const z = m[2] * points[j] + m[6] * points[j + 1] + m[10] * points[j + 2] + m[14];
      worldPoints[offset] = x;
      worldPoints[offset + 1] = y;
      worldPoints[offset + 2] = z;
      centroid.x += x;
      centroid.y += y;
      centroid.z += z;
      if (x < min.x) min.x = x;
      if (y < min.y) min.y = y;
      if (z < min.z) min.z = z;
      if (x > max.x) max.x = x;
      if (y > max.y) max.y = y;
      if (z > max.z) max.z = z;
    }
  }
  centroid.divideScalar(worldPoints.length / 3);
}

/** Bounds the snow's height under the sweep with a coarse grid of samples, which culls most points. */
function computeMaxContactY({ ground, maxDepth }: Terrain, sweep: MeshSweep): void {
  const { bounds, sweepX, sweepY, sweepZ } = sweep;
  const sizeX = bounds.max.x - bounds.min.x + Math.abs(sweepX);
  const sizeZ = bounds.max.z - bounds.min.z + Math.abs(sweepZ);
  const columnCount = Math.ceil(sizeX / GROUND_SAMPLE_SPACING) || 1;
  const rowCount = Math.ceil(sizeZ / GROUND_SAMPLE_SPACING) || 1;
  // If there are fewer points than samples, testing every point is faster.
  sweep.maxContactY = Number.MAX_VALUE;
  if (columnCount * rowCount >= sweep.worldPoints.length / 3) return;
  let maxGroundY = -Number.MAX_VALUE;
  for (let row = 0; row <= rowCount; row++) {
    sample.z = bounds.min.z + Math.min(sweepZ, 0) + (sizeZ * row) / rowCount;
    for (let column = 0; column <= columnCount; column++) {
      sample.x = bounds.min.x + Math.min(sweepX, 0) + (sizeX * column) / columnCount;
      if (sampleGround(ground, sample) && sample.y > maxGroundY) maxGroundY = sample.y;
    }
  }
  sweep.maxContactY = maxGroundY + maxDepth + sweep.spacing - Math.min(sweepY, 0);
}

/** Records the cells under each point along the sweep. If any point is near the snow, sets `groundY` and returns true. */
function stampPoints(target: StampTarget & ImpulseTarget, sweep: MeshSweep): boolean {
  const { terrain, deformation, weather } = target;
  const { worldPoints } = sweep;
  const clipmapRect = target.clipmap.levelRects[LEVEL_COUNT - 1];
  const stepCount = Math.ceil(Math.sqrt(sweep.sweepX ** 2 + sweep.sweepZ ** 2) / SWEEP_STEP) || 1;
  // Each point of a very large mesh covers several cells.
  const cellRadius = Math.floor(sweep.spacing / CELL_SIZE + 0.3);
  let isNearSnow = false;
  for (let offset = 0; offset < worldPoints.length; offset += 3) {
    if (worldPoints[offset + 1] > sweep.maxContactY) continue;
    for (let step = 0; step < stepCount; step++) {
      sample.x = worldPoints[offset] + (sweep.sweepX * step) / stepCount;
      sample.z = worldPoints[offset + 2] + (sweep.sweepZ * step) / stepCount;
      // A mesh that is entirely below the ground is in a tunnel.
      if (!sampleGround(terrain.ground, sample) || sweep.bounds.max.y < sample.y - 0.01) continue;
      const clearance = worldPoints[offset + 1] + (sweep.sweepY * step) / stepCount - sample.y;
      if (clearance > terrain.maxDepth + sweep.spacing) continue;
      isNearSnow = true;
      sweep.groundY = sample.y;
      sampleSnowDepth(terrain, sample);
      cell.depthFraction = Math.min(1 - clearance / sample.depth, 1);
      if (!(cell.depthFraction > 0 && containsPoint(clipmapRect, sample))) continue;
      for (let row = -cellRadius; row <= cellRadius; row++) {
        cell.z = sample.z + row * CELL_SIZE;
        for (let column = -cellRadius; column <= cellRadius; column++) {
          cell.x = sample.x + column * CELL_SIZE;
          recordCell(deformation, cell);
        }
      }
      if (weather.particles === null || step > 0 || clearance < MIN_CLEARANCE) continue;
      impulse.x = sample.x;
      impulse.y = sample.y + sample.depth;
      impulse.z = sample.z;
      applyImpulse(target, impulse);
    }
  }
  return isNearSnow;
}
