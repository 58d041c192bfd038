import type { Intersection, Object3D, Ray, Raycaster, Sphere } from 'three';
import { PoseSource } from '../../components/character.ts';
import { computeBounds, getMaxBoundingRadius } from '../../crowd/lod/bounds.ts';
import { raycastCharacter } from '../../crowd/raycast-character.ts';
import { excludePendingRemovals } from '../../crowd/registry.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import type { CrowdIntersection } from './intersection.ts';

/**
 * Appends one hit for each character on the ray, in its current transform, pose and outfit. With
 * `raycaster.firstHitOnly`, as in three-mesh-bvh, it appends only the nearest, and poses no character behind that.
 */
export function raycastCrowd(state: CrowdState, raycaster: Raycaster, object: Object3D, hits: Intersection[]): void {
  const { components, resources, registry } = state;
  const firstHitOnly = 'firstHitOnly' in raycaster && raycaster.firstHitOnly;
  let nearestHit: CrowdIntersection | null = null;
  for (const { entity, minDistance } of findCandidates(state, raycaster)) {
    if (nearestHit && nearestHit.distance < minDistance) break;
    const hit = raycastCharacter(components, resources, entity & registry.entityIndexMask, raycaster);
    if (!hit) continue;
    if (!firstHitOnly) hits.push({ ...hit, object, entity });
    else if (!nearestHit || hit.distance <= nearestHit.distance) nearestHit = { ...hit, object, entity };
  }
  if (nearestHit) hits.push(nearestHit);
}

/** Returns a lower bound on the distance along `ray` to `sphere`, or Infinity if the ray misses it. */
const getEntryDistance = (ray: Ray, sphere: Sphere): number =>
  !sphere.isEmpty() && ray.intersectsSphere(sphere) ? sphere.distanceToPoint(ray.origin) : Infinity;

/** Returns the characters whose bounds intersect the ray, sorted by the minimum distance of a hit. */
function findCandidates(
  { components, queries, registry, resources }: CrowdState,
  { ray, far }: Raycaster,
): { entity: number; minDistance: number }[] {
  const { characters } = queries;
  const { entityIndexMask } = registry;
  const { position, scale } = components.Transform;
  const { poseSource } = components.Animation;
  const boundingRadius = getMaxBoundingRadius(resources);
  const { origin, direction } = ray;
  const liveCharacters = excludePendingRemovals(registry, characters);
  const candidates = [];
  for (let i = 0; i < liveCharacters.length; i++) {
    const entityIndex = liveCharacters[i] & entityIndexMask;
    const offset = entityIndex * 3;
    const x = position[offset] - origin.x;
    const y = position[offset + 1] - origin.y;
    const z = position[offset + 2] - origin.z;
    const projection = x * direction.x + y * direction.y + z * direction.z;
    const radius =
      boundingRadius * (Math.abs(scale[offset]) + Math.abs(scale[offset + 1]) + Math.abs(scale[offset + 2]));
    const isOutside = x * x + y * y + z * z - projection * projection > radius * radius;
    if (isOutside && poseSource[entityIndex] === PoseSource.clips) continue;
    const { body, detached } = computeBounds(components, resources, entityIndex);
    const minDistance = Math.min(getEntryDistance(ray, body), getEntryDistance(ray, detached));
    if (minDistance <= far && minDistance < Infinity) candidates.push({ entity: liveCharacters[i], minDistance });
  }
  return candidates.sort((a, b) => a.minDistance - b.minDistance);
}
