import { Color, DirectionalLight, HemisphereLight, type Object3D, type PerspectiveCamera, Scene, Vector2 } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { Crowd } from 'three-parka';
import { WALK } from '../agents/agent-state.ts';
import type { Backend, Renderer } from '../backend/backend.ts';
import type { CharacterSet } from '../character-set.ts';
import { formatInteger, getElement } from '../ui/dom.ts';

/** Returns an empty, evenly lit scene for one side of the split screen. */
export function createComparisonScene(): Scene {
  const keyLight = new DirectionalLight(0xfff0dd, 3.2);
  keyLight.position.set(1, 1.2, 1.4);
  const scene = new Scene().add(keyLight, new HemisphereLight(0xdce8ff, 0xd0ccd0, 2.1));
  scene.background = new Color(0x8fa3c0);
  return scene;
}

const rendererSize = new Vector2();

export const getSplitAspect = ({ domElement }: Renderer) => domElement.width / 2 / domElement.height;

/** Renders two scenes side by side. Each is centered at most `maxCenterOffset` screen heights from the divider. */
export function renderSplitScreen(
  { renderer, render }: Backend,
  scenes: Scene[],
  camera: PerspectiveCamera,
  maxCenterOffset: number,
): void {
  const { x: width, y: height } = renderer.getSize(rendererSize);
  const viewOffset = Math.max(0, width / 4 - maxCenterOffset * height);
  renderer.setScissorTest(true);
  scenes.forEach((scene, side) => {
    renderer.setViewport((side * width) / 2, 0, width / 2, height);
    renderer.setScissor((side * width) / 2, 0, width / 2, height);
    camera.setViewOffset(width / 2, height, side ? viewOffset : -viewOffset, 0, width / 2, height);
    // On WebGPU, a clear ignores the scissor rectangle.
    renderer.autoClear = side === 0;
    render(scene, camera);
  });
  renderer.autoClear = true;
  camera.clearViewOffset();
  renderer.setScissorTest(false);
  renderer.setViewport(0, 0, width, height);
}

export function setCaption(side: 'left' | 'right', title: string, detail: string): void {
  getElement(`${side}-title`).textContent = title;
  getElement(`${side}-detail`).textContent = detail;
}

export const formatTriangleCount = (count: number) => `${formatInteger(count)} triangles`;

export function spawnPlayerCharacter(
  crowd: Crowd,
  { createPlayerAppearance, gaitClips }: CharacterSet,
  time: number,
): number {
  return crowd.spawn({ ...createPlayerAppearance(), position: [0, 0, 0], clip: gaitClips[WALK]?.name, time });
}

/** Clones the source scene, with only the parts of the player's outfit. */
export function clonePlayerModel({ source, wardrobe, createPlayerAppearance }: CharacterSet): Object3D {
  const model = clone(source.scene);
  const { outfit } = createPlayerAppearance();
  for (const { name } of wardrobe.parts) if (!outfit.includes(name)) model.getObjectByName(name)?.removeFromParent();
  return model;
}
