import { MeshoptSimplifier } from 'meshoptimizer/simplifier';
import type { LayerAnalysis } from '../layers/analyze.ts';
import { computeQuantile, createSequence } from '../mesh/arrays.ts';
import { ClosestPointBvh } from '../mesh/closest-point-bvh.ts';
import { type BakePrimitive, mergePrimitives, type PartMesh } from '../mesh/part-mesh.ts';
import { renderSilhouettes, type Silhouette } from '../mesh/silhouettes.ts';
import { skinVectors } from '../mesh/skin.ts';
import { computeFaceGeometry, type FaceGeometry, getEdgeLength } from '../mesh/triangles.ts';
import { weldPositions } from '../mesh/weld.ts';
import type { OccluderSets } from '../occlusion/sample-occlusion.ts';
import {
  computeTriangleVisibility,
  createFullVisibility,
  type TriangleVisibility,
} from '../occlusion/triangle-visibility.ts';
import type { BakeStep } from '../steps.ts';
import { type Components, findComponents } from './details.ts';
import { type PartMorphs, prepareMorphs, type SourceMorphs } from './morph-source.ts';

/** Millimeters of a fold that stay visible past the last exposed vertex. */
const FOLD_MARGIN = 15;
/** A low quantile, because a palette texture has a few long UV edges that cross many colors. */
const UV_DENSITY_QUANTILE = 0.25;

/** One part, with the results of the wardrobe-wide phases. It is structured-cloneable. */
export interface PartLodInput {
  primitives: BakePrimitive[];
  morphs: PartMorphs | null;
  layerAnalysis: LayerAnalysis;
  sampleTriangles: Uint32Array;
  /** One per occlusion job. Empty if occlusion culling is disabled. */
  occluderSets: OccluderSets[];
  sampleOutfits: Int32Array;
  poses: Float32Array[];
  unitsPerMillimeter: number;
  disabledSteps: readonly BakeStep[];
}

/** The full-detail mesh of a part, with the derived data that all its LODs share. */
export interface SourceMesh extends PartMesh {
  faces: FaceGeometry;
  /** Null unless morph targets deform the part substantially. */
  morphs: SourceMorphs | null;
  /** Inclusive prefix sum of the areas of the exposed triangles. */
  cumulativeExposedAreas: Float64Array;
  layerAnalysis: LayerAnalysis;
  visibility: TriangleVisibility;
  sampleOutfits: Int32Array;
  poses: { jointMatrices: Float32Array; positions: Float32Array }[];
  /** The first vertex with the same position, for each vertex. */
  positionRemap: Uint32Array;
  /** Contains the exposed triangles, or all triangles if none is exposed. */
  bvh: ClosestPointBvh;
  components: Components;
  /** Typical UV distance per world unit, for each primitive. */
  uvDensities: number[];
  /** True if the part has one material, with no texture and no vertex colors. */
  hasUniformColor: boolean;
  unitsPerMillimeter: number;
  /** Renders them on the first call. */
  getSilhouettes(): Silhouette[];
  isStepEnabled(step: BakeStep): boolean;
}

/** The part must have at least one triangle. */
export async function createSourceMesh(input: PartLodInput): Promise<SourceMesh> {
  const { primitives, sampleTriangles, occluderSets, unitsPerMillimeter, disabledSteps } = input;
  await MeshoptSimplifier.ready;
  const mesh = mergePrimitives(primitives);
  const morphs = input.morphs && prepareMorphs(mesh, input.morphs, unitsPerMillimeter);
  const positionRemap = weldPositions(mesh, unitsPerMillimeter);
  const visibility = occluderSets.length
    ? computeTriangleVisibility(mesh, positionRemap, sampleTriangles, occluderSets, FOLD_MARGIN * unitsPerMillimeter)
    : createFullVisibility(mesh);
  const triangles = createSequence(visibility.isExposed.length);
  const exposedTriangles = triangles.filter((t) => visibility.isExposed[t]);
  const bvh = new ClosestPointBvh(mesh, exposedTriangles.length ? exposedTriangles : triangles);
  const faces = computeFaceGeometry(mesh);
  const cumulativeExposedAreas = new Float64Array(triangles.length);
  for (let t = 0, sum = 0; t < triangles.length; t++) {
    sum += faces.areas[t] * visibility.isExposed[t];
    cumulativeExposedAreas[t] = sum;
  }
  // A fit to a rigid part is the same in every pose.
  const isRigid = mesh.weights.every((weight, i) => weight === 0 || mesh.joints[i] === mesh.joints[0]);
  const poses = isRigid ? input.poses.slice(0, 1) : input.poses;
  let silhouettes: Silhouette[] | undefined;
  // An object spread would give each result its own hidden class, and deoptimize the hot loops for each part.
  return Object.assign(mesh, {
    faces,
    morphs,
    cumulativeExposedAreas,
    layerAnalysis: input.layerAnalysis,
    visibility,
    sampleOutfits: input.sampleOutfits,
    poses: poses.map((pose) => ({ jointMatrices: pose, positions: skinVectors(mesh, mesh.positions, pose) })),
    positionRemap,
    bvh,
    components: findComponents(mesh, positionRemap, faces, visibility, input.layerAnalysis.flags, unitsPerMillimeter),
    unitsPerMillimeter,
    hasUniformColor: primitives.length === 1 && !primitives[0].textured && !primitives[0].colors,
    uvDensities: primitives.map(estimateUvDensity),
    getSilhouettes: () => (silhouettes ??= renderSilhouettes(mesh, unitsPerMillimeter)),
    isStepEnabled: (step: BakeStep) => !disabledSteps.includes(step),
  });
}

export function estimateUvDensity(primitive: BakePrimitive): number {
  const { indices, uvs } = primitive;
  const densities = new Float32Array(indices.length / 3).map((_, t) => {
    const [a, b] = [indices[t * 3] * 2, indices[t * 3 + 1] * 2];
    return Math.hypot(uvs[a] - uvs[b], uvs[a + 1] - uvs[b + 1]) / (getEdgeLength(primitive, t, 0) || Infinity);
  });
  return computeQuantile(densities, UV_DENSITY_QUANTILE);
}
