import { Box3, Group, LoadingManager, Vector3 } from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { bakeWardrobe } from 'three-parka';
import type { Renderer } from './backend/backend.ts';
import {
  CHARACTER_HEIGHT,
  type CharacterSet,
  collectMorphTargetNames,
  findGaitClips,
  type ProgressCallback,
} from './character-set.ts';
import type { Appearance } from './outfits.ts';
import { createRandom, pickRandom } from './random.ts';

/** Parses a glTF file. External resources are not fetched; `onExternalUrl` receives the URL of each. */
async function parseGltf(file: File, renderer: Renderer, onExternalUrl: (url: string) => void): Promise<GLTF> {
  const bytes = await file.arrayBuffer();
  if (!/^(glTF|\s*\{)/.test(new TextDecoder().decode(bytes.slice(0, 16)))) {
    throw new Error('It is not a glTF file. Export it as “glTF Binary (.glb)”.');
  }
  const manager = new LoadingManager().setURLModifier((url) => {
    if (/^(blob|data):/.test(url)) return url;
    onExternalUrl(url);
    return 'data:,';
  });
  const [draco, ktx2] = [new DRACOLoader(), new KTX2Loader().detectSupport(renderer)];
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder).setDRACOLoader(draco).setKTX2Loader(ktx2);
  try {
    const gltf = await loader.parseAsync(bytes, '');
    return { ...gltf, scene: gltf.scene ?? new Group() };
  } catch (error) {
    const reason = (error as Error).message ?? error;
    throw new Error(`The file is corrupt, or references external files. (${reason})`, { cause: error });
  } finally {
    draco.dispose();
    ktx2.dispose();
  }
}

/** Moves the base of `scene` to the origin if it is far from it. Returns the scale that gives it `CHARACTER_HEIGHT`. */
function normalizeModel(scene: Group): number {
  const bounds = new Box3().setFromObject(scene, true);
  const size = bounds.getSize(new Vector3());
  const extent = Math.max(size.y, size.z, size.x * 0.7);
  if (!extent) return 1;
  const baseCenter = bounds.getCenter(new Vector3()).setY(bounds.min.y);
  if (Math.abs(baseCenter.y) > 0.15 * extent) scene.position.y -= baseCenter.y;
  if (baseCenter.setY(0).length() > 0.5 * extent) scene.position.sub(baseCenter);
  return CHARACTER_HEIGHT / extent;
}

/** Creates a character set from any glTF character. Each outfit has one random part from each slot. */
export async function loadUserCharacterSet(
  file: File,
  renderer: Renderer,
  onProgress: ProgressCallback,
  onExternalUrl: (url: string) => void,
): Promise<CharacterSet> {
  const source = await parseGltf(file, renderer, onExternalUrl);
  const scale = normalizeModel(source.scene);
  const wardrobe = await bakeWardrobe(source, { inPlace: true, onProgress });
  const partsBySlot = [...Map.groupBy(wardrobe.parts, ({ slot }) => slot).values()];
  const createRandomAppearance = (seed: number): Appearance => {
    const random = createRandom(seed);
    const outfit = partsBySlot.map((parts) => pickRandom(random, parts).name);
    return { outfit, tints: {}, shape: {}, scale: scale * (0.92 + 0.12 * random()) };
  };
  return {
    source,
    wardrobe,
    createRandomAppearance,
    createPlayerAppearance: () => createRandomAppearance(0),
    gaitClips: findGaitClips(wardrobe),
    requiredSlots: [],
    morphTargetNames: collectMorphTargetNames(source.scene),
  };
}
