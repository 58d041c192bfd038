import type { Camera } from 'three';

/** What the crowd's systems need from a renderer. */
export interface CrowdHost {
  /** Returns the camera that is rendered for `camera`, which differs during an XR session. */
  getRenderCamera(camera: Camera): Camera;
  /** Returns the height of the current viewport, in pixels. */
  getViewportHeight(): number;
  /** Does the GPU work that cannot run during a render. */
  prepare(): void;
}
