import * as THREE from 'three';
import { createTexture } from './props.js';
import { IS_WEBGL, RENDERER } from './renderer.js';

/** Silences three's own report, which would fail the test. Returns the sampler limit, and the text that names it. */
export async function prepareSamplerOverflow(renderer) {
  if (IS_WEBGL) renderer.debug.onShaderError = () => {};
  else (await import('three/webgpu')).setConsoleFunction(() => {});
  if (RENDERER === 'webgpu') return { limit: 16, message: 'maxSampledTexturesPerShaderStage is 16' };
  const limit = renderer.getContext().getParameter(WebGL2RenderingContext.MAX_TEXTURE_IMAGE_UNITS);
  return { limit, message: `MAX_TEXTURE_IMAGE_UNITS is ${limit}` };
}

/** Creates a material whose fragment shader samples `textureCount` textures. */
export async function createMultiTextureMaterial(textureCount) {
  const textures = Array.from({ length: textureCount }, () => createTexture(1, () => [1, 1, 1, 255]));
  if (!IS_WEBGL) {
    const [{ MeshBasicNodeMaterial }, { texture }] = await Promise.all([import('three/webgpu'), import('three/tsl')]);
    return new MeshBasicNodeMaterial({ colorNode: textures.map((map) => texture(map)).reduce((a, b) => a.add(b)) });
  }
  const material = new THREE.MeshBasicMaterial();
  material.onBeforeCompile = (shader) => {
    shader.uniforms.maps = { value: textures };
    const samples = textures.map((_, i) => `gl_FragColor += texture(maps[${i}], gl_FragCoord.xy);`).join('');
    const source = shader.fragmentShader.replace('#include <fog_fragment>', samples);
    shader.fragmentShader = `uniform sampler2D maps[${textureCount}];\n${source}`;
  };
  return material;
}
