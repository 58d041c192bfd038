import { commitRemovals } from 'bitecs';
import type { Camera } from 'three';
import type { ComponentAccess } from '../../components/index.ts';
import type { BoundsComponents } from '../../crowd/lod/bounds.ts';
import { cullCharacters } from '../../crowd/lod/culling.ts';
import { updateViewFromCamera } from '../../crowd/lod/frustum.ts';
import { selectLods } from '../../crowd/lod/lod-selection.ts';
import { excludePendingRemovals } from '../../crowd/registry.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { type CrowdState, defineSystem } from './state.ts';

/** Begins a frame: culls the characters against `camera`, and writes their `LODState`. */
export const selectLod = defineSystem(
  {
    name: 'selectLod',
    reads: ['Transform', 'Animation', 'Appearance', 'BoundSkeleton', 'PoseSnapshot'],
    writes: ['LODState'],
  },
  (components, state, camera: Camera) => {
    const { world, registry, resources, frame, host, stats } = state;
    assertCamera(camera);
    commitRemovals(world);
    frame.index++;
    frame.spawnCount = registry.spawnCount;
    resources.instanceData.texelCount = 1;
    stats.cpu.batchViews = 0;

    camera.updateWorldMatrix(true, false);
    frame.camera = host.getRenderCamera(camera);
    frame.viewportHeight = host.getViewportHeight() || 1;
    updateViewFromCamera(resources.view, frame.camera, Math.round(frame.viewportHeight * frame.renderTargetScale));
    updateLodState(components, state);
  },
);

export function assertCamera(camera: Camera): void {
  if (!camera?.isCamera) throwInvalidArgument('camera', 'a Camera', camera);
}

/** Writes `LODState` for the main view. `view.visibleIndices` then lists the characters whose `visible` is 1. */
export function updateLodState(
  components: BoundsComponents & ComponentAccess<never, 'LODState'>,
  { queries, registry, resources, lodSettings, debug }: Omit<CrowdState, 'components'>,
): void {
  const { visible, pixels, level, pinned } = components.LODState;
  const { view, asset } = resources;
  const { entities, entityIndexMask } = registry;

  for (let i = 0, { visibleIndices, visibleCount } = view; i < visibleCount; i++) {
    // The entity index may now belong to a character of another crowd.
    if (entities[visibleIndices[i]] === 0) continue;
    visible[visibleIndices[i]] = 0;
    pixels[visibleIndices[i]] = 0;
  }
  cullCharacters(view, components, resources, excludePendingRemovals(registry, queries.characters), entityIndexMask);
  const restHeightRatio = asset.data.restHeight / asset.data.height;
  for (let i = 0, { visibleIndices, screenHeights, visibleCount } = view; i < visibleCount; i++) {
    visible[visibleIndices[i]] = 1;
    pixels[visibleIndices[i]] = screenHeights[i] * restHeightRatio;
  }
  selectLods(level, pinned, view, asset, lodSettings, debug.level);
}
