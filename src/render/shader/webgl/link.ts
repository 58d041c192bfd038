import type { IUniform, WebGLProgramParametersWithUniforms } from 'three';
import { MAIN_FUNCTION, replaceOnce } from '../../webgl/patch-material.ts';
import {
  type Argument,
  type BuiltIn,
  type Call,
  type LinkOptions,
  type ResolvedStage,
  resolveProgram,
  type ShaderProgram,
} from '../program.ts';
import { formatLiteral, type GlslLibrary } from './library.ts';

export interface GlslStage {
  /** Goes before `main`. */
  readonly declarations: string;
  /** Goes in `main`. */
  readonly statements: string;
}

export interface GlslProgram {
  readonly vertex: GlslStage;
  readonly fragment: GlslStage;
  /** The uniforms that the program reads, by their names in GLSL. */
  readonly uniforms: Record<string, IUniform>;
}

export interface GlslLinkOptions extends LinkOptions<string> {
  /** Further functions to declare in the vertex stage, for the caller's own statements. */
  readonly vertexFunctions?: readonly string[];
}

const BUILT_INS: Record<string, string> = {
  cameraPosition: 'cameraPosition',
  viewMatrix: 'viewMatrix',
  projectionMatrix: 'projectionMatrix',
  vertexIndex: 'uint(gl_VertexID)',
  instanceIndex: 'uint(gl_InstanceID)',
} satisfies Record<BuiltIn, string>;

/** The attributes that three declares in every vertex shader. */
const PREDECLARED_ATTRIBUTES = new Set(['position', 'normal', 'uv']);

const CULL_VERTEX = 'gl_Position = vec4(2.0, 2.0, 2.0, 1.0); return;';

/**
 * Generates a program's GLSL. A result or a uniform `name` becomes `parka_name`, so that it cannot collide with a name
 * in the application's material.
 */
export function linkGlsl(library: GlslLibrary, program: ShaderProgram, options: GlslLinkOptions): GlslProgram {
  const { vertex, fragment, varyings } = resolveProgram(library, program, options);
  const { attributes = {}, constants = {} } = program;
  const { inputs = {}, vertexFunctions = [] } = options;
  const uniforms: GlslProgram['uniforms'] = {};

  function formatVertexArgument({ type, name, source }: Argument): string {
    if (source === 'attribute') return attributes[name];
    if (source === 'constant') return formatLiteral(type, constants[name]);
    if (source === 'input') return inputs[name];
    return source === 'builtIn' ? BUILT_INS[name] : `parka_${name}`;
  }
  const formatFragmentArgument = (argument: Argument) =>
    varyings.has(argument.name) ? `vParka_${argument.name}` : formatVertexArgument(argument);

  function declareStage(stage: ResolvedStage, direction: 'out' | 'in', extraFunctions: readonly string[]): string {
    const calls = [...stage.earlyCalls, ...stage.lateCalls];
    const args = [...calls.flatMap((call) => call.args), ...varyings.values()];
    const lines = new Set<string>();
    for (const { type, name, source } of args) {
      if (source === 'uniform') {
        uniforms[`parka_${name}`] = options.uniforms[name];
        lines.add(`uniform ${type} parka_${name};\n`);
      } else if (source === 'attribute' && direction === 'out' && !PREDECLARED_ATTRIBUTES.has(attributes[name])) {
        lines.add(`in ${type} ${attributes[name]};\n`);
      }
    }
    for (const { type, name, interpolation } of varyings.values()) {
      lines.add(`${interpolation ?? 'smooth'} ${direction} ${type} vParka_${name};\n`);
    }
    return [...lines].join('') + library.getSource([...calls.map((call) => call.functionName), ...extraFunctions]);
  }

  const varyingWrites = Array.from(varyings, ([name, value]) => `vParka_${name} = ${formatVertexArgument(value)};\n`);
  return {
    vertex: {
      declarations: declareStage(vertex, 'out', vertexFunctions),
      statements: formatStage(vertex, CULL_VERTEX, formatVertexArgument) + varyingWrites.join(''),
    },
    fragment: {
      declarations: declareStage(fragment, 'in', []),
      statements: formatStage(fragment, 'discard;', formatFragmentArgument),
    },
    uniforms,
  };
}

function formatStage(stage: ResolvedStage, exitStatement: string, formatArgument: (value: Argument) => string): string {
  const formatCall = ({ type, name, functionName, args }: Call) =>
    `${type} parka_${name} = ${functionName}(${args.map(formatArgument).join(', ')});\n`;
  const exit = stage.exitCondition ? `if (parka_${stage.exitCondition}) { ${exitStatement} }\n` : '';
  return ['\n', ...stage.earlyCalls.map(formatCall), exit, ...stage.lateCalls.map(formatCall)].join('');
}

/** Adds a linked program at the start of each `main` of `shader`, with `vertexEpilogue` after its vertex stage. */
export function injectProgram(
  shader: WebGLProgramParametersWithUniforms,
  { vertex, fragment, uniforms }: GlslProgram,
  vertexEpilogue = '',
): void {
  const injectStage = (source: string, { declarations, statements }: GlslStage, epilogue: string) =>
    replaceOnce(source, MAIN_FUNCTION, (main) => `${declarations}${main}${statements}${epilogue}`);
  shader.vertexShader = injectStage(shader.vertexShader, vertex, vertexEpilogue);
  shader.fragmentShader = injectStage(shader.fragmentShader, fragment, '');
  Object.assign(shader.uniforms, uniforms);
}
