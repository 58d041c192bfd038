import { type ArrayCamera, type Camera, Frustum, Matrix4, type Vector3 } from 'three';

/** Offsets within one frustum of `ViewFrusta.frusta`. */
export const FrustumLayout = {
  /** Six inward-facing planes (x, y, z, constant), the side planes first. */
  planes: 0,
  /** The last of those. Its normal is the view direction. */
  nearPlane: 20,
  /** The plane that gives a point's clip-space w: its depth, or 1 for an orthographic camera. */
  depthPlane: 24,
  /** Pixels per world unit of height at w = 1. */
  focalLength: 28,
  stride: 29,
} as const;

export interface ViewFrusta {
  /** One frustum, or one for each camera of an `ArrayCamera`. */
  frusta: Float64Array;
  /** The camera's position. Instance positions are relative to it, for precision far from the world's origin. */
  origin: Vector3;
  /** The viewport's height in pixels. */
  height: number;
}

/** False if the frustum at `offset` is orthographic. */
export function isPerspective(frusta: Float64Array, offset: number): boolean {
  const plane = offset + FrustumLayout.depthPlane;
  return frusta[plane] !== 0 || frusta[plane + 1] !== 0 || frusta[plane + 2] !== 0;
}

const frustum = new Frustum();
const viewProjection = new Matrix4();
const packed = new Float64Array(FrustumLayout.stride);

/** Sets the view from `camera` and a viewport of `height` pixels. Returns true if its frusta changed. */
export function updateViewFromCamera(view: ViewFrusta, camera: Camera, height: number): boolean {
  const { cameras } = camera as ArrayCamera;
  const frustumCount = cameras?.length || 1;
  let changed = view.frusta.length !== frustumCount * FrustumLayout.stride;
  if (changed) view.frusta = new Float64Array(frustumCount * FrustumLayout.stride);

  for (let i = 0; i < frustumCount; i++) {
    if (cameras?.length) packFrustum(packed, cameras[i], cameras[i].viewport?.w ?? height);
    else packFrustum(packed, camera, height);
    for (let j = 0; j < FrustumLayout.stride; j++) {
      changed ||= view.frusta[i * FrustumLayout.stride + j] !== packed[j];
      view.frusta[i * FrustumLayout.stride + j] = packed[j];
    }
  }
  view.height = height;
  view.origin.setFromMatrixPosition((cameras?.[0] ?? camera).matrixWorld);
  return changed;
}

function packFrustum(target: Float64Array, camera: Camera, height: number): void {
  viewProjection.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  frustum.setFromProjectionMatrix(viewProjection, camera.coordinateSystem, camera.reversedDepth);
  for (let i = 0; i < 6; i++) {
    const { normal, constant } = frustum.planes[i];
    // An infinite far plane normalizes to NaN. A zero plane rejects nothing.
    const isValid = !Number.isNaN(normal.x);
    target[i * 4] = isValid ? normal.x : 0;
    target[i * 4 + 1] = isValid ? normal.y : 0;
    target[i * 4 + 2] = isValid ? normal.z : 0;
    target[i * 4 + 3] = isValid ? constant : 0;
  }
  for (let i = 0; i < 4; i++) target[FrustumLayout.depthPlane + i] = viewProjection.elements[i * 4 + 3];
  target[FrustumLayout.focalLength] = (Math.abs(camera.projectionMatrix.elements[5]) * height) / 2;
}
