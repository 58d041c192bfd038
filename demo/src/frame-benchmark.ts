import type { Backend } from './backend/backend.ts';
import type { CharacterSet } from './character-set.ts';
import type { Settings } from './settings.ts';
import { getElement, hideProgress } from './ui/dom.ts';
import { createCrowdView } from './views/crowd-view.ts';
import { CAMERA_PRESETS } from './views/follow-camera.ts';
import { getSystemTimes, type View } from './views/view.ts';

const [WIDTH, HEIGHT] = [1920, 1080];
const DELTA_TIME = 1 / 60;
const WARM_UP_FRAME_COUNT = 30;

/** Milliseconds by metric name. */
type FrameTimes = Record<string, number | undefined>;

/** Samples `frameCount` frames after a warm-up, and formats each metric as "median / 99th percentile". */
async function sampleFrames(frameCount: number, runFrame: () => Promise<FrameTimes>): Promise<Record<string, string>> {
  const samples: FrameTimes[] = [];
  while (samples.length < Math.min(WARM_UP_FRAME_COUNT, frameCount) + frameCount) samples.push(await runFrame());
  const formatMetric = (name: string) => {
    const sorted = Float64Array.from(samples.slice(-frameCount), (times) => times[name] ?? NaN).sort();
    return [0.5, 0.99].map((quantile) => sorted[Math.ceil(quantile * frameCount) - 1].toFixed(2)).join(' / ');
  };
  return Object.fromEntries(Object.keys(samples[0]).map((name) => [name, formatMetric(name)]));
}

/** Times pipelined frames, in which the CPU and GPU overlap, and then serialized frames, with one in flight. */
async function measureFrames(backend: Backend, view: View, frameCount: number): Promise<Record<string, string>> {
  let frameTime = 0;
  const pipelined = await sampleFrames(frameCount, async () => {
    const previousFrameTime = frameTime;
    frameTime = await new Promise(requestAnimationFrame);
    view.renderFrame(DELTA_TIME);
    return { interval: frameTime - previousFrameTime };
  });
  const serialized = await sampleFrames(frameCount, async () => {
    await new Promise(requestAnimationFrame);
    await backend.waitForGpu();
    const startTime = performance.now();
    const readGpuTime = backend.measureGpuTime(() => view.renderFrame(DELTA_TIME));
    const cpu = performance.now() - startTime;
    await backend.waitForGpu();
    const frame = performance.now() - startTime;
    return { cpu, gpu: await readGpuTime(), frame, ...getSystemTimes(view) };
  });
  return { ...pipelined, ...serialized };
}

/**
 * Runs the crowd view at 1080p without input, and times `settings.measure` frames from each camera preset. The page
 * shows the results and links the screenshots. With `settings.report`, it also posts both to its server.
 */
export async function runFrameBenchmark(
  backend: Backend,
  settings: Settings,
  characterSet: CharacterSet,
): Promise<void> {
  const { renderer } = backend;
  const output = getElement('results');
  const postReport = (path: string, body: BodyInit) => settings.report && fetch(path, { method: 'POST', body });

  async function logResult(result: object): Promise<void> {
    output.append(`${JSON.stringify(result)}\n`);
    await postReport('log', JSON.stringify(result));
  }

  async function saveScreenshot(fileName: string): Promise<void> {
    const blob = await new Promise<Blob | null>((resolve) => renderer.domElement.toBlob(resolve, 'image/jpeg', 0.95));
    if (!blob) return;
    const href = URL.createObjectURL(blob);
    output.append(
      Object.assign(document.createElement('a'), { href, download: fileName, textContent: fileName }),
      '\n',
    );
    await postReport(`out/${fileName}`, blob);
  }

  renderer.setSize(WIDTH, HEIGHT, false);
  const input = { x: 0, y: 0, isRunning: false };
  const view = await createCrowdView({ backend, characterSet, settings, updateSettings() {}, input });
  hideProgress();
  output.hidden = false;
  await logResult({ device: backend.deviceName, settings: location.search });

  for (const [name, pose] of Object.entries(CAMERA_PRESETS)) {
    view.followCamera.startTransition(pose, 0);
    await logResult({ shot: name, ...(await measureFrames(backend, view, settings.measure)) });
    await new Promise(requestAnimationFrame);
    view.renderFrame(DELTA_TIME);
    await saveScreenshot(`${settings.place}-${settings.count}-${settings.renderer}-${name}.jpg`);
  }
  output.append('Done.');
  await postReport('done', '');
}
