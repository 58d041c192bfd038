import { ShaderMaterial } from 'three';
import type { ShaderProgram, Uniforms } from '../program.ts';
import type { GlslLibrary } from './library.ts';
import { type GlslStage, linkGlsl } from './link.ts';

const formatIncludes = (...chunks: string[]) => chunks.map((chunk) => `#include <${chunk}>\n`).join('');

/** Computes `parkaWorldPosition` as three's own materials do. */
const WORLD_POSITION: GlslStage = {
  declarations: formatIncludes('common', 'batching_pars_vertex', 'morphtarget_pars_vertex', 'skinning_pars_vertex'),
  statements: `
    ${formatIncludes('batching_vertex', 'morphinstance_vertex', 'skinbase_vertex', 'begin_vertex')}
    ${formatIncludes('morphtarget_vertex', 'skinning_vertex')}
    vec4 objectPosition = vec4(transformed, 1.0);
    #ifdef USE_BATCHING
      objectPosition = batchingMatrix * objectPosition;
    #endif
    #ifdef USE_INSTANCING
      objectPosition = instanceMatrix * objectPosition;
    #endif
    vec3 parkaWorldPosition = (modelMatrix * objectPosition).xyz;`,
};

/**
 * Creates an unlit material from a program with the vertex result `targetUv`, which runs from 0 to 1 across the render
 * target, and the fragment result `outputColor`. Its vertex stage may take `worldPosition`: the vertex after morphing,
 * skinning and instancing. Its fragment stage may take `fragmentCoord`: the position in the target, in texels.
 */
export function createPassMaterial(
  library: GlslLibrary,
  program: ShaderProgram,
  uniforms: Uniforms,
  { pointSize = 1 } = {},
): ShaderMaterial {
  const inputs = { worldPosition: 'parkaWorldPosition', fragmentCoord: 'gl_FragCoord.xy' };
  const linked = linkGlsl(library, program, { uniforms, inputs });
  const { vertex, fragment } = linked;
  const prologue = vertex.statements.includes('parkaWorldPosition') ? WORLD_POSITION : null;
  return new ShaderMaterial({
    name: `Parka ${program.name}`,
    precision: 'highp',
    uniforms: linked.uniforms,
    vertexShader: `${prologue?.declarations ?? ''}${vertex.declarations}
      void main() {
        ${prologue?.statements ?? ''}${vertex.statements}
        gl_Position = vec4(parka_targetUv * 2.0 - 1.0, 0.5, 1.0);
        gl_PointSize = float(${pointSize});
      }`,
    fragmentShader: `${fragment.declarations}
      void main() {
        ${fragment.statements}
        gl_FragColor = parka_outputColor;
      }`,
  });
}
