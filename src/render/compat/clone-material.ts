// Relies on EventDispatcher keeping its listeners in `_listeners`. Checked against three r170 and r188.
import type { Material } from 'three';

/** Properties that belong to one material instance. */
const UNSHARED_PROPERTIES = new Set(['_listeners', 'onBeforeCompile', 'customProgramCacheKey']);

/**
 * Clones a material, and keeps what `Material.clone` drops: nodes and callbacks that the application assigned, and
 * `defines`. `userData` and `clippingPlanes` are shared by reference, since the application may go on changing them.
 */
export function cloneMaterial<T extends Material>(material: T): T {
  const { userData, clippingPlanes, defines } = material;
  // `clone` serializes `userData` as JSON, and applications store shaders and meshes in it.
  material.userData = {};
  let clone: T;
  try {
    clone = material.clone();
  } finally {
    material.userData = userData;
  }
  const droppedEntries = Object.entries(material).filter(
    ([name]) => !Object.hasOwn(clone, name) && !UNSHARED_PROPERTIES.has(name),
  );
  return Object.assign(
    clone,
    Object.fromEntries(droppedEntries),
    { userData, clippingPlanes },
    defines && { defines: { ...defines } },
  );
}
