import { DataTexture, OrthographicCamera, PerspectiveCamera, Scene } from 'three';
import { getComponents } from 'three-parka';
import { Crowd } from '../../src/api/crowd/crowd.ts';
import { BatchMesh } from '../../src/render/crowd/batch-mesh.ts';

export const ORIGIN = [0, 0, 0];
export const VIEWPORT_HEIGHT = 512;

const doNothing = () => {};

/** A `CrowdBackend` that creates the meshes, but draws nothing. */
const headlessBackend = {
  getRenderCamera: (camera) => camera,
  getViewportHeight: () => VIEWPORT_HEIGHT,
  getRenderTargetKey: () => 'canvas',
  rowWidth: 2048,
  getDevice: () => null,
  uploadRows: doNothing,
  packAttributes: (attributes) => attributes,
  createAtlas: () => ({ texture: new DataTexture(), render: doNothing, dispose: doNothing }),
  createMaterials: () => ({
    createMesh: (batch, attributes) => Object.assign(new BatchMesh(batch, attributes), { userData: { batch } }),
    assertSamplersFit: doNothing,
    dispose: doNothing,
  }),
  installRenderHooks: () => doNothing,
};

/** A crowd that needs no GPU, and a camera at z = 3 that looks along -Z at a character at the origin. */
export function createHeadlessCrowd(wardrobe, options) {
  const scene = new Scene();
  const crowd = new Crowd({ scene, wardrobe, ...options }, headlessBackend);
  const camera = new PerspectiveCamera(40, 1, 0.1, 2000);
  camera.position.set(0, 0.9, 3);
  const getBatches = (meshes) => meshes.map((mesh) => mesh.userData.batch);
  return {
    crowd,
    scene,
    camera,
    components: getComponents(crowd.world),

    /** Runs `frameCount` updates of `dt` seconds. */
    runFrames(frameCount, dt = 0.1) {
      for (let frame = 0; frame < frameCount; frame++) crowd.update(dt, camera);
    },

    /** Returns the batches that a render of the camera would draw. */
    getCameraBatches: () => getBatches(crowd.object.getCameraMeshes(camera)),

    /** The same for a shadow map that covers `size` world units around the origin, from the side. */
    getShadowBatches(shadowIndex, size) {
      const shadowCamera = new OrthographicCamera(-size / 2, size / 2, size / 2, -size / 2, -1000, 1000);
      shadowCamera.updateMatrixWorld();
      return getBatches(crowd.object.getShadowMeshes(shadowIndex, shadowCamera));
    },
  };
}
