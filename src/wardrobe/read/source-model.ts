import type { AnimationClip, BufferGeometry, KeyframeTrack, Material } from 'three';
import type { SourcePrimitive } from '../../bake/types.ts';
import type { Joint } from './joints.ts';
import type { RigNode } from './nodes.ts';

/** A mesh whose morph weights clips may animate. */
export interface MorphMesh {
  name: string;
  uuid: string;
  /** Indexed like the geometry's morph attributes, as is `restWeights`. */
  morphNames: string[];
  restWeights: number[];
}

/** An object whose `visible` flag applies to a part. */
export interface PartAncestor {
  name: string;
  uuid: string;
  visible: boolean;
  isRoot: boolean;
}

export interface ModelPart {
  /** Unique within the wardrobe. */
  name: string;
  /** The name in the model file, before three removed spaces and dots. */
  unsanitizedName: string;
  nodeName: string;
  visible: boolean;
  /** Its node, followed by that node's ancestors. */
  ancestry: PartAncestor[];
  /** The nearest of those that is in the rig. */
  rigNode: number;
  /** The custom properties of its node and mesh. */
  userData: Record<string, unknown>;
  morphMeshes: MorphMesh[];
  /** The union of its meshes' morph target names. */
  morphNames: string[];
  primitives: SourcePrimitive[];
  /** Indexed like `primitives`, as is `renderOrders`. */
  geometries: BufferGeometry[];
  renderOrders: number[];
  /** Maps each primitive that draws the back faces of another primitive's triangles to that primitive. */
  surfaceByOutline: Map<SourcePrimitive, SourcePrimitive>;
}

/** A clip whose tracks name their targets by `getNodeTargetName` and `getMeshTargetName`. */
export interface ModelClip {
  /** Unique within the wardrobe. */
  name: string;
  clip: AnimationClip;
  /** The `visible` tracks. `uuid` is that of the target in the clip's own scene, if it has one. */
  visibilityTracks: { targetName: string; uuid: string; track: KeyframeTrack }[];
}

/** Everything read from a wardrobe's sources. The arrays are append-only, and a fully read item is immutable. */
export interface SourceModel {
  nodes: RigNode[];
  joints: Joint[];
  materials: Material[];
  parts: ModelPart[];
  clips: ModelClip[];
}

export const getNodeTargetName = (node: number) => `node${node}`;

/** `meshIndex` counts the `morphMeshes` of all parts, in order. */
export const getMeshTargetName = (meshIndex: number) => `mesh${meshIndex}`;

/** Returns a shallow copy that can be appended to without modifying `model`, or an empty model. */
export function cloneSourceModel(model?: SourceModel): SourceModel {
  const { nodes = [], joints = [], materials = [], parts = [], clips = [] } = model ?? {};
  return { nodes: [...nodes], joints: [...joints], materials: [...materials], parts: [...parts], clips: [...clips] };
}
