/**
 * Input and output of the bake. All of it is plain data that survives `structuredClone`.
 *
 * Geometry is in model space: the bind pose, in the world units and axes of the source scene.
 * An affine matrix is 12 floats: three rows of (x, y, z, translation).
 */

/** The node hierarchy that animates a wardrobe. Parents precede their children. */
export interface Rig {
  names: string[];
  /** Parent index of each node, or -1 for a root. */
  parents: Int16Array;
  /** Local transform of each node when the source was loaded: 10 floats (translation, quaternion, scale). */
  restPose: Float32Array;
  /** Node index of each joint. Vertices reference joints; a rigid part has one joint with weight 1. */
  jointNodes: Uint16Array;
  /** Affine matrix of each joint, from model space to the local space of its node. */
  inverseBindMatrices: Float32Array;
}

/** Deltas from the base mesh, 3 floats per vertex. */
export interface MorphTarget {
  positions: Float32Array;
  normals: Float32Array | null;
}

/** Indexed triangles with unit normals and four joints per vertex. Weights are in descending order and sum to 1. */
export interface SkinnedGeometry {
  positions: Float32Array;
  normals: Float32Array;
  /** Zero-filled if the source has no UVs. */
  uvs: Float32Array;
  joints: Uint16Array;
  weights: Float32Array;
  indices: Uint32Array;
}

/** The triangles of one part that use one material. The rest morph weights are already applied to its vertices. */
export interface SourcePrimitive extends SkinnedGeometry {
  /** Linear RGBA per vertex, or null if the material does not use vertex colors. */
  colors: Float32Array | null;
  /** Name of the attribute that `uvs` was read from: the one that the color map samples. Default 'uv'. */
  uvAttribute?: string;
  /** The UV sets that only other maps sample, by attribute name. Absent if there is none. */
  secondaryUvs?: Record<string, Float32Array>;
  /** True if `positions` include the material's displacement map. */
  isDisplaced?: boolean;
  /** Four floats per vertex: the tangent and the sign of the bitangent. */
  tangents?: Float32Array | null;
  /** Parallel to the part's `morphNames`. */
  morphTargets: MorphTarget[];
  /** Index into the wardrobe's materials. */
  materialIndex: number;
  /** False if the material is alpha-tested, transparent or transmissive. Only opaque primitives occlude. */
  opaque: boolean;
  doubleSided: boolean;
  /** True if only back faces are drawn, as in an inverted-hull outline. */
  backSided?: boolean;
  textured: boolean;
  /** True if it is lit with the normals of its triangles instead of `normals`. */
  flatShaded?: boolean;
  /** Sign of the material's polygon offset: -1 toward the camera. Default 0. */
  polygonOffset?: number;
}

export interface SourcePart {
  name: string;
  /** Parts with the same slot are mutually exclusive, so they never occlude each other. */
  slot: number;
  /** Declared sort key, increasing from the skin outward, or null to infer the order from the geometry. */
  declaredLayer: number | null;
  /** Names of the part's morph targets. */
  morphNames: string[];
  primitives: SourcePrimitive[];
}

/** The frames of one clip, in any order. See `SampledClip`. */
export interface ClipFrames {
  localTransforms: Float32Array;
  morphWeights: Float32Array | null;
}

export interface BakeInput {
  parts: SourcePart[];
  /** The indices of the parts that are not drawn by default, and so do not share the triangle budget. */
  hiddenParts?: number[];
  rig: Rig;
  clips: ClipFrames[];
  /** The regular poses, rest pose first, to which the bake adds the extremes of `clips`. One affine matrix per joint. */
  poses: Float32Array[];
  /** Effective height of the character, in world units. See `BodySize`. */
  height: number;
}

/** Maximum triangle groups per mesh: one for each bit of a 32-bit visibility mask. */
export const MAX_TRIANGLE_GROUPS = 32;
/** Maximum occluder sets per `VisibilityCondition`. */
export const MAX_OCCLUDER_SETS = 4;
/** Maximum width and height of the atlas, in texels. */
export const MAX_ATLAS_SIZE = 4096;

/**
 * A list of occluder sets, each a list of part indices. A triangle group is visible if at least one set has no part in
 * the outfit, so `[[]]` is always visible and `[]` never is.
 */
