import { Material, type WebGLProgramParametersWithUniforms } from 'three';
import { cloneMaterial } from '../compat/clone-material.ts';
import { shareUniforms } from '../compat/share-uniforms.ts';

export type ShaderPatch = (shader: WebGLProgramParametersWithUniforms) => void;

/** Matches a shader's entry point, up to its opening brace. */
export const MAIN_FUNCTION = /void\s+main\s*\(\s*(void)?\s*\)\s*\{/;

/** Replaces the first `anchor` in `source`. Throws if there is none, as the unpatched shader would draw a wrong image. */
export function replaceOnce(source: string, anchor: string | RegExp, replacer: (match: string) => string): string {
  if (typeof anchor === 'string' ? !source.includes(anchor) : !anchor.test(source)) {
    throw new Error(`Parka cannot patch this material: its shader has no "${anchor}".`);
  }
  return source.replace(anchor, replacer);
}

/**
 * Makes `target` run the `onBeforeCompile` of `original`, then `patch`, and compile in highp.
 * `cacheKey` must differ between patches that generate different source.
 */
export function applyPatch<T extends Material>(target: T, original: Material, cacheKey: string, patch: ShaderPatch): T {
  const { onBeforeCompile, customProgramCacheKey } = original;
  // The default key is the source of `this.onBeforeCompile`, which must be the application's and not the one below.
  const hasDefaultKey = customProgramCacheKey === Material.prototype.customProgramCacheKey;
  const defaultKey = hasDefaultKey ? String(onBeforeCompile) : null;
  target.onBeforeCompile = (shader, renderer) => {
    const previousUniforms = { ...shader.uniforms };
    onBeforeCompile.call(original, shader, renderer);
    if (original !== target) shareUniforms(renderer, original, shader.uniforms, previousUniforms);
    // mediump lowers integers and samplers to 16 bits too. The whole program is raised, so that the matrices and
    // varyings that three declares are also exact, and so that a uniform has the same precision in both stages.
    shader.precision = 'highp';
    patch(shader);
  };
  target.customProgramCacheKey = () => `${defaultKey ?? customProgramCacheKey.call(original)}|parka:${cacheKey}`;
  return target;
}

/** Clones the application's material and calls `applyPatch` on it. It shares the uniforms of a `ShaderMaterial`. */
export function createPatchedClone<T extends Material>(material: T, cacheKey: string, patch: ShaderPatch): T {
  const clone = cloneMaterial(material);
  if ('uniforms' in material) Object.assign(clone, { uniforms: { ...(material.uniforms as object) } });
  return applyPatch(clone, material, cacheKey, patch);
}
