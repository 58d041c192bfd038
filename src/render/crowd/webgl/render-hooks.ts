import { Object3D, type WebGLRenderer } from 'three';
import { setSortGroup } from '../../compat/scene-traversal.ts';
import type { CrowdRenderSource } from '../backend.ts';
import { installTraversalHooks } from '../traversal-hooks.ts';
import { CallbackMesh } from './callback-mesh.ts';
import { createPassTimers } from './pass-timers.ts';

/**
 * Gives each pass of a `WebGLRenderer` the meshes of its own view. A shadow pass draws as it traverses, so it first
 * reaches a callback mesh, which receives the shadow camera and inserts that camera's meshes after itself.
 */
export function installRenderHooks(renderer: WebGLRenderer, source: CrowdRenderSource): () => void {
  const { layers } = source;
  const [cameraMeshes, shadowMeshes] = [new Object3D(), new Object3D()];
  const timers = createPassTimers(renderer);
  const timerCallbacks: CallbackMesh[] = [];

  const { cameraBranch, shadowBranch, getNextShadowMeshes } = installTraversalHooks(source, (camera) => {
    cameraMeshes.children = source.getCameraMeshes(camera);
    const isTimed = source.isTimed(camera);
    for (let i = 0; i < timerCallbacks.length; i++) timerCallbacks[i].visible = isTimed;
    // A distinct group order keeps the application's meshes from being sorted in among the timed ones.
    setSortGroup(cameraBranch, isTimed);
    if (isTimed) source.stats.gpu = timers.beginRender();
  });
  cameraBranch.renderOrder = Number.MIN_VALUE;

  function createTimerCallback(onDraw: () => void, renderOrder: number): CallbackMesh {
    const mesh = Object.assign(new CallbackMesh(layers, onDraw), { renderOrder, visible: false });
    timerCallbacks.push(mesh);
    return mesh;
  }
  const wrapInTimer = (meshes: Object3D) => [
    createTimerCallback(timers.beginPass, -Number.MAX_VALUE),
    meshes,
    createTimerCallback(timers.endPass, Number.MAX_VALUE),
  ];
  const shadowCallback = new CallbackMesh(layers, (shadowCamera) => {
    shadowMeshes.children = getNextShadowMeshes(shadowCamera);
  });
  cameraBranch.add(...wrapInTimer(cameraMeshes));
  shadowBranch.add(shadowCallback, ...wrapInTimer(shadowMeshes));

  const restoreAtlas = () => source.restoreAtlas();
  renderer.domElement.addEventListener('webglcontextrestored', restoreAtlas);

  return () => {
    renderer.domElement.removeEventListener('webglcontextrestored', restoreAtlas);
    for (const mesh of [shadowCallback, ...timerCallbacks]) mesh.disposeResources();
    timers.dispose();
  };
}
