import { addComponent, addEntity, createWorld, getEntityComponents, query } from 'bitecs';
import { type Crowd, createCrowd } from 'three-parka';
import type { BenchmarkOptions } from '../implementations/implementation.ts';
import { createThreeWebGL } from '../implementations/three-webgl.ts';
import { measureHeapBytes } from '../measure/heap.ts';
import { getMedian, measureTime, yieldToEventLoop } from '../measure/timing.ts';
import { createAgents } from '../scene/agents.ts';
import { CAMERA_PATHS } from '../scene/camera-paths.ts';
import { type CharacterSet, createSpawnOptions } from '../scene/character-set.ts';
import { createThreeScene } from '../scene/three-scene.ts';

/** Times are in milliseconds per run. */
export interface Timing {
  name: string;
  characterCount: number;
  /** Calls in one run. */
  callCount: number;
  /** The first run, before JIT optimization. */
  first: number;
  /** The median of the other runs. */
  median: number;
  /** The median of the updates that follow those runs. */
  update?: number;
}

interface Operation {
  /** Called before each run, and not timed. */
  setUp?(runIndex: number): unknown;
  run(runIndex: number): unknown;
  /** Called after each run, and timed separately. */
  update?(): unknown;
  runCount?: number;
}

export type Harness = ReturnType<typeof createHarness>;

/** Creates a renderer that skips its draw calls, and spawn options for `characterCount` characters. */
export function createHarness(characterSet: CharacterSet, characterCount: number, options: BenchmarkOptions) {
  const { renderer, gpu, dispose } = createThreeWebGL({ ...options, dry: true }, false);
  const { scene, camera, setCameraPose } = createThreeScene(options.width / options.height, false);
  const agents = createAgents(characterCount);
  const spawnOptions = Array.from({ length: characterCount }, (_, i) => createSpawnOptions(characterSet, agents, i));
  const timings: Timing[] = [];
  setCameraPose(CAMERA_PATHS.edge(agents.areaSize, 0.5));

  /** Times an operation, and appends the result to `timings`. */
  async function measureOperation(
    name: string,
    callCount: number,
    { setUp, run, update, runCount = 7 }: Operation,
  ): Promise<void> {
    const [runTimes, updateTimes]: number[][] = [[], []];
    for (let runIndex = 0; runIndex < runCount; runIndex++) {
      await setUp?.(runIndex);
      // Collect the garbage of a large setup now, so that it is not collected during the timed run.
      if (setUp && callCount === characterCount) await measureHeapBytes();
      await yieldToEventLoop();
      runTimes.push(measureTime(() => run(runIndex)));
      if (update) updateTimes.push(measureTime(update));
    }
    timings.push({
      name,
      characterCount,
      callCount,
      first: runTimes[0],
      median: getMedian(runTimes.slice(1)),
      update: update && getMedian(updateTimes.slice(1)),
    });
  }

  return {
    characterSet,
    characterCount,
    renderer,
    gpu,
    scene,
    camera,
    setCameraPose,
    agents,
    spawnOptions,
    timings,
    measureOperation,
    createEmptyCrowd: () => createCrowd({ renderer, scene, wardrobe: characterSet.wardrobe }),
    spawnCharacters: (crowd: Crowd) => Uint32Array.from(spawnOptions, (character) => crowd.spawn(character)),
    dispose,
  };
}

/** Creates a bitecs world without Parka, whose entities have as many components as the character `id`. */
export function createBitecsBaseline(crowd: Crowd, id: number) {
  const components = getEntityComponents(crowd.world, id).map(() => ({}));
  const world = createWorld();
  query(world, [components[0]]);
  function addCharacter(): number {
    const entity = addEntity(world);
    for (const component of components) addComponent(world, entity, component);
    return entity;
  }
  return { world, addCharacter };
}
