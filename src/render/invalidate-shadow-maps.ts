import type { DirectionalLight, Object3D } from 'three';

/** Makes the next render redraw every shadow map, including those whose `autoUpdate` is off. */
export function invalidateShadowMaps(scene: Object3D): void {
  scene.traverse((object) => {
    const { shadow } = object as Partial<DirectionalLight>;
    if (shadow) shadow.needsUpdate = true;
  });
}
