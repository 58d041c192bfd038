import * as THREE from 'three';
import { SunLight } from 'three/addons/lights/SunLight.js';
import { IS_WEBGL } from './renderer.js';

const effects = await (IS_WEBGL ? import('./effects-webgl.js') : import('./effects-webgpu.js'));

const createWallGeometry = (z) => new THREE.PlaneGeometry(9, 9).translate(0, 0, z);

/** Adds a floor that receives shadows, and makes `light` the scene's only direct light. */
export function addFloor({ scene, renderer, sun }, light = sun) {
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(60, 60).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
  floor.receiveShadow = light.castShadow = renderer.shadowMap.enabled = true;
  light.shadow.mapSize.set(512, 512);
  sun.visible = light === sun;
  scene.add(floor, light);
  return floor;
}

function addShadow(testScene, light = testScene.sun) {
  light.position.set(-2, 5, 2);
  Object.assign(light.shadow.camera, { left: -2, right: 2, top: 2, bottom: -2 });
  light.shadow.normalBias = 0.03;
  testScene.frameCharacter(testScene.renderer.domElement.height * 0.7, { polar: 1 });
  return addFloor(testScene, light);
}

/** Creates two cameras on opposite sides, with adjacent viewports, and turns the scene's camera away. */
function createEyes({ camera, renderer }) {
  const { width, height } = renderer.domElement;
  const eyes = [1, -1].map((side, i) => {
    const eye = Object.assign(camera.clone(), { aspect: 2 / 3 });
    eye.viewport = new THREE.Vector4((i * width) / 2, (i * height) / 4, width / 2, height * 0.75);
    eye.position.z *= side;
    eye.lookAt(0, 0.9, 0);
    eye.updateMatrixWorld();
    eye.updateProjectionMatrix();
    return eye;
  });
  camera.rotateY(Math.PI);
  return eyes;
}

/**
 * Ways in which applications render. Each takes a test scene that also has `container`, the character's parent group,
 * and the character's `materials`. It may return a function that draws a frame.
 */
export const SCENARIOS = {
  'fog, an environment and tone mapping'({ renderer, scene }) {
    const sky = Uint8Array.from({ length: 64 * 32 * 4 }, (_, i) => (i % 4 === 0 ? i % 256 : i >> 5));
    scene.environment = Object.assign(new THREE.DataTexture(sky, 64, 32), { needsUpdate: true });
    scene.environment.mapping = THREE.EquirectangularReflectionMapping;
    scene.fog = new THREE.Fog(0x0000ff, 2.6, 4);
    renderer.toneMapping = THREE.ACESFilmicToneMapping;
  },

  'a moving clipping plane that cuts shadows too'(testScene) {
    const plane = new THREE.Plane(new THREE.Vector3(0, -1, 0), 1.9);
    addShadow(testScene);
    effects.applyClippingPlane(testScene, plane);
    let frameCount = 0;
    return () => {
      plane.constant = frameCount++ === 0 ? 1.9 : 1.1;
      testScene.renderer.render(testScene.scene, testScene.camera);
    };
  },

  'glass in front of it'({ scene }) {
    scene.add(
      new THREE.Mesh(createWallGeometry(0.7), new THREE.MeshPhysicalMaterial({ transmission: 1, roughness: 0 })),
    );
  },

  'a mirror behind it'(testScene) {
    testScene.scene.add(effects.createMirror(createWallGeometry(0)).translateZ(-0.7));
    testScene.frameCharacter(testScene.renderer.domElement.height * 0.7, { azimuth: 0.6 });
  },

  'a split screen'(testScene) {
    const { renderer, scene } = testScene;
    const eyes = createEyes(testScene);
    renderer.setScissorTest(true);
    return () => {
      for (const eye of eyes) {
        renderer.setViewport(eye.viewport);
        renderer.setScissor(eye.viewport);
        renderer.render(scene, eye);
      }
    };
  },

  'an array camera'(testScene) {
    const arrayCamera = new THREE.ArrayCamera(createEyes(testScene));
    return () => testScene.renderer.render(testScene.scene, arrayCamera);
  },

  'the cascades of a SunLight'(testScene) {
    const light = new SunLight(0xffffff, 2);
    light.shadow.camera.far = 20;
    addShadow(testScene, light);
  },

  'a shadow across it, and a camera in a scaled rig'(testScene) {
    addShadow(testScene);
    const roof = new THREE.Mesh(new THREE.BoxGeometry(1, 0.1, 1).translate(-1.3, 3, 0.9));
    const rig = new THREE.Group().add(testScene.camera);
    rig.scale.setScalar(2);
    testScene.camera.position.divideScalar(2);
    testScene.scene.add(rig, Object.assign(roof, { castShadow: true }));
  },

  'variance shadow maps'(testScene) {
    testScene.renderer.shadowMap.type = THREE.VSMShadowMap;
    addShadow(testScene);
  },

  'a layer that only the light sees'(testScene) {
    addShadow(testScene);
    testScene.sun.shadow.camera.layers.enable(1);
    return () => {
      testScene.container.traverse((object) => object.layers.set(1));
      testScene.renderer.render(testScene.scene, testScene.camera);
    };
  },

  'an override material'({ scene }) {
    scene.overrideMaterial = new THREE.MeshNormalMaterial();
  },

  'materials swapped for one pass, as for selective bloom'({ renderer, scene, camera }) {
    const dark = new THREE.MeshBasicMaterial({ color: 0 });
    return () => {
      const originalMaterials = new Map();
      scene.traverse(
        (mesh) => mesh.isMesh && originalMaterials.set(mesh, mesh.material) && Object.assign(mesh, { material: dark }),
      );
      renderer.render(scene, camera);
      scene.traverse(
        (mesh) => originalMaterials.has(mesh) && Object.assign(mesh, { material: originalMaterials.get(mesh) }),
      );
    };
  },

  'ambient occlusion'(testScene) {
    testScene.scene.add(new THREE.Mesh(createWallGeometry(-0.4)));
    return effects.createOcclusionDraw(testScene);
  },

  'an outline pass'(testScene) {
    testScene.scene.add(new THREE.Mesh(new THREE.BoxGeometry(2, 0.3, 0.1).translate(0, 0.6, 0.6)));
    return effects.createOutlineDraw(testScene, testScene.container);
  },
};

/** Applies one of `SCENARIOS`, and adds an empty crowd to its `container`. `empty` is the image without characters. */
export async function setUpScenario(testScene, configure, wardrobe) {
  const container = new THREE.Group();
  testScene.scene.add(container);
  const draw = configure({ ...testScene, container, materials: wardrobe.data.materials });
  const crowd = testScene.createCrowd(wardrobe);
  container.add(crowd.object);
  return { crowd, draw, empty: await testScene.updateAndCapture(crowd, 0, draw) };
}
