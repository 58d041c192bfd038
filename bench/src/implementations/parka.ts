import type { Crowd, CrowdOptions } from 'three-parka';
import { createSpawnOptions, loadCharacterSet } from '../scene/character-set.ts';
import { createThreeScene } from '../scene/three-scene.ts';
import type { ImplementationLoader } from './implementation.ts';
import type { ThreeBackendFactory } from './three-webgl.ts';

/** Parka on either renderer, with default options. */
export const createParkaLoader =
  <Renderer>(
    createBackend: ThreeBackendFactory<Renderer>,
    createCrowd: (options: CrowdOptions<Renderer>) => Crowd,
  ): ImplementationLoader =>
  async (options) => {
    const characterSet = await loadCharacterSet(options.modelUrls);

    return async ({ count, shadows }, agents) => {
      const backend = await createBackend(options, shadows);
      const { scene, camera, setCameraPose } = createThreeScene(options.width / options.height, shadows);
      const crowd = createCrowd({
        renderer: backend.renderer,
        scene,
        wardrobe: characterSet.wardrobe,
        quality: options.quality,
      });
      const ids = Uint32Array.from({ length: count }, (_, i) =>
        crowd.spawn(createSpawnOptions(characterSet, agents, i)),
      );
      await crowd.prewarm(camera);
      const timestamps = new Float64Array(4);

      return {
        ...backend,
        renderFrame(pose, dt) {
          setCameraPose(pose);
          timestamps[0] = performance.now();
          crowd.moveAll(ids, agents.positions, agents.headings);
          timestamps[1] = performance.now();
          crowd.update(dt, camera);
          timestamps[2] = performance.now();
          backend.render(scene, camera);
          timestamps[3] = performance.now();
        },
        getPhaseTimes: () => ({
          moveAll: timestamps[1] - timestamps[0],
          update: timestamps[2] - timestamps[1],
          render: timestamps[3] - timestamps[2],
          ...crowd.stats.cpu,
        }),
        getLodStats: () => structuredClone(crowd.stats.levels),
        dispose() {
          crowd.dispose();
          backend.dispose();
        },
      };
    };
  };
