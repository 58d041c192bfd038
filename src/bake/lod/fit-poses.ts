import { clamp } from '../mesh/arrays.ts';
import { skinVectors } from '../mesh/skin.ts';
import { getDistance, interpolateAttribute } from '../mesh/triangles.ts';
import { AFFINE_SIZE } from '../pose.ts';
import type { SkinnedGeometry } from '../types.ts';
import type { PointPairs } from './correspondences.ts';
import { fitAttribute } from './fit-surface.ts';
import { type SimplifiedMesh, weldVertices } from './simplified-mesh.ts';
import type { SourceMesh } from './source-mesh.ts';

/** Regularizes skin weights: the assumed error, in millimeters in unsampled poses, of moving all weight to other joints. */
const WEIGHT_CHANGE_PENALTY = 25;
const WEIGHT_SWEEP_COUNT = 4;
/** The error that two joints add to that of four counts where it exceeds this many pixels. */
const IGNORED_ERROR_PIXELS = 0.25;
/**
 * The budget for its integral over a part: that of `millimeters` over one square meter or, if that is less, of
 * `meanPixels` over the part. A part counts as at least `minSquarePixels` in area.
 */
const TWO_JOINT_BUDGET = { millimeters: 3, meanPixels: 0.5, minSquarePixels: 32 };

type SkinnedVertices = Pick<SkinnedGeometry, 'positions' | 'joints' | 'weights'>;

/** The least-squares problem of one vertex. */
interface VertexProblem {
  vertex: number;
  influenceCount: number;
  /** For each influence at weight 1, `rowCount` residuals: three per pose, then one per influence for regularization. */
  residuals: Float32Array;
  rowCount: number;
  /** The 4 × 4 matrix of the dot products of those residual vectors. */
  gram: Float64Array;
}

/**
 * Fits positions and skin weights to the source in all sampled poses. A triangle as long as a thigh cannot bend, so the
 * weights of the closest source point are rarely optimal: they leave a knee outside its coat.
 *
 * Keeps two joints per vertex if that is within budget at `pixelSize`, and otherwise four. Returns true for four.
 */
export function fitPoses(source: SourceMesh, mesh: SimplifiedMesh, pairs: PointPairs, pixelSize: number): boolean {
  const { positionRemap, weldedIndices } = weldVertices(source, mesh);
  const poseTargets = source.poses.map(({ jointMatrices, positions }) => {
    const targets = skinVectors(mesh, mesh.positions, jointMatrices);
    fitAttribute(targets, weldedIndices, pairs, interpolateAttribute(positions, 3, source.indices, pairs.sourcePoints));
    return targets;
  });

  const [twoJoints, fourJoints] = [copyVertices(mesh), copyVertices(mesh)];
  positionRemap.forEach((welded, vertex) => {
    if (welded !== vertex) return;
    const problem = createVertexProblem(source, mesh, poseTargets, vertex);
    const pairWeights = findBestJointPair(problem);
    applyWeights(twoJoints, source, problem, pairWeights);
    if (problem.influenceCount > 2) applyWeights(fourJoints, source, problem, findBestWeights(problem, mesh.weights));
    else copyVertex(fourJoints, vertex, twoJoints, vertex);
  });

  const vertexAreas = computeVertexAreas(mesh, weldedIndices, pairs);
  const maxIntegral = computeErrorBudget(vertexAreas, pixelSize, source.unitsPerMillimeter);
  const hasFourJoints = source.poses.some(({ jointMatrices }, pose) => {
    const [two, four] = [twoJoints, fourJoints].map((skin) => skinVectors(skin, skin.positions, jointMatrices));
    const targets = poseTargets[pose];
    let integral = 0;
    for (let vertex = 0; vertex < vertexAreas.length; vertex++) {
      const addedError = getDistance(two, vertex, targets, vertex) - getDistance(four, vertex, targets, vertex);
      integral += vertexAreas[vertex] * Math.max(0, addedError - IGNORED_ERROR_PIXELS * pixelSize);
    }
    return integral > maxIntegral;
  });
  const fitted = hasFourJoints ? fourJoints : twoJoints;
  for (let vertex = 0; vertex < positionRemap.length; vertex++) copyVertex(mesh, vertex, fitted, positionRemap[vertex]);
  return hasFourJoints;
}

const copyVertices = ({ positions, joints, weights }: SkinnedVertices): SkinnedVertices => ({
  positions: positions.slice(),
  joints: joints.slice(),
  weights: weights.slice(),
});

function copyVertex(target: SkinnedVertices, targetVertex: number, source: SkinnedVertices, vertex: number): void {
  for (let k = 0; k < 3; k++) target.positions[targetVertex * 3 + k] = source.positions[vertex * 3 + k];
  for (let k = 0; k < 4; k++) {
    target.joints[targetVertex * 4 + k] = source.joints[vertex * 4 + k];
    target.weights[targetVertex * 4 + k] = source.weights[vertex * 4 + k];
  }
}

/** Returns the surface area that each welded vertex represents. `pairs` cover the surface twice, once from each mesh. */
function computeVertexAreas(mesh: SimplifiedMesh, weldedIndices: Uint32Array, { points, areas }: PointPairs) {
  const vertexAreas = new Float32Array(mesh.sourceVertices.length);
  for (let i = 0; i < areas.length; i++) {
    for (let k = 0; k < 3; k++)
      vertexAreas[weldedIndices[points.triangles[i] * 3 + k]] += (areas[i] * points.barycentrics[i * 3 + k]) / 2;
  }
  return vertexAreas;
}

