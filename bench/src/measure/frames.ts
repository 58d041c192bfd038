import type { LevelStats } from 'three-parka';
import type {
  BenchmarkOptions,
  Implementation,
  ImplementationFactory,
  Scenario,
} from '../implementations/implementation.ts';
import { createAgents, updateAgents } from '../scene/agents.ts';
import { CAMERA_PATHS } from '../scene/camera-paths.ts';
import { measureHeapBytes, measureHeapGrowth } from './heap.ts';
import { type Profile, profiler } from './profiler.ts';
import { DELTA_TIME, getMedian, measureTime, type Summary, summarizeSamples, yieldToEventLoop } from './timing.ts';

const MIN_FRAME_COUNT = 8;
/** Frames between waits for the GPU in the overlapped pass. */
const MAX_FRAMES_IN_FLIGHT = 30;

/** Times are in milliseconds. */
export interface FrameStats {
  frameCount: number;
  /** From submitting the agents' transforms until the last draw call returns. */
  cpu: Summary;
  gpu: Summary | null;
  /** From the same start until the GPU has finished. */
  frame: Summary;
  /** Mean frame time when the CPU does not wait for the GPU. Includes `updateAgents`. */
  overlapped: number;
  /** Medians over the camera path. */
  drawCallCount: number;
  triangleCount: number;
  phaseTimes: Record<string, number>;
  lodStats?: LevelStats[];
  profile?: Profile;
  gpuBytes: number;
  /** Heap growth during the scenario, which excludes the loaded model. */
  heapBytes: number | null;
  device: string;
  screenshot: Blob;
}

async function sampleFrame({ gpu, getDrawStats, getPhaseTimes }: Implementation, renderFrame: () => void) {
  gpu.startTimer();
  const startTime = performance.now();
  const cpu = measureTime(renderFrame);
  gpu.stopTimer();
  await gpu.waitForIdle();
  const frame = performance.now() - startTime;
  return { cpu, frame, ...getDrawStats(), phaseTimes: getPhaseTimes?.() ?? {} };
}

/** Sets up one scenario, and traverses its camera path in several passes: warm-up, one frame in flight, overlapped. */
export async function measureFrames(
  createImplementation: ImplementationFactory,
  scenario: Scenario,
  options: BenchmarkOptions,
): Promise<FrameStats> {
  const agents = createAgents(scenario.count);
  const initialHeapBytes = await measureHeapBytes();
  const implementation = await createImplementation(scenario, agents);
  const { gpu } = implementation;
  let elapsedSeconds = 0;

  /** Covers the whole path in `frameCount` frames, so that all implementations see the same views. Returns the mean. */
  async function runPass(
    frameCount: number,
    runFrame: (renderFrame: () => void, frameIndex: number) => Promise<unknown>,
  ): Promise<number> {
    const startTime = performance.now();
    for (let frameIndex = 0; frameIndex < frameCount; frameIndex++) {
      elapsedSeconds += DELTA_TIME;
      updateAgents(agents, elapsedSeconds);
      const pose = CAMERA_PATHS[scenario.view](agents.areaSize, (frameIndex + 0.5) / frameCount);
      await runFrame(() => implementation.renderFrame(pose, DELTA_TIME), frameIndex);
      await yieldToEventLoop();
    }
    await gpu.waitForIdle();
    return (performance.now() - startTime) / frameCount;
  }
  const renderAndWait = (renderFrame: () => void) => {
    renderFrame();
    return gpu.waitForIdle();
  };
  const getFrameCount = (seconds: number, frameTime: number, minCount: number) =>
    Math.min(options.maxFrameCount, Math.max(minCount, Math.round((seconds * 1000) / frameTime)));

  await runPass(2, renderAndWait);
  const estimatedFrameTime = await runPass(2, renderAndWait);
  const warmFrameTime = await runPass(getFrameCount(options.maxSeconds / 3, estimatedFrameTime, 1), renderAndWait);
  const frameCount = getFrameCount(options.maxSeconds, warmFrameTime, MIN_FRAME_COUNT);

  const samples: Awaited<ReturnType<typeof sampleFrame>>[] = [];
  await runPass(frameCount, async (renderFrame) => samples.push(await sampleFrame(implementation, renderFrame)));
  const gpuTimes = await gpu.readTimes();
  const overlappedFrameCount = getFrameCount(options.maxSeconds / 2, warmFrameTime, 3);
  const overlapped = await runPass(overlappedFrameCount, async (renderFrame, frameIndex) => {
    renderFrame();
    await ((frameIndex + 1) % MAX_FRAMES_IN_FLIGHT === 0 ? gpu.waitForIdle() : gpu.flush());
  });
  let profile: Profile | undefined;
  if (options.profile) {
    await profiler?.startProfile(options.profile);
    await runPass(frameCount, renderAndWait);
    profile = await profiler?.stopProfile(options.profile, frameCount);
  }

  updateAgents(agents, 0);
  implementation.renderFrame(CAMERA_PATHS[scenario.view](agents.areaSize, 0.5), DELTA_TIME);
  const screenshot = await new Promise<Blob | null>((resolve) => gpu.canvas.toBlob(resolve, 'image/jpeg', 0.9));
  const getPhaseMedian = (name: string) => getMedian(samples.map(({ phaseTimes }) => phaseTimes[name]));
  const stats = {
    frameCount,
    cpu: summarizeSamples(samples.map(({ cpu }) => cpu)),
    gpu: gpuTimes.length > 0 ? summarizeSamples(gpuTimes) : null,
    frame: summarizeSamples(samples.map(({ frame }) => frame)),
    overlapped,
    drawCallCount: getMedian(samples.map(({ drawCallCount }) => drawCallCount)),
    triangleCount: getMedian(samples.map(({ triangleCount }) => triangleCount)),
    phaseTimes: Object.fromEntries(Object.keys(samples[0].phaseTimes).map((name) => [name, getPhaseMedian(name)])),
    lodStats: implementation.getLodStats?.(),
    profile,
    gpuBytes: gpu.getAllocatedBytes(),
    heapBytes: await measureHeapGrowth(initialHeapBytes),
    device: gpu.name,
    screenshot: screenshot ?? new Blob(),
  };
  implementation.dispose();
  return stats;
}
