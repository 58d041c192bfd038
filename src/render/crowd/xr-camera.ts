import type { ArrayCamera, Camera, PerspectiveCamera } from 'three';

/** The members that the XR managers of both renderers have. */
interface XrManager {
  enabled: boolean;
  isPresenting: boolean;
  cameraAutoUpdate: boolean;
  getCamera(): ArrayCamera;
  updateCamera(camera: PerspectiveCamera): void;
}

/** Returns the camera that a render with `camera` will use: in a WebXR session, the array of eyes. */
export function resolveXrCamera(xr: XrManager, camera: Camera): Camera {
  if (!xr.enabled || !xr.isPresenting) return camera;
  const xrCamera = xr.getCamera();
  // The renderer does this too, but only after the crowd's update. With the previous frame's head pose, the crowd would
  // be culled and batched a second time in each render.
  if (xr.cameraAutoUpdate && xrCamera.cameras.length > 0) xr.updateCamera(camera as PerspectiveCamera);
  return xrCamera;
}
