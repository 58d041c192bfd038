import {
  AnimationMixer,
  Color,
  Group,
  MathUtils,
  type Mesh,
  type MeshStandardMaterial,
  PerspectiveCamera,
} from 'three';
import { WALK } from '../agents/agent-state.ts';
import { CHARACTER_HEIGHT, type CharacterSet } from '../character-set.ts';
import { formatInteger, getElement } from '../ui/dom.ts';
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

/** The character's projected height at each end of the zoom, in pixels. */
const [MAX_SCREEN_HEIGHT, MIN_SCREEN_HEIGHT] = [480, 24];
const ZOOM_PERIOD_SECONDS = 20;

/** The player's source meshes, rendered by three.js alone. */
function createReference(characterSet: CharacterSet) {
  const { source, gaitClips } = characterSet;
  const { shape, tints, scale } = characterSet.createPlayerAppearance();
  const model = clonePlayerModel(characterSet);
  const tintedMaterials: MeshStandardMaterial[] = [];
  let triangleCount = 0;
  model.traverse((node) => {
    const mesh = node as Mesh<Mesh['geometry'], MeshStandardMaterial>;
    if (!mesh.isMesh) return;
    mesh.frustumCulled = false;
    triangleCount += (mesh.geometry.index ?? mesh.geometry.attributes.position).count / 3;
    for (const [name, i] of Object.entries(mesh.morphTargetDictionary ?? {})) {
      if (name in shape) mesh.morphTargetInfluences?.splice(i, 1, shape[name]);
    }
    if (!Object.hasOwn(tints, mesh.name)) return;
    mesh.material = mesh.material.clone();
    mesh.material.color.multiply(new Color(tints[mesh.name]));
    tintedMaterials.push(mesh.material);
  });
  const mixer = new AnimationMixer(model);
  const clip = source.animations.find(({ name }) => name === gaitClips[WALK]?.name);
  if (clip) mixer.clipAction(clip).play();
  const object = new Group().add(model);
  object.scale.setScalar(scale);
  return { object, mixer, tintedMaterials, triangleCount };
}

/** The source beside Parka's LODs while the camera dollies out and back. Each side has a pixel magnifier. */
export async function createZoomView({ backend, characterSet, settings }: ViewContext): Promise<View> {
  const { renderer } = backend;
  const canvas = renderer.domElement;
  const reference = createReference(characterSet);
  const scenes = [createComparisonScene().add(reference.object), createComparisonScene()];
  const crowd = backend.createCrowd({ scene: scenes[1], wardrobe: characterSet.wardrobe });
  spawnPlayerCharacter(crowd, characterSet, 0);
  const camera = new PerspectiveCamera(40, 1, 0.5, 500);
  const magnifiers = ['left-magnifier', 'right-magnifier'].map((id) => getElement<HTMLCanvasElement>(id));
  let elapsedSeconds = 0;

  /** Copies the pixels around each character at 1:1. CSS scales the copies up. */
  function updateMagnifiers(screenHeight: number): void {
    const height = Math.round(screenHeight * 1.15);
    const width = Math.round(height / 2);
    const top = Math.round((canvas.height - height) / 2);
    magnifiers.forEach((magnifier, side) => {
      const left = Math.round((canvas.width * (1 + 2 * side)) / 4 - width / 2);
      Object.assign(magnifier, { width, height });
      magnifier.getContext('2d')?.drawImage(canvas, -left, -top);
    });
  }

  function applySettings(): void {
    crowd.debug.colorByLevel = settings.levels;
    crowd.quality = settings.quality;
  }

  applySettings();
  await crowd.prewarm(camera);
  return {
    crowd,
    applySettings,
    renderFrame(dt) {
      elapsedSeconds += dt;
      const maxScreenHeight = Math.min(MAX_SCREEN_HEIGHT, canvas.height * 0.7);
      const t = MathUtils.pingpong((2 * elapsedSeconds) / ZOOM_PERIOD_SECONDS);
      const screenHeight = maxScreenHeight * (MIN_SCREEN_HEIGHT / maxScreenHeight) ** t;
      const tanHalfFov = Math.tan(MathUtils.degToRad(camera.fov / 2));
      const distance = (CHARACTER_HEIGHT * canvas.height) / (2 * tanHalfFov * screenHeight);
      camera.position.setFromSphericalCoords(distance, 1.45, 0.4).y += CHARACTER_HEIGHT / 2;
      camera.lookAt(0, CHARACTER_HEIGHT / 2, 0);
      camera.aspect = getSplitAspect(renderer);
      camera.updateProjectionMatrix();
      reference.mixer.update(dt);
      crowd.update(dt, camera);
      renderSplitScreen(backend, scenes, camera, Infinity);
      updateMagnifiers(screenHeight);
      const detail = `${formatTriangleCount(countTriangles(crowd))} at ${formatInteger(screenHeight)} pixels`;
      setCaption('left', 'The source', formatTriangleCount(reference.triangleCount));
      setCaption('right', 'Parka', detail);
    },
    dispose() {
      crowd.dispose();
      for (const material of reference.tintedMaterials) material.dispose();
    },
  };
}
