import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import type { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { PBRMaterial } from '@babylonjs/core/Materials/PBR/pbrMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateGround } from '@babylonjs/core/Meshes/Builders/groundBuilder.js';
import { Scene, ScenePerformancePriority } from '@babylonjs/core/scene.js';
import type { CameraPose } from '../scene/camera-paths.ts';
import { SCENE_CONFIG } from '../scene/config.ts';

const createColor = (hex: number) => Color3.FromInts(hex >> 16, (hex >> 8) & 255, hex & 255);

/** Creates the equivalent of three's `MeshStandardMaterial`. */
export const createMaterial = (scene: Scene, roughness: number) =>
  Object.assign(new PBRMaterial('', scene), { metallic: 0, roughness });

/** Creates the scene of `SCENE_CONFIG` in Babylon.js. */
export function createBabylonScene(engine: Engine, shadows: boolean) {
  const { shadowHalfWidth } = SCENE_CONFIG;
  const scene = new Scene(engine);
  scene.useRightHandedSystem = true;
  scene.performancePriority = ScenePerformancePriority.Intermediate;
  scene.autoClear = true;
  scene.clearColor = createColor(SCENE_CONFIG.skyColor).toColor4();
  const camera = new TargetCamera('', Vector3.Zero(), scene);
  Object.assign(camera, {
    fov: (SCENE_CONFIG.fieldOfView * Math.PI) / 180,
    minZ: SCENE_CONFIG.near,
    maxZ: SCENE_CONFIG.far,
  });

  const ambient = new HemisphericLight('', Vector3.Up(), scene);
  Object.assign(ambient, {
    intensity: SCENE_CONFIG.ambientIntensity / Math.PI,
    groundColor: Color3.White(),
    specular: Color3.Black(),
  });
  const sunOffset = Vector3.FromArray(SCENE_CONFIG.sunOffset);
  const sun = new DirectionalLight('', sunOffset.negate().normalize(), scene);
  Object.assign(sun, {
    intensity: SCENE_CONFIG.sunIntensity,
    shadowFrustumSize: 2 * shadowHalfWidth,
    shadowMinZ: 0.5,
    shadowMaxZ: SCENE_CONFIG.shadowFar,
  });
  const shadowGenerator = shadows ? new ShadowGenerator(SCENE_CONFIG.shadowMapSize, sun) : null;
  if (shadowGenerator) {
    shadowGenerator.usePercentageCloserFiltering = true;
    shadowGenerator.filteringQuality = ShadowGenerator.QUALITY_MEDIUM;
    shadowGenerator.bias = 0.0005;
  }

  const ground = CreateGround('', { width: SCENE_CONFIG.far, height: SCENE_CONFIG.far }, scene);
  ground.material = Object.assign(createMaterial(scene, 1), {
    albedoColor: createColor(SCENE_CONFIG.groundColor).toLinearSpace(true),
  });
  Object.assign(ground, { isVisible: shadows, receiveShadows: true });

  const targetPosition = new Vector3();
  function setCameraPose({ eye, target }: CameraPose): void {
    camera.position.fromArray(eye);
    camera.setTarget(targetPosition.fromArray(target));
    sun.position = targetPosition.add(sunOffset);
    scene.updateTransformMatrix();
  }
  return { scene, camera, shadowGenerator, setCameraPose };
}
