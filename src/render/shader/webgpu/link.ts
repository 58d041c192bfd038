import {
  attribute,
  cameraPosition,
  cameraProjectionMatrix,
  cameraViewMatrix,
  instanceIndex,
  uniform,
  uniformTexture,
  varying,
  vertexIndex,
} from 'three/tsl';
import { ConstNode } from 'three/webgpu';
import {
  type Argument,
  type BuiltIn,
  type Call,
  type LinkOptions,
  resolveProgram,
  type ShaderProgram,
  type Varying,
} from '../program.ts';
import { SequenceNode, VertexExitNode } from './control-flow.ts';
import { inlinedSamplers, type TslLibrary } from './library.ts';
import type { TslNode } from './tsl-node.ts';

/** A stage's results, by name. */
export type TslStage = Record<string, TslNode>;

export interface TslProgram {
  /** Each result after `isCulled` runs the vertex's early exit first. */
  readonly vertex: TslStage;
  /** The caller discards on `isDiscarded`, which first evaluates every result that needs derivatives. */
  readonly fragment: TslStage;
}

const BUILT_INS: TslStage = {
  cameraPosition,
  viewMatrix: cameraViewMatrix,
  projectionMatrix: cameraProjectionMatrix,
  vertexIndex,
  instanceIndex,
} satisfies Record<BuiltIn, TslNode>;

/** Programs that share a uniform share its node, and so the functions that are specialized for it. */
const uniformNodes = new WeakMap<object, TslNode>();

/** Builds a program's nodes. A uniform that is itself a node is used as it is. */
export function linkTsl(library: TslLibrary, program: ShaderProgram, options: LinkOptions<TslNode>): TslProgram {
  const resolved = resolveProgram(library, program, options);
  const { attributes = {}, constants = {}, applicationSamplers = [] } = program;
  const vertex: TslStage = {};
  const fragment: TslStage = {};
  const varyingNodes = new Map<string, TslNode>();

  function getVertexArgument({ type, name, source }: Argument): TslNode {
    if (source === 'attribute') return attribute(attributes[name], type);
    if (source === 'constant') return new ConstNode(constants[name], type);
    if (source !== 'uniform') return { vertex, fragment, input: options.inputs, builtIn: BUILT_INS }[source]?.[name];
    const node = getUniformNode(options.uniforms[name], type);
    if (applicationSamplers.includes(name)) inlinedSamplers.add(node);
    return node;
  }

  function getFragmentArgument(argument: Argument): TslNode {
    const declaration = resolved.varyings.get(argument.name);
    if (!declaration) return getVertexArgument(argument);
    return varyingNodes.getOrInsertComputed(argument.name, () =>
      createVarying(declaration, getVertexArgument(argument)),
    );
  }

  const buildCall = ({ functionName, args }: Call, getArgument: (argument: Argument) => TslNode) =>
    library.functions[functionName](...args.map(getArgument)).toVar();

  for (const call of resolved.vertex.earlyCalls) vertex[call.name] = buildCall(call, getVertexArgument);
  const exit = resolved.vertex.exitCondition && new VertexExitNode(vertex[resolved.vertex.exitCondition]);
  for (const call of resolved.vertex.lateCalls) {
    vertex[call.name] = new SequenceNode([exit], buildCall(call, getVertexArgument), call.type);
  }

  const { earlyCalls, exitCondition, lateCalls } = resolved.fragment;
  for (const call of [...earlyCalls, ...lateCalls]) fragment[call.name] = buildCall(call, getFragmentArgument);
  if (exitCondition) {
    const earlyResults = earlyCalls.map(({ name }) => fragment[name]);
    fragment[exitCondition] = new SequenceNode(earlyResults, fragment[exitCondition], 'bool');
  }
  return { vertex, fragment };
}

function getUniformNode(source: { value: TslNode }, type: string): TslNode {
  if ('isNode' in source) return source;
  return uniformNodes.getOrInsertComputed(source, () => {
    const { value } = source;
    // A number does not tell `float` from `int`, but an object has a type of its own, such as three's `color`.
    const node: TslNode = value.isTexture
      ? uniformTexture(value)
      : uniform(value, (Object(value) === value ? undefined : type) as TslNode);
    return node.onObjectUpdate(() => source.value);
  });
}

function createVarying({ interpolation }: Varying, value: TslNode): TslNode {
  const node: TslNode = varying(value);
  // WebGPU's compatibility mode cannot choose the provoking vertex.
  if (interpolation === 'flat') return node.setInterpolation('flat', 'either');
  return interpolation === 'centroid' ? node.setInterpolation('perspective', 'centroid') : node;
}
