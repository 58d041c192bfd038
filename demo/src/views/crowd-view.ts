import { MathUtils, Object3D } from 'three';
import { PLAYER_INDEX } from '../agents/agent-state.ts';
import { createPlayer } from '../agents/player.ts';
import { createPopulation } from '../agents/population.ts';
import type { NavigationArea } from '../agents/steering.ts';
import { ENVIRONMENTS } from '../world/environments.ts';
import { createLandscape } from '../world/landscape.ts';
import { createCharacterSelection } from './character-selection.ts';
import { CAMERA_PRESETS, createFollowCamera, type FollowCamera } from './follow-camera.ts';
import { disposeObject, type View, type ViewContext } from './view.ts';

/** Time per frame for spawning while the crowd grows. */
const SPAWN_BUDGET_MILLISECONDS = 12;
// A warm-up simulates the nearest agents before the first frame, so that it already shows tracks.
const WARM_UP_AGENT_COUNT = 1200;
/** Multiplied by `settings.detail`. */
const WARM_UP_SECONDS = 16;
const WARM_UP_STEPS_PER_SECOND = 10;
/** Distance from the camera to its target, in meters, below which the view is a close-up. */
const CLOSE_UP_DISTANCE = 4.5;

/** The valley or the dunes, with the crowd, the player and the snow. */
export async function createCrowdView(context: ViewContext): Promise<View & { followCamera: FollowCamera }> {
  const { backend, characterSet, settings, input } = context;
  const { renderer } = backend;
  const environment = ENVIRONMENTS[settings.place];
  const isWinter = environment.kind === 'snow';

  const landscape = createLandscape(environment, settings.detail);
  const { scene, terrain, obstacles, lighting, smoke, heightMap } = landscape;
  renderer.setClearColor(environment.fog.color);

  const crowd = backend.createCrowd({ scene, wardrobe: characterSet.wardrobe });
  const followTarget = new Object3D();
  const { kind, depth, recoverSeconds, wind } = environment;
  const snow = backend.createSnow({
    scene,
    world: crowd.world,
    ground: terrain.mesh,
    follow: followTarget,
    detail: settings.detail,
    ...{ kind, depth, recoverSeconds, wind, heightMap },
  });

  const cameraObstacle = { x: 0, z: 0, radius: 1.8 };
  const area: NavigationArea = { terrain, obstacles, dynamicObstacles: [cameraObstacle] };
  const population = createPopulation(crowd, characterSet, area, isWinter ? 'cold' : 'warm');
  population.resize(Math.min(settings.count, WARM_UP_AGENT_COUNT));
  const warmUpSeconds = WARM_UP_SECONDS * settings.detail;
  const player = createPlayer(crowd, population, area, warmUpSeconds);
  landscape.object.add(player.sled.object);
  snow.addStomper(player.sled.body);

  const followCamera = createFollowCamera(renderer.domElement, terrain);
  const { camera, target } = followCamera;
  const selection = createCharacterSelection(context, crowd, population, followCamera);
  const { agents } = population;

  function updateCamera(dt: number): void {
    const followedIndex = Math.max(selection.getAgentIndex(), PLAYER_INDEX);
    followCamera.update(followTarget.position.fromArray(agents.positions, 3 * followedIndex), dt);
    // Agents avoid the camera and, in a close-up, its line of sight to the target.
    const isCloseUp = camera.position.distanceTo(target) < CLOSE_UP_DISTANCE;
    const t = isCloseUp ? 0.45 : 0.15;
    cameraObstacle.radius = isCloseUp ? 1.8 : 2.4;
    cameraObstacle.x = MathUtils.lerp(camera.position.x, target.x, t);
    cameraObstacle.z = MathUtils.lerp(camera.position.z, target.z, t);
    lighting.fitShadowCamera(camera, target);
  }

  const timings = { agents: 0, render: 0 };
  function updateSimulation(dt: number): void {
    if (selection.getAgentIndex() >= settings.count || input.x || input.y) selection.clear();
    if (selection.getAgentIndex() === PLAYER_INDEX) player.stopAutoWalk();
    if (agents.count !== settings.count) population.resize(settings.count, SPAWN_BUDGET_MILLISECONDS);

    const startTime = performance.now();
    player.update(input, camera);
    population.update(dt);
    timings.agents = performance.now() - startTime;

    updateCamera(dt);
    crowd.update(dt, camera);
    player.updateSled();
    snow.update(dt);
    smoke?.update(dt);
  }

  function applySettings(): void {
    lighting.sunLight.castShadow = settings.shadows;
    crowd.quality = settings.quality;
    crowd.debug.colorByLevel = settings.levels;
    crowd.stats.measureGpu = snow.stats.measureGpu = settings.stats;
    snow.debug = settings.snowDebug;
    snow.spray = settings.spray;
    snow.snowfall = settings.weather && isWinter ? 0.25 : 0;
  }

  function simulateWarmUpSecond(): void {
    for (let step = 0; step < WARM_UP_STEPS_PER_SECOND; step++) {
      population.update(1 / WARM_UP_STEPS_PER_SECOND);
      updateCamera(Infinity);
      crowd.update(1 / WARM_UP_STEPS_PER_SECOND, camera);
      player.updateSled();
    }
    snow.update(1);
  }

  followCamera.startTransition(CAMERA_PRESETS.near, 0);
  for (let second = 0; second < warmUpSeconds; second++) simulateWarmUpSecond();
  population.resize(settings.count);
  followCamera.startTransition(CAMERA_PRESETS.wide, 8);

  applySettings();
  await crowd.prewarm(camera);
  await snow.prewarm(camera);

  return {
    ...{ crowd, snow, followCamera, timings, applySettings },
    renderFrame(dt) {
      updateSimulation(dt);
      const startTime = performance.now();
      backend.render(scene, camera);
      timings.render = performance.now() - startTime - crowd.stats.cpu.batchViews;
    },
    dispose() {
      for (const resource of [selection, followCamera, snow, crowd, heightMap]) resource?.dispose();
      disposeObject(landscape.object);
    },
  };
}
