// The work for each camera and shadow map, which runs when a render reaches the crowd.
import type { Camera } from 'three';
import { NO_LEVEL } from '../../components/character.ts';
import { fillBatches } from '../../crowd/batching/fill-batches.ts';
import { enableMotionHistory, writePreviousFrameData } from '../../crowd/batching/motion-history.ts';
import { cullCharacters } from '../../crowd/lod/culling.ts';
import { updateViewFromCamera } from '../../crowd/lod/frustum.ts';
import { limitShadowDetail, selectLods } from '../../crowd/lod/lod-selection.ts';
import { excludePendingRemovals } from '../../crowd/registry.ts';
import type { CrowdStats } from '../../crowd/stats.ts';
import type { View } from '../../crowd/view.ts';
import { batchMainView } from '../../systems/crowd/batch-crowd.ts';
import { updateLodState } from '../../systems/crowd/select-lod.ts';
import type { CrowdState } from '../../systems/crowd/state.ts';
import { endSpan } from '../../utils/profiling.ts';
import { ensureCapacity } from '../../utils/typed-arrays.ts';

/**
 * Fills a camera's view. The main view is already filled, unless its camera has moved since the update or renders to a
 * target of an unexpected height.
 */
export function refreshCameraView(
  state: CrowdState,
  view: View,
  camera: Camera,
  viewportHeight: number,
  hasOverrideMaterial: boolean,
  writesMotionVectors: boolean,
): void {
  const { components, resources, frame } = state;
  const isMainView = view === resources.view;
  // A pass with an override material, often at half resolution, must draw the same triangles as the color pass.
  const height = hasOverrideMaterial && view.version > 0 ? view.height : viewportHeight;
  if (isMainView) frame.renderTargetScale = height / frame.viewportHeight;
  if (writesMotionVectors) enableMotionHistory(view);

  if (updateViewFromCamera(view, camera, height) || view.frameIndex !== frame.index) {
    const startTime = performance.now();
    if (isMainView) {
      updateLodState(components, state);
      batchMainView(components, state);
    } else {
      fillSecondaryView(state, view, getViewLods(state, view));
    }
    addViewTime(state.stats, startTime);
  }
  if (writesMotionVectors) writePreviousFrameData(resources.instanceData, view, components);
}

/** Fills the view of the shadow map with index `shadowIndex` in the render of `cameraView`. */
export function refreshShadowView(
  state: CrowdState,
  view: View,
  camera: Camera,
  shadowMapHeight: number,
  shadowIndex: number,
  cameraView: View,
): void {
  const hasMoved = updateViewFromCamera(view, camera, shadowMapHeight);
  const isSameCameraView = view.cameraView === cameraView && view.cameraViewVersion === cameraView.version;
  if (!hasMoved && isSameCameraView && view.frameIndex === state.frame.index) return;

  const startTime = performance.now();
  view.cameraView = cameraView;
  view.cameraViewVersion = cameraView.version;
  fillSecondaryView(state, view, shadowIndex === 0 ? state.components.LODState.shadowLevel : getViewLods(state, view));
  addViewTime(state.stats, startTime);
}

function getViewLods({ components }: CrowdState, view: View): Uint8Array {
  view.lods = ensureCapacity(view.lods, components.LODState.level.length, NO_LEVEL);
  return view.lods;
}

function fillSecondaryView(state: CrowdState, view: View, lods: Uint8Array): void {
  const { components, queries, registry, resources, frame, lodSettings, debug } = state;
  const { asset } = resources;
  cullCharacters(
    view,
    components,
    resources,
    excludePendingRemovals(registry, queries.characters),
    registry.entityIndexMask,
  );
  if (view.cameraView) limitShadowDetail(view, view.cameraView, components, resources);
  selectLods(lods, components.LODState.pinned, view, asset, lodSettings, debug.level);
  fillBatches(view, lods, null, components, resources, frame.index);
}

function addViewTime(stats: CrowdStats, startTime: number): void {
  stats.cpu.batchViews += endSpan('batchViews', 'Crowd', startTime) - startTime;
}
