// Runs the snow benchmark, and posts the results to the server. docs/snow.md lists the query parameters.
import { MeshLambertMaterial } from 'three';
import { createCrowd } from 'three-parka';
import { createSnow } from 'three-parka/snow';
import { createCrowd as createWebGPUCrowd, createSnow as createWebGPUSnow } from 'three-parka/webgpu';
import { createThreeWebGL } from '../src/implementations/three-webgl.ts';
import { createThreeWebGPU } from '../src/implementations/three-webgpu.ts';
import { countDroppedSteps, measureSimulation, measureSurface, profileUpdates } from './frames.ts';
import { measureCalls, measureMeshStompers, measureRebuilds } from './operations.ts';
import { postScreenshots } from './screenshots.ts';
import { createSnowScene, RECOVER_SECONDS, type SnowBackend, type SnowScene } from './snow-scene.ts';

const query = new URLSearchParams(location.search);
const getList = (name: string, defaultValue: string) => (query.get(name) ?? defaultValue).split(',');
const getNumber = (name: string, defaultValue: number) => Number(query.get(name) ?? defaultValue);
const canvasOptions = { width: getNumber('width', 1920), height: getNumber('height', 1080), dry: query.has('dry') };
const frameCount = getNumber('frames', 240);
const characterCount = getNumber('count', 10_000);

const BACKEND_FACTORIES: Record<string, () => Promise<SnowBackend>> = {
  webgl: async () => ({ ...createThreeWebGL(canvasOptions, true), createCrowd, createSnow }),
  webgpu: async () => ({
    ...(await createThreeWebGPU(canvasOptions, true)),
    createCrowd: createWebGPUCrowd,
    createSnow: createWebGPUSnow,
  }),
};

/** Times the surface with each of the options that trade quality for speed. */
async function measureQualityOptions(backend: SnowBackend) {
  const lambertMaterial = new MeshLambertMaterial();
  const variants = {
    'detail 2': { detail: 2 },
    'detail 0.5': { detail: 0.5 },
    Lambert: { material: lambertMaterial },
    'Lambert, detail 0.5': { material: lambertMaterial, detail: 0.5 },
  };
  const times: Record<string, object> = {};
  for (const [name, options] of Object.entries(variants)) {
    const snowScene = await createSnowScene(backend, characterCount, options);
    await snowScene.simulate(RECOVER_SECONDS, 1);
    times[name] = await measureSurface(snowScene, 7);
    snowScene.dispose();
  }
  return times;
}

/** By value of the `parts` parameter. */
const MEASUREMENTS: Record<string, (snowScene: SnowScene) => unknown> = {
  simulation: async (snowScene) => ({
    ...(await measureSimulation(snowScene, frameCount)),
    ...countDroppedSteps(snowScene),
  }),
  surface: (snowScene) => measureSurface(snowScene, Math.ceil(frameCount / 12)),
  settings: ({ backend }) => measureQualityOptions(backend),
  meshes: async (snowScene) => ({
    1: await measureMeshStompers(snowScene, 1),
    50: await measureMeshStompers(snowScene, 50),
  }),
  upheavals: measureRebuilds,
  calls: measureCalls,
  cpu: (snowScene) => profileUpdates(snowScene, 'cpu', frameCount),
  allocation: (snowScene) => profileUpdates(snowScene, 'allocation', frameCount),
};

const postText = (path: string, body: string) => fetch(path, { method: 'POST', body });
const roundNumber = (_key: string, value: unknown) =>
  typeof value === 'number' ? Number(value.toPrecision(3)) : value;

function getChoice<T>(choices: Record<string, T>, parameter: string, value: string): T {
  if (Object.hasOwn(choices, value)) return choices[value];
  throw new Error(`Invalid ${parameter} "${value}": expected one of ${Object.keys(choices).join(', ')}.`);
}

async function runMeasurements(): Promise<void> {
  const parts = getList('parts', 'simulation,surface,meshes,upheavals,calls');
  const timedParts = parts.filter((part) => part !== 'pictures');
  const rendererNames = getList('renderer', 'webgl,webgpu');
  for (const rendererName of rendererNames) {
    const backend = await getChoice(BACKEND_FACTORIES, 'renderer', rendererName)();
    await postText('/log', `${backend.gpu.name}, ${canvasOptions.width} × ${canvasOptions.height}`);
    if (timedParts.length > 0) {
      const snowScene = await createSnowScene(backend, characterCount, { detail: getNumber('detail', 1) });
      await snowScene.simulate();
      for (const part of timedParts) {
        const result = await getChoice(MEASUREMENTS, 'parts', part)(snowScene);
        await postText('/log', `${rendererName}, ${part}: ${JSON.stringify(result, roundNumber)}`);
      }
      snowScene.dispose();
    }
    backend.dispose();
  }
  for (const rendererName of parts.includes('pictures') ? rendererNames : []) {
    const backend = await getChoice(BACKEND_FACTORIES, 'renderer', rendererName)();
    await postScreenshots(backend, rendererName);
    backend.dispose();
  }
}

runMeasurements().then(
  () => postText('/done', ''),
  (error: Error) => postText('/done', error.stack ?? error.message),
);
