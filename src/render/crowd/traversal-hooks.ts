import { type Camera, Object3D } from 'three';
import { createTraversalMarker } from '../compat/scene-traversal.ts';
import type { CrowdRenderSource } from './backend.ts';

export interface TraversalHooks {
  /** Visible only while the renderer builds a camera's render list. */
  cameraBranch: Object3D;
  /** Visible only to shadow passes. */
  shadowBranch: Object3D;
  /** Returns the meshes for the next shadow map, or cube map face, of the render in progress. */
  getNextShadowMeshes(shadowCamera: Camera): Object3D[];
}

/**
 * Gives `source` separate children for camera and shadow passes. A render traverses the scene once to build the
 * camera's render list, and then once for each shadow map. Markers before and after the two branches switch their
 * visibility. `onCamera` is called before the renderer enters `cameraBranch`.
 */
export function installTraversalHooks(source: CrowdRenderSource, onCamera: (camera: Camera) => void): TraversalHooks {
  const [cameraBranch, shadowBranch] = [new Object3D(), new Object3D()];
  let shadowPassCount = 0;
  const startMarker = createTraversalMarker((camera) => {
    shadowPassCount = 0;
    shadowBranch.visible = false;
    cameraBranch.visible = source.layers.test(camera.layers);
    if (cameraBranch.visible) onCamera(camera);
  });
  const endMarker = createTraversalMarker(() => {
    cameraBranch.visible = false;
    shadowBranch.visible = source.castShadow;
  });
  cameraBranch.layers = source.layers;
  cameraBranch.visible = shadowBranch.visible = false;
  source.add(startMarker, cameraBranch, shadowBranch, endMarker);
  return {
    cameraBranch,
    shadowBranch,
    getNextShadowMeshes: (shadowCamera) => source.getShadowMeshes(shadowPassCount++, shadowCamera),
  };
}
