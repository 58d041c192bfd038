import { commitRemovals, type QueryResult } from 'bitecs';
import { extendDiscTrail } from '../../snow/deformation/disc-trails.ts';
import { stampContacts } from '../../snow/deformation/footprints.ts';
import { advanceSlumps } from '../../snow/deformation/slumps.ts';
import { MAX_STAMP_RADIUS } from '../../snow/limits.ts';
import { dispatchStepEvents } from '../../snow/step-events.ts';
import { clampDeltaTime } from '../../utils/validation.ts';
import { defineSnowSystem } from './define-snow-system.ts';

/**
 * Stamps a disc for each entity with a `Transform` and a `Stomper.radius`, and the foot contacts that crowds have
 * queued. Then dispatches the `step` events. `dt` is in seconds.
 */
export const pressSnow = defineSnowSystem(
  { name: 'pressSnow', reads: ['Stomper', 'Transform'], writes: [] },
  ({ Stomper, Transform }, resources, deltaTime: number) => {
    const { world, queries, entityIndexMask, slumps, discTrails, contacts, steps, renderer } = resources;
    const dt = clampDeltaTime(deltaTime);
    if (slumps) advanceSlumps(slumps, dt, renderer);

    commitRemovals(world);
    discTrails.updateIndex++;
    discTrails.deltaTime = dt;
    const entities = queries.discStompers;
    const { radius } = Stomper;
    for (let i = 0; ; i++) {
      i = findNextDisc(entities, i, entityIndexMask, radius);
      if (i === entities.length) break;
      extendDiscTrail(resources, discTrails, entities[i] & entityIndexMask, Transform.position, radius);
    }

    stampContacts(resources, contacts, steps);
    dispatchStepEvents(steps, contacts);
  },
);

/**
 * Returns the first index from `start` whose entity has a valid radius, or `entities.length`. Most stompers are
 * characters, which have none. This loop skips them quickly, because it has no call to prevent hoisting its checks.
 */
function findNextDisc(entities: QueryResult, start: number, entityIndexMask: number, radii: Readonly<Float32Array>) {
  const count = entities.length;
  const mask = entityIndexMask | 0;
  for (let i = start | 0; i < count; i++) {
    const radius = radii[entities[i] & mask];
    if (radius > 0 && radius <= MAX_STAMP_RADIUS) return i;
  }
  return count;
}
