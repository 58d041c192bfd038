import type { BenchmarkOptions, Scenario } from './implementations/implementation.ts';
import { IMPLEMENTATIONS, type ImplementationName, type RendererName } from './implementations/index.ts';
import type { MachineInfo } from './measure/machine.ts';
import { PROFILE_KINDS, profiler } from './measure/profiler.ts';
import { CAMERA_PATHS, type CameraPathName } from './scene/camera-paths.ts';

const PARTS = ['frames', 'allocation', 'mixers', 'api', 'memory'] as const;

/** The scenarios to time for one implementation on one renderer. */
export interface FrameRun {
  name: ImplementationName;
  renderer: RendererName;
  scenarios: Scenario[];
}

export interface BenchmarkPlan {
  options: BenchmarkOptions;
  parts: (typeof PARTS)[number][];
  /** Character counts for the `api` and `memory` parts. */
  counts: number[];
  runs: FrameRun[];
}

const DEFAULT_SCENES: Omit<Scenario, 'match'>[] = [
  { count: 1000, view: 'edge', shadows: false },
  { count: 10_000, view: 'edge', shadows: false },
  { count: 10_000, view: 'edge', shadows: true },
  { count: 10_000, view: 'inside', shadows: false },
  { count: 10_000, view: 'above', shadows: false },
  { count: 100_000, view: 'edge', shadows: false },
  { count: 100_000, view: 'inside', shadows: false },
  { count: 100_000, view: 'above', shadows: false },
];

/** On a software renderer, one frame of the default scenes takes seconds. */
const SOFTWARE_SCENES: typeof DEFAULT_SCENES = [{ count: 100, view: 'edge', shadows: false }];

/** Allocation is independent of the GPU, but the code must run long enough for the JIT to optimize it. */
export const ALLOCATION_RUN: { run: FrameRun; options: Partial<BenchmarkOptions> } = {
  run: {
    name: 'parka',
    renderer: 'webgl',
    scenarios: [{ count: 10_000, view: 'edge', shadows: true, match: 'error' }],
  },
  options: { dry: true, maxFrameCount: 1200, maxSeconds: 30, profile: 'allocation' },
};

const getKeys = <T extends object>(record: T) => Object.keys(record) as (keyof T & string)[];

/** Parses the page's query string. Lists are comma-separated, and the plan has every combination of their values. */
export function readPlan(query: URLSearchParams, { isSoftware, hasWebGPU }: MachineInfo): BenchmarkPlan {
  function getChoices<Choice extends string>(name: string, choices: readonly Choice[], defaults = choices): Choice[] {
    const values = (query.get(name)?.split(',') ?? [...defaults]) as Choice[];
    const invalid = values.find((value) => !choices.includes(value));
    if (invalid !== undefined) throw new Error(`Invalid ${name} "${invalid}": expected one of ${choices.join(', ')}.`);
    return values;
  }
  function getNumbers(name: string, ...defaults: number[]): number[] {
    const values = query.get(name)?.split(',').map(Number) ?? defaults;
    if (values.every((value) => value > 0 && value < Infinity)) return values;
    throw new Error(`Invalid ${name} "${query.get(name)}": expected a finite number greater than 0.`);
  }
  const getIntegers = (name: string, ...defaults: number[]) => getNumbers(name, ...defaults).map(Math.ceil);

  const dry = query.has('dry');
  const rendersInSoftware = isSoftware && !dry;
  const defaultScenes = rendersInSoftware ? SOFTWARE_SCENES : DEFAULT_SCENES;
  const scenes = ['count', 'view', 'shadows'].some((name) => query.has(name))
    ? getIntegers('count', 10_000).flatMap((count) =>
        getChoices<CameraPathName>('view', getKeys(CAMERA_PATHS), ['edge']).flatMap((view) =>
          getChoices('shadows', ['off', 'on'], ['off']).map((shadows) => ({ count, view, shadows: shadows === 'on' })),
        ),
      )
    : defaultScenes;
  const isFiltered = query.has('contenders');
  const matches = getChoices('match', ['error', 'triangles'] as const);
  const renderers = getChoices<RendererName>(
    'renderer',
    ['webgl', 'webgpu'],
    hasWebGPU && !isFiltered && !dry ? undefined : ['webgl'],
  );
  const [profile] = getChoices('profile', PROFILE_KINDS, []);
  if (profile && !profiler) throw new Error('The profile parameter requires the browser that `npm run bench` starts.');

  function createRuns(name: ImplementationName): FrameRun[] {
    const { isBaseline, maxCount } = IMPLEMENTATIONS[name];
    const feasibleScenes = scenes.filter(({ count }) => count <= maxCount);
    const scenarios = (feasibleScenes.length > 0 ? feasibleScenes : scenes).flatMap((scene) =>
      (isBaseline ? matches : ['error' as const]).map((match) => ({ ...scene, match })),
    );
    return (isBaseline ? ['webgl' as const] : renderers).map((renderer) => ({ name, renderer, scenarios }));
  }

  return {
    options: {
      modelUrls: query.get('model')?.split(',') ?? ['wardrobe.glb'],
      width: getIntegers('width', 1920)[0],
      height: getIntegers('height', 1080)[0],
      maxFrameCount: getIntegers('frames', rendersInSoftware ? 3 : 300)[0],
      maxSeconds: getNumbers('seconds', 3)[0],
      quality: getNumbers('quality', 1)[0],
      dry,
      profile,
    },
    parts: getChoices('parts', PARTS, isFiltered ? ['frames'] : PARTS),
    counts: getIntegers('count', 10_000, ...(rendersInSoftware ? [] : [100_000])),
    runs: getChoices('contenders', getKeys(IMPLEMENTATIONS)).flatMap(createRuns),
  };
}
