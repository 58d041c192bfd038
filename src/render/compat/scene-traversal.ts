// Relies on the type flags that both renderers test as they build a render list. Checked against three r170 and r188.
import { type Camera, Object3D } from 'three';

/**
 * Returns an object that calls `onVisit` when a renderer reaches it while building a camera's render list. three has no
 * such hook, but it calls `update(camera)` on any object with `isLOD`. Shadow passes do not.
 */
export function createTraversalMarker(onVisit: (camera: Camera) => void): Object3D {
  const marker = Object.assign(new Object3D(), { isLOD: true, autoUpdate: true, update: onVisit });
  // Every camera must reach it, because a light may see layers that the camera does not.
  marker.layers.enableAll();
  return marker;
}

/** While `enabled`, `object` acts as a `Group`: its `renderOrder` becomes the primary sort key of its descendants. */
export function setSortGroup(object: Object3D, enabled: boolean): void {
  (object as { isGroup?: boolean }).isGroup = enabled;
}
