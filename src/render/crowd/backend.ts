import type { Camera, DataTexture, Object3D, Scene } from 'three';
import type { CrowdAsset } from '../../crowd/asset.ts';
import type { Batch } from '../../crowd/batching/batch.ts';
import type { CrowdHost } from '../../crowd/host.ts';
import type { CrowdStats } from '../../crowd/stats.ts';
import type { Atlas } from '../atlas/atlas.ts';
import type { BatchMesh } from './batch-mesh.ts';
import type { TextureUploader } from './buffer-texture.ts';
import type { VertexAttributes } from './part-attributes.ts';
import type { CrowdUniforms } from './uniforms.ts';

/** The texture buffers, by their names in shaders/crowd. */
export type BufferTextures = Record<
  'poseBuffer' | 'geometryBuffer' | 'quadListBuffer' | 'appearanceBuffer' | 'instanceBuffer',
  DataTexture
>;

/** What the crowd's shaders read, besides their attributes. */
export interface CrowdShaderInputs {
  asset: CrowdAsset;
  atlas: Atlas;
  textures: BufferTextures;
  uniforms: CrowdUniforms;
}

/** The materials of one asset. */
export interface CrowdMaterials {
  /** Creates a batch's mesh, with its materials for color and shadow passes. */
  createMesh(batch: Batch, attributes: VertexAttributes): BatchMesh;
  /** See `SamplerMonitor`. */
  assertSamplersFit(): void;
  dispose(): void;
}

/** The crowd's scene object, as a backend's render hooks use it. */
export interface CrowdRenderSource extends Object3D {
  readonly stats: CrowdStats;
  /** True if `stats.gpu` measures the render of `camera` that is in progress. */
  isTimed(camera: Camera): boolean;
  getCameraMeshes(camera: Camera): Object3D[];
  /** `passIndex` counts the shadow maps, and the faces of cube maps, in the render in progress. */
  getShadowMeshes(passIndex: number, shadowCamera: Camera): Object3D[];
  restoreAtlas(): void;
}

/** The part of drawing a crowd that differs between `WebGLRenderer` and `WebGPURenderer`. */
export interface CrowdBackend extends Omit<CrowdHost, 'prepare'>, TextureUploader {
  createAtlas(asset: CrowdAsset): Atlas;
  createMaterials(inputs: CrowdShaderInputs): CrowdMaterials;
  /** Converts attributes to the layout that the renderer needs. */
  packAttributes(attributes: VertexAttributes): VertexAttributes;
  /** True if the renderer scales `image` down when it exceeds the maximum texture size. */
  canDownscaleImage(image: unknown): boolean;
  /** Makes each camera and shadow pass draw the meshes that `source` returns for it. Returns the cleanup function. */
  installRenderHooks(source: CrowdRenderSource): () => void;
  /** Differs between render targets for which the renderer compiles different programs. */
  getRenderTargetKey(): string;
  /** True if the render in progress writes motion vectors. */
  rendersMotionVectors?(): boolean;
  /** Compiles the materials under `root` for the lights of `scene`. */
  compileAsync(root: Object3D, scene: Scene, camera: Camera): Promise<unknown>;
  /** Renders the scene and its shadow maps without changing the current render target. */
  renderDryRun(scene: Scene, camera: Camera): void;
}
