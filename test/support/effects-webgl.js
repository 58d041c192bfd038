// The effects of scenarios.js for `WebGLRenderer`. effects-webgpu.js has the same exports.
import * as THREE from 'three';
import { Reflector } from 'three/addons/objects/Reflector.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutlinePass } from 'three/addons/postprocessing/OutlinePass.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
// The newest three has no such pass of its own.
import { GTAOPass } from 'three-oldest/addons/postprocessing/GTAOPass.js';
import { onTestFinished } from 'vitest';

export function applyClippingPlane({ renderer, materials }, plane) {
  renderer.localClippingEnabled = true;
  const setClippingPlanes = (clippingPlanes) => {
    for (const material of materials) Object.assign(material, { clippingPlanes, clipShadows: true });
  };
  setClippingPlanes([plane]);
  onTestFinished(() => setClippingPlanes(null));
}

export const createMirror = (geometry) => new Reflector(geometry, { textureWidth: 256, textureHeight: 256 });

function createComposerDraw({ renderer, scene, camera }, pass) {
  const composer = new EffectComposer(renderer);
  for (const composerPass of [new RenderPass(scene, camera), pass, new OutputPass()]) composer.addPass(composerPass);
  return () => composer.render();
}

export function createOcclusionDraw(testScene) {
  const pass = new GTAOPass(testScene.scene, testScene.camera);
  pass.updateGtaoMaterial({ radius: 0.5, samples: 8 });
  pass.updatePdMaterial({ samples: 2 });
  return createComposerDraw(testScene, Object.assign(pass, { output: GTAOPass.OUTPUT.AO }));
}

export function createOutlineDraw(testScene, selected) {
  const pass = new OutlinePass(new THREE.Vector2(128, 128), testScene.scene, testScene.camera, [selected]);
  pass.visibleEdgeColor.set(0x00ff00);
  return createComposerDraw(testScene, Object.assign(pass, { edgeStrength: 9 }));
}
