import { type Camera, DirectionalLight, Group, HemisphereLight, MathUtils, Quaternion, Vector3 } from 'three';
import type { Environment } from './environments.ts';

/** Creates the sun and sky lights, with one shadow map that follows the camera's target. */
export function createLighting(environment: Environment, detail: number) {
  const { sunDirection, skylight } = environment;
  const mapWidth = 3072 * detail;
  const sunLight = new DirectionalLight(environment.sunlight.color, environment.sunlight.intensity);
  sunLight.castShadow = true;
  // From a low sun, the ground projects to a wide, short rectangle.
  sunLight.shadow.mapSize.set(mapWidth, mapWidth / 2);
  const object = new Group().add(
    sunLight,
    sunLight.target,
    new HemisphereLight(skylight.skyColor, skylight.groundColor, skylight.intensity),
  );

  const shadowCamera = sunLight.shadow.camera;
  shadowCamera.position.copy(sunDirection);
  shadowCamera.lookAt(0, 0, 0);
  const lightToWorld = shadowCamera.quaternion.clone();
  const worldToLight = new Quaternion().copy(lightToWorld).invert();
  const center = new Vector3();

  function fitShadowCamera(camera: Camera, target: Vector3): void {
    // Quantize the size, and snap the center to whole texels, to prevent shadow shimmering.
    const targetHalfWidth = MathUtils.clamp(38 + camera.position.distanceTo(target) * 1.5, 48, 192) * Math.sqrt(detail);
    const halfWidth = 2 ** (Math.round(Math.log2(targetHalfWidth) * 2) / 2);
    const texelSize = (2 * halfWidth) / mapWidth;
    camera
      .getWorldDirection(center)
      .setY(0)
      .multiplyScalar(halfWidth * 0.7)
      .add(target);
    center
      .applyQuaternion(worldToLight)
      .divideScalar(texelSize)
      .round()
      .multiplyScalar(texelSize)
      .applyQuaternion(lightToWorld);
    sunLight.target.position.copy(center);
    sunLight.position.copy(center).addScaledVector(sunDirection, halfWidth * 1.6);
    sunLight.shadow.normalBias = texelSize * 1.2;
    sunLight.shadow.bias = -texelSize / (halfWidth * 3);
    shadowCamera.left = -halfWidth;
    shadowCamera.right = halfWidth;
    shadowCamera.top = halfWidth / 2;
    shadowCamera.bottom = -halfWidth / 2;
    shadowCamera.far = halfWidth * 3;
    shadowCamera.updateProjectionMatrix();
    object.updateMatrixWorld();
  }

  return { object, sunLight, fitShadowCamera };
}
