import { BakedVertexAnimationManager } from '@babylonjs/core/BakedVertexAnimation/bakedVertexAnimationManager.js';
import { VertexAnimationBaker } from '@babylonjs/core/BakedVertexAnimation/vertexAnimationBaker.js';
import { Bone } from '@babylonjs/core/Bones/bone.js';
import { Skeleton } from '@babylonjs/core/Bones/skeleton.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { Material } from '@babylonjs/core/Materials/material.js';
import { MultiMaterial } from '@babylonjs/core/Materials/multiMaterial.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { ToHalfFloat } from '@babylonjs/core/Misc/textureTools.js';
import type { Scene } from '@babylonjs/core/scene.js';
import { type BaselineAsset, ROUGHNESS } from '../baseline/asset.ts';
import { getCameraLods, getShadowLods } from '../baseline/lod-selection.ts';
import { createWebGLMonitor } from '../measure/webgl.ts';
import { createLodBuckets, type SharedResources } from './babylon-buckets.ts';
import { createBabylonScene, createMaterial } from './babylon-scene.ts';
import type { ImplementationLoader } from './implementation.ts';

function createSharedResources({ atlas, materials, rig, bakedFrames }: BaselineAsset, scene: Scene): SharedResources {
  const albedoTexture = RawTexture.CreateRGBATexture(atlas.rgba, atlas.size, atlas.size, scene);
  albedoTexture.hasAlpha = true;
  albedoTexture.anisotropicFilteringLevel = 1;
  const material = new MultiMaterial('', scene);
  material.subMaterials = materials.map(({ doubleSided, alphaTested }) =>
    Object.assign(createMaterial(scene, ROUGHNESS), {
      albedoTexture,
      backFaceCulling: !doubleSided,
      twoSidedLighting: doubleSided,
      transparencyMode: alphaTested ? Material.MATERIAL_ALPHATEST : Material.MATERIAL_OPAQUE,
      alphaCutOff: 0.5,
    }),
  );

  // VertexAnimationBaker's layout, in half floats: one row per frame, padded by one matrix.
  const skeleton = new Skeleton('', '', scene);
  for (const index of rig.bones.keys()) new Bone(`bone${index}`, skeleton);
  const rowLength = (rig.bones.length + 1) * 16;
  const baked = new Uint16Array(rowLength * bakedFrames.length);
  for (const [frame, matrices] of bakedFrames.entries())
    baked.set(Uint16Array.from(matrices, ToHalfFloat), frame * rowLength);
  const bakedVertexAnimationManager = new BakedVertexAnimationManager(scene);
  bakedVertexAnimationManager.texture = new VertexAnimationBaker(scene, skeleton).textureFromBakedVertexData(baked);
  return { material, skeleton, bakedVertexAnimationManager };
}

/** One merged outfit as thin instances, animated by a `BakedVertexAnimationManager`, with frozen materials. */
export const loadBabylon: ImplementationLoader = async (options, getAsset) => {
  const asset = await getAsset();

  return async ({ shadows, match }, agents) => {
    const gpu = createWebGLMonitor(options);
    const engine = new Engine(gpu.gl, true, { doNotHandleContextLost: true }, false);
    const { scene, camera, shadowGenerator, setCameraPose } = createBabylonScene(engine, shadows);
    const shared = createSharedResources(asset, scene);
    const cameraBuckets = createLodBuckets(asset, getCameraLods(asset, match, options.height), shared, agents);
    const shadowBuckets = shadows
      ? createLodBuckets(asset, getShadowLods(asset, options.height), shared, agents)
      : null;
    for (const mesh of shadowBuckets?.meshes ?? [])
      shadowGenerator?.addShadowCaster(Object.assign(mesh, { layerMask: 0 }));
    await scene.whenReadyAsync(true);
    scene.freezeMaterials();

    return {
      gpu,
      renderFrame(pose, dt) {
        setCameraPose(pose);
        shared.bakedVertexAnimationManager.time += dt;
        cameraBuckets.updateInstances(scene.getTransformMatrix(), camera.position);
        if (shadowGenerator) shadowBuckets?.updateInstances(shadowGenerator.getTransformMatrix(), camera.position);
        engine._drawCalls.fetchNewFrame();
        engine.beginFrame();
        scene.render();
        engine.endFrame();
      },
      getDrawStats: () => ({ drawCallCount: engine._drawCalls.current, triangleCount: scene.getActiveIndices() / 3 }),
      dispose() {
        engine.dispose();
        gpu.dispose();
      },
    };
  };
};
