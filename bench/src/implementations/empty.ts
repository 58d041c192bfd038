import { createThreeScene } from '../scene/three-scene.ts';
import type { ImplementationLoader } from './implementation.ts';
import type { ThreeBackendFactory } from './three-webgl.ts';

/** The scene without characters, which measures the fixed cost of a frame. */
export const createEmptyLoader =
  (createBackend: ThreeBackendFactory<unknown>): ImplementationLoader =>
  async (options) =>
  async ({ shadows }) => {
    const backend = await createBackend(options, shadows);
    const { scene, camera, setCameraPose } = createThreeScene(options.width / options.height, shadows);
    return {
      ...backend,
      renderFrame(pose) {
        setCameraPose(pose);
        backend.render(scene, camera);
      },
    };
  };
