import { type DirectionalLight, type Object3D, Vector3 } from 'three';

/** Frames between searches of the scene. Frames 1, 2, 4, 8… search too, because lights are often added during loading. */
const SEARCH_INTERVAL = 240;

const targetPosition = new Vector3();

/**
 * Returns a function, to be called once per frame, that points `direction` toward the scene's brightest directional
 * light, or straight up if there is none.
 */
export function createSunTracker(scene: Object3D, direction: Vector3): () => void {
  let sun: DirectionalLight | null = null;
  let frameIndex = 0;

  function visitObject(object: Object3D): void {
    const light = object as DirectionalLight;
    if ((light.isDirectionalLight || 'isSunLight' in light) && light.intensity > (sun?.intensity ?? 0)) sun = light;
  }

  return () => {
    const isSearchDue = frameIndex % SEARCH_INTERVAL === 0 || (frameIndex & (frameIndex - 1)) === 0;
    frameIndex++;
    if (isSearchDue || (sun && !(sun.visible && sun.parent))) {
      sun = null;
      scene.traverseVisible(visitObject);
    }
    if (!sun) {
      direction.set(0, 1, 0);
      return;
    }
    sun.getWorldPosition(direction);
    if (sun.target) direction.sub(sun.target.getWorldPosition(targetPosition));
    direction.normalize();
  };
}
