import {
  type Constant,
  collectDependencies,
  type GlslDeclaration,
  indexDeclarations,
  listConstants,
  parseGlsl,
  type ShaderConstants,
  type ShaderLibrary,
} from '../declarations.ts';

export interface GlslLibrary extends ShaderLibrary<GlslDeclaration> {
  /** The source of the named functions, and of all the functions and constants that they depend on. */
  getSource(names: readonly string[]): string;
}

/** `files` maps paths to GLSL source, as `import.meta.glob` does with the query `?raw`. */
export function createGlslLibrary(
  files: Readonly<Record<string, unknown>>,
  constants: ShaderConstants = {},
): GlslLibrary {
  const library: GlslLibrary = {
    declarations: indexDeclarations([
      ...listConstants(constants).map(declareConstant),
      ...Object.values(files).flatMap((file) => parseGlsl(file as string)),
    ]),
    getSource: (names) =>
      collectDependencies(library, names)
        .map(({ source }) => `${source}\n`)
        .join(''),
  };
  return library;
}

function declareConstant({ type, name, value }: Constant): GlslDeclaration {
  const source = `const ${type} ${name} = ${formatLiteral(type, value)};`;
  return { type, name, parameters: null, references: [], source };
}

export function formatLiteral(type: string, value: number | boolean): string {
  const text = String(value);
  if (type === 'uint') return `${text}u`;
  return type === 'float' && /^-?\d+$/.test(text) ? `${text}.0` : text;
}
