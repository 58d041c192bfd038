// Reads how many samplers the shaders that three generates use. Checked against three r170 (WebGL only) and r188.
import type { Material, WebGLRenderer } from 'three';
import type { NodeBuilder } from 'three/webgpu';

interface MaterialProperties {
  programs?: Map<string, { program: WebGLProgram; isReady(): boolean }>;
}

interface BuilderInternals {
  fragmentShader: string | null;
  bindings: { fragment: Record<string, { isSampledTexture?: boolean; isSampler?: boolean }[]> };
}

/** Returns the WebGL programs of every variant of `material`, or null while one of them is compiling in parallel. */
export function getCompiledPrograms(renderer: WebGLRenderer, material: Material): WebGLProgram[] | null {
  if (!renderer.properties.has(material)) return [];
  const programs = [...((renderer.properties.get(material) as MaterialProperties).programs?.values() ?? [])];
  return programs.every((program) => program.isReady()) ? programs.map(({ program }) => program) : null;
}

/** Counts the bindings of a node builder's fragment stage. Returns null until the builder has finished. */
export function countFragmentBindings(builder: NodeBuilder): { textureCount: number; samplerCount: number } | null {
  const { fragmentShader, bindings } = builder as unknown as BuilderInternals;
  if (!fragmentShader) return null;
  const fragmentBindings = Object.values(bindings.fragment).flat();
  return {
    textureCount: fragmentBindings.filter((binding) => binding.isSampledTexture).length,
    samplerCount: fragmentBindings.filter((binding) => binding.isSampler && !binding.isSampledTexture).length,
  };
}
