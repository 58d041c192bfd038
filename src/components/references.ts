// Optional components that hold one object per entity, indexed by entity index.
import { observe, onRemove, type World } from 'bitecs';
import type { Matrix4, Object3D } from 'three';
import { getEntityIndexMask } from './entity-index.ts';

/** On a character whose `Transform` is copied from an object. `crowd.follow` adds and removes it. */
export interface FollowTargetComponent {
  readonly object: (Object3D | undefined)[];
}

/** On a character that is posed by the application's skeleton. `crowd.drive` adds and removes it. Read only. */
export interface BoundSkeletonComponent {
  readonly binding: (SkeletonBinding | undefined)[];
}

/** On a character that cross-fades from a pose that is in no clip. Read only. */
export interface PoseSnapshotComponent {
  /** Translation, quaternion and scale for each rig node. */
  readonly localTransforms: (Float32Array | undefined)[];
}

/** The application's copy of the source scene, matched to the wardrobe's rig. */
export interface SkeletonBinding {
  /** The object passed to `crowd.drive`. */
  root: Object3D;
  /** By rig node. A node that the copy lacks is null, and keeps its rest transform. @internal */
  nodes: (Object3D | null)[];
  /** The nodes and their ancestors below `root`, parents first. @internal */
  updateOrder: Object3D[];
  /** By morph channel: the copy's weight array, and the channel's index in it. @internal */
  morphChannels: { weights: number[] | null; index: number }[];
  /** The inverse of the root's rest matrix, which poses already include. @internal */
  rootInverse: Matrix4;
  /** One bit for each foot that is on the ground. @internal */
  groundedFootMask: number;
}

/** Returns `component`, whose arrays now release an entity's object when the entity loses the component. */
export function releaseOnRemove<Component extends Record<string, unknown[]>>(
  world: World,
  component: Component,
): Component {
  const entityIndexMask = getEntityIndexMask(world);
  observe(world, onRemove(component), (entity: number) => {
    for (const field in component) component[field][entity & entityIndexMask] = undefined;
  });
  return component;
}
