import { MAX_NEAREST_FRAME_HEIGHT } from '../bake/clips/probes.ts';
import { AFFINE_SIZE } from '../bake/pose.ts';
import type { LodMesh, SourcePrimitive } from '../bake/types.ts';
import { formatNames } from '../wardrobe/names.ts';
import type { WardrobeData } from '../wardrobe/types.ts';
import { type ClipTable, createClipTable } from './animation/clip-table.ts';
import { createShading, type Shading, UNMERGED } from './batching/shading-groups.ts';
import { createMorphLayout, type MorphLayout } from './outfit/morph-layout.ts';

/** One primitive of one part: the unit of a per-part draw. */
export interface Submesh {
  /** The index in `CrowdAsset.submeshes`. */
  index: number;
  part: number;
  /** The index among the part's primitives. */
  primitive: number;
  source: SourcePrimitive;
  /** The merged draw that includes it, or `UNMERGED`. */
  shadingGroup: number;
  /** By LOD. */
  meshes: LodMesh[];
  /** By LOD: the index of its first quad among the quads of all merged LODs. */
  firstQuads: number[];
}

/** Lookup tables derived from a wardrobe's data. Rebuilt when the wardrobe gains parts or clips. */
export interface CrowdAsset {
  data: WardrobeData;
  submeshes: Submesh[];
  submeshesByPart: Submesh[][];
  shading: Shading;
  shadingGroupCount: number;
  /** The first merged LOD, or the LOD count if there is none. */
  firstMergedLod: number;
  /** The first LOD that is posed from the nearest baked frame, where its error allows. */
  firstNearestFrameLod: number;
  /** True if a clip hides, shows or mirrors a part. */
  hasPartStates: boolean;
  /** By LOD: true if it is merged, and a part needs four joints per vertex. */
  hasFourJoints: boolean[];
  mergedQuadCount: number;
  /** Each LOD's `maxScreenHeight`, followed by 0. */
  maxScreenHeights: Float64Array;
  morphLayout: MorphLayout;
  clipTable: ClipTable;
  partByName: Map<string, number>;
  clipByName: Map<string, number>;
  nodeByName: Map<string, number>;
  /** Temporary storage for the evaluation of one pose. */
  scratch: {
    nodeMatrices: Float32Array;
    pose: Float32Array;
    outgoingPose: Float32Array;
    packedPose: Float32Array;
    morphWeights: Float32Array;
  };
}

export function createCrowdAsset(data: WardrobeData): CrowdAsset {
  const { lods, sourceParts, rig } = data;
  const shading = createShading(data);
  const morphLayout = createMorphLayout(data);
  const firstNearestFrameLod = lods.filter((lod) => !lod.merged || lod.screenHeight > MAX_NEAREST_FRAME_HEIGHT).length;

  let submeshCount = 0;
  let mergedQuadCount = 0;
  const submeshesByPart = sourceParts.map(({ primitives }, part) =>
    primitives.map((source, primitive): Submesh => {
      const shadingGroup = shading.groupByMaterial[source.materialIndex];
      const meshes = lods.map((lod) => lod.meshes[part][primitive]);
      const firstQuads = lods.map(({ merged }, lod) => {
        const firstQuad = mergedQuadCount;
        if (merged && shadingGroup !== UNMERGED) mergedQuadCount += meshes[lod].indices.length / 6;
        return firstQuad;
      });
      return { index: submeshCount++, part, primitive, source, shadingGroup, meshes, firstQuads };
    }),
  );

  return {
    data,
    submeshes: submeshesByPart.flat(),
    submeshesByPart,
    shading,
    shadingGroupCount: shading.groups.length,
    firstMergedLod: lods.filter((lod) => !lod.merged).length,
    firstNearestFrameLod,
    hasPartStates: data.partStates.some((states) => states.length > 0),
    hasFourJoints: lods.map(({ meshes }) => meshes.flat().some((mesh) => mesh.hasFourJoints)),
    mergedQuadCount,
    maxScreenHeights: Float64Array.from([...lods.map((lod) => lod.maxScreenHeight), 0]),
    morphLayout,
    clipTable: createClipTable(data, morphLayout, firstNearestFrameLod),
    partByName: createNameIndex(sourceParts.map((part) => part.name)),
    clipByName: createNameIndex(data.clips.map((clip) => clip.name)),
    nodeByName: createNameIndex(rig.names),
    scratch: {
      nodeMatrices: new Float32Array(rig.parents.length * AFFINE_SIZE),
      pose: rig.restPose.slice(),
      outgoingPose: rig.restPose.slice(),
      packedPose: new Float32Array(morphLayout.poseTexelCount * 4),
      morphWeights: new Float32Array(data.morphChannels.length),
    },
  };
}

/** Maps each name to the index of its first occurrence. */
function createNameIndex(names: readonly string[]): Map<string, number> {
  const indices = new Map<string, number>();
  for (const [index, name] of names.entries()) indices.getOrInsert(name, index);
  return indices;
}

/** Returns the index of `name`, or throws an error that lists the valid names. */
export function getIndexByName(kind: string, indices: ReadonlyMap<string, number>, name: string): number {
  const index = indices.get(name);
  if (index !== undefined) return index;
  const list = formatNames([...indices.keys()].filter(Boolean)) || 'none';
  throw new Error(`Parka: the wardrobe has no ${kind} named "${String(name)}". It has ${list}.`);
}

/** The number of consecutive draw ids of a merged draw. See batching/size-classes.ts. */
export const SIZE_CLASS_COUNT = 80;

export const getDrawIdsPerLod = (asset: CrowdAsset): number =>
  Math.max(asset.submeshes.length, asset.shadingGroupCount * SIZE_CLASS_COUNT);

/** Returns the draw id of a submesh at a per-part LOD, or of a shading group's smallest size class at a merged LOD. */
export function getDrawId(asset: CrowdAsset, lod: number, submeshOrGroup: number): number {
  return lod * getDrawIdsPerLod(asset) + submeshOrGroup * (lod < asset.firstMergedLod ? 1 : SIZE_CLASS_COUNT);
}
