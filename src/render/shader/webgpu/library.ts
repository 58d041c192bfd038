import { all, equal, Fn, float, int, uint } from 'three/tsl';
import type { NodeBuilder } from 'three/webgpu';
import {
  type Constant,
  type Declaration,
  getDeclaration,
  indexDeclarations,
  listConstants,
  type ShaderConstants,
  type ShaderLibrary,
} from '../declarations.ts';
import { ReturnNode } from './control-flow.ts';
import type { TslNode } from './tsl-node.ts';

type TslFunction = (...args: TslNode[]) => TslNode;

/** What transpiled code needs at run time. */
interface Runtime {
  /** Returns a function of the library, or the node of a constant. */
  resolve(name: string): TslNode;
  /** GLSL's `==`, which compares whole vectors where TSL's compares their components. */
  isEqual(left: TslNode, right: TslNode): TslNode;
  /** GLSL's `<<` and `>>`, which can shift a vector by a scalar where WGSL's cannot. */
  shift(operator: TslFunction, value: TslNode, bitCount: TslNode): TslNode;
  returnEarly(value: TslNode): void;
}

/** A GLSL declaration, as scripts/tsl/transpile.js emits it. */
export interface TslDeclaration extends Declaration {
  readonly returnsEarly?: boolean;
  build(runtime: Runtime, ...args: TslNode[]): TslNode;
}

export interface TslLibrary extends ShaderLibrary<TslDeclaration> {
  /** Each takes nodes and returns a node. Pass the same texture node for a sampler each time. */
  readonly functions: Readonly<Record<string, TslFunction>>;
}

/**
 * Texture nodes for which calls are inlined. three emulates sampling of an unfilterable texture (a nearest filter is
 * enough) in WGSL, and inside a function that emulation reads the wrong texel.
 */
export const inlinedSamplers = new WeakSet<object>();

const SCALAR_CONSTRUCTORS: Record<string, TslFunction> = { float, int, uint };

/** `modules` maps paths to transpiled files, as `import.meta.glob` does with the query `?tsl`. */
export function createTslLibrary(
  modules: Readonly<Record<string, unknown>>,
  constants: ShaderConstants = {},
): TslLibrary {
  const declarations = indexDeclarations([
    ...listConstants(constants).map(declareConstant),
    ...(Object.values(modules) as TslDeclaration[][]).flat(),
  ]);
  const functions: Record<string, TslFunction> = {};
  const library = { declarations, functions };
  const runtime: Runtime = {
    resolve: (name) => functions[name] ?? getDeclaration(library, name).build(runtime),
    isEqual,
    shift,
    returnEarly: (value) => (new ReturnNode(value) as TslNode).toStack(),
  };
  for (const [name, declaration] of declarations) {
    if (declaration.parameters) functions[name] = createFunction(declaration, runtime);
  }
  return library;
}

function declareConstant({ type, name, value }: Constant): TslDeclaration {
  return { type, name, parameters: null, references: [], build: () => SCALAR_CONSTRUCTORS[type](value) };
}

function isEqual(left: TslNode, right: TslNode): TslNode {
  const comparison: TslNode = equal(left, right);
  return Fn((builder: NodeBuilder) => (comparison.getNodeType(builder) === 'bool' ? comparison : all(comparison)))();
}

function shift(operator: TslFunction, value: TslNode, bitCount: TslNode): TslNode {
  return Fn((builder: NodeBuilder) => operator(value, bitCount.convert(value.getNodeType(builder))))();
}

/** A trie of a function's specializations, keyed by its sampler arguments in order. */
interface Specializations {
  call?: TslFunction;
  readonly children: WeakMap<object, Specializations>;
}

/** TSL cannot pass a texture to a function, so a function is specialized for each combination of texture nodes. */
function createFunction(declaration: TslDeclaration, runtime: Runtime): TslFunction {
  const { name, type, returnsEarly, build } = declaration;
  const parameters = declaration.parameters ?? [];
  const isSampler = (_: unknown, i: number) => parameters[i].type.includes('sampler');
  const isValue = (_: unknown, i: number) => !isSampler(_, i);
  const root: Specializations = { children: new WeakMap() };
  let specializationCount = 0;

  function specialize(args: TslNode[]): TslFunction {
    const samplers = args.map((argument, i) => (isSampler(argument, i) ? argument : null));
    // Numbered, because WGSL reserves many words that GLSL does not.
    const inputs = parameters.map(({ type }, i) => ({ name: `p${i}`, type })).filter(isValue);
    const buildBody = (values: TslNode) => build(runtime, ...samplers.map((node, i) => node ?? values[`p${i}`]));
    return (Fn as TslNode)(buildBody, type).setLayout({ name: `${name}_${specializationCount++}`, type, inputs });
  }

  return (...args) => {
    if (args.length !== parameters.length) {
      throw new Error(`Parka: ${name}() takes ${parameters.length} arguments, but received ${args.length}.`);
    }
    const samplers = args.filter(isSampler);
    if (samplers.some((sampler) => inlinedSamplers.has(sampler))) {
      if (returnsEarly) throw new Error(`Parka: ${name}() takes an application's texture, so it cannot return early.`);
      return Fn(() => build(runtime, ...args))();
    }
    let entry = root;
    for (const sampler of samplers)
      entry = entry.children.getOrInsertComputed(sampler, () => ({ children: new WeakMap() }));
    entry.call ??= specialize(args);
    return entry.call(...args.filter(isValue));
  };
}
