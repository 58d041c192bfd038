/** A typed GLSL name. */
export interface Variable {
  readonly type: string;
  readonly name: string;
}

/** A top-level function or constant of a shader library. For a function, `type` is the return type. */
export interface Declaration extends Variable {
  /** Null for a constant. */
  readonly parameters: readonly Variable[] | null;
  /** The functions that it calls, built-in ones included, and the constants that it reads. */
  readonly references: readonly string[];
}

export interface GlslDeclaration extends Declaration {
  readonly source: string;
}

/** The functions and constants of some GLSL files, in the form that one renderer needs. */
export interface ShaderLibrary<T extends Declaration = Declaration> {
  readonly declarations: ReadonlyMap<string, T>;
}

/** Numbers that TypeScript defines and GLSL reads, by GLSL type and then by UPPER_CASE name. */
export type ShaderConstants = Readonly<Partial<Record<'float' | 'int' | 'uint', Readonly<Record<string, number>>>>>;

export interface Constant extends Variable {
  readonly value: number;
}

const COMMENT = /\/\/.*|\/\*[\s\S]*?\*\//g;
/** A constant up to its semicolon, or a function up to the first closing brace in column 0. */
const DECLARATION = /^const (\w+) (\w+) =[^;]*;|^(\w+) (\w+)\(([^)]*)\) \{$[\s\S]*?^\}/gm;
/** A name that is called, or an UPPER_CASE name. */
const REFERENCE = /\b[a-zA-Z]\w*(?=\()|\b[A-Z][A-Z\d_]+\b/g;
const LOCAL_CONSTANT = /(?<=\bconst \w+ )\w+/g;

export const stripComments = (source: string): string => source.replace(COMMENT, '');

/** Splits a GLSL file into its declarations. Throws if it contains anything else, such as a uniform or a struct. */
export function parseGlsl(file: string): GlslDeclaration[] {
  const code = stripComments(file).replaceAll('\r', '');
  const [unparsedLine] = code.replace(DECLARATION, '').trim().split('\n');
  if (unparsedLine) {
    throw new Error(`Parka: a shader file may declare only functions and constants, but has "${unparsedLine}".`);
  }
  return Array.from(code.matchAll(DECLARATION), ([source, constantType, constantName, type, name, parameterList]) => {
    const declaredNames = new Set([name, ...(source.match(LOCAL_CONSTANT) ?? [])]);
    return {
      type: type ?? constantType,
      name: name ?? constantName,
      parameters: name ? parseParameters(name, parameterList) : null,
      references: [...new Set(source.match(REFERENCE)).difference(declaredNames)],
      source,
    };
  });
}

function parseParameters(functionName: string, parameterList: string): Variable[] {
  if (!parameterList.trim()) return [];
  return parameterList.split(',').map((parameter) => {
    const words = parameter.trim().split(/\s+/);
    if (words.length !== 2) {
      throw new Error(`Parka: parameter "${words.join(' ')}" of ${functionName}() must be a type and a name only.`);
    }
    return { type: words[0], name: words[1] };
  });
}

/** Flattens `constants`. Throws if a value does not fit its type. */
export function listConstants(constants: ShaderConstants): Constant[] {
  return Object.entries(constants).flatMap(([type, values]) =>
    Object.entries(values).map(([name, value]) => {
      assertRepresentable({ type, name }, value);
      return { type, name, value };
    }),
  );
}

/** Throws unless a GLSL scalar of the variable's type can hold `value`. */
export function assertRepresentable({ type, name }: Variable, value: number | boolean): void {
  const isRepresentable =
    typeof value === 'boolean'
      ? type === 'bool'
      : { float: Number.isFinite(value), int: value === (value | 0), uint: value === value >>> 0 }[type];
  if (!isRepresentable) throw new Error(`Parka: shader constant ${name} must be of type ${type}, but is ${value}.`);
}

/** Indexes declarations by name. Throws on a duplicate, as neither linker supports overloads. */
export function indexDeclarations<T extends Declaration>(declarations: readonly T[]): Map<string, T> {
  const byName = new Map<string, T>();
  for (const declaration of declarations) {
    if (byName.has(declaration.name)) throw new Error(`Parka: ${declaration.name} is declared twice in the shaders.`);
    byName.set(declaration.name, declaration);
  }
  return byName;
}

export function getDeclaration<T extends Declaration>({ declarations }: ShaderLibrary<T>, name: string): T {
  const declaration = declarations.get(name);
  if (!declaration) throw new Error(`Parka: ${name} is not declared in the shaders or their constants.`);
  return declaration;
}

/** The named declarations and all that they reference, each after its dependencies. */
export function collectDependencies<T extends Declaration>(library: ShaderLibrary<T>, names: readonly string[]): T[] {
  const collected = new Set<T>();
  const visit = (name: string) => {
    const declaration = getDeclaration(library, name);
    if (collected.has(declaration)) return;
    for (const reference of declaration.references) {
      // Any other name is a built-in function, or an error that the shader compiler reports.
      if (library.declarations.has(reference) || /^[A-Z]/.test(reference)) visit(reference);
    }
    collected.add(declaration);
  };
  names.forEach(visit);
  return [...collected];
}
