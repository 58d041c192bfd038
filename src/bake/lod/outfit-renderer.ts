import { computeQuantile, concat, createSequence, gather } from '../mesh/arrays.ts';
import {
  createViewDirections,
  DEPTH_RANGE,
  DOUBLE_SIDED,
  OPAQUE,
  OrthographicRasterizer,
  TRIANGLE_IDS,
} from '../mesh/rasterizer.ts';
import { type PosedVertices, skinVectors, skinVertices } from '../mesh/skin.ts';
import { normalizeVectors } from '../mesh/triangles.ts';
import { isGroupVisible, removeCollapsedOccluders } from '../occlusion/triangle-groups.ts';
import type { LodMesh, SkinnedGeometry } from '../types.ts';

/** In character heights. It excludes props that a pose moves far away. */
const VIEWPORT_RADIUS = 0.95;
/** From 45° above the horizon to 10° below it. */
const VIEW_DIRECTIONS = createViewDirections(16).slice(2, 10);
export const VIEW_COUNT = VIEW_DIRECTIONS.length;
/** The center of a pose is estimated from this many vertices. */
const CENTER_SAMPLE_COUNT = 256;

/** A region is the surface of one part that has one color id: the part index, shifted left by this, plus the id. */
export const REGION_PART_SHIFT = 16;
/** The bits of a color id that tell whether the red, green and blue of the vertex color are light. */
export const VERTEX_COLOR_MASK = 0b111;

export interface PosedOutfit {
  /** The part indices that are worn. */
  outfit: ReadonlySet<number>;
  /** Joint matrices. */
  poses: Float32Array[];
  /** The character's, in world units. */
  height: number;
}

export interface MeasuredMesh extends LodMesh {
  /** The morphed vertices for each view. Empty in all meshes if the outfit has no substantial morph animation. */
  viewShapes: PosedVertices[];
  /** Per vertex. Within a part, vertices with different ids are known to differ in color. */
  colorIds: Uint16Array;
}

/** The triangles that an outfit draws at one LOD. */
export interface OutfitMesh extends Omit<SkinnedGeometry, 'uvs'> {
  /** Region of each triangle. */
  triangleRegions: Uint32Array;
  viewShapes: PosedVertices[];
}

/** The samples that pass the depth test. */
export interface VisibleSamples {
  /** Row-major. */
  indices: Uint32Array;
  regions: Uint32Array;
  normals: Float32Array;
}

/** `lodMeshes` is indexed by part, then by primitive. It is empty for the parts that are not worn. */
export function createOutfitMesh(lodMeshes: MeasuredMesh[][], outfit: ReadonlySet<number>): OutfitMesh {
  const partMeshes = removeCollapsedOccluders(lodMeshes);
  const indices: number[] = [];
  const triangleRegions: number[] = [];
  let baseVertex = 0;
  for (const [part, meshes] of partMeshes.entries()) {
    for (const [primitive, mesh] of meshes.entries()) {
      mesh.groupEndOffsets.forEach((end, group, ends) => {
        if (!isGroupVisible(mesh.visibilityConditions[group], outfit)) return;
        for (let t = ends[group - 1] ?? 0; t < end; t++) {
          for (let corner = t * 3; corner < t * 3 + 3; corner++) indices.push(baseVertex + mesh.indices[corner]);
          triangleRegions.push((part << REGION_PART_SHIFT) | lodMeshes[part][primitive].colorIds[mesh.indices[t * 3]]);
        }
      });
      baseVertex += mesh.positions.length / 3;
    }
  }
  const meshes = lodMeshes.flat();
  return {
    ...concatVertices(meshes),
    viewShapes: meshes[0].viewShapes.map((_, view) => concatVertices(meshes.map(({ viewShapes }) => viewShapes[view]))),
    joints: concat(meshes.map(({ joints }) => joints)),
    weights: concat(meshes.map(({ weights }) => weights)),
    indices: Uint32Array.from(indices),
    triangleRegions: Uint32Array.from(triangleRegions),
  };
}

const concatVertices = (meshes: PosedVertices[]): PosedVertices => ({
  positions: concat(meshes.map(({ positions }) => positions)),
  normals: concat(meshes.map(({ normals }) => normals)),
});

