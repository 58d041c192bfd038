import type { Box2, Texture, Vector2, WebGLRenderer } from 'three';

/** Copies `sourceRegion` of `source`, or all of it if that is null, to `targetOffset` in `target`. */
export function copyTexture(
  renderer: WebGLRenderer,
  source: Texture,
  target: Texture,
  sourceRegion: Box2 | null,
  targetOffset: Vector2,
): void {
  // If `target` is already bound to unit 0, older versions of three write to whichever unit is active.
  renderer.state.activeTexture(WebGL2RenderingContext.TEXTURE0);
  renderer.copyTextureToTexture(source, target, sourceRegion, targetOffset);
}
