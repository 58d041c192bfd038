import {
  HalfFloatType,
  OrthographicCamera,
  type RenderTargetOptions,
  SRGBColorSpace,
  type Texture,
  type WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import type { WebGPURenderer } from 'three/webgpu';
import type { SurfaceAnalysis } from '../../crowd/batching/surface-analysis.ts';
import { getAuxiliaryMaps } from '../../utils/material-maps.ts';
import type { WardrobeData } from '../../wardrobe/types.ts';
import { assertDeviceSupports, getDeviceCapabilities } from '../device.ts';
import { renderOffscreen } from '../render-offscreen.ts';
import { getAtlasMaterialInputs, isEmissive, needsSurfaceMap } from './material-inputs.ts';
import { type AtlasBackend, createAtlasPasses } from './passes.ts';
import type { AtlasChannel } from './programs.ts';

/** The textures of the merged LODs. Each cell is prefiltered for its LOD, so they have no mipmaps. */
export interface Atlas {
  /** Material color × map × vertex colors. Alpha is opacity, with a cutoff of 0.5 for cut-outs. */
  readonly color: Texture;
  /** Roughness in G, and metalness in B. Null if all materials agree on them. */
  readonly surface: Texture | null;
  /** Multiplied by `emissiveIntensity`. Null if no material is emissive. */
  readonly emissive: Texture | null;
  /** Ambient occlusion, with `aoMapIntensity` applied. Null if no material has an `aoMap`. */
  readonly occlusion: Texture | null;
  /** Each other UV map that any material has, such as `lightMap`, by name. No factor is applied. */
  readonly auxiliary: Readonly<Record<string, Texture>>;
  /** Renders the textures. Call it before their first use, and after a context is restored. */
  render(): void;
  dispose(): void;
}

export interface AtlasSource extends Pick<WardrobeData, 'atlas' | 'materials'> {
  /** By material. By default, none is sparse. */
  surfaces?: readonly SurfaceAnalysis[];
}

type Renderer = WebGLRenderer | WebGPURenderer;

/**
 * Allocates an atlas. Throws if the device cannot render it: here, or in `render` for a `WebGPURenderer` that has no
 * device yet.
 */
export function createAtlas<R extends Renderer>(
  renderer: R,
  { atlas: layout, materials, surfaces }: AtlasSource,
  createBackend: (renderer: R) => AtlasBackend,
): Atlas {
  const { width, height } = layout;
  const assertSupported = () =>
    assertDeviceSupports(getDeviceCapabilities(renderer), "the crowd's texture atlas", {
      textureSize: Math.max(width, height),
      float16: ['render', 'blend'],
    });
  if (!('initialized' in renderer) || renderer.initialized) assertSupported();

  const createTarget = (options?: RenderTargetOptions) =>
    new WebGLRenderTarget(width, height, { depthBuffer: false, ...options });
  const getInputs = () => materials.map((material, i) => getAtlasMaterialInputs(material, surfaces?.[i].isSparse));
  const initialInputs = getInputs();
  const auxiliaryNames = new Set(materials.flatMap(getAuxiliaryMaps).map(([name]) => name));
  const auxiliaryTargets = Array.from(auxiliaryNames, (name) => [name, createTarget({ type: HalfFloatType })] as const);
  const targets = {
    ...Object.fromEntries(auxiliaryTargets),
    color: createTarget({ colorSpace: SRGBColorSpace }),
    surface: needsSurfaceMap(materials) ? createTarget() : null,
    emissive: initialInputs.some(isEmissive) ? createTarget({ type: HalfFloatType }) : null,
    occlusion: initialInputs.some(({ maps }) => maps.aoMap) ? createTarget() : null,
  };

  function render(): void {
    assertSupported();
    const passes = createAtlasPasses(createBackend(renderer), layout, getInputs());
    const camera = new OrthographicCamera();

    /** A new target starts at zero. Half float, unlike float, can be blended wherever it can be rendered to. */
    function accumulateSplats(channel: AtlasChannel): WebGLRenderTarget {
      const sums = createTarget({ type: HalfFloatType });
      renderOffscreen(renderer, passes.createSplatPass(channel), camera, sums);
      return sums;
    }

    // Every channel's resolve reads the surface sums, for their weights and their alpha.
    const surfaceSums = accumulateSplats('surface');
    for (const [channel, target] of Object.entries(targets)) {
      if (!target) continue;
      const sums = channel === 'surface' ? surfaceSums : accumulateSplats(channel);
      renderOffscreen(renderer, passes.createResolvePass(channel, sums.texture, surfaceSums.texture), camera, target);
      if (sums !== surfaceSums) sums.dispose();
    }
    surfaceSums.dispose();
    passes.dispose();
  }

  return {
    color: targets.color.texture,
    surface: targets.surface?.texture ?? null,
    emissive: targets.emissive?.texture ?? null,
    occlusion: targets.occlusion?.texture ?? null,
    auxiliary: Object.fromEntries(auxiliaryTargets.map(([name, { texture }]) => [name, texture])),
    render,
    dispose() {
      for (const target of Object.values(targets)) target?.dispose();
    },
  };
}