const getViewMesh = (mesh: OutfitMesh, view: number): OutfitMesh => ({ ...mesh, ...mesh.viewShapes[view] });

/** Renders outfits in `VIEW_COUNT` views, each with another direction and pose. All triangles are opaque and double-sided. */
export class OutfitRenderer {
  /** Width and height, in samples. */
  readonly resolution: number;
  private readonly rasterizer: OrthographicRasterizer;
  private readonly views: { pose: Float32Array; center: number[] }[];
  /** `DEPTH_RANGE` between calls, so that it never needs a full clear. */
  private readonly depths: Uint16Array;

  /**
   * @param subject The views are centered on it.
   * @param poses Joint matrices.
   * @param height The character's, in world units.
   */
  constructor(subject: OutfitMesh, poses: Float32Array[], height: number, samplesPerHeight: number) {
    this.rasterizer = new OrthographicRasterizer(
      [new Float32Array(3)],
      height / samplesPerHeight,
      height * VIEWPORT_RADIUS,
    );
    this.resolution = this.rasterizer.resolution;
    this.depths = new Uint16Array(this.resolution ** 2).fill(DEPTH_RANGE);
    this.views = VIEW_DIRECTIONS.map((_, view) => {
      const pose = poses[Math.floor((view * poses.length) / VIEW_COUNT)];
      return { pose, center: estimateCenter(getViewMesh(subject, view), pose) };
    });
  }

  render(mesh: OutfitMesh, view: number): VisibleSamples {
    const { rasterizer, depths } = this;
    const { pose, center } = this.views[view];
    const posed = skinVertices(getViewMesh(mesh, view), pose);
    for (let i = 0; i < posed.positions.length; i++) posed.positions[i] -= center[i % 3];
    const triangleFlags = new Uint8Array(mesh.triangleRegions.length).fill(OPAQUE | DOUBLE_SIDED);
    const rasterMesh = { indices: mesh.indices, triangleFlags, vertexCount: mesh.positions.length / 3 };
    rasterizer.beginView(VIEW_DIRECTIONS[view]);
    rasterizer.drawMesh(rasterMesh, posed.positions, TRIANGLE_IDS);

    const { fragmentCount, fragmentPixels, fragmentDepths, fragmentIds } = rasterizer;
    for (let i = 0; i < fragmentCount; i++)
      depths[fragmentPixels[i]] = Math.min(depths[fragmentPixels[i]], fragmentDepths[i]);
    const indices = new Uint32Array(fragmentCount);
    const regions = new Uint32Array(fragmentCount);
    const normals = new Float32Array(fragmentCount * 3);
    let sampleCount = 0;
    for (let i = 0; i < fragmentCount; i++) {
      if (depths[fragmentPixels[i]] !== fragmentDepths[i]) continue;
      depths[fragmentPixels[i]] = DEPTH_RANGE;
      rasterizer.interpolateNormal(
        rasterMesh,
        posed.normals,
        fragmentIds[i],
        fragmentPixels[i],
        normals,
        sampleCount * 3,
      );
      regions[sampleCount] = mesh.triangleRegions[fragmentIds[i]];
      indices[sampleCount++] = fragmentPixels[i];
    }
    return {
      indices: indices.subarray(0, sampleCount),
      regions: regions.subarray(0, sampleCount),
      normals: normalizeVectors(normals.subarray(0, sampleCount * 3)),
    };
  }
}

/** Returns the median of each posed coordinate, which ignores distant props. */
function estimateCenter(mesh: OutfitMesh, pose: Float32Array): number[] {
  const vertices = createSequence(CENTER_SAMPLE_COUNT).map(
    (i) => (i * mesh.positions.length) / 3 / CENTER_SAMPLE_COUNT,
  );
  const skin = { joints: gather(mesh.joints, 4, vertices), weights: gather(mesh.weights, 4, vertices) };
  const positions = skinVectors(skin, gather(mesh.positions, 3, vertices), pose);
  return [0, 1, 2].map((k) =>
    computeQuantile(
      positions.filter((_, i) => i % 3 === k),
      0.5,
    ),
  );
}
