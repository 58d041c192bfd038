import type { Camera, Material, Mesh, Object3D, Scene, Texture, Vector2, WebGLRenderTarget } from 'three';
import type { ShaderProgram, Uniforms } from '../shader/program.ts';
import type { GpuTimer } from '../webgl/gpu-timer.ts';
import type { ClipmapLayout } from './deformation/clipmap-layout.ts';

/** The roughness of a surface at a gloss of 1. */
export const MIN_ROUGHNESS = 0.14;

export interface MaterialPatch {
  /** Makes `mesh` keep the patched material's displacement in shadow passes and under `scene.overrideMaterial`. */
  attach(mesh: Mesh): void;
  dispose(): void;
}

/** The operations that differ between `WebGLRenderer` and `WebGPURenderer`. */
export interface SnowBackend {
  readonly clipmapLayout: ClipmapLayout;
  /** In texels. It may increase once, when a `WebGPURenderer` finishes initializing. */
  readonly maxTextureSize: number;
  readonly timer: GpuTimer;
  /** Called when the contents of all render targets have been lost. */
  onReset: () => void;

  /** Creates a material for a pass program. It draws to a render target, unless `toScreen` is true. */
  createPassMaterial(program: ShaderProgram, uniforms: Uniforms, toScreen?: boolean): Material;
  /** Injects a surface program into `material`, which must be a proxy of the application's material. */
  patchMaterial(material: Material, program: ShaderProgram, uniforms: Uniforms): MaterialPatch;
  /** Draws to `target` without clearing it, and restores the renderer's state. */
  renderPasses(passes: Scene, target: WebGLRenderTarget): void;
  /** Uploads the region of a data texture at `position`, of which `staging` holds a copy. */
  uploadRegion(staging: Texture, destination: Texture, position: Vector2): void;
  /** Compiles the shaders of everything visible in `object`, including those of shadow passes. */
  prewarm(object: Object3D, scene: Scene, camera: Camera): Promise<void>;
  waitUntilReady(): Promise<unknown>;
  /** Throws if the device is lost for good, lacks a required feature, or has too few samplers for a new shader. */
  assertDeviceAvailable(): void;
  dispose(): void;
}
