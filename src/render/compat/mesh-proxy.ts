// Checked against three r170 and r188.
import { Layers, type Material, Matrix3, Matrix4, type Mesh } from 'three';

const doNothing = () => {};

/**
 * Creates a mesh with its own world matrix and `material` that inherits everything else from `mesh`, so that it is
 * skinned, morphed and instanced exactly as `mesh` is. It is always drawn, and calls none of the mesh's callbacks.
 */
export function createMeshProxy(mesh: Mesh, material: Material): Mesh {
  const overrides = {
    material,
    matrixWorld: new Matrix4(),
    modelViewMatrix: new Matrix4(),
    normalMatrix: new Matrix3(),
    children: [],
    _listeners: {},
    layers: new Layers(),
    visible: true,
    frustumCulled: false,
    onBeforeRender: doNothing,
    onAfterRender: doNothing,
  };
  return Object.create(mesh, Object.getOwnPropertyDescriptors(overrides));
}

/** Frees the render objects of `mesh`, which `WebGPURenderer` retains until the mesh dispatches `dispose`. */
export function releaseMesh(mesh: Mesh): void {
  mesh.dispatchEvent({ type: 'dispose' } as never);
}
