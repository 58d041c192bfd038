import type { Material, ShaderMaterial } from 'three';
import type { WardrobeData } from '../../wardrobe/types.ts';
import { getShadingFeatures, getShadingKey } from './material-comparison.ts';
import { canMergeNodes } from './material-nodes.ts';
import { analyzeSurfaces, type SurfaceAnalysis } from './surface-analysis.ts';

/** The shading group of a material that cannot be merged. Its submeshes keep the last per-part LOD at any distance. */
export const UNMERGED = -1;

/** The largest estimated color difference (CIE76) between two materials of a group. */
const MAX_SHADING_ERROR = 2;
/** If that limit adds more groups than this, it is multiplied by `ERROR_GROWTH_FACTOR` until it does not. */
const MAX_EXTRA_GROUP_COUNT = 12;
const ERROR_GROWTH_FACTOR = 1.25;

/** The materials of one merged draw. */
export interface ShadingGroup {
  materialIndices: number[];
  /** The parts that use those materials. */
  parts: number[];
  /**
   * Sparse cut-outs are drawn twice. A `solid` group draws their fully covered texels and writes depth. The `coverage`
   * group, which has the next index, then blends the others by their coverage. All other materials are drawn `whole`.
   */
  pass: 'whole' | 'solid' | 'coverage';
  isBlended: boolean;
  /** The lowest `renderOrder` among the source meshes. */
  renderOrder: number;
}

/** How the merged LODs draw a wardrobe's materials. */
export interface Shading {
  groups: ShadingGroup[];
  /** By material: the index of its first group, or `UNMERGED`. */
  groupByMaterial: number[];
  /** By material. */
  surfaces: SurfaceAnalysis[];
  /** By material: its `transparent` property. */
  isTransparent: boolean[];
  /** True if any draw, at any LOD, is blended. */
  hasBlending: boolean;
}

/** A ShaderMaterial without `map` has no sampler to bind the atlas to. */
const canMerge = (material: Material) =>
  !((material as ShaderMaterial).isShaderMaterial && !('map' in material)) && canMergeNodes(material);

/** Greedily partitions `members` into clusters in which no two `features` are more than `maxError` apart. */
function clusterByFeatures(members: number[], features: number[][], maxError: number): number[][] {
  const getDistance = (a: number, b: number) => Math.hypot(...features[a].map((value, i) => value - features[b][i]));
  const clusters: number[][] = [];
  for (const member of members) {
    const cluster = clusters.find((others) => !others.some((other) => getDistance(member, other) > maxError));
    if (cluster) cluster.push(member);
    else clusters.push([member]);
  }
  return clusters;
}

/** Partitions the materials at `indices` into those that differ visibly only in what the atlas stores. */
function clusterMaterials(materials: Material[], indices: number[], surfaces: SurfaceAnalysis[]): number[][] {
  const ids = new Map<unknown, number>();
  const classes = Map.groupBy(indices, (i) => `${surfaces[i].isSparse} ${getShadingKey(materials[i], ids)}`);
  const features = materials.map(getShadingFeatures);
  for (let maxError = MAX_SHADING_ERROR; ; maxError *= ERROR_GROWTH_FACTOR) {
    const clusters = [...classes.values()].flatMap((members) => clusterByFeatures(members, features, maxError));
    if (clusters.length <= classes.size + MAX_EXTRA_GROUP_COUNT) return clusters;
  }
}

export function createShading(data: WardrobeData): Shading {
  const { materials, sourceParts, renderOrders, lods } = data;
  const surfaces = analyzeSurfaces(data);
  const mergedIndices = [...materials.keys()].filter(
    (i) => canMerge(materials[i]) && surfaces[i].firstFlatLod < lods.length,
  );
  const uses = sourceParts.flatMap(({ primitives }, part) =>
    primitives.map(({ materialIndex }, i) => ({ materialIndex, part, renderOrder: renderOrders[part][i] })),
  );
  const groups = clusterMaterials(materials, mergedIndices, surfaces).flatMap((materialIndices) => {
    const groupUses = uses.filter(({ materialIndex }) => materialIndices.includes(materialIndex));
    const passes = surfaces[materialIndices[0]].isSparse ? (['solid', 'coverage'] as const) : (['whole'] as const);
    return passes.map(
      (pass): ShadingGroup => ({
        materialIndices,
        parts: groupUses.map(({ part }) => part),
        pass,
        isBlended: pass === 'coverage' || materials[materialIndices[0]].transparent,
        renderOrder: Math.min(...groupUses.map(({ renderOrder }) => renderOrder)),
      }),
    );
  });
  return {
    groups,
    groupByMaterial: materials.map((_, i) => groups.findIndex(({ materialIndices }) => materialIndices.includes(i))),
    surfaces,
    isTransparent: materials.map(({ transparent }) => transparent),
    hasBlending: materials.some(({ transparent }, i) => transparent || surfaces[i].isSparse),
  };
}

/** Returns false if the application has changed a material so that `shading` no longer applies. */
export const isShadingCurrent = (shading: Shading, data: WardrobeData): boolean =>
  JSON.stringify(shading) === JSON.stringify(createShading(data));
