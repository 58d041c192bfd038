import { MathUtils, PerspectiveCamera, Spherical, Vector3 } from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { SKY_RADIUS } from '../world/sky.ts';
import type { Terrain } from '../world/terrain.ts';

/** The camera's spherical coordinates relative to its target. */
export interface CameraPose {
  /** In meters. */
  distance: number;
  /** Radians from +Y. */
  polar: number;
  /** Radians about +Y, from +Z. */
  azimuth: number;
  /** Height of the target above the followed position, in meters. */
  targetHeight: number;
}

export const CAMERA_PRESETS = {
  near: { distance: 6.6, polar: 1.465, azimuth: -0.38, targetHeight: 1.55 },
  wide: { distance: 13, polar: 1.45, azimuth: -0.25, targetHeight: 3.2 },
  far: { distance: 60, polar: 1.42, azimuth: 0.1, targetHeight: 14 },
} satisfies Record<string, CameraPose>;

export type FollowCamera = ReturnType<typeof createFollowCamera>;

/** An orbit camera that follows a moving position, with animated transitions between poses. */
export function createFollowCamera(canvas: HTMLCanvasElement, terrain: Terrain) {
  const camera = new PerspectiveCamera(45, 1, 0.3, SKY_RADIUS * 1.3);
  const controls = new OrbitControls(camera, canvas);
  Object.assign(controls, {
    enablePan: false,
    enableDamping: true,
    minDistance: 1.5,
    maxDistance: 240,
    maxPolarAngle: 1.62,
  });
  const { target } = controls;
  const [offset, spherical] = [new Vector3(), new Spherical()];
  let transition: { from: CameraPose; to: CameraPose; duration: number; elapsed: number } | null = null;
  let targetHeight = 1;
  controls.addEventListener('start', () => {
    transition = null;
  });

  function getPose(): CameraPose {
    spherical.setFromVector3(offset.subVectors(camera.position, target));
    return { distance: spherical.radius, polar: spherical.phi, azimuth: spherical.theta, targetHeight };
  }

  function updateTransition(dt: number): void {
    if (!transition) return;
    const { from, to, duration } = transition;
    transition.elapsed += dt;
    const t = duration ? MathUtils.smoothstep(transition.elapsed, 0, duration) : 1;
    const azimuthDelta = MathUtils.euclideanModulo(to.azimuth - from.azimuth + Math.PI, 2 * Math.PI) - Math.PI;
    const distance = MathUtils.lerp(from.distance, to.distance, t);
    const polar = MathUtils.lerp(from.polar, to.polar, t);
    targetHeight = MathUtils.lerp(from.targetHeight, to.targetHeight, t);
    camera.position.setFromSphericalCoords(distance, polar, from.azimuth + azimuthDelta * t).add(target);
    if (t === 1) transition = null;
  }

  return {
    camera,
    target,
    getPose,
    /** Moves to the pose `to` over `duration` seconds. Orbiting or zooming cancels the transition. */
    startTransition(to: CameraPose, duration: number): void {
      transition = { from: getPose(), to, duration, elapsed: 0 };
    },
    /** Moves toward `followedPosition` with exponential damping. A `dt` of `Infinity` skips the damping. */
    update(followedPosition: Vector3, dt: number): void {
      updateTransition(dt);
      // Lower the target at short distances, to keep the character in view.
      const height = Math.min(targetHeight, 0.5 + camera.position.distanceTo(target) * 0.23);
      offset
        .copy(followedPosition)
        .setY(followedPosition.y + height)
        .sub(target)
        .multiplyScalar(1 - Math.exp(-6 * dt));
      target.add(offset);
      camera.position.add(offset);
      camera.position.y = Math.max(camera.position.y, terrain.getHeight(camera.position.x, camera.position.z) + 0.6);
      controls.update();
      camera.aspect = canvas.width / canvas.height;
      camera.fov = camera.aspect < 1 ? 66 : 50;
      camera.updateProjectionMatrix();
      camera.updateMatrixWorld();
    },
    dispose: () => controls.dispose(),
  };
}
