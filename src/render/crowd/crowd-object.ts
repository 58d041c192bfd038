import { type Camera, type Intersection, Object3D, type Raycaster, type Scene } from 'three';
import type { CrowdDebug, CrowdStats } from '../../crowd/stats.ts';
import { createView, type View } from '../../crowd/view.ts';
import type { WardrobeResources } from '../../crowd/wardrobe-resources.ts';
import type { CrowdBackend } from './backend.ts';
import { createDisposalQueue } from './disposal-queue.ts';
import { createGpuResources, type GpuResources } from './gpu-resources.ts';
import { createPrewarmView } from './prewarm-view.ts';
import { createViewMeshes, disposeViewMeshes, syncViewMeshes, type ViewMeshes } from './view-meshes.ts';

/** The output of the crowd's systems. `resources` is replaced when the wardrobe changes. */
export interface CrowdRenderInputs {
  readonly resources: WardrobeResources;
  readonly frame: { readonly index: number; readonly camera: Camera | null };
  readonly debug: CrowdDebug;
  readonly stats: CrowdStats;
}

/** The crowd's logic that runs inside three's calls. Heights are in pixels. */
export interface CrowdHooks {
  /** Fills a camera's view if the camera, the viewport or the crowd has changed. */
  refreshCameraView(
    view: View,
    camera: Camera,
    height: number,
    hasOverrideMaterial: boolean,
    writesMotionVectors: boolean,
  ): void;
  /** The same for a shadow map in the render of `cameraView`. */
  refreshShadowView(view: View, camera: Camera, height: number, shadowIndex: number, cameraView: View): void;
  raycast(raycaster: Raycaster, object: Object3D, hits: Intersection[]): void;
}

/** The number of views kept for cameras other than the main one. The least recently used is evicted. */
const MAX_SECONDARY_CAMERAS = 16;
/** Replaced materials outlive the first frame of their successors, which then reuse the compiled programs. */
const DISPOSAL_DELAY_FRAMES = 2;

/** The crowd in the scene graph. It has no fixed meshes: each camera and shadow map gets those of its own view. */
export class CrowdObject extends Object3D {
  readonly isCrowd = true;

  readonly #inputs: CrowdRenderInputs;
  readonly #backend: CrowdBackend;
  readonly #scene: Scene;
  readonly #hooks: CrowdHooks;
  readonly #disposalQueue = createDisposalQueue();
  #gpuResources: GpuResources;
  #isReleased = false;

  #mainMeshes: ViewMeshes;
  readonly #secondaryMeshes = new Map<Camera, ViewMeshes>();
  readonly #shadowMeshes: ViewMeshes[] = [];
  /** The camera view of the render in progress. */
  #currentView: View;

  #prewarmMeshes: ViewMeshes | null = null;
  #isPrewarming = false;
  /** The render target keys and override materials for which every program is compiled. Null until a prewarm. */
  #compiledPasses: Set<string> | null = null;
  /** True if the render in progress is the first of its kind since a prewarm. */
  #isCompilingPass = false;

  constructor(inputs: CrowdRenderInputs, backend: CrowdBackend, scene: Scene, hooks: CrowdHooks) {
    super();
    this.name = 'Parka crowd';
    this.castShadow = true;
    this.receiveShadow = true;
    this.#inputs = inputs;
    this.#backend = backend;
    this.#scene = scene;
    this.#hooks = hooks;
    this.#gpuResources = createGpuResources(backend, inputs.resources);
    this.#mainMeshes = createViewMeshes(inputs.resources.view);
    this.#currentView = inputs.resources.view;
  }

  get stats(): CrowdStats {
    return this.#inputs.stats;
  }

  /** Returns true if `stats.gpu` measures the render in progress. */
  isTimed(camera: Camera): boolean {
    return this.stats.measureGpu && camera === this.#inputs.frame.camera && this.#scene.overrideMaterial === null;
  }

  /** Does the GPU work that cannot run during a render: rendering the atlas, and deferred disposals. */
  prepare(): void {
    this.#rebuildIfStale();
    this.#gpuResources.syncAtlas();
    this.#disposalQueue.flush(this.#inputs.frame.index);
    this.#gpuResources.materials.assertSamplersFit();
  }