function computeErrorBudget(vertexAreas: Float32Array, pixelSize: number, unitsPerMillimeter: number): number {
  const { millimeters, meanPixels, minSquarePixels } = TWO_JOINT_BUDGET;
  const partArea = vertexAreas.reduce((sum, area) => sum + area, 0);
  return Math.min(
    millimeters * 1000 ** 2 * unitsPerMillimeter ** 3,
    meanPixels * pixelSize * Math.max(partArea, minSquarePixels * pixelSize ** 2),
  );
}

function createVertexProblem(
  { poses, unitsPerMillimeter }: SourceMesh,
  { positions, joints, weights }: SkinnedVertices,
  poseTargets: Float32Array[],
  vertex: number,
): VertexProblem {
  const [x, y, z] = [positions[vertex * 3], positions[vertex * 3 + 1], positions[vertex * 3 + 2]];
  const influenceCount = weights.subarray(vertex * 4, vertex * 4 + 4).findLastIndex((weight) => weight > 0) + 1;
  const poseRowCount = poses.length * 3;
  const rowCount = poseRowCount + influenceCount;
  const residuals = new Float32Array(influenceCount * rowCount);
  const gram = new Float64Array(16);
  const penalty = WEIGHT_CHANGE_PENALTY * unitsPerMillimeter * Math.sqrt(poses.length);
  for (let i = 0; i < influenceCount; i++) {
    for (let row = 0; row < poseRowCount; row++) {
      const [pose, axis] = [Math.floor(row / 3), row % 3];
      const matrices = poses[pose].jointMatrices;
      const m = joints[vertex * 4 + i] * AFFINE_SIZE + axis * 4;
      const rotated = matrices[m] * x + matrices[m + 1] * y + matrices[m + 2] * z;
      residuals[i * rowCount + row] = rotated + matrices[m + 3] - poseTargets[pose][vertex * 3 + axis];
    }
    for (let j = 0; j < influenceCount; j++)
      residuals[i * rowCount + poseRowCount + j] = ((i === j ? 1 : 0) - weights[vertex * 4 + j]) * penalty;
    for (let j = 0; j <= i; j++) {
      let dot = 0;
      for (let row = 0; row < rowCount; row++) dot += residuals[i * rowCount + row] * residuals[j * rowCount + row];
      gram[i * 4 + j] = dot;
      gram[j * 4 + i] = dot;
    }
  }
  return { vertex, influenceCount, residuals, rowCount, gram };
}

/** Returns the weight of each influence in the convex combination of two residual vectors with the least norm. */
function findBestJointPair({ gram, influenceCount }: VertexProblem): number[] {
  let best = { a: 0, b: 1, t: 0, cost: gram[0] };
  for (let a = 0; a < influenceCount; a++) {
    for (let b = a + 1; b < influenceCount; b++) {
      const [aa, ab, bb] = [gram[a * 4 + a], gram[a * 4 + b], gram[b * 4 + b]];
      const t = clamp((aa - ab) / (aa - 2 * ab + bb), 0, 1);
      const cost = (1 - t) ** 2 * aa + 2 * t * (1 - t) * ab + t ** 2 * bb;
      if (cost < best.cost) best = { a, b, t, cost };
    }
  }
  const weights = [0, 0, 0, 0];
  weights[best.a] = 1 - best.t;
  weights[best.b] = best.t;
  return weights;
}

/** The same for all residual vectors, by coordinate descent from `initialWeights`: each step moves weight within a pair. */
function findBestWeights({ vertex, gram, influenceCount }: VertexProblem, initialWeights: Float32Array): number[] {
  const weights = [0, 1, 2, 3].map((i) => initialWeights[vertex * 4 + i]);
  for (let sweep = 0; sweep < WEIGHT_SWEEP_COUNT; sweep++) {
    for (let a = 0; a < influenceCount; a++) {
      for (let b = a + 1; b < influenceCount; b++) {
        let slope = 0;
        for (let i = 0; i < influenceCount; i++) slope += (gram[a * 4 + i] - gram[b * 4 + i]) * weights[i];
        const curvature = gram[a * 4 + a] - 2 * gram[a * 4 + b] + gram[b * 4 + b];
        const step = clamp(slope / (curvature || 1), -weights[b], weights[a]);
        weights[a] -= step;
        weights[b] += step;
      }
    }
  }
  return weights;
}

/** Gives the vertex `newWeights`, one for each of its influences, and the position that is best for them. */
function applyWeights(
  { positions, joints, weights }: SkinnedVertices,
  { poses }: SourceMesh,
  { vertex, residuals, rowCount }: VertexProblem,
  newWeights: number[],
): void {
  const influences = [0, 1, 2, 3].filter((i) => newWeights[i] > 0).sort((a, b) => newWeights[b] - newWeights[a]);
  const newJoints = influences.map((i) => joints[vertex * 4 + i]);

  // One gradient step on the position, which is exact if the blended matrices are rotations.
  const displacement = [0, 0, 0];
  let curvature = 0;
  for (let row = 0; row < poses.length * 3; row++) {
    const matrices = poses[Math.floor(row / 3)].jointMatrices;
    let residual = 0;
    for (const i of influences) residual += residuals[i * rowCount + row] * newWeights[i];
    for (let k = 0, element = (row % 3) * 4; k < 3; k++, element++) {
      let derivative = 0;
      for (let j = 0; j < influences.length; j++)
        derivative += matrices[newJoints[j] * AFFINE_SIZE + element] * newWeights[influences[j]];
      displacement[k] -= derivative * residual;
      curvature += (derivative * derivative) / 3;
    }
  }
  for (let k = 0; k < 3; k++) positions[vertex * 3 + k] += displacement[k] / (curvature || 1);
  for (let j = 0; j < 4; j++) {
    joints[vertex * 4 + j] = j < influences.length ? newJoints[j] : 0;
    weights[vertex * 4 + j] = j < influences.length ? newWeights[influences[j]] : 0;
  }
}