export type VisibilityCondition = number[][];

/** The morph targets of a `LodMesh`. */
export interface LodMorphs {
  /** For each vertex, the index of its delta in each target. Coincident vertices may share one. */
  deltaIndices: Uint32Array;
  /** Parallel to the part's `morphNames`. */
  targets: MorphTarget[];
}

/**
 * One primitive at one LOD. It may be empty.
 *
 * In a merged LOD, `uvs` address the atlas and only front faces are drawn: a quad whose back can be visible has a
 * duplicate with reversed winding. Each quad has four unshared vertices, drawn as (0, 1, 2) and (2, 1, 3). An unpaired
 * triangle repeats vertex 2 as vertex 3.
 */
export interface LodMesh extends SkinnedGeometry {
  /** Source vertex of each vertex, for looking up morph deltas and other attributes. */
  sourceVertices: Uint32Array;
  /** See `SourcePrimitive`. If absent, each vertex has those of its source vertex. */
  secondaryUvs?: Record<string, Float32Array>;
  /**
   * Depth offset of each vertex, in units of `Lod.depthStep`. It grows with the number of layers beneath the vertex, and
   * with the depth by which an inner layer penetrates it. See `applyDepthStep`.
   */
  depthOffsetSteps: Float32Array;
  /** One per triangle group. Triangles are sorted by group, and groups share no vertices. */
  visibilityConditions: VisibilityCondition[];
  /**
   * Only in a merged LOD: the conditions that replace those for a camera below the character. It sees under hems, where the
   * slivers and grazing surfaces that other views can omit would leave holes.
   */
  lowAngleConditions?: VisibilityCondition[];
  /** Exclusive end of each group, in triangles. */
  groupEndOffsets: Uint32Array;
  /** Only if morph targets deform the part substantially. Otherwise each vertex takes its source vertex's deltas. */
  morphs?: LodMorphs;
  /** Only in a merged LOD: true if two joints per vertex would exceed the error budget. */
  hasFourJoints?: boolean;
}

export interface Lod {
  /** Projected character height that the LOD was built for, in pixels. Infinity for LOD 0. */
  screenHeight: number;
  /** Largest projected height at which the LOD is selected, ignoring hysteresis, in pixels. Infinity for LOD 0. */
  maxScreenHeight: number;
  /** True if all outfits share draws that are textured from the atlas. Merged LODs follow all per-part LODs. */
  merged: boolean;
  /** Distance toward the camera per depth offset step, in model space. */
  depthStep: number;
  /** Indexed by part, then by primitive. */
  meshes: LodMesh[][];
}

/** The source texture coordinates of splats, in one UV set. */
export interface SplatUvs {
  /** UNORM16, normalized to `uvRange`. */
  sourceUvs: Uint16Array;
  uvRange: [minU: number, minV: number, extent: number];
  /** Width of a splat's filter, in source texture coordinates. */
  uvFootprint: number;
}

/** Point samples of one material, to be accumulated into an atlas patch. The arrays are UNORM16. */
export interface Splats extends SplatUvs {
  materialIndex: number;
  /** Position in the patch, 2 components per splat. */
  patchUvs: Uint16Array;
  /** See `SourcePrimitive`. */
  secondaryUvs?: Record<string, SplatUvs>;
  /** Linear RGBA, or null if the material does not use vertex colors. */
  colors: Uint16Array | null;
}

/** The atlas rectangle of one part at one LOD, in texels. Each texel is the weighted mean of the nearby splats. */
export interface AtlasPatch {
  x: number;
  y: number;
  width: number;
  height: number;
  splats: Splats[];
}

/** The texture atlas of the merged LODs. Neither dimension exceeds `MAX_ATLAS_SIZE`. */
export interface AtlasLayout {
  width: number;
  height: number;
  patches: AtlasPatch[];
}

export interface BakeOutput {
  /** Layer of each part, from 0 at the skin. A part is outside the parts with a lower index. */
  layerIndices: number[];
  /** In order of decreasing detail. LOD 0 has the source triangles. */
  lods: Lod[];
  atlas: AtlasLayout;
}
