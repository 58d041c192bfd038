// Private members of WebGPURenderer and its two backends. Checked against three r188.
import type { BufferAttribute, DataTexture, InterleavedBuffer, Object3D, Texture } from 'three';
import type { ClippingGroup, WebGPURenderer } from 'three/webgpu';

/** The members of `GPUDevice` that Parka uses. */
export interface GpuDevice {
  readonly features: ReadonlySet<string>;
  readonly limits: Readonly<Record<string, number>>;
  readonly lost: Promise<{ reason: string; message: string }>;
  readonly queue: { writeTexture(destination: object, data: ArrayBufferView, layout: object, size: number[]): void };
}

type ClippingContext = NonNullable<Parameters<WebGPURenderer['renderObject']>[7]>;

interface RendererInternals {
  _currentRenderContext: { clippingContext: ClippingContext };
  _attributes: { delete(buffer: object): void } | null;
  backend: {
    device?: GpuDevice | null;
    gl?: WebGL2RenderingContext | null;
    state: { bindTexture(target: number, texture: WebGLTexture): void };
    textureUtils: { setTextureParameters(target: number, texture: Texture): void };
    get(texture: Texture): {
      /** On WebGPU. */
      texture?: { destroy(): void };
      /** On the WebGL fallback, as are the next two. */
      textureGPU: WebGLTexture;
      glFormat: number;
      glType: number;
    };
  };
}

const getInternals = (renderer: object) => renderer as RendererInternals;

/** Null for a `WebGLRenderer`, for the WebGL fallback, and before initialization. */
export const getGpuDevice = (renderer: object): GpuDevice | null => getInternals(renderer).backend?.device ?? null;

/** Uploads rows of an RGBA texture with 32-bit channels. three itself can only upload a whole texture. */
export function uploadRows(renderer: WebGPURenderer, texture: DataTexture, firstRow: number, rowCount: number): void {
  const { backend } = getInternals(renderer);
  const { device, gl } = backend;
  const { width } = texture.image;
  const data = texture.image.data as Uint32Array | Float32Array;
  const rowLength = width * 4;
  renderer.initTexture(texture);
  const resource = backend.get(texture);
  if (device) {
    const bytesPerRow = rowLength * data.BYTES_PER_ELEMENT;
    const destination = { texture: resource.texture, origin: [0, firstRow] };
    device.queue.writeTexture(destination, data, { offset: firstRow * bytesPerRow, bytesPerRow }, [width, rowCount]);
  } else if (gl) {
    backend.state.bindTexture(gl.TEXTURE_2D, resource.textureGPU);
    backend.textureUtils.setTextureParameters(gl.TEXTURE_2D, texture);
    const { glFormat, glType } = resource;
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, firstRow, width, rowCount, glFormat, glType, data, firstRow * rowLength);
  }
}

/**
 * Defers the destruction of a disposed texture to the end of the current task. A texture may be reallocated during a
 * shadow pass, when the camera's pass has recorded draws that read it but has not submitted them. Call this before the
 * texture's first use, so that the listener precedes the renderer's.
 */
export function deferTextureDestruction(renderer: WebGPURenderer, texture: Texture): void {
  texture.addEventListener('dispose', () => {
    const resource = getInternals(renderer).backend.get(texture);
    const gpuTexture = resource.texture;
    resource.texture = undefined;
    queueMicrotask(() => gpuTexture?.destroy());
  });
}

/** Frees one GPU buffer of a geometry. Disposing the geometry would also free the buffers that it shares. */
export function freeBuffer(renderer: WebGPURenderer, buffer: BufferAttribute | InterleavedBuffer): void {
  getInternals(renderer)._attributes?.delete(buffer);
}

/** The clipping context of `object` in the current render, given the `ClippingGroup`s among its ancestors. */
export function getClippingContext(renderer: WebGPURenderer, { parent }: Object3D): ClippingContext {
  if (!parent) return getInternals(renderer)._currentRenderContext.clippingContext;
  const parentContext = getClippingContext(renderer, parent);
  const group = parent as ClippingGroup;
  return group.isClippingGroup && group.enabled ? parentContext.getGroupContext(group) : parentContext;
}

/** For each observed device, the reason for its loss, or null while it works. */
const lossReasons = new WeakMap<GpuDevice, string | null>();

/** Throws if the renderer's GPU device is lost. `WebGPURenderer` never recovers from that, and would draw nothing. */
export function assertDeviceNotLost(renderer: WebGPURenderer): void {
  const { device, gl } = getInternals(renderer).backend;
  if (device && !lossReasons.has(device)) observeDeviceLoss(device);
  const reason = device ? lossReasons.get(device) : gl?.isContextLost() && 'its WebGL context was lost';
  if (!reason) return;
  throw new Error(
    `Parka: the renderer has lost its GPU device (${reason}). Create a new renderer, crowd and snow. The wardrobe can be reused.`,
  );
}

function observeDeviceLoss(device: GpuDevice): void {
  lossReasons.set(device, null);
  device.lost.then(({ reason, message }) => lossReasons.set(device, message || reason));
}
