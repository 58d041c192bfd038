import * as THREE from 'three';
import * as SkeletonUtils from 'three/addons/utils/SkeletonUtils.js';
import * as parka from 'three-parka';
import { BACKGROUND } from './pixels.js';
import { advanceFrame, createRenderer, importEntryPoint } from './renderer.js';

/** A renderer, a lit scene and a camera for one test, freed when the test ends. */
export async function createTestScene({ size = 128, ...rendererOptions } = {}) {
  const renderer = await createRenderer({ antialias: true, ...rendererOptions });
  renderer.setSize(size, size);
  const { createCrowd } = await importEntryPoint(parka);

  const scene = new THREE.Scene();
  scene.background = new THREE.Color(BACKGROUND);
  const sun = new THREE.DirectionalLight(0xffffff, 2);
  sun.position.set(1, 1, 1);
  scene.add(sun, new THREE.AmbientLight(0xffffff, 1));
  const camera = new THREE.PerspectiveCamera(40, 1, 0.1, 2000);

  const testScene = {
    renderer,
    scene,
    sun,
    camera,

    createCrowd: (wardrobe, options) => createCrowd({ renderer, scene, wardrobe, ...options }),

    /** Positions the camera so that a character 1.8 units tall at `position` is `pixels` tall. */
    frameCharacter(pixels, { azimuth = 0.3, polar = 1.35, position = [0, 0, 0] } = {}) {
      const distance = (1.8 * size) / (2 * pixels * Math.tan(THREE.MathUtils.degToRad(camera.fov / 2)));
      const center = new THREE.Vector3(position[0], position[1] + 0.9, position[2]);
      camera.position.setFromSphericalCoords(distance, polar, azimuth).add(center);
      camera.lookAt(center);
    },

    /** Draws a frame, by default the scene through `camera`, and returns its image. */
    async capture(draw = () => renderer.render(scene, camera)) {
      advanceFrame(renderer);
      draw();
      const { width, height } = renderer.domElement;
      const context = new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true });
      context.drawImage(renderer.domElement, 0, 0);
      return context.getImageData(0, 0, width, height);
    },

    /** Updates a crowd by `dt`, then captures. */
    async updateAndCapture(crowd, dt = 0, draw = undefined) {
      crowd.update(dt, camera);
      return testScene.capture(draw);
    },

    /** Captures `object` with `crowd` hidden. */
    async captureReference(crowd, object, draw = undefined) {
      crowd.object.visible = false;
      crowd.object.parent.add(object);
      const image = await testScene.capture(draw);
      object.removeFromParent();
      crowd.object.visible = true;
      return image;
    },
  };
  testScene.frameCharacter(size * 0.8);
  return testScene;
}

/** Returns the three.js reference: a clone with only `outfit` visible, `time` into `clip`. */
export function createReferenceCharacter(source, { outfit, clip, time = 0 } = {}) {
  const root = SkeletonUtils.clone(source.scene);
  root.traverse((object) => {
    if (!object.isMesh) return;
    Object.assign(object, {
      visible: !outfit || outfit.includes(object.name),
      frustumCulled: false,
      castShadow: true,
      receiveShadow: true,
    });
  });
  const mixer = new THREE.AnimationMixer(root);
  const action = (name) => mixer.clipAction(source.animations.find((other) => other.name === name));
  if (clip) action(clip).play();
  mixer.update(time);
  return { root, mixer, action };
}
