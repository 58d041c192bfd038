import { type AnimationClip, WebGLRenderer } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { bakeWardrobe, type SpawnOptions, type Wardrobe } from 'three-parka';
import { type Appearance, createRandomAppearance, PARTS_BY_SLOT } from '../../../demo/src/outfits.ts';
import { createRandom, pickRandom } from '../../../demo/src/random.ts';
import { type Agents, CHARACTER_HEIGHT } from './agents.ts';

/** A character, with the clips of all loaded files. */
export interface CharacterSource {
  scene: GLTF['scene'];
  animations: AnimationClip[];
  walkClip: AnimationClip;
}

export interface CharacterSet {
  source: CharacterSource;
  wardrobe: Wardrobe;
  /** Deterministic in `seed`. */
  createAppearance(seed: number): Appearance;
}

export async function loadSource(urls: string[]): Promise<CharacterSource> {
  const renderer = new WebGLRenderer();
  const [draco, ktx2] = [new DRACOLoader(), new KTX2Loader().detectSupport(renderer)];
  const loader = new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(draco).setKTX2Loader(ktx2);
  const files = await Promise.all(urls.map((url) => loader.loadAsync(url)));
  for (const resource of [draco, ktx2, renderer]) resource.dispose();
  renderer.forceContextLoss();

  const animations = files.flatMap((file) => file.animations);
  // Prefer the shortest matching name: "Walk" over "Walk_Backwards".
  const walkClips = animations.filter(({ name }) => /walk/i.test(name)).sort((a, b) => a.name.length - b.name.length);
  const walkClip = walkClips[0] ?? animations[0];
  if (!walkClip) throw new Error(`Expected at least one animation clip in ${urls.join(', ')}, but found none.`);
  return { scene: files[0].scene, animations, walkClip };
}

/** For any wardrobe: one random part per slot, with one part tinted. Slots other than the innermost may be empty. */
function createGenericAppearance({ parts, shapes, height }: Wardrobe, seed: number): Appearance {
  const random = createRandom(seed);
  const partsByLayer = parts.toSorted((a, b) => a.layer - b.layer);
  const slots = [...new Set(partsByLayer.map(({ slot }) => slot))].filter((_, i) => i === 0 || random() < 0.85);
  const outfit = slots.map((slot) => {
    const candidates = parts.filter((part) => part.slot === slot);
    return pickRandom(random, candidates).name;
  });
  return {
    outfit,
    tints: { [pickRandom(random, outfit)]: 0x808080 | (random() * 0xffffff) },
    shape: shapes.length > 0 ? { [pickRandom(random, shapes)]: random() } : {},
    scale: (CHARACTER_HEIGHT / height) * (0.95 + 0.1 * random()),
  };
}

export async function loadCharacterSet(urls: string[]): Promise<CharacterSet> {
  const source = await loadSource(urls);
  const wardrobe = await bakeWardrobe(source);
  const isDemo = Object.values(PARTS_BY_SLOT).every(([first]) => wardrobe.parts.some(({ name }) => name === first));
  const createAppearance = (seed: number) =>
    isDemo ? createRandomAppearance(seed) : createGenericAppearance(wardrobe, seed);
  return { source, wardrobe, createAppearance };
}

/** Returns the wardrobe's entry for the walk clip, which has a name even if the source clip has none. */
export const getWalkClip = ({ source, wardrobe }: CharacterSet) =>
  wardrobe.clips[source.animations.indexOf(source.walkClip)];

/** Returns the spawn options of agent `i`, which has an individual outfit, tints and morph weights. */
export function createSpawnOptions(characterSet: CharacterSet, { positions, headings, phases }: Agents, i: number) {
  const { name, duration } = getWalkClip(characterSet);
  const { outfit, tints, shape, scale } = characterSet.createAppearance(i);
  const position = positions.subarray(i * 3, i * 3 + 3);
  const time = phases[i] * duration;
  return { outfit, tints, shape, scale, position, heading: headings[i], clip: name, time } satisfies SpawnOptions;
}
