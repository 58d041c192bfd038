import type { Scene, WebGLRenderer } from 'three';
import type { Crowd } from '../api/crowd/crowd.ts';
import { createTimeSlicer } from '../utils/time-slicer.ts';
import type { Wardrobe, WardrobeSource } from '../wardrobe/types.ts';
import { createBaselineLods } from './baseline.ts';
import { compareViews, type RgbImage } from './compare.ts';
import { createLitScene, type OffscreenRenderer, type Renderable, type RenderResult } from './offscreen-renderer.ts';
import { createReferenceModel } from './reference-model.ts';
import type { InspectOptions, Measurement } from './types.ts';

/** The fraction of the clip's duration at which the character is posed. */
const CLIP_PHASE = 0.3;

export type CrowdFactory = (options: { renderer: WebGLRenderer; scene: Scene; wardrobe: Wardrobe }) => Crowd;

/** Draws a crowd of one character. The crowd selects the LOD unless `lodIndex` forces one. `timeOffset` is in seconds. */
export type CharacterSource = (lodIndex?: number, timeOffset?: number) => Renderable;

export interface MeasuredViews extends Measurement {
  views: RgbImage[];
}

/** One character in a fixed outfit and pose, and the renderings of it that can be compared. */
export interface MeasurementSession {
  outfit: string[];
  getCharacter: CharacterSource;
  /** Calls `callback` with the same outfit and pose from another bake of the source. */
  withWardrobe<T>(wardrobe: Wardrobe, callback: (getCharacter: CharacterSource) => Promise<T>): Promise<T>;
  /** See `createBaselineLods`. */
  getBaseline(ratio: number): Renderable;
  /** Returns the supersampled source. It is cached for each height. */
  getReference(screenHeight: number): RenderResult;
  /** Yields first, so that the page stays responsive and the signal can abort. */
  renderViews(renderable: Renderable, screenHeight: number): Promise<RenderResult>;
  /** Renders, and compares the result with the reference. */
  measureError(renderable: Renderable, screenHeight: number): Promise<MeasuredViews>;
  dispose(): void;
}

export async function createMeasurementSession(
  createCrowd: CrowdFactory,
  offscreen: OffscreenRenderer,
  sources: readonly WardrobeSource[],
  wardrobe: Wardrobe,
  options: InspectOptions,
): Promise<MeasurementSession> {
  const clipNames = wardrobe.clips.map(({ name }) => name);
  const clip = options.clip === undefined ? findWalkClip(clipNames) : (options.clip ?? undefined);
  const clipIndex = clip === undefined ? -1 : clipNames.indexOf(clip);
  const time = CLIP_PHASE * (wardrobe.clips[clipIndex]?.duration ?? 0);

  function createCharacter(characterWardrobe: Wardrobe) {
    const scene = createLitScene();
    const crowd = createCrowd({ renderer: offscreen.renderer, scene, wardrobe: characterWardrobe });
    let entity: number | undefined;
    // Respawning resets the LOD hysteresis, so that a view does not depend on the previous one.
    const respawn = (timeOffset: number) => {
      if (entity !== undefined) crowd.despawn(entity);
      entity = crowd.spawn({ position: [0, 0, 0], outfit: options.outfit, clip, time: time + timeOffset });
      return entity;
    };
    const getCharacter: CharacterSource = (lodIndex, timeOffset = 0) => ({
      scene,
      prepare(camera) {
        respawn(timeOffset);
        crowd.debug.level = lodIndex ?? null;
        crowd.update(0, camera);
      },
    });
    return { crowd, respawn, getCharacter };
  }

  const { crowd, respawn, getCharacter } = createCharacter(wardrobe);
  try {
    const outfit = crowd.getOutfit(respawn(0));
    const isPartEquipped = wardrobe.parts.map(({ name }) => outfit.includes(name));
    const model = createReferenceModel(sources, wardrobe.data, isPartEquipped, clipIndex, time);
    const getBaseline = await createBaselineLods(model);
    const references = new Map<number, RenderResult>();
    const slicer = createTimeSlicer(options.signal);

    const session: MeasurementSession = {
      outfit,
      getCharacter,
      getBaseline,
      withWardrobe(otherWardrobe, callback) {
        const other = createCharacter(otherWardrobe);
        return callback(other.getCharacter).finally(() => other.crowd.dispose());
      },
      getReference: (screenHeight) =>
        references.getOrInsertComputed(screenHeight, () =>
          offscreen.renderSupersampledViews(getBaseline(1), model.boundingBox, screenHeight),
        ),
      async renderViews(renderable, screenHeight) {
        await slicer.yieldIfNeeded();
        return offscreen.renderViews(renderable, model.boundingBox, screenHeight);
      },
      async measureError(renderable, screenHeight) {
        const { views, triangleCount } = await session.renderViews(renderable, screenHeight);
        const difference = compareViews(views, session.getReference(screenHeight).views);
        return { pixels: screenHeight, triangles: triangleCount, ...difference, views };
      },
      dispose: () => crowd.dispose(),
    };
    return session;
  } catch (error) {
    crowd.dispose();
    throw error;
  }
}

const findWalkClip = (clipNames: string[]): string | undefined =>
  clipNames.filter((name) => /walk/i.test(name)).sort((a, b) => a.length - b.length)[0];
