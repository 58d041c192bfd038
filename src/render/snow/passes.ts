import {
  AddEquation,
  type BlendingEquation,
  BufferGeometry,
  CustomBlending,
  DoubleSide,
  HalfFloatType,
  type Material,
  type Mesh,
  NoBlending,
  OneFactor,
  type PixelFormat,
  Scene,
  WebGLRenderTarget,
} from 'three';
import type { ShaderProgram, Uniforms } from '../shader/program.ts';
import type { SnowRenderContext } from './context.ts';
import { addQuads, createInternalMesh } from './meshes.ts';

export interface PassOptions {
  /** In addition to the shared uniforms. */
  readonly uniforms?: Uniforms;
  /** Combines the output with the target. Without it, the output replaces the target. */
  readonly blendEquation?: BlendingEquation;
  readonly toScreen?: boolean;
}

/** Half floats, unlike 32-bit floats, can be blended and filtered with either color buffer extension alone. */
export function createHalfFloatTarget(size: number, format: PixelFormat): WebGLRenderTarget {
  return new WebGLRenderTarget(size, size, { format, type: HalfFloatType, depthBuffer: false });
}

export function createPassMaterial(
  { backend, uniforms, resources }: SnowRenderContext,
  program: ShaderProgram,
  options: PassOptions,
): Material {
  const material = backend.createPassMaterial(program, { ...uniforms, ...options.uniforms }, options.toScreen);
  material.setValues({
    side: DoubleSide,
    forceSinglePass: true,
    depthTest: false,
    depthWrite: false,
    blending: options.blendEquation ? CustomBlending : NoBlending,
    blendEquation: options.blendEquation ?? AddEquation,
    blendSrc: OneFactor,
    blendDst: OneFactor,
  });
  return resources.track(material);
}

export function createQuadPass(context: SnowRenderContext, program: ShaderProgram, options: PassOptions): Mesh {
  const geometry = context.resources.track(addQuads(new BufferGeometry(), 1));
  return createInternalMesh(geometry, createPassMaterial(context, program, options));
}

/** Groups passes for `SnowBackend.renderPasses`, which draws them in this order. */
export function createPassScene(...passes: Mesh[]): Scene {
  const scene = new Scene().add(...passes);
  scene.matrixWorldAutoUpdate = false;
  return scene;
}
