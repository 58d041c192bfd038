import * as THREE from 'three';
import * as webglSnow from 'three-parka/snow';
import { importEntryPoint } from './renderer.js';
import { createTestScene } from './test-scene.js';

export const DEPTH = 0.2;
/** The snow that remains in a full dent, in meters. */
export const MIN_THICKNESS = 0.01;
/** The height of the top-down camera above its target, in meters. */
const CAMERA_HEIGHT = 10;

/** Creates a square ground of `cells` × `cells` quads, with the heights `height(x, z)`. */
export function createGround({ size = 1000, cells = 1, height = () => 0 } = {}) {
  const geometry = new THREE.PlaneGeometry(size, size, cells, cells).rotateX(-Math.PI / 2);
  const { position } = geometry.attributes;
  for (let i = 0; i < position.count; i++) position.setY(i, height(position.getX(i), position.getZ(i)));
  geometry.computeVertexNormals();
  return new THREE.Mesh(geometry, new THREE.MeshBasicMaterial({ color: 0x802000 }));
}

/** Creates a box whose origin is the center of its bottom face. */
export const createBox = (width, height, length) =>
  new THREE.Mesh(new THREE.BoxGeometry(width, height, length).translate(0, height / 2, 0));

/** Extends a test scene with a player, a top-down camera, and defaults for a low-detail snow that draws quickly. */
export async function createSnowTestScene(options) {
  const testScene = await createTestScene({ antialias: false, size: 64, ...options });
  const { renderer, scene } = testScene;
  const { createSnow } = await importEntryPoint(webglSnow);
  const player = new THREE.Object3D();
  const topDownCamera = new THREE.OrthographicCamera();
  const blackMaterial = new THREE.MeshBasicMaterial({ color: 0 });
  const fog = new THREE.Fog(0xffffff);
  renderer.outputColorSpace = THREE.LinearSRGBColorSpace;

  /** Captures a square of `width` meters, with -Z at the top. */
  function captureTopDown({ x = player.position.x, z = player.position.z, y = 0, width = 2 } = {}, draw = undefined) {
    const frustum = { left: -width / 2, right: width / 2, top: width / 2, bottom: -width / 2, near: 1, far: 20 };
    Object.assign(topDownCamera, frustum).updateProjectionMatrix();
    topDownCamera.position.set(x, y + CAMERA_HEIGHT, z);
    topDownCamera.rotation.x = -Math.PI / 2;
    return testScene.capture(draw ?? (() => renderer.render(scene, topDownCamera)));
  }

  /**
   * Returns a function from world X and Z to the rendered height, between `y - below` and `y + over`, or to null where
   * nothing is drawn. The heights are decoded from the fog on a black override material.
   */
  async function captureHeights(view = {}) {
    const { x = player.position.x, z = player.position.z, y = 0, width = 2, below = 0.2, over = 0.4 } = view;
    const { background } = scene;
    Object.assign(fog, { near: CAMERA_HEIGHT - over, far: CAMERA_HEIGHT + below });
    Object.assign(scene, { overrideMaterial: blackMaterial, fog, background: null });
    renderer.setClearColor(0xff0000);
    const { data, width: size } = await captureTopDown({ x, y, z, width });
    Object.assign(scene, { overrideMaterial: null, fog: null, background });
    return (worldX, worldZ) => {
      const [column, row] = [worldX - x, worldZ - z].map((offset) => Math.floor((offset / width + 0.5) * size));
      const [red, green] = data.subarray((row * size + column) * 4);
      if (red !== green) return null;
      // Inverts the fog's smoothstep.
      return y + over - (0.5 - Math.sin(Math.asin(1 - (2 * red) / 255) / 3)) * (over + below);
    };
  }

  return Object.assign(testScene, {
    player,
    topDownCamera,
    captureTopDown,
    captureHeights,
    createSnow: (snowOptions) =>
      createSnow({
        ...{ renderer, scene, ground: createGround(), follow: player },
        ...{ depth: DEPTH, recoverSeconds: Infinity, detail: 0.5, material: new THREE.MeshLambertMaterial() },
        ...snowOptions,
      }),
  });
}

/** Returns the mean of one channel over a square of `size` pixels. */
export function computeMean({ data, width }, left, top, size, channel = 1) {
  let sum = 0;
  for (let i = 0; i < size * size; i++) {
    sum += data[((top + Math.floor(i / size)) * width + left + (i % size)) * 4 + channel];
  }
  return sum / size ** 2;
}

/** Counts the pixels in which a color channel of two images differs by more than `tolerance`. */
export function countChangedPixels(a, b, tolerance = 6) {
  let count = 0;
  for (let offset = 0; offset < a.data.length; offset += 4) {
    if ([0, 1, 2].some((channel) => Math.abs(a.data[offset + channel] - b.data[offset + channel]) > tolerance)) count++;
  }
  return count;
}
