import {
  AmbientLight,
  Color,
  DirectionalLight,
  Mesh,
  MeshStandardMaterial,
  PerspectiveCamera,
  PlaneGeometry,
  Scene,
} from 'three';
import type { CameraPose } from './camera-paths.ts';
import { SCENE_CONFIG } from './config.ts';

export interface ThreeScene {
  scene: Scene;
  camera: PerspectiveCamera;
  sun: DirectionalLight;
  /** Moves the camera, and centers the shadow camera on its target. */
  setCameraPose(pose: CameraPose): void;
}

/** Creates the scene of `SCENE_CONFIG` in three.js. */
export function createThreeScene(aspect: number, shadows: boolean): ThreeScene {
  const { shadowHalfWidth, sunOffset } = SCENE_CONFIG;
  const camera = new PerspectiveCamera(SCENE_CONFIG.fieldOfView, aspect, SCENE_CONFIG.near, SCENE_CONFIG.far);
  const sun = new DirectionalLight(0xffffff, SCENE_CONFIG.sunIntensity);
  sun.castShadow = shadows;
  sun.shadow.mapSize.setScalar(SCENE_CONFIG.shadowMapSize);
  sun.shadow.bias = -0.0005;
  Object.assign(sun.shadow.camera, {
    left: -shadowHalfWidth,
    right: shadowHalfWidth,
    top: shadowHalfWidth,
    bottom: -shadowHalfWidth,
    far: SCENE_CONFIG.shadowFar,
  });
  sun.shadow.camera.updateProjectionMatrix();
  const ground = new Mesh(
    new PlaneGeometry(SCENE_CONFIG.far, SCENE_CONFIG.far).rotateX(-Math.PI / 2),
    new MeshStandardMaterial({ color: SCENE_CONFIG.groundColor }),
  );
  Object.assign(ground, { visible: shadows, receiveShadow: true });
  const scene = new Scene().add(sun, sun.target, ground, new AmbientLight(0xffffff, SCENE_CONFIG.ambientIntensity));
  scene.background = new Color(SCENE_CONFIG.skyColor);

  function setCameraPose({ eye, target }: CameraPose): void {
    camera.position.fromArray(eye);
    camera.lookAt(sun.target.position.fromArray(target));
    camera.updateMatrixWorld();
    sun.position.fromArray(sunOffset).add(sun.target.position);
  }
  return { scene, camera, sun, setCameraPose };
}
