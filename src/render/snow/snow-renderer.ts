import { type Camera, Group, type Material, type Object3D } from 'three';
import { HEIGHTFIELD_LEVEL } from '../../snow/deformation/clipmap.ts';
import type { DeformationRenderer } from '../../snow/deformation/deformation-renderer.ts';
import type { SnowBackend } from './backend.ts';
import { createDebugView, type DebugView } from './debug-view.ts';
import { createBrushRenderer } from './deformation/brush-renderer.ts';
import { createStomperCapture } from './deformation/stomper-capture.ts';
import type { SnowRenderInputs } from './inputs.ts';
import { createParticleRenderer } from './particles.ts';
import { createHalfFloatTarget } from './passes.ts';
import { ResourceTracker } from './resource-tracker.ts';
import { createSunTracker } from './sun.ts';
import { createSurface } from './surface/surface.ts';
import { createDepthMapTexture } from './textures/depth-map-texture.ts';
import { createDetailTexture } from './textures/detail-texture.ts';
import { createGroundHeightfield } from './textures/ground-heightfield.ts';
import { createUniforms, updateRegionUniforms, updateRipplePhase } from './uniforms.ts';

/** Owns the snow's meshes and GPU resources, apart from the backend. */
export interface SnowRenderer extends DeformationRenderer {
  readonly object: Object3D;
  /** The material that the surface's meshes follow. */
  readonly material: Material;
  /** Rebuilds everything that depends on the ground or the depth map. */
  updateTerrain(): void;
  /** Compiles every shader that the current settings use. */
  prewarm(camera: Camera): Promise<void>;
  dispose(): void;
}

export function createSnowRenderer(inputs: SnowRenderInputs, backend: SnowBackend): SnowRenderer {
  const resources = new ResourceTracker();
  try {
    return buildSnowRenderer(inputs, backend, resources);
  } catch (error) {
    resources.dispose();
    throw error;
  }
}

function buildSnowRenderer(inputs: SnowRenderInputs, backend: SnowBackend, resources: ResourceTracker): SnowRenderer {
  const { settings, terrain, clipmap, weather } = inputs;
  const { textureSize, format } = backend.clipmapLayout;
  const clipmapTarget = resources.track(createHalfFloatTarget(textureSize, format));
  const heightfield = resources.track(createGroundHeightfield(inputs, backend));
  const depthMap = resources.track(createDepthMapTexture(terrain, backend));
  const uniforms = createUniforms(inputs, {
    deformationMap: clipmapTarget.texture,
    groundHeightfield: heightfield.texture,
    depthMap: depthMap.texture,
    detailMap: resources.track(createDetailTexture()),
  });
  const context = { backend, uniforms, resources };

  const capture = createStomperCapture(context);
  const brushes = createBrushRenderer(context, inputs, clipmapTarget, capture);
  const surface = createSurface(context, inputs);
  const object = new Group().add(...surface.objects);
  // The snow is in world space, whatever the transform of the scene.
  Object.assign(object, { name: 'snow', matrixAutoUpdate: false, matrixWorldAutoUpdate: false });
  const updateParticles = createParticleRenderer(context, inputs, object);
  const updateSunDirection = createSunTracker(settings.scene, uniforms.sunDirection.value);
  let debugView: DebugView | undefined;

  function updateDebugView(): void {
    if (settings.debug && !debugView) {
      debugView = createDebugView(context, capture);
      object.add(debugView.mesh);
    }
    if (!debugView) return;
    debugView.mesh.visible = settings.debug;
    brushes.debugTarget = settings.debug ? debugView.brushTarget : null;
    if (settings.debug) debugView.clearBrushTarget();
  }

  return {
    object,
    material: surface.material,
    clearRect: brushes.clearRect,
    drawStamp: brushes.drawStamp,
    drawCells: brushes.drawCells,
    drawMeshes: brushes.drawMeshes,
    flush: brushes.flush,
    updateHeightfield: heightfield.update,

    updateTerrain() {
      depthMap.update();
      updateRegionUniforms(uniforms, clipmap, terrain);
      surface.rebuildFarField();
      heightfield.update(clipmap.levelRects[HEIGHTFIELD_LEVEL]);
    },

    updateClipmap() {
      updateRegionUniforms(uniforms, clipmap, terrain);
      surface.updateBounds();
      object.matrixWorld.makeTranslation(clipmap.origin);
      object.updateMatrixWorld(true);
    },

    endFrame() {
      depthMap.update();
      updateDebugView();
      brushes.updateRecoveryTime();
      brushes.flush();
      uniforms.clipmapCenter.value.x = clipmap.center.x - clipmap.origin.x;
      uniforms.clipmapCenter.value.y = clipmap.center.z - clipmap.origin.z;
      if (settings.drift > 0) updateRipplePhase(uniforms.rippleParams.value, weather.windOffset);
      updateSunDirection();
      updateParticles();
    },

    async prewarm(camera) {
      brushes.prewarm();
      // A particle mesh without instances is hidden, and would not be compiled. The next frame hides it again.
      for (const child of object.children) child.visible ||= child !== debugView?.mesh;
      await backend.prewarm(object, settings.scene, camera);
      backend.assertDeviceAvailable();
    },

    dispose() {
      object.removeFromParent();
      resources.dispose();
    },
  };
}
