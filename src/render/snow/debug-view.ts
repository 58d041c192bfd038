import { BufferGeometry, type Mesh, Vector2, type WebGLRenderTarget } from 'three';
import type { SnowRenderContext } from './context.ts';
import type { StomperCapture } from './deformation/stomper-capture.ts';
import { addQuads, createInternalMesh, hideFromOverrideMaterial } from './meshes.ts';
import { createHalfFloatTarget, createPassMaterial, createPassScene, createQuadPass } from './passes.ts';
import { PASS_PROGRAMS } from './programs.ts';

export const DEBUG_PANEL_COUNT = 5;
/** The size of the brush target relative to the clipmap. */
const BRUSH_TARGET_SCALE = 1 / 4;

export interface DebugView {
  readonly mesh: Mesh;
  /** Receives one frame's brushes, in the clipmap's layout. */
  readonly brushTarget: WebGLRenderTarget;
  clearBrushTarget(): void;
}

export function createDebugView(
  context: SnowRenderContext,
  capture: Pick<StomperCapture, 'texture' | 'extent'>,
): DebugView {
  const { backend, resources } = context;
  const { textureSize, format } = backend.clipmapLayout;
  const brushTarget = resources.track(createHalfFloatTarget(textureSize * BRUSH_TARGET_SCALE, format));
  const clearPass = createPassScene(
    createQuadPass(context, PASS_PROGRAMS.fill, {
      uniforms: { extent: { value: new Vector2(1, 1) }, fillValue: { value: 0 } },
    }),
  );

  const material = createPassMaterial(context, PASS_PROGRAMS.debug, {
    uniforms: {
      brushMap: { value: brushTarget.texture },
      stomperHeightMap: { value: capture.texture },
      captureExtent: { value: capture.extent },
    },
    toScreen: true,
  });
  const mesh = createInternalMesh(resources.track(addQuads(new BufferGeometry(), DEBUG_PANEL_COUNT)), material);
  mesh.name = PASS_PROGRAMS.debug.name;
  // The last of the transparent objects is drawn over everything else.
  material.transparent = true;
  mesh.renderOrder = Number.MAX_SAFE_INTEGER;
  hideFromOverrideMaterial(mesh);

  return { mesh, brushTarget, clearBrushTarget: () => backend.renderPasses(clearPass, brushTarget) };
}
