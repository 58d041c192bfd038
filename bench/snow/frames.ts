import type { StepEvent } from 'three-parka/snow';
import { profiler } from '../src/measure/profiler.ts';
import { DELTA_TIME, getMedian, measureTime, summarizeSamples, yieldToEventLoop } from '../src/measure/timing.ts';
import type { SnowScene } from './snow-scene.ts';

const getMean = (samples: number[]) => samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
const summarizeWithMean = (samples: number[]) => ({ mean: getMean(samples), ...summarizeSamples(samples) });

/** Times `snow.update` plus the crowd's `plantFeet`, in milliseconds. A frame is rendered between updates. */
export async function measureSimulation(snowScene: SnowScene, frameCount: number) {
  const { snow, crowd, backend } = snowScene;
  const cpu: number[] = [];
  const systems: Record<string, number> = {};
  let stampCount = 0;
  for (let frame = -frameCount / 2; frame < frameCount; frame++) {
    snowScene.updateCrowd(DELTA_TIME);
    if (frame >= 0) backend.gpu.startTimer();
    const updateTime = measureTime(() => snow.update(DELTA_TIME));
    if (frame >= 0) {
      backend.gpu.stopTimer();
      const { plantFeet } = crowd.stats.cpu;
      cpu.push(updateTime + plantFeet);
      stampCount += snow.stats.presses / frameCount;
      for (const [name, milliseconds] of Object.entries({ plantFeet, ...snow.stats.cpu })) {
        systems[name] = (systems[name] ?? 0) + milliseconds / frameCount;
      }
    }
    snowScene.setCameraPreset('player');
    snowScene.render();
    await backend.gpu.waitForIdle();
    await yieldToEventLoop();
  }
  return { stampCount, cpu: summarizeWithMean(cpu), systems, gpu: summarizeWithMean(await backend.gpu.readTimes()) };
}

/** Simulates one second. Counts the foot contacts, and those that did not deform the snow to their full depth. */
export function countDroppedSteps({ snow, updateCrowd }: SnowScene) {
  const counts = { stepCount: 0, droppedCount: 0 };
  const countStep = ({ x, z, dent }: StepEvent) => {
    counts.stepCount++;
    if (!(snow.dentAt(x, z) > dent * 0.95)) counts.droppedCount++;
  };
  snow.addEventListener('step', countStep);
  for (let frame = 0; frame < 60; frame++) {
    updateCrowd(DELTA_TIME);
    snow.update(DELTA_TIME);
  }
  snow.removeEventListener('step', countStep);
  return counts;
}

/** Measures GPU milliseconds per frame for the bare ground, the ground with snow, and the snow with all particles. */
export async function measureSurface(snowScene: SnowScene, frameCount: number) {
  const { snow, backend } = snowScene;
  async function measureGpuTime(): Promise<number> {
    for (let frame = -3; frame < frameCount; frame++) {
      if (frame >= 0) backend.gpu.startTimer();
      snowScene.render();
      if (frame >= 0) backend.gpu.stopTimer();
    }
    await backend.gpu.waitForIdle();
    return getMedian(await backend.gpu.readTimes());
  }

  const results: Record<string, object> = {};
  for (const view of ['close', 'player', 'wide'] as const) {
    snowScene.setCameraPreset(view);
    snow.object.visible = false;
    const ground = await measureGpuTime();
    snow.object.visible = true;
    const withSnow = await measureGpuTime();
    Object.assign(snow, { spray: true, snowfall: 1, fog: 1 });
    await snowScene.simulate(0.5);
    results[view] = { ground, snow: withSnow, weather: await measureGpuTime() };
    Object.assign(snow, { spray: false, snowfall: 0, fog: 0 }).update(0);
  }
  return results;
}

/** Profiles the updates. Resolves to `undefined` unless the page was started by `npm run bench`. */
export async function profileUpdates(snowScene: SnowScene, kind: 'cpu' | 'allocation', frameCount: number) {
  await profiler?.startProfile(kind);
  for (let frame = 0; frame < frameCount; frame++) {
    snowScene.updateCrowd(DELTA_TIME);
    snowScene.snow.update(DELTA_TIME);
  }
  return (await profiler?.stopProfile(kind, frameCount))?.functions;
}
