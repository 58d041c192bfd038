import { createWorld, hasComponent, type World } from 'bitecs';
import { type Camera, type ColorRepresentation, Matrix4, type Object3D } from 'three';
import { AFFINE_SIZE } from '../../bake/pose.ts';
import { evaluateNodeMatrices } from '../../crowd/animation/pose-evaluation.ts';
import { getIndexByName } from '../../crowd/asset.ts';
import { isShadingCurrent } from '../../crowd/batching/shading-groups.ts';
import { getCharacterIndex } from '../../crowd/registry.ts';
import type { CrowdDebug, CrowdStats } from '../../crowd/stats.ts';
import { readAffine } from '../../math/affine.ts';
import { getWorldMatrix } from '../../math/transform.ts';
import type { CrowdBackend } from '../../render/crowd/backend.ts';
import { CrowdObject } from '../../render/crowd/crowd-object.ts';
import { animate } from '../../systems/crowd/animate.ts';
import { batchCrowd } from '../../systems/crowd/batch-crowd.ts';
import { followObjects } from '../../systems/crowd/follow-objects.ts';
import { plantFeet } from '../../systems/crowd/plant-feet.ts';
import { rebuildResources, resolveOutfits } from '../../systems/crowd/resolve-outfits.ts';
import { assertCamera, selectLod } from '../../systems/crowd/select-lod.ts';
import { skin } from '../../systems/crowd/skin.ts';
import { type CrowdState, createCrowdState, releaseWorldData } from '../../systems/crowd/state.ts';
import { GuardedDispatcher } from '../../utils/guarded-dispatcher.ts';
import {
  assertFinite,
  assertKnownKeys,
  assertPositive,
  throwInvalidArgument,
  type Vector3Like,
} from '../../utils/validation.ts';
import type { Wardrobe } from '../../wardrobe/types.ts';
import { setAppearance } from './appearance.ts';
import type { CrowdObject3D } from './intersection.ts';
import {
  CROWD_OPTION_KEYS,
  type CrowdEvents,
  type CrowdOptions,
  type PlayOptions,
  type SpawnOptions,
} from './options.ts';
import { getEquippedPartNames, getOutfitId, getPartEntities } from './outfit.ts';
import { bindSkeleton, playClip } from './playback.ts';
import { raycastCrowd } from './raycast.ts';
import { refreshCameraView, refreshShadowView } from './refresh-view.ts';
import { getCurrentResources } from './resources.ts';
import { despawnCharacter, observeRemovals, spawnCharacter } from './spawn.ts';
import { moveCharacter, moveCharacters, setFollowTarget, setMatrices } from './transform.ts';

/** A crowd's systems, bound to it, in the order in which `update` runs them. `dt` is in seconds. */
export interface CrowdSystems {
  /** Applies changes to the wardrobe, `OutfitPart` and `LayerIndex`. */
  resolveOutfits(): void;
  /** Copies followed objects and bound skeletons into `Transform`. */
  followObjects(): void;
  /** Advances `Animation`, and dispatches `clipend`. */
  animate(dt: number): void;
  /** Culls the characters, and writes `LODState`. */
  selectLod(camera: Camera): void;
  /** Evaluates the visible poses that are not baked. */
  skin(): void;
  /** Fills the draw calls. */
  batchCrowd(): void;
  /** Queues foot contacts for each snow in the world. */
  plantFeet(dt: number): void;
}

const boneMatrix = new Matrix4();

/** The characters of one wardrobe in one scene. Create one with `createCrowd`. */
export class Crowd<AppWorld extends World = World> extends GuardedDispatcher<CrowdEvents> {
  /** The bitecs world that holds the characters. */
  readonly world: AppWorld;
  /** The parts and clips of the characters. */
  readonly wardrobe: Wardrobe;
  /**
   * The crowd in the scene, and the object to pass to a `Raycaster`. Its `visible`, `layers`, `castShadow`,
   * `receiveShadow` and `renderOrder` apply to every character.
   */
  readonly object: CrowdObject3D;
  /** The bitecs tag on this crowd's characters, for the application's queries. */
  readonly Character: object;
  /** Measurements of the last frame. */
  readonly stats: Readonly<Omit<CrowdStats, 'measureGpu'>> & Pick<CrowdStats, 'measureGpu'>;
  /** Switches that visualize how the crowd is drawn. */
  readonly debug: CrowdDebug;
  /** The systems that `update` runs, for a custom schedule. */
  readonly systems: Readonly<CrowdSystems> = {
    resolveOutfits: () => resolveOutfits(this),
    followObjects: () => followObjects(this),
    animate: (dt) => animate(this, dt),
    selectLod: (camera) => selectLod(this, camera),
    skin: () => skin(this),
    batchCrowd: () => batchCrowd(this),
    plantFeet: (dt) => plantFeet(this, dt),
  };

  #state: CrowdState | null;
  readonly #object: CrowdObject;
  readonly #unsubscribers: (() => void)[];

