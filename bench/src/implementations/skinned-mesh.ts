import { Frustum, Group, Matrix4, SkinnedMesh, Sphere } from 'three';
import { createLodSelector, getCameraLods } from '../baseline/lod-selection.ts';
import { createClip, createPlayingMixer, createSkeleton } from '../baseline/rig.ts';
import { createGeometry, createMaterials } from '../baseline/three-assets.ts';
import { createThreeScene } from '../scene/three-scene.ts';
import type { ImplementationLoader } from './implementation.ts';
import { createThreeWebGL } from './three-webgl.ts';

/**
 * One `SkinnedMesh`, skeleton and mixer per character, with one draw call per garment or per material. Culled
 * characters skip their mixer and matrix updates. LODs are switched by replacing the geometry, which is faster than
 * `THREE.LOD`.
 */
export const createSkinnedMeshLoader =
  (rangeKey: 'garmentRanges' | 'mergedRanges'): ImplementationLoader =>
  async (options, getAsset) => {
    const asset = await getAsset();
    const clip = createClip(asset.rig);
    const { boneInverses } = createSkeleton(asset.rig);

    return async ({ shadows, match }, { positions, headings, phases }) => {
      const backend = createThreeWebGL(options, shadows);
      const { scene, camera, sun, setCameraPose } = createThreeScene(options.width / options.height, shadows);
      const lods = getCameraLods(asset, match, options.height);
      const selectLod = createLodSelector(lods);
      const geometries = lods.map(({ lod }) => createGeometry(asset, lod, lod[rangeKey]));
      const materials = createMaterials(asset);
      const crowd = Object.assign(new Group(), { updateMatrixWorld() {} });
      scene.add(crowd);

      const characters = Array.from(phases, (phase) => {
        const skeleton = createSkeleton(asset.rig, boneInverses);
        const mesh = new SkinnedMesh(geometries[0], materials).add(skeleton.bones[0]);
        mesh.bind(skeleton, new Matrix4());
        Object.assign(mesh, { boundingSphere: geometries[0].boundingSphere, castShadow: true, receiveShadow: true });
        crowd.add(mesh);
        return { mesh, mixer: createPlayingMixer(mesh, clip, phase) };
      });

      const [frustum, matrix, sphere] = [new Frustum(), new Matrix4(), new Sphere(undefined, asset.radius)];
      return {
        ...backend,
        renderFrame(pose, dt) {
          setCameraPose(pose);
          frustum.setFromProjectionMatrix(matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse));
          const [center, eye] = [sphere.center, camera.position];
          for (let i = 0; i < characters.length; i++) {
            const { mesh, mixer } = characters[i];
            center.fromArray(positions, i * 3).y += asset.centerHeight;
            mesh.visible =
              frustum.intersectsSphere(sphere) || (shadows && sun.shadow.getFrustum().intersectsSphere(sphere));
            if (!mesh.visible) continue;
            mesh.geometry = geometries[selectLod(center.x - eye.x, center.y - eye.y, center.z - eye.z)];
            mesh.position.fromArray(positions, i * 3);
            mesh.rotation.y = headings[i];
            mixer.update(dt);
            mesh.updateMatrixWorld();
          }
          backend.render(scene, camera);
        },
      };
    };
  };
