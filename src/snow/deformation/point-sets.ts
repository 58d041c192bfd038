import { Box3, type InstancedMesh, Matrix4, type Mesh, type SkinnedMesh, Triangle, Vector3 } from 'three';
import { MAX_STAMP_RADIUS } from '../limits.ts';
import { getMeshInstances, type MeshInstance } from '../meshes.ts';
import { CELL_SIZE } from './tiles.ts';

/** Surface samples that move rigidly: those of a mesh, of one instance, or of the triangles that follow one bone. */
export interface RigidPointSet {
  /** XYZ triples, in local space. */
  readonly points: Float32Array;
  /** The longest side of the sampled geometry's bounds, in local units. */
  readonly size: number;
  /** The distance between points, in meters, at the scale that they were sampled at. */
  readonly spacing: number;
  /** From local to world space, as of the last `updatePointSetMatrix`. */
  readonly matrix: Matrix4;
  computeWorldMatrix(target: Matrix4): void;
}

/** In meters. Dense enough that every cell under a surface contains a point. */
const MIN_SPACING = CELL_SIZE * 0.6;
/** The spacing increases to keep an instance near this count. */
const MAX_POINT_COUNT = 20_000;
/** Of one point set, in meters. */
const MAX_SIZE = MAX_STAMP_RADIUS * 2;

const worldMatrix = new Matrix4();

/** Returns whether the matrix has changed. */
export function updatePointSetMatrix(pointSet: RigidPointSet): boolean {
  pointSet.computeWorldMatrix(worldMatrix);
  if (worldMatrix.equals(pointSet.matrix)) return false;
  pointSet.matrix.copy(worldMatrix);
  return true;
}

/** Whether the point set is at most `MAX_SIZE` at its current scale. False for a NaN scale. */
export function isSizeInRange({ size, matrix }: RigidPointSet): boolean {
  return size * matrix.getMaxScaleOnAxis() <= MAX_SIZE;
}

/** Samples the surfaces of `meshes`, as their proxy on the CPU. Returns null if one is currently above `MAX_SIZE`. */
export function createPointSets(meshes: readonly Mesh[]): RigidPointSet[] | null {
  const sources = meshes.flatMap((mesh) =>
    getMeshInstances(mesh).map((instance, i) => createSource(mesh, instance, i)),
  );
  if (!sources.every(({ size, scale }) => size * scale <= MAX_SIZE)) return null;
  return sources.flatMap((source) => {
    const { size, area, computeWorldMatrix } = source;
    const scale = source.scale || 1;
    const spacing = Math.max(MIN_SPACING / scale, Math.sqrt(area / MAX_POINT_COUNT));
    return Array.from(samplePoints(source, spacing), ([boneIndex, points]) => ({
      points: new Float32Array(points),
      size,
      spacing: spacing * scale,
      matrix: new Matrix4(),
      computeWorldMatrix: (target: Matrix4) => computeWorldMatrix(boneIndex, target),
    }));
  });
}

/** One instance of a mesh, measured for sampling. An unskinned one has the single bone 0. */
interface PointSource {
  readonly mesh: Mesh;
  readonly instance: MeshInstance;
  /** The surface area, and the longest side of the bounds, in local units. */
  readonly area: number;
  readonly size: number;
  /** The current meters per local unit. */
  readonly scale: number;
  computeWorldMatrix(boneIndex: number, target: Matrix4): Matrix4;
}

function createSource(mesh: Mesh, instance: MeshInstance, instanceIndex: number): PointSource {
  function computeWorldMatrix(boneIndex: number, target: Matrix4): Matrix4 {
    if ('isSkinnedMesh' in mesh) {
      const { matrixWorld, bindMatrixInverse, bindMatrix, skeleton } = mesh as SkinnedMesh;
      target.multiplyMatrices(matrixWorld, bindMatrixInverse).multiply(skeleton.bones[boneIndex].matrixWorld);
      return target.multiply(skeleton.boneInverses[boneIndex]).multiply(bindMatrix);
    }
    if ('isInstancedMesh' in mesh) (mesh as InstancedMesh).getMatrixAt(instanceIndex, instance.matrix);
    return target.multiplyMatrices(mesh.matrixWorld, instance.matrix);
  }

  const bounds = new Box3();
  let area = 0;
  forEachTriangle(mesh, instance, (triangle) => {
    area += triangle.getArea();
    bounds.expandByPoint(triangle.a).expandByPoint(triangle.b).expandByPoint(triangle.c);
  });
  const size = Math.max(...bounds.getSize(new Vector3()));
  const scale = computeWorldMatrix(getDominantBone(mesh, 0), worldMatrix).getMaxScaleOnAxis();
  return { mesh, instance, area, size, scale, computeWorldMatrix };
}

/** Returns the index of the bone with the largest weight on a vertex. */
function getDominantBone(mesh: Mesh, vertexIndex: number): number {
  if (!('isSkinnedMesh' in mesh)) return 0;
  const { skinIndex, skinWeight } = (mesh as Mesh).geometry.attributes;
  let dominant = 0;
  for (let i = 1; i < 4; i++) {
    if (skinWeight.getComponent(vertexIndex, i) > skinWeight.getComponent(vertexIndex, dominant)) dominant = i;
  }
  return skinIndex.getComponent(vertexIndex, dominant);
}

/** Calls `callback` with each triangle of finite area, and the index of its first vertex. */
function forEachTriangle(
  { geometry: { index, attributes } }: Mesh,
  { start, end }: MeshInstance,
  callback: (triangle: Triangle, vertexIndex: number) => void,
): void {
  const triangle = new Triangle();
  const getVertexIndex = (i: number) => (index ? index.getX(i) : i);
  for (let i = start; i + 2 < end; i += 3) {
    const vertexIndex = getVertexIndex(i);
    triangle.setFromAttributeAndIndices(attributes.position, vertexIndex, getVertexIndex(i + 1), getVertexIndex(i + 2));
    if (Number.isFinite(triangle.getArea())) callback(triangle, vertexIndex);
  }
}

/** Samples the triangles along scanlines, and keeps one point in each voxel of size `spacing`. Returns them by bone. */
function samplePoints({ mesh, instance }: PointSource, spacing: number): Map<number, number[]> {
  const occupiedVoxels = new Set<number>();
  const pointsByBone = new Map<number, number[]>();
  const lineStart = new Vector3();
  const lineEnd = new Vector3();
  const point = new Vector3();
  const quantize = (value: number) => Math.floor(value / spacing) & 0xffff;
  const getIntervalCount = (distance: number) => Math.ceil((distance * 1.5) / spacing);
  forEachTriangle(mesh, instance, ({ a, b, c }, vertexIndex) => {
    const points = pointsByBone.getOrInsertComputed(getDominantBone(mesh, vertexIndex), () => []);
    const lineCount = getIntervalCount(Math.max(a.distanceTo(b), a.distanceTo(c)));
    for (let line = 0; line <= lineCount; line++) {
      lineStart.lerpVectors(a, b, line / (lineCount || 1));
      lineEnd.lerpVectors(a, c, line / (lineCount || 1));
      const stepCount = getIntervalCount(lineStart.distanceTo(lineEnd));
      for (let step = 0; step <= stepCount; step++) {
        point.lerpVectors(lineStart, lineEnd, step / (stepCount || 1));
        const voxelKey = (quantize(point.x) * 0x10000 + quantize(point.y)) * 0x10000 + quantize(point.z);
        if (!occupiedVoxels.has(voxelKey)) points.push(point.x, point.y, point.z);
        occupiedVoxels.add(voxelKey);
      }
    }
  });
  return pointsByBone;
}
