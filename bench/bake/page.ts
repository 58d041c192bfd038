import { Mesh, type Object3D } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { bakeWardrobe, type WardrobeOptions } from 'three-parka';
import { loadSource } from '../src/scene/character-set.ts';

/** Runs `task`. Returns its result, its duration, and the longest interval between ticks of a main-thread timer. */
async function measureTask<Result>(task: () => Promise<Result>) {
  const startTime = performance.now();
  let lastTickTime = startTime;
  let maxStall = 0;
  const recordTick = () => {
    maxStall = Math.max(maxStall, performance.now() - lastTickTime);
    lastTickTime = performance.now();
  };
  const timer = setInterval(recordTick, 4);
  const result = await task();
  recordTick();
  clearInterval(timer);
  const seconds = Number(((lastTickTime - startTime) / 1000).toFixed(2));
  return { result, seconds, maxStallMilliseconds: Math.round(maxStall) };
}

/** Clones `scene` with a slightly different X scale for each `copyIndex`, because identical parts are baked once. */
function cloneWithUniqueGeometry(scene: Object3D, copyIndex: number): Object3D {
  const copy = clone(scene);
  copy.traverse((object) => {
    if (object instanceof Mesh) object.geometry = object.geometry.clone().scale(1 - copyIndex * 1e-4, 1, 1);
  });
  return copy;
}

/** Times `bakeWardrobe` on `copyCount` copies of each part: with no stored bake, from the cache, and from a file. */
async function measureBake(url: string, copyCount: number) {
  const model = await loadSource([url]);
  const copies = Array.from({ length: copyCount - 1 }, (_, i) => ({
    scene: cloneWithUniqueGeometry(model.scene, i + 1),
  }));
  const measureLoad = (options?: WardrobeOptions) => measureTask(() => bakeWardrobe([model, ...copies], options));

  const uncached = await measureLoad();
  const cached = await measureLoad();
  const file = await uncached.result.saveBake();
  const shipped = await measureLoad({ baked: file, cache: false });
  return {
    parts: uncached.result.parts.length,
    triangles: uncached.result.levels[0].triangles,
    'bake, s': uncached.seconds,
    'cache, s': cached.result.origin === 'cache' ? cached.seconds : 'missed',
    'shipped, s': shipped.result.origin === 'file' ? shipped.seconds : 'missed',
    'file, MB': Number((file.length / 1e6).toFixed(1)),
    'longest stall, ms': [uncached, cached, shipped].map((load) => load.maxStallMilliseconds).join(' / '),
  };
}

export type BakeWindow = Window & { measureBake: typeof measureBake };

Object.assign(window, { measureBake });
