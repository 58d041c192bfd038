import type { ImplementationLoader } from './implementation.ts';

export type RendererName = 'webgl' | 'webgpu';

interface RegistryEntry {
  label: string;
  /** Baselines run on WebGL, with LODs that are matched to Parka's. The other entries run on each renderer. */
  isBaseline: boolean;
  /** Scenarios with more characters are skipped, unless that would skip them all. */
  maxCount: number;
  importLoader(renderer: RendererName): Promise<ImplementationLoader>;
}

const importWebGL = async () => (await import('./three-webgl.ts')).createThreeWebGL;
const importWebGPU = async () => (await import('./three-webgpu.ts')).createThreeWebGPU;

async function importEmpty(renderer: RendererName): Promise<ImplementationLoader> {
  const { createEmptyLoader } = await import('./empty.ts');
  return createEmptyLoader(await (renderer === 'webgl' ? importWebGL() : importWebGPU()));
}

async function importParka(renderer: RendererName): Promise<ImplementationLoader> {
  const { createParkaLoader } = await import('./parka.ts');
  return renderer === 'webgl'
    ? createParkaLoader(await importWebGL(), (await import('three-parka')).createCrowd)
    : createParkaLoader(await importWebGPU(), (await import('three-parka/webgpu')).createCrowd);
}

const importBabylon = async () => (await import('./babylon.ts')).loadBabylon;
const importInstancedMesh = async () => (await import('./instanced-mesh.ts')).loadInstancedMesh;
const importStock = async () => (await import('./skinned-mesh.ts')).createSkinnedMeshLoader('garmentRanges');
const importStockMerged = async () => (await import('./skinned-mesh.ts')).createSkinnedMeshLoader('mergedRanges');

/** By value of the `contenders` parameter. */
export const IMPLEMENTATIONS = {
  empty: { label: 'No crowd', isBaseline: false, maxCount: 1000, importLoader: importEmpty },
  parka: { label: 'Parka', isBaseline: false, maxCount: Infinity, importLoader: importParka },
  babylon: { label: 'Babylon.js', isBaseline: true, maxCount: Infinity, importLoader: importBabylon },
  'instanced-mesh': { label: 'InstancedMesh2', isBaseline: true, maxCount: 10_000, importLoader: importInstancedMesh },
  stock: { label: 'Stock three', isBaseline: true, maxCount: 1000, importLoader: importStock },
  'stock-merged': { label: 'Stock three, merged', isBaseline: true, maxCount: 1000, importLoader: importStockMerged },
} satisfies Record<string, RegistryEntry>;

export type ImplementationName = keyof typeof IMPLEMENTATIONS;
