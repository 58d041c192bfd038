// Transpiles the pure GLSL functions of shaders/ to TSL, with three's parser. three's own TSLEncoder is not used, as its
// output departs from GLSL: it folds `7 / 2` in JavaScript, aliases variables, and tests a `while` condition only once.
import GLSLDecoder from 'three/addons/transpiler/GLSLDecoder.js';
import { parseGlsl } from '../../src/render/shader/declarations.ts';

// biome-ignore format: a table
const BINARY_OPERATORS = {
  '+': 'add', '-': 'sub', '*': 'mul', '/': 'div', '%': 'mod',
  '<': 'lessThan', '>': 'greaterThan', '<=': 'lessThanEqual', '>=': 'greaterThanEqual',
  '&&': 'and', '||': 'or', '^^': 'notEqual',
  '&': 'bitAnd', '|': 'bitOr', '^': 'bitXor', '<<': 'shiftLeft', '>>': 'shiftRight',
};

const UNARY_OPERATORS = { '-': 'negate', '!': 'not', '~': 'bitNot' };

const VALUE_TYPE = /^(bool|float|u?int|[biu]?vec[234]|mat[234])$/;

/** The built-in functions that have the same name and meaning in TSL. */
const BUILT_IN_FUNCTIONS = new Set(
  `radians degrees sin cos tan asin acos atan pow exp log exp2 log2 sqrt inverseSqrt
  abs sign floor trunc round ceil fract mod min max clamp mix step smoothstep
  floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat
  packSnorm2x16 unpackSnorm2x16 packUnorm2x16 unpackUnorm2x16 packHalf2x16 unpackHalf2x16
  length distance dot cross normalize reflect refract transpose determinant inverse
  lessThan lessThanEqual greaterThan greaterThanEqual equal notEqual any all not dFdx dFdy fwidth`.split(/\s+/),
);

/** What each texture function does with its arguments after the coordinates. */
const TEXTURE_FUNCTIONS = {
  texture: (bias) => (bias ? `.bias(${bias})` : ''),
  textureLod: (level) => `.level(${level})`,
  textureGrad: (dx, dy) => `.grad(${dx}, ${dy})`,
  texelFetch: (level) => `.level(${level}).setSampler(false)`,
};

