import type { Variable } from './declarations.ts';
import { assertRepresentable, collectDependencies, getDeclaration, type ShaderLibrary } from './declarations.ts';

/** A function's name, optionally with a map from some of its parameters to the names that they take instead. */
export type ShaderStep = string | readonly [functionName: string, bindings: Readonly<Record<string, string>>];

/** The results that a stage computes, in order, and the step that computes each. */
export type ShaderStage = Readonly<Record<string, ShaderStep>>;

/**
 * A shader for either renderer, as calls of the pure functions of a shader library. Each parameter takes the value
 * that has its name: an earlier result, an attribute, a constant, a uniform, an input of the linker's caller, or one of
 * `BUILT_IN_TYPES`. An attribute or a vertex result that the fragment stage takes becomes a varying.
 *
 * Two `bool` results are reserved. Where the vertex result `isCulled` is true, the vertex exits outside the clip
 * volume. Where the fragment result `isDiscarded` is true, the fragment is discarded.
 */
export interface ShaderProgram {
  readonly name: string;
  /** Maps parameter names to the geometry's attributes. */
  readonly attributes?: Readonly<Record<string, string>>;
  /** Compile-time arguments. Each takes the type of its parameter. */
  readonly constants?: Readonly<Record<string, number | boolean>>;
  readonly vertex: ShaderStage;
  readonly fragment: ShaderStage;
  /** For varyings that need other than the default. Integer varyings are always flat. */
  readonly interpolation?: Readonly<Record<string, Interpolation>>;
  /** The sampler uniforms whose textures are the application's, and so may have any format and filter. */
  readonly applicationSamplers?: readonly string[];
}

export type Interpolation = 'flat' | 'centroid';

/** Read on every draw, so a `value` may be replaced. */
export type Uniforms = Readonly<Record<string, { value: unknown }>>;

const BUILT_IN_TYPES = {
  cameraPosition: 'vec3',
  viewMatrix: 'mat4',
  projectionMatrix: 'mat4',
  vertexIndex: 'uint',
  instanceIndex: 'uint',
} as const;

export type BuiltIn = keyof typeof BUILT_IN_TYPES;

const VERTEX_ONLY_BUILT_INS = new Set<string>(['projectionMatrix', 'vertexIndex', 'instanceIndex'] satisfies BuiltIn[]);

/** The built-in functions whose results are undefined after a `discard`. */
const DERIVATIVE_FUNCTIONS = new Set(['dFdx', 'dFdy', 'fwidth', 'texture']);

/** A value that a parameter takes, and where it comes from. */
export interface Argument extends Variable {
  readonly source: 'vertex' | 'fragment' | 'attribute' | 'constant' | 'uniform' | 'input' | 'builtIn';
}

export interface Varying extends Argument {
  readonly interpolation: Interpolation | null;
}

/** `type name = functionName(...args)`. */
export interface Call extends Variable {
  readonly functionName: string;
  readonly args: readonly Argument[];
}

/** A stage runs `earlyCalls`, exits if `exitCondition` is true, and runs `lateCalls`. */
export interface ResolvedStage {
  readonly earlyCalls: readonly Call[];
  /** The name of an early result, or null if the stage has no early exit. */
  readonly exitCondition: string | null;
  readonly lateCalls: readonly Call[];
}

export interface ResolvedProgram {
  readonly vertex: ResolvedStage;
  readonly fragment: ResolvedStage;
  readonly varyings: ReadonlyMap<string, Varying>;
}

export interface LinkOptions<Input> {
  readonly uniforms: Uniforms;
  /** Values that the caller provides: GLSL expressions, or TSL nodes. */
  readonly inputs?: Readonly<Record<string, Input>>;
  /** The fragment results that the caller reads, by default all. Calls that only the others need are dropped. */
  readonly outputs?: readonly string[];
}

/** Binds each parameter of a program, checks the types, and orders the calls. Both linkers start here. */
export function resolveProgram(
  library: ShaderLibrary,
  program: ShaderProgram,
  options: LinkOptions<unknown>,
): ResolvedProgram {
  const { vertexCalls, fragmentCalls: allFragmentCalls } = bindCalls(library, program, options);
  const outputs = options.outputs ?? Object.keys(program.fragment);
  const fragmentCalls = selectCalls(allFragmentCalls, [...outputs, 'isDiscarded']);
  const cullIndex = vertexCalls.findIndex(({ name }) => name === 'isCulled');
  const needsDerivatives = ({ functionName }: Call) =>
    collectDependencies(library, [functionName]).some(({ references }) =>
      references.some((name) => DERIVATIVE_FUNCTIONS.has(name)),
    );
  return {
    // The program's order stands, so that it can issue independent fetches before those that the condition needs.
    vertex: splitAtExit(vertexCalls, 'isCulled', vertexCalls.slice(0, cullIndex)),
    fragment: splitAtExit(fragmentCalls, 'isDiscarded', fragmentCalls.filter(needsDerivatives)),
    varyings: collectVaryings(program, fragmentCalls),
  };
}

