import type { AnimationClip, BufferGeometry, Material, Object3D } from 'three';
import type { BakedClip, Foot } from '../bake/clip-types.ts';
import type { BoundsProxy } from '../bake/clips/bounds.ts';
import type { SurfaceProbes } from '../bake/clips/probes.ts';
import type { BakeOutput, Rig, SourcePart } from '../bake/types.ts';
import type { AddOptions } from './options.ts';
import type { SourceModel } from './read/source-model.ts';

/**
 * The input of a bake: the result of `GLTFLoader`, an `Object3D` such as the result of `FBXLoader`, or
 * `{ animations }` for clips without meshes.
 */
export type WardrobeSource =
  | { readonly scene: Object3D; readonly animations?: readonly AnimationClip[] }
  | { readonly animations: readonly AnimationClip[] }
  | Object3D;

/** One mesh node of a source, with all its materials: a body, a garment or a prop. */
export interface WardrobePart {
  /** The node's name, with a numeric suffix if another part has the same name. */
  readonly name: string;
  /** Parts in the same slot are mutually exclusive. If no slot is declared, this is the part's name. */
  readonly slot: string;
  /** The part's layer index, from 0 at the skin outward. */
  readonly layer: number;
  /** The names of the parts that are not drawn while this one is equipped. */
  readonly hides: readonly string[];
  /** `'declared'` if `layer` comes from `order` or `userData.layerOrder`, and `'inferred'` if from the geometry. */
  readonly layerSource: 'declared' | 'inferred';
  /** False if the node was invisible in the source. The default outfit omits such a part, but a clip may show it. */
  readonly visible: boolean;
}

/** An animation clip that characters can play. */
export interface WardrobeClip {
  /** The source clip's name, with a numeric suffix if another clip has the same name. */
  readonly name: string;
  /** The duration in seconds. */
  readonly duration: number;
  /** The speed at which a character must move for its feet not to slide, in world units per second. */
  readonly groundSpeed: number;
}

/** One level of detail (LOD). */
export interface WardrobeLevel {
  /**
   * The character's screen height that the LOD is optimized for, in pixels. `Infinity` for the source mesh. For a long,
   * low character, it is three quarters of the length instead.
   */
  readonly pixels: number;
  /** The triangle count of all parts together, including occluded triangles. */
  readonly triangles: number;
}

/**
 * One morph target of one part.
 * @internal
 */
export interface MorphChannel {
  part: number;
  /** The name of the part's node. */
  node: string;
  name: string;
  restWeight: number;
}

/**
 * The parts that a clip changes, from `startTime` in seconds until its next state.
 * @internal
 */
export interface PartState {
  startTime: number;
  hiddenParts: number[];
  /** Parts that are invisible in the source, and that the clip makes visible. */
  shownParts: number[];
  /** Parts whose winding order is the reverse of that in the rest pose. */
  mirroredParts: number[];
}

/**
 * The data that a crowd draws from.
 * @internal
 */
export interface WardrobeData extends BakeOutput {
  rig: Rig;
  /** The height in the rest pose, in world units. */
  restHeight: number;
  /** The effective height, to which screen heights refer: `restHeight`, or more for a long, low character. */
  height: number;
  boundsProxy: BoundsProxy;
  probes: SurfaceProbes;
  sourceParts: SourcePart[];
  /** By part, then primitive: the source geometry's attributes, for the primitive's vertices. */
  geometries: BufferGeometry[][];
  /** By part, then primitive: the source mesh's `renderOrder`. */
  renderOrders: number[][];
  /** Owned by the application, and never modified. */
  materials: Material[];
  /** One for each morph name of each part, in part order. */
  morphChannels: MorphChannel[];
  /** The rest pose, as a clip of two identical frames. */
  restClip: BakedClip;
  clips: BakedClip[];
  /** By clip, in order of time. Empty for a clip that changes no part. */
  partStates: PartState[][];
  feet: Foot[];
  sourceModel: SourceModel;
}

/** One skeleton with all the parts and clips that a crowd may use. {@link bakeWardrobe} creates it. */
export interface Wardrobe {
  /** One part for each mesh node, in source order. Indices stay valid when parts are added. */
  readonly parts: readonly WardrobePart[];
  /** The clips, in source order. Indices stay valid when clips are added. */
  readonly clips: readonly WardrobeClip[];
  /** The part names, innermost layer first. Pass it as the `order` option to declare an inferred order. */
  readonly order: readonly string[];
  /** The names of the parts' morph targets. */
  readonly shapes: readonly string[];
  /** The names of the bones and attachment nodes. */
  readonly bones: readonly string[];
  /** The height of all parts together in the rest pose, in world units, without props that are parked far away. */
  readonly height: number;
  /** The LODs, most detailed first. */
  readonly levels: readonly WardrobeLevel[];
  /** Where the LODs came from: a new bake, the IndexedDB cache, or the `baked` option. */
  readonly origin: 'bake' | 'cache' | 'file';
  /**
   * Replaced by a new object whenever parts or clips are added. Throws after `dispose`.
   * @internal
   */
  readonly data: WardrobeData;
  /**
   * Adds parts or clips while the application runs. The wardrobe is unchanged until the promise resolves, and stays
   * unchanged if it rejects. Concurrent calls run in order. Adding a part bakes all parts again; adding clips does not.
   *
   * @param source One or more sources on the wardrobe's skeleton.
   * @example
   * ```js
   * await wardrobe.add(await loader.loadAsync('scarf.glb'), { slots: { neck: ['Scarf'] } });
   * ```
   */
  add(source: WardrobeSource | readonly WardrobeSource[], options?: AddOptions): Promise<void>;
  /**
   * Returns the bytes of a file for the `baked` option. Unlike `three-parka bake`, it includes any changes that the
   * application made to the source before the bake.
   */
  saveBake(): Promise<Uint8Array<ArrayBuffer>>;
  /** Frees the wardrobe's data and rejects pending `add` calls. It disposes no source. Dispose the crowds first. */
  dispose(): void;
}