/** Constructs that three's parser drops or misreads, or that TSL cannot express. */
const UNSUPPORTED_SYNTAX = [
  [/#/, 'the preprocessor'],
  [/\bstruct\b/, 'a struct'],
  [/\b(bool|float|u?int|[biu]?vec[234]|mat[234])( \w+)?\[/, 'an array'],
  [/\b(lowp|mediump|highp)\b/, 'a precision qualifier'],
  [/\bswitch\b/, 'switch'],
  [/\bdiscard\b/, 'discard (use the result isDiscarded)'],
  [/\bgl_\w+/, 'a built-in variable (take it as a parameter)'],
  [/^void\b/, 'a void return type'],
  [/(\)|\belse)\s*return\b/, 'a conditional return without braces'],
];

/** Returns a module whose default export is the file's declarations, for `createTslLibrary`. */
export function transpile(file) {
  const declarations = parseGlsl(file).map(({ source, ...signature }) => {
    const emitter = new Emitter(signature.name);
    const build = emitter.emitDeclaration(source);
    return `{ ...${JSON.stringify({ ...signature, returnsEarly: emitter.returnsEarly })}, build: ${build} }`;
  });
  return `import * as TSL from 'three/tsl';\nexport default [\n${declarations.join(',\n')}\n];\n`;
}

/** three's parser reads `0xffu` as a signed integer, `010` as decimal, and `1e+3` as a sum. */
const normalizeLiterals = (source) =>
  source
    .replace(/\b0x[\da-f]+/gi, (hex) => String(Number(hex)))
    .replace(/(?<![\w.+-])0[0-7]+(?=u?\b(?!\.))/g, (octal) => String(Number.parseInt(octal, 8)))
    .replace(/(?<=\b\d+\.?\d*)e\+?(?=-?\d)/gi, 'e');

const isAssignment = (node) => (node.isOperator || node.isUnary) && node.isAssignment;

/** The variable of `a`, `a.xy` or `a[i].x`. three's parser keeps a swizzle in the name. */
const getVariableName = (node) => (node.object ?? node).property?.split('.')[0];

/** Yields the syntax nodes of `tree`, which is a node or an array of nodes. */
function* walkTree(tree) {
  if (Array.isArray(tree)) {
    for (const node of tree) yield* walkTree(node);
  } else if (tree?.isASTNode) {
    yield tree;
    for (const [key, child] of Object.entries(tree)) if (key !== 'parent') yield* walkTree(child);
  }
}

const collectAssignedNames = (tree) =>
  new Set(
    walkTree(tree)
      .filter(isAssignment)
      .map((node) => getVariableName(node.left ?? node.expression)),
  );

/** Emits the JavaScript of one declaration. */
class Emitter {
  returnsEarly = false;
  #name;
  /** The variables in scope, by GLSL name. */
  #scope = new Map();
  #variableCount = 0;
  /** What a `continue` in the current loop must run first. */
  #loopEpilogue = '';

  constructor(name) {
    this.#name = name;
  }

  emitDeclaration(source) {
    for (const [pattern, construct] of UNSUPPORTED_SYNTAX) if (pattern.test(source)) this.#throwUnsupported(construct);
    const [{ type, value, params, body }] = new GLSLDecoder().parse(normalizeLiterals(source)).body;
    if (!params) return `(runtime) => TSL.${type}(${this.#emitExpression(value)})`;
    if (!body.at(-1)?.isReturn) this.#throwUnsupported('a last statement other than return');

    const args = params.map(({ name, type }) => this.#declare(name, type));
    // A TSL parameter is read-only.
    const assignedNames = collectAssignedNames(body);
    const copies = params.map(({ name, type }, i) =>
      assignedNames.has(name) ? `const ${this.#declare(name, type)} = ${args[i]}.toVar();\n` : '',
    );
    const statements = this.#emitStatements(body.slice(0, -1));
    const result = this.#emitExpression(body.at(-1).value);
    return `(${['runtime', ...args].join(', ')}) => {\n${copies.join('')}${statements}return ${result};\n}`;
  }

  #throwUnsupported(construct) {
    throw new Error(`Cannot transpile ${this.#name} to TSL: it uses ${construct}.`);
  }

  /** The suffix keeps a variable apart from JavaScript's keywords, and from one that it shadows. */
  #declare(name, type) {
    const identifier = `${name}_${this.#variableCount++}`;
    this.#scope.set(name, { identifier, type });
    return identifier;
  }

  #emitScoped(emit) {
    const [scope, loopEpilogue] = [this.#scope, this.#loopEpilogue];
    this.#scope = new Map(scope);
    const code = emit();
    [this.#scope, this.#loopEpilogue] = [scope, loopEpilogue];
    return code;
  }

  #emitStatements(statements) {
    return statements.map((node) => `${this.#emitStatement(node)};\n`).join('');
  }

  #emitStatement(node) {
    if (node.isVariableDeclaration) return this.#emitVariables(node);
    if (node.isConditional) return this.#emitIf(node);
    if (node.isFor) return this.#emitScoped(() => this.#emitCountedLoop(node) ?? this.#emitLoop(node));
    if (node.isWhile) return this.#emitScoped(() => this.#emitLoop(node));
    if (node.isBreak) return 'TSL.Break()';
    if (node.isContinue) return `${this.#loopEpilogue}TSL.Continue()`;
    if (node.isReturn) return this.#emitEarlyReturn(node);
    if (isAssignment(node)) return this.#emitAssignment(node);
    return this.#throwUnsupported('a statement with no effect');
  }

  /** A TSL name stands for an expression, so `toVar` makes the copy that a GLSL variable holds. */
  #emitVariables({ name, type, value, next }) {
    if (!VALUE_TYPE.test(type)) this.#throwUnsupported(`a variable of type ${type}`);
    const initializer = `TSL.${type}(${value ? this.#emitExpression(value) : ''}).toVar()`;
    return `const ${this.#declare(name, type)} = ${initializer}${next ? `;\n${this.#emitVariables(next)}` : ''}`;
  }

  #emitAssignment(node) {
    const target = this.#emitExpression(node.left ?? node.expression);
    // The bare 1 of `++` and `--` takes the type of the target.
    const value = node.right ? this.#emitExpression(node.right) : '1';
    const operator = node.type.slice(0, -1);
    return `${target}.assign(${operator ? this.#emitOperation(operator, `${target}, ${value}`) : value})`;
  }

  #emitIf({ cond, body, elseConditional: alternative }) {
    const emitBranch = (statements) => `() => {\n${this.#emitScoped(() => this.#emitStatements(statements))}}`;
    const code = `TSL.If(${this.#emitExpression(cond)}, ${emitBranch(body)})`;
    return alternative ? `${code}.Else(${emitBranch(alternative.cond ? [alternative] : alternative.body)})` : code;
  }

  #emitEarlyReturn({ value }) {
    this.returnsEarly = true;
    return `runtime.returnEarly(${this.#emitExpression(value)})`;
  }

  /** `for (int i = a; i < b; i++)` with an invariant bound stays a `for`, which compilers can unroll. Else null. */
  #emitCountedLoop({ initialization: counter, condition, afterthought, body }) {
    const assignedNames = collectAssignedNames(body);
    const isCounted =
      /^u?int$/.test(counter?.type) &&
      counter.value &&
      !counter.next &&
      /^<=?$/.test(condition?.type) &&
      condition.left.property === counter.name &&
      afterthought?.type === '++' &&
      afterthought.expression.property === counter.name &&
      !walkTree(condition.right).some((node) => getVariableName(node) === counter.name) &&
      !walkTree(condition).some((node) => assignedNames.has(getVariableName(node)));
    if (!isCounted) return null;

    const range = `start: ${this.#emitExpression(counter.value)}, end: ${this.#emitExpression(condition.right)}`;
    const name = this.#declare(counter.name, counter.type);
    this.#loopEpilogue = '';
    const options = `{ ${range}, name: '${name}', type: '${counter.type}', condition: '${condition.type}' }`;
    return `TSL.Loop(${options}, ({ ${name} }) => {\n${this.#emitStatements(body)}})`;
  }

  /** TSL would hoist the statements that a condition needs out of the loop, so the test goes in the body. */
  #emitLoop({ initialization, condition, afterthought, body, doWhile }) {
    const setup = initialization ? this.#emitStatements([initialization]) : '';
    const test = condition ? `TSL.If(TSL.not(${this.#emitExpression(condition)}), () => { TSL.Break(); });\n` : '';
    const epilogue = doWhile ? test : this.#emitStatements(afterthought ? [afterthought] : []);
    this.#loopEpilogue = epilogue;
    return `${setup}TSL.Loop(() => {\n${doWhile ? '' : test}${this.#emitStatements(body)}${epilogue}})`;
  }

  #emitExpression(node) {
    // TSL evaluates both operands of && and ||, and evaluates expressions lazily. Neither shows without side effects.
    if (isAssignment(node)) return this.#throwUnsupported('an assignment inside an expression');
    // A bare number is a float in TSL.
    if (node.isNumber) return `TSL.${node.type}(${Number(node.value)})`;
    if (node.isAccessor) return this.#emitAccessor(node.property);
    if (node.isAccessorElements) return this.#emitElements(node);
    if (node.isFunctionCall) return this.#emitCall(node);
    if (node.isTernary) return `TSL.select(${this.#emitArguments([node.cond, node.left, node.right])})`;
    if (node.isUnary) {
      const operand = this.#emitExpression(node.expression);
      return node.type === '+' ? operand : `TSL.${UNARY_OPERATORS[node.type]}(${operand})`;
    }
    return this.#emitBinary(node);
  }

  #emitArguments(nodes) {
    return nodes.map((node) => this.#emitExpression(node)).join(', ');
  }

  #emitBinary({ type, left, right }) {
    if (type === '.' && right.isAccessor) return `${this.#emitExpression(left)}.${right.property}`;
    if (type === '==') return `runtime.isEqual(${this.#emitArguments([left, right])})`;
    if (type === '!=') return `TSL.not(runtime.isEqual(${this.#emitArguments([left, right])}))`;
    if (!BINARY_OPERATORS[type]) this.#throwUnsupported(`the operator "${type}" here`);
    return this.#emitOperation(type, this.#emitArguments([left, right]));
  }

  #emitOperation(operator, operands) {
    const name = `TSL.${BINARY_OPERATORS[operator]}`;
    return operator === '<<' || operator === '>>' ? `runtime.shift(${name}, ${operands})` : `${name}(${operands})`;
  }

  #emitAccessor(path) {
    const [name, ...swizzles] = path.split('.');
    if (name === 'true' || name === 'false') return `TSL.bool(${name})`;
    return [this.#scope.get(name)?.identifier ?? `runtime.resolve('${name}')`, ...swizzles].join('.');
  }

  #emitElements({ object, elements }) {
    const accesses = elements.map(({ isStaticElement, value }) =>
      isStaticElement ? `.${value.property}` : `.element(${this.#emitExpression(value)})`,
    );
    return this.#emitExpression(object) + accesses.join('');
  }

  #emitCall({ name, params }) {
    if (name.startsWith('tex')) return this.#emitTextureCall(name, params);
    if (/^mat/.test(name) && params.length === 1 && params[0].isNumber) this.#throwUnsupported('a diagonal matrix');
    const isBuiltIn = VALUE_TYPE.test(name) || BUILT_IN_FUNCTIONS.has(name);
    return `${isBuiltIn ? `TSL.${name}` : `runtime.resolve('${name}')`}(${this.#emitArguments(params)})`;
  }

  #emitTextureCall(name, params) {
    const [sampler, coordinates, ...rest] = params.map((node) => this.#emitExpression(node));
    const isArray = this.#scope.get(params[0].property)?.type.endsWith('Array');
    if (name === 'textureSize' && !isArray) return `TSL.ivec2(TSL.textureSize(${sampler}, ${coordinates}))`;
    if (!TEXTURE_FUNCTIONS[name]) this.#throwUnsupported(`${name}()${isArray ? ' on an array texture' : ''}`);
    // GLSL rounds a float layer to the nearest, where TSL truncates it.
    const layer = name === 'texelFetch' ? `${coordinates}.z` : `TSL.add(${coordinates}.z, 0.5)`;
    const sample = isArray ? `.sample(${coordinates}.xy).depth(${layer})` : `.sample(${coordinates})`;
    return `${sampler}${sample}${TEXTURE_FUNCTIONS[name](...rest)}`;
  }
}
