import {
  AmbientLight,
  type Box3,
  Color,
  DirectionalLight,
  MathUtils,
  PerspectiveCamera,
  Scene,
  Vector3,
  WebGLRenderer,
} from 'three';
import { BACKGROUND_GRAY, downsampleImage, type RgbImage } from './compare.ts';

/** In pixels. The large canvas is for characters that do not fit the default one. */
const CANVAS_SIZE = 512;
const LARGE_CANVAS_SIZE = 1080;
/** Pixels around the bounding sphere in each image. */
const IMAGE_MARGIN = 2;
/** In degrees. */
const FIELD_OF_VIEW = 40;
/** Spherical coordinates of the camera, in radians. */
const POLAR_ANGLE = 1.35;
const AZIMUTHS = [0.3, 1.9, 3.5, 5.1];
/** Lower bound on the near plane, as a fraction of the camera's distance. */
const MIN_NEAR_RATIO = 0.01;

export interface Renderable {
  scene: Scene;
  /** Called before each view is rendered. */
  prepare?(camera: PerspectiveCamera): void;
}

export interface RenderResult {
  views: RgbImage[];
  /** The largest `renderer.info.render.triangles` of any view. */
  triangleCount: number;
}

export interface OffscreenRenderer {
  renderer: WebGLRenderer;
  /** Renders four views, in which `bounds` is `screenHeight` pixels tall. */
  renderViews(renderable: Renderable, bounds: Box3, screenHeight: number): RenderResult;
  /** Renders the same views, supersampled by the largest integer factor that fits the canvas. */
  renderSupersampledViews(renderable: Renderable, bounds: Box3, screenHeight: number): RenderResult;
  dispose(): void;
}

/** Returns a scene that contains only the standard background and lights. */
export function createLitScene(): Scene {
  const scene = new Scene();
  scene.background = new Color(BACKGROUND_GRAY * 0x010101);
  const sun = new DirectionalLight(0xffffff, 2);
  sun.position.set(1, 1, 1);
  return scene.add(sun, new AmbientLight(0xffffff, 1));
}

export function createOffscreenRenderer(): OffscreenRenderer {
  const renderer = new WebGLRenderer({ antialias: true });
  const gl = renderer.getContext();
  const camera = new PerspectiveCamera(FIELD_OF_VIEW);

  function render(
    { scene, prepare }: Renderable,
    bounds: Box3,
    screenHeight: number,
    supersample: boolean,
  ): RenderResult {
    const canvasSize = screenHeight < CANVAS_SIZE ? CANVAS_SIZE : LARGE_CANVAS_SIZE;
    if (renderer.domElement.width !== canvasSize) renderer.setSize(canvasSize, canvasSize, false);
    const center = bounds.getCenter(new Vector3());
    const extent = bounds.getSize(new Vector3());
    const diameter = extent.length();
    const distance = (extent.y * canvasSize) / screenHeight / (2 * Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)));
    // Even, so that the image is centered on the canvas.
    const imageSize = Math.min(2 * Math.ceil((screenHeight * diameter) / extent.y / 2 + IMAGE_MARGIN), canvasSize);
    const factor = supersample ? Math.floor(canvasSize / imageSize) : 1;
    const readSize = imageSize * factor;
    const readOrigin = (canvasSize - readSize) / 2;
    const rgba = new Uint8Array(readSize * readSize * 4);
    camera.near = Math.max(distance - diameter, distance * MIN_NEAR_RATIO);
    camera.far = distance + diameter;
    camera.zoom = factor;
    camera.updateProjectionMatrix();

    let triangleCount = 0;
    const views = AZIMUTHS.map((azimuth) => {
      camera.position.setFromSphericalCoords(distance, POLAR_ANGLE, azimuth).add(center);
      camera.lookAt(center);
      camera.updateMatrixWorld();
      prepare?.(camera);
      renderer.render(scene, camera);
      triangleCount = Math.max(triangleCount, renderer.info.render.triangles);
      // Read directly: a 2D canvas may convert the color space or add noise against fingerprinting.
      gl.readPixels(readOrigin, readOrigin, readSize, readSize, gl.RGBA, gl.UNSIGNED_BYTE, rgba);
      return downsampleImage(rgba, imageSize, factor);
    });
    // A lost context reads back zeros, which would compare as a perfect match.
    if (gl.isContextLost()) throw new Error('Parka: the WebGL context was lost during inspect().');
    return { views, triangleCount };
  }

  return {
    renderer,
    renderViews: (renderable, bounds, screenHeight) => render(renderable, bounds, screenHeight, false),
    renderSupersampledViews: (renderable, bounds, screenHeight) => render(renderable, bounds, screenHeight, true),
    dispose() {
      renderer.dispose();
      renderer.forceContextLoss();
    },
  };
}
