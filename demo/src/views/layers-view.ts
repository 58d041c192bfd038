import GUI from 'lil-gui';
import { ArrowHelper, PerspectiveCamera, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { BAKE_STEPS, type BakeStep, bakeWardrobe, type Crowd, type Wardrobe } from 'three-parka';
import { getElement, hideProgress, showNotice, showProgress } from '../ui/dom.ts';
import {
  clonePlayerModel,
  createComparisonScene,
  formatTriangleCount,
  getSplitAspect,
  renderSplitScreen,
  setCaption,
  spawnPlayerCharacter,
} from './split-screen.ts';
import { countTriangles, type View, type ViewContext } from './view.ts';

const STEP_LABELS: Record<BakeStep, string> = {
  cover: 'Hide what is covered',
  offset: 'Depth offset',
  sharedError: 'One error for all parts',
  move: 'Move vertices',
  fit: 'Fit to the source',
  resample: 'Resample textures',
};
const UP = new Vector3(0, 1, 0);
// Sides of the split screen.
const [BASELINE, PARKA] = [0, 1];

/** One LOD of one character, magnified: baseline simplification on the left, and Parka's bake on the right. */
export async function createLayersView({
  backend,
  characterSet,
  settings,
  updateSettings,
}: ViewContext): Promise<View> {
  const { renderer } = backend;
  const source = { scene: clonePlayerModel(characterSet), animations: characterSet.source.animations };
  const scenes = [createComparisonScene(), createComparisonScene()];
  const sides: { wardrobe: Wardrobe; crowd: Crowd }[] = [];
  const bakeController = new AbortController();
  const { signal } = bakeController;
  let elapsedSeconds = 0;

  const camera = new PerspectiveCamera(28, 1, 0.1, 50);
  const controls = new OrbitControls(camera, renderer.domElement);
  camera.position.set(1.7, 1.3, 5.1);
  controls.target.set(0, 0.8, 0);
  Object.assign(controls, { enablePan: false, minDistance: 1, maxDistance: 30 });
  controls.update();
  const offsetArrow = new ArrowHelper(UP, UP, 0.3, 0xffd24a, 0.1, 0.06);
  scenes[PARKA].add(offsetArrow);
  let offsetCamera: PerspectiveCamera | null = null;

  async function bakeSide(side: number, disable: readonly BakeStep[]): Promise<void> {
    const onProgress = (fraction: number) => showProgress(fraction, 'Baking levels of detail');
    const wardrobe = await bakeWardrobe(source, { disable, inPlace: true, onProgress, signal }).finally(hideProgress);
    disposeSide(side);
    sides[side] = { wardrobe, crowd: backend.createCrowd({ scene: scenes[side], wardrobe }) };
    spawnPlayerCharacter(sides[side].crowd, characterSet, elapsedSeconds);
  }

  function disposeSide(side: number): void {
    sides[side]?.crowd.dispose();
    sides[side]?.wardrobe.dispose();
  }

  const isDisabled = (step: BakeStep) => settings.off.split(',').includes(step);
  // `crowd.debug` toggles 'cover' and 'offset' at run time. The other steps need a new bake.
  const getDisabledBakeSteps = () =>
    BAKE_STEPS.filter((step) => step !== 'cover' && step !== 'offset' && isDisabled(step));
  let disabledBakeSteps = getDisabledBakeSteps();
  await bakeSide(BASELINE, BAKE_STEPS);
  await bakeSide(PARKA, disabledBakeSteps);
  let bakeQueue = Promise.resolve();

  const lods = sides[PARKA].wardrobe.levels;
  const getLodIndex = () => Math.min(settings.level, lods.length - 1);
  const gui = new GUI({ container: getElement('panels'), title: 'Layers' });
  gui.domElement.id = 'layers';
  const form: Record<string, unknown> = {
    level: getLodIndex(),
    frozen: settings.frozen,
    ...Object.fromEntries(BAKE_STEPS.map((step) => [step, !isDisabled(step)])),
  };
  gui
    .add(form, 'level', 0, lods.length - 1, 1)
    .name('Level')
    .onChange((level: number) => updateSettings({ level }));
  for (const step of BAKE_STEPS) {
    gui
      .add(form, step)
      .name(STEP_LABELS[step])
      .onChange(() => updateSettings({ off: BAKE_STEPS.filter((name) => !form[name]).join() }));
  }
  gui
    .add(form, 'frozen')
    .name('Freeze, and see the offset')
    .onChange((frozen: boolean) => updateSettings({ frozen }));

  /** Returns a copy of the camera for `debug.offsetCamera`, and orbits the camera by 90° to show the offset. */
  function freezeOffsetCamera(): PerspectiveCamera {
    camera.updateMatrixWorld();
    const frozenCamera = camera.clone();
    const toCamera = camera.position.clone().sub(controls.target);
    offsetArrow.position.copy(toCamera).setLength(0.65).add(controls.target).addScaledVector(UP, 0.35);
    offsetArrow.setDirection(toCamera.clone().negate().normalize());
    camera.position.copy(controls.target).add(toCamera.applyAxisAngle(UP, -Math.PI / 2));
    controls.update();
    return frozenCamera;
  }

  function applySettings(): void {
    offsetCamera = settings.frozen ? (offsetCamera ?? freezeOffsetCamera()) : null;
    offsetArrow.visible = settings.frozen;
    for (const { crowd } of sides) Object.assign(crowd.debug, { level: getLodIndex(), colorByLevel: settings.levels });
    Object.assign(sides[PARKA].crowd.debug, {
      hideCovered: !isDisabled('cover'),
      layerOffset: !isDisabled('offset'),
      offsetCamera,
    });
    if (getDisabledBakeSteps().join() === disabledBakeSteps.join()) return;
    disabledBakeSteps = getDisabledBakeSteps();
    bakeQueue = bakeQueue
      .then(() => bakeSide(PARKA, disabledBakeSteps))
      .then(applySettings, (error) => void (signal.aborted || showNotice(error.message)));
  }

  applySettings();
  return {
    get crowd() {
      return sides[PARKA].crowd;
    },
    applySettings,
    renderFrame(dt) {
      elapsedSeconds += dt;
      camera.aspect = getSplitAspect(renderer);
      camera.zoom = Math.min(1, camera.aspect * 2);
      camera.updateProjectionMatrix();
      for (const { crowd } of sides) crowd.update(dt, camera);
      renderSplitScreen(backend, scenes, camera, 0.19);
      const { pixels } = lods[getLodIndex()];
      const lodLabel = Number.isFinite(pixels) ? `made for ${pixels} pixels` : 'the source';
      setCaption('left', 'Plain simplification', formatTriangleCount(countTriangles(sides[BASELINE].crowd)));
      setCaption('right', 'Parka', `${formatTriangleCount(countTriangles(sides[PARKA].crowd))}, ${lodLabel}`);
    },
    dispose() {
      bakeController.abort();
      gui.destroy();
      controls.dispose();
      offsetArrow.dispose();
      disposeSide(BASELINE);
      disposeSide(PARKA);
    },
  };
}
