import { FileLoader, type Mesh, type Object3D } from 'three';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { bakeWardrobe, type Wardrobe, type WardrobeClip } from 'three-parka';
import { type Appearance, type Climate, createPlayerAppearance, createRandomAppearance } from './outfits.ts';

/** A wardrobe and the rules for dressing characters from it: the built-in one, or one from a dropped file. */
export interface CharacterSet {
  source: GLTF;
  wardrobe: Wardrobe;
  /** Deterministic in `seed`. */
  createRandomAppearance(seed: number, climate: Climate): Appearance;
  /** The player's appearance, which the layers view and the zoom view also use. */
  createPlayerAppearance(climate?: Climate): Appearance;
  /** The clip of each gait, indexed by `IDLE`, `WALK` and `RUN`; `undefined` if the source has none. */
  gaitClips: (WardrobeClip | undefined)[];
  /** Slots that the outfit editor never leaves empty. */
  requiredSlots: string[];
  morphTargetNames: string[];
}

export type ProgressCallback = (fraction: number, phase: string) => void;

/** Nominal height of a character, in meters. */
export const CHARACTER_HEIGHT = 1.75;
const MAX_MORPH_TARGET_COUNT = 8;

export function findGaitClips({ clips }: Wardrobe): CharacterSet['gaitClips'] {
  // Prefer the shortest matching name: "Walk" over "Walk_Backwards".
  const findClip = (pattern: RegExp) =>
    clips.filter(({ name }) => pattern.test(name)).sort((a, b) => a.name.length - b.name.length)[0];
  const run = findClip(/run|jog|sprint/i);
  const walk = findClip(/walk/i) ?? run ?? clips[0];
  return [findClip(/idle|stand|survey/i), walk, run ?? walk];
}

export function collectMorphTargetNames(scene: Object3D): string[] {
  const names: string[] = [];
  scene.traverse((node) => names.push(...Object.keys((node as Mesh).morphTargetDictionary ?? {})));
  return [...new Set(names)].slice(0, MAX_MORPH_TARGET_COUNT);
}

/** Fetches `urls` in parallel. `onProgress` receives the mean of their downloaded fractions. */
function downloadFiles(urls: string[], onProgress: (fraction: number) => void): Promise<ArrayBuffer[]> {
  const loader = new FileLoader().setResponseType('arraybuffer');
  const fractions = urls.map(() => 0);
  const downloads = urls.map((url, i) =>
    loader.loadAsync(url, ({ loaded, total }) => {
      fractions[i] = total ? Math.min(loaded / total, 1) : 0;
      onProgress(fractions.reduce((a, b) => a + b) / urls.length);
    }),
  );
  return Promise.all(downloads as Promise<ArrayBuffer>[]);
}

export async function loadDefaultCharacterSet(onProgress: ProgressCallback): Promise<CharacterSet> {
  const [glb, baked] = await downloadFiles(['wardrobe.glb', 'wardrobe.bake'], (fraction) =>
    onProgress(0.7 * fraction, 'Fetching the wardrobe'),
  );
  const source = await new GLTFLoader().parseAsync(glb, '');
  const wardrobe = await bakeWardrobe(source, {
    baked,
    onProgress: (fraction) => onProgress(0.7 + 0.25 * fraction, 'Preparing the wardrobe'),
  });
  return {
    source,
    wardrobe,
    createRandomAppearance,
    createPlayerAppearance,
    gaitClips: findGaitClips(wardrobe),
    requiredSlots: ['body', 'eyes', 'brows', 'trousers', 'top', 'boots'],
    morphTargetNames: collectMorphTargetNames(source.scene),
  };
}
