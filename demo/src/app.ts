import { type Backend, isSoftwareRenderer } from './backend/backend.ts';
import type { CharacterSet } from './character-set.ts';
import { createDynamicResolution } from './dynamic-resolution.ts';
import { type Settings, SOFTWARE_DEFAULTS, writeSettings } from './settings.ts';
import { bindControls } from './ui/controls.ts';
import { hideProgress, showNotice, showProgress } from './ui/dom.ts';
import { createLodReport } from './ui/lod-report.ts';
import { createMovementInput } from './ui/movement-input.ts';
import { createStatsPanel } from './ui/stats-panel.ts';
import { createCrowdView } from './views/crowd-view.ts';
import { createLayersView } from './views/layers-view.ts';
import { disposeObject, type View, type ViewContext } from './views/view.ts';
import { createZoomView } from './views/zoom-view.ts';

const VIEW_FACTORIES = { crowd: createCrowdView, layers: createLayersView, zoom: createZoomView };
/** In seconds. Longer frames run in slow motion. */
const MAX_DELTA_TIME = 0.1;

function disposeCharacterSet({ wardrobe, source }: CharacterSet): void {
  wardrobe.dispose();
  disposeObject(source.scene);
}

/** Runs the interactive demo. One view is active at a time; a settings change or a dropped file replaces it. */
export async function startApp(backend: Backend, settings: Settings, characterSet: CharacterSet): Promise<void> {
  const { renderer } = backend;
  const context: ViewContext = { backend, characterSet, settings, updateSettings, input: createMovementInput() };
  const syncControls = bindControls(settings, updateSettings, (file) => enqueueTask(() => loadDroppedFile(file)));
  const statsPanel = createStatsPanel(settings);
  const resolution = createDynamicResolution(renderer, isSoftwareRenderer(backend));
  let view: View | undefined;
  /** The inputs that `view` was created from. */
  let viewKey: { view: string; place: string; characterSet: CharacterSet } | undefined;
  let previousFrameTime = 0;
  let lodReportController = new AbortController();

  // Creating a view and loading a file are asynchronous, and must not overlap.
  let taskQueue = Promise.resolve();
  function enqueueTask(task: () => Promise<void>): void {
    taskQueue = taskQueue
      .then(task)
      .catch((error) => showNotice(error.message))
      .finally(hideProgress);
  }

  /** Recreates the view if its inputs have changed. */
  async function syncView(): Promise<void> {
    const { characterSet } = context;
    if (viewKey?.view === settings.view && viewKey.place === settings.place && viewKey.characterSet === characterSet) {
      return;
    }
    showProgress(0.95, 'Creating the scene');
    // Let the browser paint the progress bar before the main thread blocks.
    await new Promise((resolve) => setTimeout(resolve, 30));
    view?.dispose();
    view = viewKey = undefined;
    const nextKey = { view: settings.view, place: settings.place, characterSet };
    view = await VIEW_FACTORIES[settings.view](context);
    view.applySettings();
    viewKey = nextKey;
    resolution.reset();
    view.renderFrame(0);
    await backend.waitForGpu();
    previousFrameTime = performance.now();
  }

  function updateSettings(changes: Partial<Settings>): void {
    Object.assign(settings, changes);
    writeSettings(changes);
    if (changes.renderer) location.reload();
    syncControls();
    if (changes.count) resolution.reset();
    view?.applySettings();
    if (!changes.view) return;
    showNotice('');
    enqueueTask(syncView);
  }

  /** Replaces the character set with the contents of `file`. On failure, restores the previous set and throws. */
  async function loadDroppedFile(file: File): Promise<void> {
    const previousSet = context.characterSet;
    const externalUrls: string[] = [];
    try {
      showProgress(0, `Reading ${file.name}`);
      const { loadUserCharacterSet } = await import('./user-character-set.ts');
      context.characterSet = await loadUserCharacterSet(file, renderer, showProgress, (url) => externalUrls.push(url));
      await syncView();
    } catch (error) {
      if (context.characterSet !== previousSet) disposeCharacterSet(context.characterSet);
      context.characterSet = previousSet;
      await syncView();
      throw new Error(`Could not load ${file.name}. ${(error as Error).message}`, { cause: error });
    }
    lodReportController.abort();
    disposeCharacterSet(previousSet);
    const { parts, clips } = context.characterSet.wardrobe;
    const warning = externalUrls.length ? ` External files were not loaded: ${externalUrls.join(', ')}.` : '';
    showNotice(`Loaded ${file.name}. Parts: ${parts.length}. Clips: ${clips.length}.${warning}`);
    lodReportController = new AbortController();
    const { signal } = lodReportController;
    createLodReport(context.characterSet, signal).catch((error) => signal.aborted || showNotice(error.message));
  }

  syncControls();
  taskQueue = syncView();
  await taskQueue;
  hideProgress();
  document.body.classList.add('ready');
  if (isSoftwareRenderer(backend)) {
    const isCountReduced = settings.count === SOFTWARE_DEFAULTS.count;
    const consequence = isCountReduced ? `the crowd starts at ${settings.count} people` : 'the frame rate will be low';
    showNotice(`This browser renders in software, without a GPU, so ${consequence}.`);
  }

  renderer.setAnimationLoop((time) => {
    const dt = Math.max(time - previousFrameTime, 0) / 1000;
    previousFrameTime = time;
    if (!view) return;
    resolution.update(dt);
    try {
      view.renderFrame(Math.min(dt, MAX_DELTA_TIME));
      statsPanel.update(view, dt);
    } catch (error) {
      renderer.setAnimationLoop(null);
      showNotice(`The demo has stopped; reload the page. ${(error as Error).message}`);
      throw error;
    }
  });
}
