import { type Camera, type InstancedInterleavedBuffer, type Material, type Scene, StaticDrawUsage } from 'three';
import { context } from 'three/tsl';
import type { NodeMaterial, WebGPURenderer } from 'three/webgpu';
import type { Batch } from '../../../crowd/batching/batch.ts';
import { freeBuffer } from '../../compat/webgpu-internals.ts';
import type { TslNode } from '../../shader/webgpu/tsl-node.ts';
import { BatchMesh } from '../batch-mesh.ts';
import type { VertexAttributes } from '../part-attributes.ts';
import type { CrowdNodes } from './crowd-nodes.ts';

/**
 * A batch's mesh for `WebGPURenderer`. Shadow passes, `scene.overrideMaterial` and outline passes draw it with other
 * materials, so it applies the crowd's nodes to any such material for the duration of the draw.
 */
export class NodeBatchMesh extends BatchMesh {
  readonly #renderer: WebGPURenderer;
  readonly #nodes: CrowdNodes;
  /** The material that has the nodes permanently. A pass may swap `material`. */
  readonly #crowdMaterial: NodeMaterial;
  /** The other material of the draw in progress, and the nodes to restore on it. */
  #overrideMaterial: NodeMaterial | null = null;
  #savedContextNode: TslNode = null;
  #savedDepthNode: TslNode = null;

  constructor(
    renderer: WebGPURenderer,
    batch: Batch,
    attributes: VertexAttributes,
    material: NodeMaterial,
    nodes: CrowdNodes,
  ) {
    super(batch, attributes);
    this.#renderer = renderer;
    this.#nodes = nodes;
    this.material = this.#crowdMaterial = material;
  }

  override onBeforeRender(
    _renderer: unknown,
    scene: Scene,
    _camera: Camera,
    _geometry: unknown,
    meshMaterial: Material,
  ): void {
    const material = ((meshMaterial.allowOverride && scene.overrideMaterial) || meshMaterial) as NodeMaterial;
    if (material === this.#crowdMaterial) return;
    this.#overrideMaterial = material;
    this.#savedContextNode = material.contextNode ?? null;
    this.#savedDepthNode = material.depthNode ?? null;
    applyCrowdNodes(this.#renderer, material, this.#nodes);
  }

  override onAfterRender(): void {
    if (!this.#overrideMaterial) return;
    this.#overrideMaterial.contextNode = this.#savedContextNode;
    this.#overrideMaterial.depthNode = this.#savedDepthNode;
    this.#overrideMaterial = null;
  }

  override freeBuffers(includeShared: boolean): void {
    // The renderer retains a mesh until it is disposed.
    this.dispose();
    super.freeBuffers(includeShared);
  }

  protected override retireBuffers(
    previous: InstancedInterleavedBuffer | null,
    next: InstancedInterleavedBuffer,
  ): void {
    for (const buffer of [previous, this.geometry.index]) if (buffer) freeBuffer(this.#renderer, buffer);
    // This renderer uploads a dynamic buffer in every pass, whether or not it has changed.
    next.setUsage(StaticDrawUsage);
  }
}

export function applyCrowdNodes(renderer: WebGPURenderer, material: NodeMaterial, nodes: CrowdNodes): void {
  const { contextNode, depthNode } = nodes;
  material.contextNode = material.contextNode ? mergeContexts(material.contextNode, contextNode) : contextNode;
  if (renderer.logarithmicDepthBuffer) material.depthNode ??= depthNode;
}

const mergedContexts = new WeakMap<object, WeakMap<object, TslNode>>();

/** Memoized, because three recompiles a material for each new context node. */
function mergeContexts(materialContext: TslNode, crowdContext: TslNode): TslNode {
  return mergedContexts
    .getOrInsertComputed(crowdContext, () => new WeakMap())
    .getOrInsertComputed(materialContext, () => context(materialContext, crowdContext.value));
}