  /** @internal */
  constructor(options: CrowdOptions<unknown, AppWorld>, backend: CrowdBackend) {
    super(['clipend']);
    assertKnownKeys('the options of createCrowd', options, CROWD_OPTION_KEYS);
    const { scene, wardrobe, quality = 1, triangleBudget = Number.POSITIVE_INFINITY } = options;
    if (!scene?.isObject3D) throwInvalidArgument('scene', 'a Scene', scene);
    if (!wardrobe?.data) throwInvalidArgument('wardrobe', 'the awaited result of bakeWardrobe()', wardrobe);
    assertPositive('quality', quality);
    assertTriangleBudget(triangleBudget);

    this.world = options.world ?? (createWorld() as AppWorld);
    this.wardrobe = wardrobe;
    const host = { ...backend, prepare: () => this.#object.prepare() };
    const state = createCrowdState(this.world, wardrobe, host, (entity, clip, isCurrent, errors) => {
      if (!isCurrent()) return;
      this.dispatchGuarded({ type: 'clipend', entity, clip: wardrobe.clips[clip].name }, isCurrent, errors);
    });
    Object.assign(state.lodSettings, { quality, triangleBudget });
    this.#state = state;
    this.Character = state.registry.Character;
    this.stats = state.stats;
    this.debug = state.debug;
    try {
      this.#object = new CrowdObject(state, backend, scene, {
        refreshCameraView: refreshCameraView.bind(null, state),
        refreshShadowView: refreshShadowView.bind(null, state),
        raycast: raycastCrowd.bind(null, state),
      });
    } catch (error) {
      releaseWorldData(state);
      throw error;
    }
    this.object = this.#object;
    this.#unsubscribers = [observeRemovals(state), backend.installRenderHooks(this.#object)];
    scene.add(this.object);
  }

  /** The data that the systems work on, or null once the crowd is disposed. Its layout may change in any release. */
  get state(): CrowdState | null {
    return this.#state;
  }

  /** The number of characters. */
  get count(): number {
    return this.#state?.registry.characterCount ?? 0;
  }

  /** One entity for each of `wardrobe.parts`, with its `OutfitPart` and `LayerIndex`. A removed one is replaced. */
  get partEntities(): readonly number[] {
    return getPartEntities(this.#getState());
  }

  /**
   * A factor on screen heights for LOD selection. 0.5 roughly halves the triangle count.
   * @defaultValue 1
   */
  get quality(): number {
    return this.#getState().lodSettings.quality;
  }

  set quality(quality: number) {
    this.#getState().lodSettings.quality = assertPositive('quality', quality);
  }

  /**
   * The maximum triangle count for the camera of `update`. Above it, all LODs are lowered uniformly. No character is
   * omitted.
   * @defaultValue Infinity
   */
  get triangleBudget(): number {
    return this.#getState().lodSettings.triangleBudget;
  }

  set triangleBudget(triangleCount: number) {
    const { lodSettings } = this.#getState();
    if (assertTriangleBudget(triangleCount) > lodSettings.triangleBudget) lodSettings.budgetScale = 1;
    lodSettings.triangleBudget = triangleCount;
  }

  /**
   * Runs every system once. If a listener throws, the update completes and then rethrows the exception.
   * @param dt The elapsed time in seconds. 0, or a negative value, only applies pending changes.
   * @param camera The camera that `LODState` and `stats` describe.
   */
  update(dt: number, camera: Camera): void {
    this.#getState();
    assertFinite('dt', dt);
    assertCamera(camera);
    resolveOutfits(this);
    followObjects(this);
    try {
      animate(this, dt);
    } finally {
      selectLod(this, camera);
      skin(this);
      batchCrowd(this);
      plantFeet(this, dt);
    }
  }

  /** Compiles and uploads what every LOD and outfit needs under the scene's current lights, so no later frame stalls. */
  async prewarm(camera: Camera): Promise<void> {
    this.update(0, camera);
    await this.#object.prewarm(camera);
  }

  /**
   * Adds a character, and returns its entity id.
   *
   * @example
   * const id = crowd.spawn({ position: [0, 0, 0], outfit: ['body', 'Coat'], clip: 'walk', stomper: true });
   */
  spawn(options: SpawnOptions): number {
    return spawnCharacter(this.#getState(), options);
  }

  /** Removes a character. Does nothing once the crowd is disposed, so that teardown may happen in any order. */
  despawn(entity: number): void {
    if (this.#state) despawnCharacter(this.#state, entity);
  }

  /** Sets the world position, and the rotation to `heading` radians about +Y. Without `heading`, the rotation stays. */
  move(entity: number, position: Vector3Like, heading?: number): void {
    moveCharacter(this.#getState(), entity, position, heading);
  }

  /** `move` in bulk, with three elements of `positions` and one of `headings` per entity. */
  moveAll(entities: ArrayLike<number>, positions: ArrayLike<number>, headings?: ArrayLike<number>): void {
    moveCharacters(this.#getState(), entities, positions, headings);
  }

  /** Sets the position, rotation and scale from a world matrix. Shear is dropped. */
  setMatrix(entity: number, matrix: Matrix4): void {
    setMatrices(this.#getState(), [entity], matrix?.elements);
  }

  /** `setMatrix` in bulk, with 16 elements per entity, as in an `InstancedMesh`'s `instanceMatrix`. */
  setMatrices(entities: ArrayLike<number>, matrices: ArrayLike<number>): void {
    setMatrices(this.#getState(), entities, matrices);
  }

  /** Copies the world matrix of `object` to the character in every update, until called with null. */
  follow(entity: number, object: Object3D | null): void {
    setFollowTarget(this.#getState(), entity, object);
  }

  /** Replaces the character's parts, by name. Of two parts in one slot, the later is equipped. */
  setOutfit(entity: number, parts: readonly string[]): void {
    const state = this.#getState();
    const entityIndex = getCharacterIndex(state.registry, entity);
    state.components.Outfit.id[entityIndex] = getOutfitId(getCurrentResources(state), parts);
  }

  /** Returns the names of the character's equipped parts. */
  getOutfit(entity: number): string[] {
    return getEquippedPartNames(this.#getState(), this.#getEntityIndex(entity));
  }

  /** Returns the value of `Outfit.id` for a list of part names. It is valid for the crowd's lifetime. */
  outfitId(parts: readonly string[]): number {
    const resources = getCurrentResources(this.#getState());
    const id = getOutfitId(resources, parts);
    resources.outfits.retainedIds.add(id);
    return id;
  }

  /** Multiplies one part's color for this character, whenever that part is equipped. Null removes the tint. */
  setTint(entity: number, part: string, color: ColorRepresentation | null): void {
    setAppearance(this.#getState(), this.#getEntityIndex(entity), { [part]: color }, undefined);
  }

  /** Sets morph weights by name, on every part that has the morph target. Other weights are unchanged. */
  setShape(entity: number, weights: Readonly<Record<string, number>>): void {
    setAppearance(this.#getState(), this.#getEntityIndex(entity), undefined, weights);
  }

  /** Cross-fades to a clip, or with null to the rest pose. Requesting the current loop only sets its speed. */
  play(entity: number, clip: string | null, options?: PlayOptions): void {
    playClip(this.#getState(), entity, clip, options);
  }

  /** Sets the playback rate. A negative rate plays backward. 0 pauses the clip, and the outgoing clip of a fade. */
  setSpeed(entity: number, speed: number): void {
    this.#getState().components.Animation.speed[this.#getEntityIndex(entity)] = assertFinite('speed', speed);
  }

  /**
   * Copies the transform, pose and morph weights of `root`, the application's copy of the source scene, in every
   * update. Do not render the copy itself. With null, the character fades back to its clip.
   *
   * @example
   * const skeleton = SkeletonUtils.clone(gltf.scene);
   * const mixer = new AnimationMixer(skeleton);
   * crowd.drive(id, skeleton);
   */
  drive(entity: number, root: Object3D | null): void {
    bindSkeleton(this.#getState(), entity, root);
  }

  /** Forces LOD 0 for the character at any distance, or with `pinned` false stops doing so. */
  pin(entity: number, pinned = true): void {
    this.#getState().components.LODState.pinned[this.#getEntityIndex(entity)] = Number(pinned);
  }

  /** Returns the world matrix of one of `wardrobe.bones` in the character's current pose, visible or not. */
  getBoneMatrix(entity: number, name: string, target = new Matrix4()): Matrix4 {
    const state = this.#getState();
    const entityIndex = getCharacterIndex(state.registry, entity);
    const { asset } = getCurrentResources(state);
    const node = getIndexByName('bone', asset.nodeByName, name);
    readAffine(boneMatrix, evaluateNodeMatrices(state.components, asset, entityIndex), node * AFFINE_SIZE);
    return getWorldMatrix(target, state.components.Transform, entityIndex).multiply(boneMatrix);
  }

  /** Copies and groups the source's materials again, after the application has changed them. */
  refreshMaterials(): void {
    const state = this.#getState();
    const { shading, data } = getCurrentResources(state).asset;
    if (!isShadingCurrent(shading, data)) rebuildResources(state.components, state);
    this.#object.rebuild();
  }

  /** Removes the characters and `object`, and frees the crowd's GPU resources. The wardrobe stays usable. */
  dispose(): void {
    const state = this.#state;
    if (!state) return;
    this.#state = null;
    for (const entity of Array.from(state.queries.characters)) {
      if (hasComponent(this.world, entity, this.Character)) despawnCharacter(state, entity);
    }
    for (const unsubscribe of this.#unsubscribers) unsubscribe();
    releaseWorldData(state);
    this.#object.removeFromParent().release();
  }

  #getState(): CrowdState {
    if (!this.#state) throw new Error('Parka: this crowd has been disposed.');
    return this.#state;
  }

  #getEntityIndex(entity: number): number {
    return getCharacterIndex(this.#getState().registry, entity);
  }
}

function assertTriangleBudget(value: number): number {
  return value > 0 ? value : throwInvalidArgument('triangleBudget', 'a number above 0', value);
}
