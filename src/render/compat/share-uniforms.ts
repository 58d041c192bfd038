// Reads a material's compiled uniforms from `renderer.properties`. Checked against three r170 and r188.
import type { IUniform, Material, WebGLRenderer } from 'three';

type Uniforms = Record<string, IUniform>;

const latestUniformsByMaterial = new WeakMap<Material, Uniforms>();

/**
 * An application's `onBeforeCompile` often creates new uniforms on each call, and the application then updates only
 * those of the shader that compiled last. This makes every shader of `material` read those. `previousUniforms` is a
 * copy of `uniforms` from before that callback ran.
 */
export function shareUniforms(
  renderer: WebGLRenderer,
  material: Material,
  uniforms: Uniforms,
  previousUniforms: Uniforms,
): void {
  const latest = latestUniformsByMaterial.getOrInsertComputed(material, () => ({}));
  // If the application's meshes use the material too, their shader may compile before or after this one.
  const getCompiledUniforms = () => (renderer.properties.get(material) as { uniforms?: Uniforms }).uniforms ?? latest;
  for (const [name, uniform] of Object.entries(uniforms)) {
    if (uniform === previousUniforms[name]) continue;
    const set = (value: IUniform) => {
      getCompiledUniforms()[name] = latest[name] = value;
    };
    set(uniform);
    Object.defineProperty(uniforms, name, { get: () => getCompiledUniforms()[name] ?? latest[name], set });
  }
}