function throwLinkError({ name }: ShaderProgram, message: string): never {
  throw new Error(`Parka: cannot link the shader program "${name}": ${message}.`);
}

function bindCalls(library: ShaderLibrary, program: ShaderProgram, { uniforms, inputs }: LinkOptions<unknown>) {
  const sources = new Map<string, Argument['source']>();
  /** An attribute, a uniform or an input has the type of the first parameter that takes it. */
  const types = new Map<string, string>(Object.entries({ ...BUILT_IN_TYPES, isCulled: 'bool', isDiscarded: 'bool' }));

  function declare(name: string, source: Argument['source']): void {
    if (sources.has(name)) throwLinkError(program, `"${name}" is defined twice (${sources.get(name)}, ${source})`);
    sources.set(name, source);
  }

  function assertType({ name, type }: Variable, description: string): void {
    const expected = types.getOrInsert(name, type);
    if (type !== expected) throwLinkError(program, `"${name}" has type ${expected}, but ${description} is ${type}`);
  }

  function bindStage(stage: 'vertex' | 'fragment'): Call[] {
    return Object.entries(program[stage]).map(([resultName, step]) => {
      const [functionName, bindings] = typeof step === 'string' ? [step, {} as Record<string, string>] : step;
      const { type: resultType, parameters } = getDeclaration(library, functionName);
      if (!parameters) throwLinkError(program, `${functionName} is not a function`);
      const unknownKey = Object.keys(bindings).find((key) => !parameters.some(({ name }) => name === key));
      if (unknownKey) throwLinkError(program, `${functionName}() has no parameter "${unknownKey}"`);

      const args = parameters.map(({ type, name: parameterName }): Argument => {
        const name = bindings[parameterName] ?? parameterName;
        const description = `parameter "${parameterName}" of ${functionName}()`;
        const source = sources.get(name);
        if (!source || (stage === 'fragment' && VERTEX_ONLY_BUILT_INS.has(name))) {
          throwLinkError(program, `the ${stage} stage has no value named "${name}" for ${description}`);
        }
        assertType({ type, name }, description);
        if (source === 'constant') assertRepresentable({ type, name }, program.constants?.[name] ?? NaN);
        return { type, name, source };
      });
      declare(resultName, stage);
      assertType({ type: resultType, name: resultName }, `the result of ${functionName}()`);
      return { type: resultType, name: resultName, functionName, args };
    });
  }

  for (const name in BUILT_IN_TYPES) declare(name, 'builtIn');
  for (const name in program.attributes) declare(name, 'attribute');
  for (const name in program.constants) declare(name, 'constant');
  for (const name in uniforms) declare(name, 'uniform');
  for (const name in inputs) declare(name, 'input');
  const calls = { vertexCalls: bindStage('vertex'), fragmentCalls: bindStage('fragment') };
  const unknownName = [...Object.keys(program.interpolation ?? {}), ...(program.applicationSamplers ?? [])].find(
    (name) => !sources.has(name),
  );
  if (unknownName) throwLinkError(program, `interpolation or applicationSamplers names an undefined "${unknownName}"`);
  return calls;
}

/** The calls that compute `resultNames` and the results that those take, in their original order. */
function selectCalls(calls: readonly Call[], resultNames: readonly string[]): Call[] {
  const requiredNames = new Set(resultNames);
  for (const { name, args } of calls.toReversed()) {
    if (requiredNames.has(name)) for (const argument of args) requiredNames.add(argument.name);
  }
  return calls.filter(({ name }) => requiredNames.has(name));
}

/** Exits as soon as the condition and `hoistedCalls` have been computed. */
function splitAtExit(calls: readonly Call[], exitCondition: string, hoistedCalls: readonly Call[]): ResolvedStage {
  if (!calls.some(({ name }) => name === exitCondition))
    return { earlyCalls: calls, exitCondition: null, lateCalls: [] };
  const earlyCalls = selectCalls(calls, [exitCondition, ...hoistedCalls.map(({ name }) => name)]);
  return { earlyCalls, exitCondition, lateCalls: calls.filter((call) => !earlyCalls.includes(call)) };
}

function collectVaryings(program: ShaderProgram, fragmentCalls: readonly Call[]): Map<string, Varying> {
  const varyings = new Map<string, Varying>();
  for (const argument of fragmentCalls.flatMap(({ args }) => args)) {
    const { type, name, source } = argument;
    if (source !== 'vertex' && source !== 'attribute') continue;
    if (/^(b|mat)/.test(type)) throwLinkError(program, `"${name}" has type ${type}, which a varying cannot have`);
    const interpolation = /^[iu]/.test(type) ? 'flat' : (program.interpolation?.[name] ?? null);
    varyings.set(name, { ...argument, interpolation });
  }
  return varyings;
}
