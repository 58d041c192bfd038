import { commitRemovals } from 'bitecs';
import { syncBoundTransform } from '../../crowd/animation/skeleton-binding.ts';
import { setTransformFromMatrix } from '../../math/transform.ts';
import { defineSystem } from './state.ts';

/** Copies the world matrices of the objects passed to `crowd.follow` and `crowd.drive` into `Transform`. */
export const followObjects = defineSystem(
  { name: 'followObjects', reads: ['FollowTarget', 'BoundSkeleton'], writes: ['Transform'] },
  ({ FollowTarget, BoundSkeleton, Transform }, { world, queries: { followers, boundSkeletons }, registry }) => {
    commitRemovals(world);

    for (let i = 0; i < followers.length; i++) {
      const entityIndex = followers[i] & registry.entityIndexMask;
      const object = FollowTarget.object[entityIndex];
      if (!object) continue;
      object.updateWorldMatrix(true, false);
      setTransformFromMatrix(Transform, entityIndex, object.matrixWorld);
    }

    for (let i = 0; i < boundSkeletons.length; i++) {
      const entityIndex = boundSkeletons[i] & registry.entityIndexMask;
      const binding = BoundSkeleton.binding[entityIndex];
      if (binding) syncBoundTransform(Transform, entityIndex, binding);
    }
  },
);
