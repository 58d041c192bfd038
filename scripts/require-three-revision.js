const NAMED_IMPORT = /^import \{([^}]*)\} from "(three\/(?:webgpu|tsl))";$/gm;

/**
 * A Vite plugin that makes each chunk that imports three/webgpu or three/tsl throw, with both revisions named, on a
 * three older than `minRevision`. A named import that is missing fails before any code runs, so these become reads of
 * a namespace. Each is a static member access, which an application's bundler can still tree-shake.
 */
export const requireThreeRevision = (minRevision) => ({
  name: 'parka:require-three-revision',
  renderChunk(code) {
    const imports = [];
    const bindings = [];
    const body = code.replace(NAMED_IMPORT, (_, specifiers, moduleName) => {
      const namespace = `$three${imports.length}`;
      imports.push(`import * as ${namespace} from "${moduleName}";`);
      for (const specifier of specifiers.split(',')) {
        const [name, alias = name] = specifier.trim().split(' as ');
        bindings.push(`const ${alias} = ${namespace}.${name};`);
      }
      return '';
    });
    if (imports.length === 0) return null;

    const message = `Parka: three-parka/webgpu needs three r${minRevision} or later, but three is r\${$revision}.`;
    const assertion = `if (Number.parseInt($revision, 10) < ${minRevision}) throw new Error(\`${message}\`);`;
    return ['import { REVISION as $revision } from "three";', ...imports, assertion, ...bindings, body].join('\n');
  },
});
