import {
  type Material,
  MeshDepthMaterial,
  MeshDistanceMaterial,
  RGBADepthPacking,
  type WebGLProgramParametersWithUniforms,
} from 'three';
import type { ShaderProgram, Uniforms } from '../../shader/program.ts';
import type { GlslLibrary } from '../../shader/webgl/library.ts';
import { injectProgram, linkGlsl } from '../../shader/webgl/link.ts';
import { createOverrideProxies } from '../../webgl/override-proxies.ts';
import { applyPatch, type ShaderPatch } from '../../webgl/patch-material.ts';
import { type MaterialPatch, MIN_ROUGHNESS } from '../backend.ts';

interface SurfaceShader {
  readonly library: GlslLibrary;
  readonly program: ShaderProgram;
  readonly uniforms: Uniforms;
}

/** The last line before which a material's color can be changed: for lit materials, unlit ones and matcaps. */
const BEFORE_LIGHTING =
  /#include <lights_(physical|phong|lambert|toon)_fragment>|ReflectedLight reflectedLight(?![\s\S]*<lights_fragment_begin>)|vec3 viewDir = /;
const AFTER_NORMAL = '#include <normal_fragment_maps>';

/** These locals shadow the attributes, so that all later code sees the displaced vertex, the application's included. */
const REPLACE_VERTEX = 'vec3 position = parka_localPosition; vec3 normal = parka_baseNormal;';
const REPLACE_UV = 'vec2 uv = parka_mapUv;';
/** Keeps the perturbation by the material's normal or bump map. */
const APPLY_NORMAL = 'normal = normalize(mat3(viewMatrix) * parka_normalGloss.xyz + normal - nonPerturbedNormal);';
const APPLY_TINT = 'diffuseColor *= parka_tint;';
const APPLY_GLOSS = `roughnessFactor = mix(roughnessFactor, ${MIN_ROUGHNESS}, parka_normalGloss.w);`;

/** Implements `SnowBackend.patchMaterial`. `onCompile` is called for each new shader variant. */
export function patchSurfaceMaterial(material: Material, surface: SurfaceShader, onCompile: () => void): MaterialPatch {
  const cacheKey = surface.program.name;
  const patch: ShaderPatch = (shader) => {
    injectSurface(shader, surface);
    onCompile();
  };
  const overrideProxies = createOverrideProxies(cacheKey, patch);
  const depthMaterial = new MeshDepthMaterial({ depthPacking: RGBADepthPacking });
  const distanceMaterial = new MeshDistanceMaterial();
  applyPatch(material, Object.getPrototypeOf(material), cacheKey, patch);
  applyPatch(depthMaterial, depthMaterial, cacheKey, patch);
  applyPatch(distanceMaterial, distanceMaterial, cacheKey, patch);
  return {
    attach(mesh) {
      mesh.customDepthMaterial = depthMaterial;
      mesh.customDistanceMaterial = distanceMaterial;
      overrideProxies.attach(mesh);
    },
    dispose() {
      for (const resource of [depthMaterial, distanceMaterial, overrideProxies]) resource.dispose();
    },
  };
}

/** Links only the results that `shader` has a use for, so that a depth pass does no shading. */
function injectSurface(shader: WebGLProgramParametersWithUniforms, { library, program, uniforms }: SurfaceShader) {
  const usesTint = BEFORE_LIGHTING.test(shader.fragmentShader);
  const usesNormal = 'normalGloss' in program.fragment && shader.fragmentShader.includes(AFTER_NORMAL);
  const usesGloss = usesNormal && shader.fragmentShader.includes('<lights_physical_fragment>');
  const outputs = [...(usesTint ? ['tint'] : []), ...(usesNormal ? ['normalGloss'] : [])];
  const vertexEpilogue = 'mapUv' in program.vertex ? `${REPLACE_VERTEX} ${REPLACE_UV}` : REPLACE_VERTEX;
  injectProgram(shader, linkGlsl(library, program, { uniforms, outputs }), vertexEpilogue);

  if (usesNormal) shader.fragmentShader = shader.fragmentShader.replace(AFTER_NORMAL, `$&\n${APPLY_NORMAL}`);
  if (usesTint) {
    const statements = usesGloss ? `${APPLY_TINT} ${APPLY_GLOSS}` : APPLY_TINT;
    shader.fragmentShader = shader.fragmentShader.replace(BEFORE_LIGHTING, `${statements}\n$&`);
  }
}
