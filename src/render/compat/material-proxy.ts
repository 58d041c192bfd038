// Relies on material ids counting up from 0, and on EventDispatcher keeping its listeners in `_listeners`.
// Checked against three r170 and r188.
import { type Material, MathUtils, type ShaderMaterial } from 'three';

/** Proxies count down from -2: the renderer uses -1 for "no material". */
let lastProxyId = -1;

/** Returns a material with a distinct identity that inherits all else from `material`, and so follows its changes. */
export function createMaterialProxy<T extends Material>(material: T): T {
  const properties = {
    uuid: MathUtils.generateUUID(),
    _listeners: {},
    uniforms: { ...(material as Material as ShaderMaterial).uniforms },
  };
  return Object.create(material, { ...Object.getOwnPropertyDescriptors(properties), id: { value: --lastProxyId } });
}
