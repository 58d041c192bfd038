import { createWorld, type World } from 'bitecs';
import { type Camera, type Material, type Object3D, Vector3 } from 'three';
import type { SnowBackend } from '../../render/snow/backend.ts';
import { createSnowRenderer, type SnowRenderer } from '../../render/snow/snow-renderer.ts';
import { reprojectStamps } from '../../snow/deformation/deformation-store.ts';
import { getFollowPosition, scrollClipmap } from '../../snow/deformation/scroll-clipmap.ts';
import { clearTiles } from '../../snow/deformation/tiles.ts';
import type { SnowSettings } from '../../snow/settings.ts';
import { createSnowSimulation, createSnowState, type SnowState, subscribeToWorld } from '../../snow/state.ts';
import type { SnowStats, SnowSystemName } from '../../snow/stats.ts';
import type { StepEvent } from '../../snow/step-events.ts';
import { readTerrain } from '../../snow/terrain/terrain.ts';
import { captureStompers } from '../../systems/snow/capture-stompers.ts';
import { drawSnow } from '../../systems/snow/draw-snow.ts';
import { followRegion } from '../../systems/snow/follow-region.ts';
import { pressSnow } from '../../systems/snow/press-snow.ts';
import { stirAir } from '../../systems/snow/stir-air.ts';
import { GuardedDispatcher } from '../../utils/guarded-dispatcher.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { addMeshStomper, removeMeshStomper, removeOwnedStompers, type StomperRegistry } from './mesh-stompers.ts';
import {
  assertInRange,
  assertObject3D,
  assertRecoverSeconds,
  resolveSnowOptions,
  type SnowOptions,
} from './options.ts';
import { getDeformation, getGroundHeight, getSurfaceHeight } from './queries.ts';
import { type Stamp, stampDisc } from './stamp.ts';

/** The events of a `Snow`, by type. */
export interface SnowEvents {
  /** A character's foot has landed in the snow. */
  step: StepEvent;
}

/** Deformable snow or sand on the application's ground. Create one with `createSnow`. */
export class Snow<AppWorld extends World = World> extends GuardedDispatcher<SnowEvents> {
  /** The bitecs world whose stompers deform the snow. */
  readonly world: AppWorld;
  /** The parent of everything that the snow draws. */
  readonly object: Object3D;
  /** `options.material`, or the default material. The surface follows changes to it. */
  readonly material: Material;
  /** Timings and counts of the last update. */
  readonly stats: Readonly<Omit<SnowStats, 'measureGpu'>> & Pick<SnowStats, 'measureGpu'>;
  /** The systems that `update` runs, in order and bound to this snow. `dt` is in seconds. */
  readonly systems: Readonly<Record<SnowSystemName, (dt: number) => void>> = {
    followRegion: (dt) => followRegion(this, dt),
    captureStompers: (dt) => captureStompers(this, dt),
    pressSnow: (dt) => pressSnow(this, dt),
    stirAir: (dt) => stirAir(this, dt),
    drawSnow: (dt) => drawSnow(this, dt),
  };

  #state: SnowState | null;
  readonly #settings: SnowSettings;
  readonly #backend: SnowBackend;
  readonly #renderer: SnowRenderer;
  readonly #stompers: StomperRegistry = new WeakMap();
  readonly #unsubscribe: () => void;
  #isTimingGpu = false;

  /** @internal */
  constructor(
    options: SnowOptions<unknown, AppWorld>,
    createBackend: () => SnowBackend,
    createRenderer = createSnowRenderer,
  ) {
    super(['step']);
    const settings = resolveSnowOptions(options);
    const followPosition = getFollowPosition(settings.follow, new Vector3());
    const simulation = createSnowSimulation(settings);
    const backend = createBackend();
    let renderer: SnowRenderer | undefined;
    try {
      renderer = createRenderer(simulation, backend);
      scrollClipmap({ ...simulation, renderer }, followPosition);
      renderer.endFrame();
    } catch (error) {
      renderer?.dispose();
      backend.dispose();
      throw error;
    }

    this.world = options.world ?? (createWorld() as AppWorld);
    const state = createSnowState(simulation, this.world, renderer, backend, this);
    backend.onReset = () => {
      state.clipmap.needsRedraw = true;
      state.meshSweeps = new WeakMap();
    };
    this.object = renderer.object;
    this.material = renderer.material;
    this.stats = state.stats;
    this.#state = state;
    this.#settings = settings;
    this.#backend = backend;
    this.#renderer = renderer;
    this.#unsubscribe = subscribeToWorld(state);
    settings.scene.add(this.object);
  }

  /** The data that the systems operate on, or `null` after `dispose`. Treat it as opaque. */
  get state(): SnowState | null {
    return this.#state;
  }

  /** The object around which the snow is most detailed. */
  get follow(): Object3D {
    return this.#settings.follow;
  }

  set follow(object: Object3D) {
    this.#settings.follow = assertObject3D('follow', object);
  }

  /** The time in which a full-depth dent refills, in seconds. With `Infinity`, tracks are permanent. */
  get recoverSeconds(): number {
    return this.#settings.recoverSeconds;
  }

  set recoverSeconds(seconds: number) {
    this.#settings.recoverSeconds = assertRecoverSeconds(seconds);
  }

  /** The wind velocity, in meters per second. Modify it in place. */
  get wind(): Vector3 {
    return this.#settings.wind;
  }

