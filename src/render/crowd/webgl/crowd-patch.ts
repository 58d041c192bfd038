import type { WebGLProgramParametersWithUniforms } from 'three';
import type { Uniforms } from '../../shader/program.ts';
import { createGlslLibrary, type GlslLibrary } from '../../shader/webgl/library.ts';
import { injectProgram, linkGlsl } from '../../shader/webgl/link.ts';
import { MAIN_FUNCTION, replaceOnce, type ShaderPatch } from '../../webgl/patch-material.ts';
import { createCrowdProgram } from '../program.ts';
import { createCrowdConstants } from '../shader-constants.ts';
import type { ShaderVariant } from '../shader-variant.ts';

export interface CrowdPatchOptions extends ShaderVariant {
  /** A shadow map stores true depths, so it has no depth offset. */
  isShadow: boolean;
  vertexStride: number;
  rowWidth: number;
}

const SOURCES = import.meta.glob('../../../../shaders/crowd/*.glsl', { query: '?raw', import: 'default', eager: true });
const librariesByRowWidth = new Map<number, GlslLibrary>();

const TRANSFORM_NORMAL = /* glsl */ `
  objectNormal = parkaSkinDirection(objectNormal + parka_morphDelta[1], parka_skinMatrix);
  objectNormal = parkaTransformDirection(objectNormal, 1.0 / parka_scale, parka_rotation);
  #ifdef USE_TANGENT
    objectTangent = parkaSkinDirection(objectTangent, parka_skinMatrix);
    objectTangent = parkaTransformDirection(objectTangent, parka_scale, parka_rotation);
  #endif
`;

const TRANSFORM_POSITION = /* glsl */ `
  transformed = parkaSkinPoint(transformed + parka_morphDelta[0], parka_skinMatrix);
  transformed = parkaTransformPoint(transformed, parka_scale, parka_rotation, parka_translation);
`;

// Only gl_Position moves, so lighting, fog and shadow lookups use the true position.
const OFFSET_DEPTH = /* glsl */ `
  gl_Position += projectionMatrix * vec4(parkaComputeDisplacement(mvPosition.xyz, parka_eye, parka_depthOffset), 0.0);
`;

/** The library functions that the three snippets above call. */
const SNIPPET_FUNCTIONS = [
  'parkaSkinDirection',
  'parkaSkinPoint',
  'parkaTransformDirection',
  'parkaTransformPoint',
  'parkaComputeDisplacement',
];

/** The material's own code still reads these attributes, so on a merged LOD their names mean the pulled values. */
const ALIAS_ATTRIBUTES = ['position', 'normal', 'uv'].map((name) => `#define ${name} parka_${name}\n`).join('');

/** All atlases have the same layout, and each unused varying saves vertex work. */
const ALIAS_MAP_UVS = ['Roughness', 'Metalness', 'Specular', 'Emissive']
  .map((name) => `#define v${name}MapUv vMapUv\n`)
  .join('');

const DEPTH_ANCHOR = '#include <logdepthbuf_vertex>';
const END_OF_MAIN = /\}\s*$/;
const TINT_ANCHOR = '#include <color_fragment>';

/** Creates a patch that makes any shader that three could skin draw a batch. */
export function createCrowdPatch(options: CrowdPatchOptions, uniforms: Uniforms): ShaderPatch {
  const { isMerged, isShadow, rowWidth } = options;
  return (shader) => {
    const library = librariesByRowWidth.getOrInsertComputed(rowWidth, () =>
      createGlslLibrary(SOURCES, createCrowdConstants(rowWidth)),
    );
    const tintStage = shader.fragmentShader.includes(TINT_ANCHOR) ? 'vertex' : null;
    const program = createCrowdProgram({ ...options, hasDepthOffset: !isShadow, hasPreviousFrame: false, tintStage });

    shader.vertexShader = insertVertexSnippets(shader.vertexShader, !isShadow);
    shader.fragmentShader = shader.fragmentShader.replace(TINT_ANCHOR, '$&\ndiffuseColor.rgb *= parka_tint;');
    if (isMerged && !isShadow) adaptVaryingsToAtlas(shader);
    const linked = linkGlsl(library, program, { uniforms, vertexFunctions: SNIPPET_FUNCTIONS });
    injectProgram(shader, linked, isMerged ? ALIAS_ATTRIBUTES : '');
  };
}

function insertVertexSnippets(source: string, hasDepthOffset: boolean): string {
  const skinned = replaceOnce(source, '#include <skinning_vertex>', () => TRANSFORM_POSITION).replaceAll(
    '#include <skinnormal_vertex>',
    TRANSFORM_NORMAL,
  );
  if (!hasDepthOffset) return skinned;
  // After any change that the application's patch makes to the projection, but before logarithmic depth reads w.
  const anchor = skinned.includes(DEPTH_ANCHOR) ? DEPTH_ANCHOR : END_OF_MAIN;
  return replaceOnce(skinned, anchor, (match) => `${OFFSET_DEPTH}${match}`);
}

function adaptVaryingsToAtlas(shader: WebGLProgramParametersWithUniforms): void {
  // With multisampling, a sub-pixel quad would otherwise extrapolate its UVs far outside its cell of the atlas.
  const defineCentroidVarying = (direction: 'in' | 'out') => `#undef varying\n#define varying centroid ${direction}\n`;
  shader.vertexShader = defineCentroidVarying('out') + shader.vertexShader;
  shader.fragmentShader =
    defineCentroidVarying('in') +
    shader.fragmentShader.replace(MAIN_FUNCTION, `\n#ifdef USE_MAP\n${ALIAS_MAP_UVS}#endif\n$&`);
}
