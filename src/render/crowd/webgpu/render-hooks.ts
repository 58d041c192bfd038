import { InstancedBufferGeometry, Mesh, Sphere } from 'three';
import { lights, vec3, vec4 } from 'three/tsl';
import { GPUTimer, NodeMaterial, type WebGPURenderer } from 'three/webgpu';
import type { CrowdStats } from '../../../crowd/stats.ts';
import { getClippingContext } from '../../compat/webgpu-internals.ts';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';
import type { CrowdRenderSource } from '../backend.ts';
import { installTraversalHooks } from '../traversal-hooks.ts';

/**
 * Gives each pass of a `WebGPURenderer` the meshes of its own view. A shadow pass reveals its camera only once its
 * render list is complete, so the list gets an empty mesh, whose `onBeforeRender` draws that camera's meshes.
 */
export function installRenderHooks(renderer: WebGPURenderer, source: CrowdRenderSource): () => void {
  const startTimer = createFrameTimer(renderer, source.stats);
  const { cameraBranch, shadowBranch, getNextShadowMeshes } = installTraversalHooks(source, (camera) => {
    cameraBranch.children = source.getCameraMeshes(camera);
    if (source.isTimed(camera)) startTimer();
  });

  const noLights = lights([]);
  const callbackMesh = new Mesh(
    Object.assign(new InstancedBufferGeometry(), { instanceCount: 0, boundingSphere: new Sphere() }),
    Object.assign(new NodeMaterial(), {
      allowOverride: false,
      setupPositionView: () => vec3(0),
      fragmentNode: vec4(0),
    }),
  );
  Object.assign(callbackMesh, { castShadow: true, frustumCulled: false, layers: source.layers });
  callbackMesh.onBeforeRender = (_renderer, scene, shadowCamera) => {
    const meshes = getNextShadowMeshes(shadowCamera) as TslNode[];
    const clippingContext = getClippingContext(renderer, source);
    for (let i = 0; i < meshes.length; i++) {
      const { geometry, material } = meshes[i];
      if (!material.visible) continue;
      renderer.renderObject(meshes[i], scene, shadowCamera, geometry, material, null, noLights, clippingContext);
    }
  };
  shadowBranch.add(callbackMesh);

  return () => {
    for (const resource of [callbackMesh.material, callbackMesh.geometry, noLights]) resource.dispose();
  };
}

/** WebGPU times only whole passes. The returned function times all from its call to the end of the current task. */
function createFrameTimer(renderer: WebGPURenderer, stats: CrowdStats): () => void {
  const timer = new GPUTimer(renderer);
  let isRunning = false;
  async function stopTimer(): Promise<void> {
    isRunning = false;
    stats.gpu = (await timer.end())?.delta ?? null;
  }
  return () => {
    if (isRunning) return;
    isRunning = true;
    timer.begin();
    queueMicrotask(stopTimer);
  };
}