  /** Whether steps, stamps and moving stompers emit spray. */
  get spray(): boolean {
    return this.#settings.spray;
  }

  set spray(isEnabled: boolean) {
    this.#settings.spray = Boolean(isEnabled);
  }

  /** The density of falling snow, from 0 to 1. */
  get snowfall(): number {
    return this.#settings.snowfall;
  }

  set snowfall(density: number) {
    this.#settings.snowfall = assertInRange('snowfall', density, 0, 1);
  }

  /** The density of the low, drifting fog, from 0 to 1. */
  get fog(): number {
    return this.#settings.fog;
  }

  set fog(density: number) {
    this.#settings.fog = assertInRange('fog', density, 0, 1);
  }

  /**
   * Whether to overlay, left to right: the ground heightfield, the stomper capture, the brush, the edge mask and the
   * resulting deformation.
   * @defaultValue false
   */
  get debug(): boolean {
    return this.#settings.debug;
  }

  set debug(isEnabled: boolean) {
    this.#settings.debug = Boolean(isEnabled);
  }

  /**
   * Runs every system once. Call it in each frame, after moving the stompers and updating the crowds.
   *
   * @param dt The elapsed time in seconds. A negative value counts as 0, which only applies pending changes.
   */
  update(dt: number): void {
    const { stats } = this.#requireState();
    const { timer } = this.#backend;
    // GPU timer queries cannot nest, and a listener may call `update`.
    const startsTimer = stats.measureGpu && !this.#isTimingGpu;
    if (startsTimer) {
      timer.begin();
      this.#isTimingGpu = true;
    }
    try {
      followRegion(this, dt);
      captureStompers(this, dt);
      try {
        pressSnow(this, dt);
      } finally {
        // A listener's exception must not leave the frame undrawn.
        stirAir(this, dt);
        drawSnow(this, dt);
      }
    } finally {
      if (startsTimer) this.#endGpuTimer();
    }
    stats.gpu = stats.measureGpu ? timer.milliseconds : null;
  }

  /** Compiles the shaders and uploads the resources of every enabled feature, so that no later frame stalls. */
  async prewarm(camera: Camera): Promise<void> {
    if (!camera?.isCamera) throwInvalidArgument('camera', 'a Camera', camera);
    this.#requireState();
    await this.#backend.waitUntilReady();
    if (this.#state) this.update(0);
    if (this.#state) await this.#renderer.prewarm(camera);
  }

  /** Stamps a horizontal disc once. Queries reflect it immediately, and the image after the next `update`. */
  stamp(stamp: Stamp): void {
    stampDisc(this.#requireState(), stamp);
  }

  /**
   * Makes the meshes under `object` deform the snow with their exact shape, until `removeStomper`. Call it again after
   * changing the meshes, or to interrupt the trail.
   *
   * @param entity The entity that receives the `Stomper` and `StomperMesh` components. By default, a new one.
   * @returns The entity.
   */
  addStomper(object: Object3D, entity?: number): number {
    const { world, meshSweeps } = this.#requireState();
    const stomper = addMeshStomper(world, this.#stompers, object, entity);
    meshSweeps.delete(object);
    return stomper;
  }

  /** Reverts `addStomper`: removes the entity that it created, or the components that it added to yours. */
  removeStomper(object: Object3D): void {
    removeMeshStomper(this.world, this.#stompers, object);
    this.#state?.meshSweeps.delete(object);
  }

  /** Refills every dent immediately. */
  clear(): void {
    if (this.#state) this.#state.deformation.recoveryTime += 1;
  }

  /** Reads the ground and the height map again, and keeps the tracks. The cost is proportional to their size. */
  refreshGround(): void {
    const state = this.#requireState();
    const terrain = readTerrain(this.#settings);
    this.#renderer.flush();
    Object.assign(state.terrain, terrain);
    reprojectStamps(state.deformation.tiles, terrain.ground);
    this.#renderer.updateTerrain();
    // Stationary meshes must stamp the new ground.
    state.meshSweeps = new WeakMap();
  }

  /** Returns the depth of the dent at world `x` and `z`, in meters. */
  dentAt(x: number, z: number): number {
    const state = this.#state;
    return state ? getDeformation(state.deformation, state.terrain, x, z) : 0;
  }

  /** Returns the world Y of the snow's surface, including dents, or `null` where there is no ground. */
  surfaceAt(x: number, z: number): number | null {
    const state = this.#state;
    return state && getSurfaceHeight(state.deformation, state.terrain, x, z);
  }

  /** Returns the world Y of the ground under the snow, or `null` where there is none. */
  groundAt(x: number, z: number): number | null {
    return this.#state && getGroundHeight(this.#state.terrain, x, z);
  }

  /** Frees the resources and entities that the snow created, and none of the application's. */
  dispose(): void {
    const state = this.#state;
    if (!state) return;
    this.#state = null;
    state.steps.count = 0;
    this.#unsubscribe();
    removeOwnedStompers(this.world, this.#stompers);
    clearTiles(state.deformation.tiles);
    this.#endGpuTimer();
    this.#renderer.dispose();
    this.#backend.dispose();
  }

  #requireState(): SnowState {
    if (!this.#state) throw new Error('Parka: this snow has been disposed.');
    return this.#state;
  }

  #endGpuTimer(): void {
    if (this.#isTimingGpu) this.#backend.timer.end();
    this.#isTimingGpu = false;
  }
}
