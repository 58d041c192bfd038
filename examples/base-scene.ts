import * as THREE from 'three';

/** Creates what a three.js application has without Parka: a renderer, a camera, lights and a ground mesh. */
export function createBaseScene() {
  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(innerWidth, innerHeight);
  renderer.shadowMap.enabled = true;
  document.body.append(renderer.domElement);

  const camera = new THREE.PerspectiveCamera(45, innerWidth / innerHeight, 0.1, 500);
  camera.position.set(0, 3.5, 7);
  camera.lookAt(0, 0.8, 0);

  const sun = new THREE.DirectionalLight(0xfff2e0, 2);
  sun.position.set(-6, 5, 3);
  sun.castShadow = true;
  Object.assign(sun.shadow.camera, { left: -12, right: 12, top: 12, bottom: -12, near: -20 });
  sun.shadow.mapSize.setScalar(1024);
  sun.shadow.normalBias = 0.03;

  const ground = new THREE.Mesh(new THREE.CircleGeometry(40).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial());
  const scene = new THREE.Scene().add(sun, new THREE.HemisphereLight(0xb8ccf0, 0x8890a0, 1.6), ground);
  scene.background = new THREE.Color(0x9db8d9);

  /** Calls `renderFrame` in each animation frame, with the seconds since the previous one. */
  function startLoop(renderFrame: (dt: number) => void): void {
    let previousTime: number | undefined;
    renderer.setAnimationLoop((time) => {
      renderFrame(Math.min((time - (previousTime ?? time)) / 1000, 0.25));
      previousTime = time;
    });
  }
  return { renderer, scene, camera, ground, startLoop };
}
