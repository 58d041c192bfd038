import { type Camera, type Layers, Mesh, MeshBasicMaterial, MeshDepthMaterial, MeshDistanceMaterial } from 'three';

/** An empty mesh that calls `onDraw`, with the camera or the shadow camera, whenever a pass would draw it. */
export class CallbackMesh extends Mesh {
  // Without these, three would recompile its shared shadow materials for a geometry that has no positions.
  override customDepthMaterial = new MeshDepthMaterial();
  override customDistanceMaterial = new MeshDistanceMaterial();

  constructor(layers: Layers, onDraw: (camera: Camera) => void) {
    super(undefined, new MeshBasicMaterial());
    this.layers = layers;
    this.castShadow = true;
    this.frustumCulled = false;
    this.onBeforeRender = (_renderer, _scene, camera) => onDraw(camera);
    this.onBeforeShadow = (_renderer, _object, _camera, shadowCamera) => onDraw(shadowCamera);
  }

  disposeResources(): void {
    const resources = [this.geometry, this.material, this.customDepthMaterial, this.customDistanceMaterial];
    for (const resource of resources.flat()) resource.dispose();
  }
}
