// The effects of scenarios.js for `WebGPURenderer`. effects-webgl.js has the same exports.
import { SunLight } from 'three/addons/lights/SunLight.js';
import { SunLightNode } from 'three/addons/lights/SunLightNode.js';
import { ao } from 'three/addons/tsl/display/GTAONode.js';
import { outline } from 'three/addons/tsl/display/OutlineNode.js';
import * as TSL from 'three/tsl';
import * as THREE from 'three/webgpu';

SunLight.registerNode(SunLightNode);

export function applyClippingPlane({ scene, container }, plane) {
  scene.add(Object.assign(new THREE.ClippingGroup(), { clippingPlanes: [plane], clipShadows: true }).add(container));
}

export function createMirror(geometry) {
  const colorNode = TSL.reflector();
  return new THREE.Mesh(geometry, new THREE.MeshBasicNodeMaterial({ colorNode })).add(colorNode.target);
}

export function createPipelineDraw({ renderer }, outputNode) {
  const pipeline = new THREE.RenderPipeline(renderer, outputNode);
  return () => pipeline.render();
}

export function createOcclusionDraw(testScene) {
  const normals = TSL.pass(testScene.scene, testScene.camera, { samples: 0 }).setMRT(
    TSL.mrt({ output: TSL.normalView }),
  );
  const occlusion = ao(normals.getTextureNode('depth'), normals.getTextureNode(), testScene.camera);
  occlusion.radius.value = 0.5;
  return createPipelineDraw(testScene, TSL.vec4(occlusion.getTextureNode().rrr, 1));
}

export function createOutlineDraw(testScene, selected) {
  const { visibleEdge } = outline(testScene.scene, testScene.camera, { selectedObjects: [selected] });
  return createPipelineDraw(
    testScene,
    TSL.pass(testScene.scene, testScene.camera).add(TSL.vec4(0, visibleEdge.mul(9), 0, 0)),
  );
}
