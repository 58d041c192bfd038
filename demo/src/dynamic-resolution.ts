import type { Renderer } from './backend/backend.ts';

/** Upper limit of the drawing buffer, at any device pixel ratio. */
const MAX_PIXEL_COUNT = 2560 * 1440;
/** Slow frames never reduce the drawing buffer below this. */
const MIN_PIXEL_COUNT = 1280 * 720;
const SLOW_FRAME_SECONDS = 1 / 45;
/** After this many consecutive slow frames, the pixel count is multiplied by `REDUCTION_FACTOR`. */
const SLOW_FRAME_LIMIT = 15;
const REDUCTION_FACTOR = 0.75;

/** Sizes the drawing buffer to the window, and lowers its resolution while frames are slow. */
export function createDynamicResolution(renderer: Renderer, isSoftwareRenderer: boolean) {
  const initialPixelCount = isSoftwareRenderer ? MIN_PIXEL_COUNT : MAX_PIXEL_COUNT;
  let pixelCount = initialPixelCount;
  let slowFrameCount = 0;

  function resizeDrawingBuffer(maxPixelCount: number): void {
    const windowArea = innerWidth * innerHeight;
    pixelCount = Math.min(maxPixelCount, windowArea * Math.min(devicePixelRatio, 2) ** 2);
    slowFrameCount = 0;
    const pixelRatio = Math.sqrt(pixelCount / windowArea);
    const { width, height } = renderer.domElement;
    if (width === Math.floor(innerWidth * pixelRatio) && height === Math.floor(innerHeight * pixelRatio)) return;
    renderer.setDrawingBufferSize(innerWidth, innerHeight, pixelRatio);
  }

  const reset = () => resizeDrawingBuffer(initialPixelCount);
  addEventListener('resize', reset);
  reset();
  return {
    /** Restores the initial resolution. Call when the cost of a frame changes. */
    reset,
    /** Call before rendering, with the seconds since the previous frame. */
    update(dt: number): void {
      slowFrameCount = dt > SLOW_FRAME_SECONDS ? slowFrameCount + 1 : 0;
      if (slowFrameCount >= SLOW_FRAME_LIMIT && pixelCount > MIN_PIXEL_COUNT) {
        resizeDrawingBuffer(Math.max(pixelCount * REDUCTION_FACTOR, MIN_PIXEL_COUNT));
      }
    },
  };
}
