import { Matrix4, MaxEquation, type Mesh, RGFormat, type SkinnedMesh, type Texture, Vector2 } from 'three';
import type { MeshStamp } from '../../../snow/deformation/deformation-renderer.ts';
import { createMeshProxy } from '../../compat/mesh-proxy.ts';
import type { SnowRenderContext } from '../context.ts';
import { createHalfFloatTarget, createPassMaterial, createPassScene, createQuadPass } from '../passes.ts';
import { PASS_PROGRAMS } from '../programs.ts';
import type { TextureSlot } from './texture-slot.ts';

const TARGET_SIZE = 1024;
/** In meters. */
const MIN_TEXEL_SIZE = 1 / 100;
/** The empty texels on each side of a slot. */
const SLOT_PADDING = 1;
/** The most texels across one stomper. A larger stomper gets coarser texels. */
const MAX_SLOT_SIZE = TARGET_SIZE / 2 - 2 * SLOT_PADDING - 1;
/** Clears both channels to an empty range: a minimum height of 8 m, and a maximum of -8 m. */
const EMPTY_HEIGHT_RANGE = -8;

/** Renders the height range of mesh stompers with an orthographic projection, all in one pass, packed into shelves. */
export interface StomperCapture {
  readonly texture: Texture;
  /** The UV extent that the last pass used. */
  readonly extent: Vector2;
  /** Queues the meshes of `stamp`, and sets `slot` to their location. Returns false if the target is full. */
  addStamp(stamp: MeshStamp, slot: TextureSlot): boolean;
  /** Renders the queued meshes, and frees their slots. */
  flush(): void;
}

const worldToSlot = new Matrix4();

export function createStomperCapture(context: SnowRenderContext): StomperCapture {
  const target = context.resources.track(createHalfFloatTarget(TARGET_SIZE, RGFormat));
  const extent = new Vector2();
  const material = createPassMaterial(context, PASS_PROGRAMS.stomperCapture, { blendEquation: MaxEquation });
  const passes = createPassScene(
    createQuadPass(context, PASS_PROGRAMS.fill, {
      uniforms: { extent: { value: extent }, fillValue: { value: EMPTY_HEIGHT_RANGE } },
    }),
  );
  /** Includes the clear pass. */
  let passCount = 1;
  /** The shelf being filled, and the width of the widest shelf, in texels. */
  const shelf = { left: 0, top: 0, bottom: 0, maxWidth: 0 };

  const proxiesByStamp = new WeakMap<MeshStamp, Mesh[]>();
  const createProxies = (stamp: MeshStamp) => stamp.meshes.map((mesh) => createMeshProxy(mesh, material));

  function allocateSlot({ bounds: { min, max } }: MeshStamp, slot: TextureSlot): boolean {
    const texelSize = Math.max(MIN_TEXEL_SIZE, Math.max(max.x - min.x, max.z - min.z) / MAX_SLOT_SIZE);
    const width = Math.ceil((max.x - min.x) / texelSize) + 2 * SLOT_PADDING;
    const height = Math.ceil((max.z - min.z) / texelSize) + 2 * SLOT_PADDING;
    if (shelf.left + width > TARGET_SIZE) {
      shelf.left = 0;
      shelf.top = shelf.bottom;
    }
    if (shelf.top + height > TARGET_SIZE) return false;
    slot.u = (shelf.left + SLOT_PADDING) / TARGET_SIZE;
    slot.v = (shelf.top + SLOT_PADDING) / TARGET_SIZE;
    slot.uvPerMeter = 1 / (texelSize * TARGET_SIZE);
    shelf.left += width;
    shelf.bottom = Math.max(shelf.bottom, shelf.top + height);
    shelf.maxWidth = Math.max(shelf.maxWidth, shelf.left);
    return true;
  }

  function addStamp(stamp: MeshStamp, slot: TextureSlot): boolean {
    if (!allocateSlot(stamp, slot)) return false;
    const { elements } = worldToSlot;
    elements[0] = elements[10] = slot.uvPerMeter;
    elements[12] = slot.u - stamp.bounds.min.x * slot.uvPerMeter;
    elements[13] = -stamp.groundY;
    elements[14] = slot.v - stamp.bounds.min.z * slot.uvPerMeter;

    const proxies = proxiesByStamp.getOrInsertComputed(stamp, createProxies);
    for (let i = 0; i < proxies.length; i++) {
      proxies[i].matrixWorld.multiplyMatrices(worldToSlot, stamp.meshes[i].matrixWorld);
      (proxies[i] as SkinnedMesh).skeleton?.update();
      passes.children[passCount++] = proxies[i];
    }
    return true;
  }

  function flush(): void {
    if (passCount === 1) return;
    passes.children.length = passCount;
    extent.set(shelf.maxWidth, shelf.bottom).divideScalar(TARGET_SIZE);
    context.backend.renderPasses(passes, target);
    shelf.left = shelf.top = shelf.bottom = shelf.maxWidth = 0;
    passCount = 1;
  }

  return { texture: target.texture, extent, addStamp, flush };
}
