import { throwInvalidArgument } from './validation.ts';

type RendererType = 'WebGLRenderer' | 'WebGPURenderer';

/** Throws unless `renderer` is of `expectedType`. For the other type, the error names the entry point to import. */
export function assertRenderer(renderer: unknown, expectedType: RendererType, otherEntryPoint: string): void {
  const otherType = expectedType === 'WebGLRenderer' ? 'WebGPURenderer' : 'WebGLRenderer';
  const hasType = (type: RendererType) => Boolean((renderer as Record<string, unknown> | undefined)?.[`is${type}`]);
  if (hasType(otherType)) {
    throw new Error(
      `Parka: this entry point requires a ${expectedType}. For a ${otherType}, import from '${otherEntryPoint}'.`,
    );
  }
  if (!hasType(expectedType)) throwInvalidArgument('renderer', `a ${expectedType}`, renderer);
}
