import { InstancedMesh2 } from '@three.ez/instanced-mesh';
import { MathUtils, Matrix4, Object3D } from 'three';
import { type DistanceLod, getCameraLods, getShadowLods } from '../baseline/lod-selection.ts';
import { createClip, createPlayingMixer, createSkeleton } from '../baseline/rig.ts';
import { createGeometry, createMaterials } from '../baseline/three-assets.ts';
import { createThreeScene } from '../scene/three-scene.ts';
import type { ImplementationLoader } from './implementation.ts';
import { createThreeWebGL } from './three-webgl.ts';

/**
 * One merged outfit with `addLOD` and `addShadowLOD`. One mixer poses the visible instances, at a rate that falls with
 * distance. It uses no BVH, which the library's authors recommend only for mostly static instances.
 */
export const loadInstancedMesh: ImplementationLoader = async (options, getAsset) => {
  const asset = await getAsset();
  const clip = createClip(asset.rig);
  const createLodGeometry = ({ lod }: DistanceLod) => createGeometry(asset, lod, lod.mergedRanges);

  return async ({ count, shadows, match }, { positions, headings, phases }) => {
    const backend = createThreeWebGL(options, shadows);
    const { scene, camera, setCameraPose } = createThreeScene(options.width / options.height, shadows);
    const materials = createMaterials(asset);
    const [firstLod, ...otherLods] = getCameraLods(asset, match, options.height);
    const mesh = new InstancedMesh2(createLodGeometry(firstLod), materials, {
      capacity: count,
      renderer: backend.renderer,
    });
    const skeleton = createSkeleton(asset.rig);
    // `setBonesAt` reads every bone's parent.
    new Object3D().add(skeleton.bones[0]);
    mesh.initSkeleton(skeleton);
    for (const entry of otherLods) mesh.addLOD(createLodGeometry(entry), materials, entry.distance);
    if (shadows)
      for (const entry of getShadowLods(asset, options.height))
        mesh.addShadowLOD(createLodGeometry(entry), entry.distance);
    mesh.addInstances(count);
    mesh.traverse((object) => Object.assign(object, { receiveShadow: true, frustumCulled: false }));
    scene.add(mesh);
    // Almost every row of both textures changes in each frame, so one full upload is faster than partial ones.
    for (const texture of [mesh.matricesTexture, mesh.boneTexture]) texture.partialUpdate = false;

    const mixer = createPlayingMixer(skeleton.bones[0], clip, 0);
    let elapsedSeconds = 0;
    // Stagger the times, so that distant instances are not all posed in the same frame.
    const lastPoseTimes = Float64Array.from(phases, (phase) => -phase / 5);
    function updatePose(index: number): void {
      mixer.setTime(elapsedSeconds + phases[index] * clip.duration);
      mesh.setBonesAt(index);
    }
    for (let i = 0; i < count; i++) updatePose(i);
    mesh.onFrustumEnter = (index) => {
      const period = 1 / MathUtils.clamp(70 - mesh.getPositionAt(index).distanceTo(camera.position), 5, 60);
      const poseAge = elapsedSeconds - lastPoseTimes[index] + 1e-6;
      if (poseAge < period) return true;
      lastPoseTimes[index] = elapsedSeconds - (poseAge % period);
      updatePose(index);
      return true;
    };

    const matrix = new Matrix4();
    return {
      ...backend,
      renderFrame(cameraPose, dt) {
        setCameraPose(cameraPose);
        elapsedSeconds += dt;
        for (let i = 0; i < count; i++) {
          matrix.makeRotationY(headings[i]).setPosition(positions[i * 3], positions[i * 3 + 1], positions[i * 3 + 2]);
          mesh.setMatrixAt(i, matrix);
        }
        backend.render(scene, camera);
      },
    };
  };
};
