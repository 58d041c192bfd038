/**
 * Reports shaders that exceed the device's sampler limit, which three only logs. The count depends on the scene's
 * lights, so it is not known until three has compiled the shader.
 */
export interface SamplerMonitor<Compilation> {
  /** Registers a compilation that has started. `description` names its shader in an error. */
  watch(compilation: Compilation, description: string): void;
  /** Throws, once, if a compilation that has finished since the last call exceeds the limit. */
  assertSamplersFit(): void;
}

/** `findViolation` describes the exceeded limit. It returns null if there is none, and undefined until that is known. */
export function createSamplerMonitor<Compilation>(
  findViolation: (compilation: Compilation) => string | null | undefined,
): SamplerMonitor<Compilation> {
  const pending = new Map<Compilation, string>();
  return {
    watch: (compilation, description) => void pending.set(compilation, description),
    assertSamplersFit() {
      if (pending.size === 0) return;
      let message: string | undefined;
      for (const [compilation, description] of pending) {
        const violation = findViolation(compilation);
        if (violation !== undefined) pending.delete(compilation);
        if (violation) message ??= `${description} samples too many textures: ${violation}.`;
      }
      if (message) throw new Error(`Parka: ${message} Use fewer maps in its material, or fewer shadow-casting lights.`);
    },
  };
}
