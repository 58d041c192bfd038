/*
 * Reads an image's stored values through WebGL, with color space conversion disabled. A 2D canvas would apply the
 * file's gamma and ICC profile, and may add noise against fingerprinting. The context is private, because the read must
 * be synchronous and WebGPURenderer reads back only asynchronously.
 */

/** Images are read in tiles of this size, the least MAX_TEXTURE_SIZE that WebGL 2 guarantees. */
const TILE_RESOLUTION = 2048;

/** Browsers lose the oldest context when there are too many, so this one is reused until it is garbage collected. */
let cachedContext: WeakRef<WebGL2RenderingContext> | undefined;

function getContext(): WebGL2RenderingContext {
  const cached = cachedContext?.deref();
  if (cached && !cached.isContextLost()) return cached;
  const canvas = globalThis.document?.createElement('canvas') ?? new OffscreenCanvas(1, 1);
  canvas.width = canvas.height = 1;
  const gl = canvas.getContext('webgl2', { antialias: false, depth: false });
  if (!gl) throw new Error('Parka: heightMap is an image, which requires WebGL 2 to read. Pass a DataTexture instead.');
  cachedContext = new WeakRef(gl);
  return gl;
}

/** Returns the intrinsic size in pixels, which is 0 until loaded. An element's `width` is only its layout size. */
export function getImageSize(image: object | null): { width: number; height: number } {
  const sizes = (image ?? {}) as Record<string, number | undefined>;
  return {
    width: sizes.naturalWidth ?? sizes.videoWidth ?? sizes.width ?? 0,
    height: sizes.naturalHeight ?? sizes.videoHeight ?? sizes.height ?? 0,
  };
}

/** Returns one byte for each pixel of `image`, top row first. */
export function readRedChannel(image: TexImageSource): Uint8Array {
  const { width, height } = getImageSize(image);
  const values = new Uint8Array(width * height);
  const gl = getContext();
  const texture = gl.createTexture();
  const framebuffer = gl.createFramebuffer();
  try {
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.pixelStorei(gl.UNPACK_COLORSPACE_CONVERSION_WEBGL, gl.NONE);
    for (let top = 0; top < height; top += TILE_RESOLUTION) {
      for (let left = 0; left < width; left += TILE_RESOLUTION) {
        const columnCount = Math.min(width - left, TILE_RESOLUTION);
        const rowCount = Math.min(height - top, TILE_RESOLUTION);
        const pixels = new Uint8Array(columnCount * rowCount * 4);
        gl.pixelStorei(gl.UNPACK_SKIP_PIXELS, left);
        gl.pixelStorei(gl.UNPACK_SKIP_ROWS, top);
        gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, columnCount, rowCount, 0, gl.RGBA, gl.UNSIGNED_BYTE, image);
        gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.TEXTURE_2D, texture, 0);
        gl.readPixels(0, 0, columnCount, rowCount, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
        for (let row = 0; row < rowCount; row++) {
          const offset = (top + row) * width + left;
          for (let i = 0; i < columnCount; i++) values[offset + i] = pixels[(row * columnCount + i) * 4];
        }
      }
    }
    const error = gl.getError();
    if (error !== gl.NO_ERROR) throw new Error(`Parka: heightMap could not be read: WebGL error ${error}.`);
    return values;
  } finally {
    gl.deleteFramebuffer(framebuffer);
    gl.deleteTexture(texture);
  }
}
