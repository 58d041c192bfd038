import { saveLods } from './load-lods.ts';
import { resolveOptions, type WardrobeOptions } from './options.ts';
import { buildSnapshot, type WardrobeSnapshot } from './snapshot.ts';
import { sumBy } from './sum-by.ts';
import type { Wardrobe, WardrobeSource } from './types.ts';

function getPublicProperties({
  data,
  partRules,
  loadedLods,
}: WardrobeSnapshot): Omit<Wardrobe, 'data' | 'add' | 'saveBake' | 'dispose'> {
  const parts = data.sourceModel.parts.map(({ name, visible }, part) => {
    const { slot, hides, declaredLayer } = partRules[part];
    const layerSource = declaredLayer === null ? ('inferred' as const) : ('declared' as const);
    return { name, slot, layer: data.layerIndices[part], hides, layerSource, visible };
  });
  return {
    parts,
    clips: data.clips.map(({ name, duration, groundSpeed }) => ({ name, duration, groundSpeed })),
    order: parts.toSorted((a, b) => a.layer - b.layer).map((part) => part.name),
    shapes: [...new Set(data.morphChannels.map((channel) => channel.name))],
    bones: [...new Set(data.rig.names)].filter(Boolean),
    height: data.restHeight,
    levels: data.lods.map(({ screenHeight, meshes }) => ({
      pixels: screenHeight,
      triangles: sumBy(meshes.flat(), (mesh) => mesh.indices.length / 3),
    })),
    origin: loadedLods.origin,
  };
}

/** Builds a snapshot. Rejects as soon as `options.signal` or `disposeSignal` aborts, and never leaves work running. */
async function runBake(
  source: WardrobeSource | readonly WardrobeSource[],
  options?: WardrobeOptions,
  previous?: WardrobeSnapshot,
  disposeSignal?: AbortSignal,
): Promise<WardrobeSnapshot> {
  const settings = resolveOptions(options, previous?.settings);
  const cleanup = new AbortController();
  const signal = AbortSignal.any([cleanup.signal, settings.signal, disposeSignal].filter((item) => item !== undefined));
  signal.throwIfAborted();
  const aborted = new Promise<never>((_, reject) => signal.addEventListener('abort', () => reject(signal.reason)));
  try {
    const snapshot = await Promise.race([aborted, buildSnapshot([source].flat(), settings, signal, previous)]);
    settings.onProgress?.(1, 'done');
    signal.throwIfAborted();
    return snapshot;
  } finally {
    cleanup.abort();
  }
}

/**
 * Bakes a character's meshes and clips into a {@link Wardrobe}, which a crowd draws. It needs no renderer, runs in web
 * workers, and does not modify the source. The source's pose at the time of the call is the wardrobe's rest pose.
 *
 * @param source A loader's result, or an array of results that share a skeleton. `{ animations }` adds only clips.
 * @example
 * ```js
 * const wardrobe = await bakeWardrobe(await new GLTFLoader().loadAsync('people.glb'), {
 *   slots: { head: ['Hat', 'Hood'] },
 *   hides: { Hood: ['Hair'] },
 * });
 * ```
 */
export async function bakeWardrobe(
  source: WardrobeSource | readonly WardrobeSource[],
  options?: WardrobeOptions,
): Promise<Wardrobe> {
  let snapshot: WardrobeSnapshot | undefined = await runBake(source, options);
  const disposal = new AbortController();
  let addQueue: Promise<unknown> = Promise.resolve();
  const getSnapshot = () => {
    disposal.signal.throwIfAborted();
    return snapshot as WardrobeSnapshot;
  };

  const wardrobe: Wardrobe = {
    ...getPublicProperties(snapshot),
    get data() {
      return getSnapshot().data;
    },
    add(addedSource, addOptions) {
      const added = addQueue.then(async () => {
        const nextSnapshot = await runBake(addedSource, addOptions, getSnapshot(), disposal.signal);
        disposal.signal.throwIfAborted();
        snapshot = nextSnapshot;
        Object.assign(wardrobe, getPublicProperties(snapshot));
      });
      addQueue = Promise.allSettled([added]);
      return added;
    },
    async saveBake() {
      const { bakeInput, loadedLods, settings } = getSnapshot();
      return saveLods(bakeInput, loadedLods.output, settings.disable);
    },
    dispose() {
      disposal.abort(new Error('Parka: this wardrobe has been disposed.'));
      snapshot = undefined;
    },
  };
  return wardrobe;
}
