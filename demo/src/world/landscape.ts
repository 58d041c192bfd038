import { FogExp2, Group, Scene } from 'three';
import type { Environment } from './environments.ts';
import { createLighting } from './lighting.ts';
import { createMountains } from './mountains.ts';
import { createSnowDepthMap } from './paths.ts';
import { createPaving } from './paving.ts';
import { createScenery } from './scenery.ts';
import { createSky } from './sky.ts';
import { createSmoke } from './smoke.ts';
import { createTerrain } from './terrain.ts';

/** Creates a scene with everything that Parka does not render, all under `object`. */
export function createLandscape(environment: Environment, detail: number) {
  const terrain = createTerrain(environment);
  const { object: scenery, obstacles, smokeEmitters } = createScenery(environment, terrain, detail);
  const lighting = createLighting(environment, detail);
  const object = new Group().add(
    terrain.mesh,
    scenery,
    lighting.object,
    createSky(environment),
    createMountains(environment),
  );
  const scene = new Scene().add(object);
  scene.fog = new FogExp2(environment.fog.color, environment.fog.density);

  const winter =
    environment.kind === 'snow'
      ? { smoke: createSmoke(smokeEmitters, environment), heightMap: createSnowDepthMap() }
      : null;
  if (winter) object.add(createPaving(terrain), winter.smoke.object);
  return { scene, object, terrain, obstacles, lighting, ...winter };
}