  /** Recreates all GPU resources. */
  rebuild(): void {
    const gpuResources = createGpuResources(this.#backend, this.#inputs.resources);
    this.#scheduleDisposal();
    this.#gpuResources = gpuResources;
    this.#mainMeshes = createViewMeshes(this.#inputs.resources.view);
    this.#compiledPasses?.clear();
    gpuResources.syncAtlas();
  }

  /** Returns the meshes for a camera that is about to render. */
  getCameraMeshes(camera: Camera): Object3D[] {
    const backend = this.#backend;
    this.#rebuildIfStale();
    this.#gpuResources.setDebug(this.#inputs.debug);
    if (this.#isPrewarming) return this.#getPrewarmMeshes(1);

    const { overrideMaterial } = this.#scene;
    const viewMeshes = camera === this.#inputs.frame.camera ? this.#mainMeshes : this.#getSecondaryMeshes(camera);
    const writesMotionVectors = backend.rendersMotionVectors?.() ?? false;
    const { view } = viewMeshes;
    this.#currentView = view;
    this.#hooks.refreshCameraView(
      view,
      camera,
      backend.getViewportHeight(),
      overrideMaterial !== null,
      writesMotionVectors,
    );

    // A prewarm cannot know the application's render targets, so the first pass of each kind compiles every LOD.
    const passKey = overrideMaterial?.uuid ?? backend.getRenderTargetKey();
    this.#isCompilingPass = this.#compiledPasses?.has(passKey) === false;
    if (this.#isCompilingPass) this.#compiledPasses?.add(passKey);
    return this.#getActiveMeshes(viewMeshes);
  }

  /** Returns the meshes for a shadow map, or a face of one, by its index within the render in progress. */
  getShadowMeshes(shadowIndex: number, camera: Camera): Object3D[] {
    if (this.#isPrewarming) return this.#getPrewarmMeshes(1);
    this.#shadowMeshes[shadowIndex] ??= createViewMeshes(createView(this.#inputs.resources.asset, true));
    const viewMeshes = this.#shadowMeshes[shadowIndex];
    const height = this.#backend.getViewportHeight();
    this.#hooks.refreshShadowView(viewMeshes.view, camera, height, shadowIndex, this.#currentView);
    return this.#getActiveMeshes(viewMeshes);
  }

  async prewarm(camera: Camera): Promise<void> {
    this.prepare();
    this.#compiledPasses ??= new Set();
    this.#compiledPasses.add(this.#backend.getRenderTargetKey());
    const root = Object.assign(new Object3D(), { children: this.#getPrewarmMeshes(1) });
    await this.#disposalQueue.suspendUntil(this.#backend.compileAsync(root, this.#scene, camera));
    if (this.#isReleased) return;

    // Only a real render compiles the shadow programs, uploads the buffers and makes the driver build its pipelines.
    const { visible } = this;
    this.visible = this.#isPrewarming = true;
    try {
      this.#backend.renderDryRun(this.#scene, camera);
    } finally {
      this.visible = visible;
      this.#isPrewarming = false;
    }
  }

  /** Renders the atlas again after a context loss. */
  restoreAtlas(): void {
    this.#gpuResources.atlas.render();
  }

  /** Frees all GPU resources. */
  release(): void {
    this.#isReleased = true;
    this.#scheduleDisposal();
    this.#disposalQueue.flush(Number.POSITIVE_INFINITY);
  }

  /** Characters are in world space, so there is no matrix to propagate. */
  override updateMatrixWorld(): void {}

  /**
   * Visits every mesh that a camera has drawn or is about to draw. Post-processing passes hide meshes or swap their
   * materials in one traversal and revert that in another, so the second must reach every mesh that the first did.
   */
  override traverse(callback: (object: Object3D) => void): void {
    callback(this);
    this.#syncMeshes(this.#mainMeshes);
    for (const { meshes } of [this.#mainMeshes, ...this.#secondaryMeshes.values()]) {
      for (const mesh of meshes) callback(mesh);
    }
  }

  override traverseVisible(callback: (object: Object3D) => void): void {
    if (this.visible) this.traverse((object) => object.visible && callback(object));
  }

  /** Returns false to keep the raycaster out of the children. */
  override raycast(raycaster: Raycaster, hits: Intersection[]): false {
    this.#hooks.raycast(raycaster, this, hits);
    return false;
  }

  #rebuildIfStale(): void {
    if (this.#gpuResources.asset !== this.#inputs.resources.asset) this.rebuild();
  }

  #scheduleDisposal(): void {
    const gpuResources = this.#gpuResources;
    const allMeshes = [this.#mainMeshes, ...this.#secondaryMeshes.values(), ...this.#shadowMeshes.splice(0)];
    if (this.#prewarmMeshes) allMeshes.push(this.#prewarmMeshes);
    this.#prewarmMeshes = null;
    this.#secondaryMeshes.clear();
    this.#disposalQueue.schedule(this.#inputs.frame.index + DISPOSAL_DELAY_FRAMES, () => {
      for (const viewMeshes of allMeshes) disposeViewMeshes(viewMeshes, true);
      gpuResources.dispose();
    });
  }

  #getSecondaryMeshes(camera: Camera): ViewMeshes {
    const cached = this.#secondaryMeshes.get(camera);
    if (cached) return cached;
    if (this.#secondaryMeshes.size === MAX_SECONDARY_CAMERAS) {
      const [oldestCamera, oldestMeshes] = this.#secondaryMeshes
        .entries()
        .reduce((a, b) => (b[1].view.frameIndex < a[1].view.frameIndex ? b : a));
      disposeViewMeshes(oldestMeshes, false);
      this.#secondaryMeshes.delete(oldestCamera);
    }
    const viewMeshes = createViewMeshes(createView(this.#inputs.resources.asset, false));
    this.#secondaryMeshes.set(camera, viewMeshes);
    return viewMeshes;
  }

  #syncMeshes(viewMeshes: ViewMeshes): void {
    syncViewMeshes(viewMeshes, this.#gpuResources, this, this.#inputs.resources.rules.layerIndices);
  }

  #getActiveMeshes(viewMeshes: ViewMeshes): Object3D[] {
    this.#syncMeshes(viewMeshes);
    this.#gpuResources.uploadBuffers();
    return this.#isCompilingPass ? [...viewMeshes.activeMeshes, ...this.#getPrewarmMeshes(0)] : viewMeshes.activeMeshes;
  }

  #getPrewarmMeshes(instanceCount: number): Object3D[] {
    this.#prewarmMeshes ??= createViewMeshes(createPrewarmView(this.#inputs.resources.asset));
    this.#syncMeshes(this.#prewarmMeshes);
    for (const mesh of this.#prewarmMeshes.activeMeshes) mesh.geometry.instanceCount = instanceCount;
    return this.#prewarmMeshes.activeMeshes;
  }
}
