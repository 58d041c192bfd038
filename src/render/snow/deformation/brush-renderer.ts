import { MaxEquation, MinEquation, RedFormat, ReverseSubtractEquation, Vector2, type WebGLRenderTarget } from 'three';
import { type CapsuleStamp, computeStampRect } from '../../../snow/deformation/capsule-stamp.ts';
import { LEVEL_COUNT, TEXEL_SIZES } from '../../../snow/deformation/clipmap.ts';
import {
  ALL_LEVELS,
  type DeformationRenderer,
  type MeshStamp,
} from '../../../snow/deformation/deformation-renderer.ts';
import { TILE_SIZE, type Tile } from '../../../snow/deformation/tiles.ts';
import { createRect, type Rect } from '../../../snow/rect.ts';
import type { ShaderProgram } from '../../shader/program.ts';
import type { SnowRenderContext } from '../context.ts';
import type { SnowRenderInputs } from '../inputs.ts';
import { InstanceBatch, type InstanceLayout } from '../instance-batch.ts';
import {
  createHalfFloatTarget,
  createPassMaterial,
  createPassScene,
  createQuadPass,
  type PassOptions,
} from '../passes.ts';
import { PASS_PROGRAMS } from '../programs.ts';
import type { StomperCapture } from './stomper-capture.ts';
import { createTextureSlot } from './texture-slot.ts';
import { createTileStagingTexture, STAGING_SLOT_COUNT } from './tile-staging-texture.ts';

/** One quad for each side of a level's two wrap seams. */
export const BRUSH_QUADS_PER_LEVEL = 4;
/** The width in meters of the copy of level 1 from which level 0 is refilled. It covers level 0. */
export const LEVEL_COPY_WIDTH = 16;
/** The maximum length of the scuff at each end of a footprint, in lengths of the stamp's segment. */
export const SCUFF_LENGTH_RATIO = 2;
/** Stamps draw this many texels beyond their walls, so that filtering there reads the stamp's start time. */
const STAMP_MARGIN = 2;
/** A moving mesh is stamped at intervals of this many meters along its path. */
const SWEEP_STEP_LENGTH = 0.03;
const MAX_SWEEP_STEP_COUNT = 192;

/** The attributes that all brushes start with. shaders/snow/brush.glsl describes them. */
const BRUSH_LAYOUT = { rect: 4, brushParams: 4 };
const TEXTURE_BRUSH_LAYOUT = { ...BRUSH_LAYOUT, sourceSlot: 3 };
const CAPSULE_BRUSH_LAYOUT = { ...BRUSH_LAYOUT, segment: 4, stampParams: 4 };
const MESH_BRUSH_LAYOUT = { ...BRUSH_LAYOUT, captureSlot: 4, sweepParams: 4 };

/** Float offsets within an instance of those layouts. */
const Offset = {
  rect: 0,
  startTime: 4,
  level: 5,
  margin: 6,
  wallWidth: 7,
  sourceSlot: 8,
  segment: 8,
  stampParams: 12,
  captureSlot: 8,
  sweepParams: 12,
} as const;

export interface BrushRenderer
  extends Pick<DeformationRenderer, 'clearRect' | 'drawStamp' | 'drawCells' | 'drawMeshes' | 'flush'> {
  /** A second target that receives every stamp, for the debug view. */
  debugTarget: WebGLRenderTarget | null;
  /** Updates the `recoveryTime` uniform, and advances the epoch when it is due. */
  updateRecoveryTime(): void;
  /** Compiles every pass, by drawing degenerate quads. */
  prewarm(): void;
}

const stampRect = createRect();
const slot = createTextureSlot();

/**
 * Batches brushes, and draws them into the clipmap `target`.
 *
 * A texel stores the time at which its deformation expires, so recovery needs no pass and is independent of the frame
 * rate. That time is relative to an epoch that follows the recovery time, which keeps it precise as a half float.
 */
export function createBrushRenderer(
  context: SnowRenderContext,
  { clipmap, deformation }: Pick<SnowRenderInputs, 'clipmap' | 'deformation'>,
  target: WebGLRenderTarget,
  capture: StomperCapture,
): BrushRenderer {
  const { backend, uniforms, resources } = context;
  const { origin } = clipmap;
  const staging = createTileStagingTexture(deformation);
  resources.track(staging.texture);
  const levelCopy = resources.track(createHalfFloatTarget(LEVEL_COPY_WIDTH / TEXEL_SIZES[1], RedFormat));
  const extent = { value: new Vector2(1, 1) };
  const epochShift = { value: 0 };
  /** In recovery periods. These are fields, because V8 allocates on each write of a double to a closure variable. */
  const times = { epoch: 0, lastExpiry: 0 };

  function createBatch(program: ShaderProgram, layout: InstanceLayout, capacity: number, options?: PassOptions) {
    const material = createPassMaterial(context, program, { blendEquation: MaxEquation, ...options });
    return resources.track(new InstanceBatch(material, layout, capacity, LEVEL_COUNT * BRUSH_QUADS_PER_LEVEL));
  }
  // Clearing blends too, because the levels may be channels of the same texels.
  const clearBatch = createBatch(PASS_PROGRAMS.clearBrush, BRUSH_LAYOUT, 16, { blendEquation: MinEquation });
  const cellBatch = createBatch(PASS_PROGRAMS.textureBrush, TEXTURE_BRUSH_LAYOUT, STAGING_SLOT_COUNT, {
    uniforms: { sourceMap: { value: staging.texture } },
  });
  const capsuleBatch = createBatch(PASS_PROGRAMS.capsuleBrush, CAPSULE_BRUSH_LAYOUT, 16384);
  const meshBatch = createBatch(PASS_PROGRAMS.meshBrush, MESH_BRUSH_LAYOUT, 2048, {
    uniforms: { stomperHeightMap: { value: capture.texture } },
  });
  const upsampleBatch = createBatch(PASS_PROGRAMS.textureBrush, TEXTURE_BRUSH_LAYOUT, 64, {
    uniforms: { sourceMap: { value: levelCopy.texture } },
  });
  const batches = [clearBatch, cellBatch, capsuleBatch, meshBatch, upsampleBatch];

  const brushPasses = createPassScene(clearBatch.mesh, cellBatch.mesh, capsuleBatch.mesh, meshBatch.mesh);
  const levelCopyPass = createPassScene(createQuadPass(context, PASS_PROGRAMS.levelCopy, { uniforms: { extent } }));
  const upsamplePass = createPassScene(upsampleBatch.mesh);
  const epochShiftPass = createPassScene(
    createQuadPass(context, PASS_PROGRAMS.fill, {
      blendEquation: ReverseSubtractEquation,
      uniforms: { extent, fillValue: epochShift },
    }),
  );

  function flush(): void {
    for (let i = 0; i < batches.length; i++) batches[i].upload();
    capture.flush();
    const stampCount = capsuleBatch.instanceCount + meshBatch.instanceCount;
    if (stampCount + clearBatch.instanceCount + cellBatch.instanceCount > 0) backend.renderPasses(brushPasses, target);
    if (stampCount > 0 && brushRenderer.debugTarget) backend.renderPasses(brushPasses, brushRenderer.debugTarget);
    if (upsampleBatch.instanceCount > 0) {
      backend.renderPasses(levelCopyPass, levelCopy);
      backend.renderPasses(upsamplePass, target);
    }
    for (let i = 0; i < batches.length; i++) batches[i].instanceCount = 0;
  }

  function updateRecoveryTime(): void {
    if (deformation.recoveryTime - times.epoch >= 1) {
      flush();
      const periodCount = Math.floor(deformation.recoveryTime - times.epoch);
      // No stored time exceeds 2, so a shift of 2 expires them all.
      epochShift.value = Math.min(periodCount, 2);
      if (times.lastExpiry > times.epoch) backend.renderPasses(epochShiftPass, target);
      times.epoch += periodCount;
    }
    uniforms.recoveryTime.value = deformation.recoveryTime - times.epoch;
  }

  /** Makes the epoch current, and flushes unless `batch` can take `instanceCount` more instances. */
  function reserveInstances(batch: InstanceBatch, instanceCount: number): void {
    if (deformation.recoveryTime - times.epoch >= 1) updateRecoveryTime();
    if (batch.instanceCount + instanceCount > batch.capacity) flush();
  }

  /** Appends a brush over `rect` that starts now, and returns its offset in `batch.data`. */
  function pushBrush(batch: InstanceBatch, rect: Rect, level: number, margin: number): number {
    const { data } = batch;
    const offset = batch.instanceCount++ * batch.stride;
    data[offset + Offset.rect] = rect.minX - origin.x;
    data[offset + Offset.rect + 1] = rect.minZ - origin.z;
    data[offset + Offset.rect + 2] = rect.maxX - origin.x;
    data[offset + Offset.rect + 3] = rect.maxZ - origin.z;
    data[offset + Offset.startTime] = deformation.recoveryTime - times.epoch;
    data[offset + Offset.level] = level;
    data[offset + Offset.margin] = margin;
    data[offset + Offset.wallWidth] = deformation.wallWidth;
    if (batch !== clearBatch) times.lastExpiry = deformation.recoveryTime + 1;
    return offset;
  }

  function clearRect(rect: Rect, level: number): void {
    if (times.lastExpiry <= deformation.recoveryTime) return;
    reserveInstances(clearBatch, 1);
    pushBrush(clearBatch, rect, level, 0);
  }

  function drawStamp(stamp: CapsuleStamp, level: number, wallScale: number): void {
    reserveInstances(capsuleBatch, 1);
    const isFoot = Number.isNaN(stamp.y);
    computeStampRect(stamp, deformation, stampRect);
    if (isFoot) expandByScuffs(stampRect, stamp);
    const offset = pushBrush(capsuleBatch, stampRect, level, STAMP_MARGIN);
    const { data } = capsuleBatch;
    data[offset + Offset.startTime] = stamp.recoveryTime - times.epoch;
    data[offset + Offset.wallWidth] *= wallScale;
    data[offset + Offset.segment] = stamp.x - origin.x;
    data[offset + Offset.segment + 1] = stamp.z - origin.z;
    data[offset + Offset.segment + 2] = stamp.spanX;
    data[offset + Offset.segment + 3] = stamp.spanZ;
    data[offset + Offset.stampParams] = stamp.radius;
    data[offset + Offset.stampParams + 1] = isFoot ? 0 : stamp.y - origin.y;
    data[offset + Offset.stampParams + 2] = stamp.clearance;
    data[offset + Offset.stampParams + 3] = isFoot ? 1 : 0;
  }

  /** Level 0 is upsampled from level 1 instead, which has the shapes of mesh stamps at a finer resolution than cells. */
  function drawCells(tile: Tile, rect: Rect, level: number): void {
    const batch = level === 0 ? upsampleBatch : cellBatch;
    reserveInstances(batch, 1);
    const tileX = tile.column * TILE_SIZE;
    const tileZ = tile.row * TILE_SIZE;
    if (level === 0) {
      uniforms.recoveryTime.value = deformation.recoveryTime - times.epoch;
      slot.u = (tileX - clipmap.levelRects[0].minX) / LEVEL_COPY_WIDTH;
      slot.v = (tileZ - clipmap.levelRects[0].minZ) / LEVEL_COPY_WIDTH;
      slot.uvPerMeter = 1 / LEVEL_COPY_WIDTH;
    } else {
      staging.writeTile(tile, cellBatch.instanceCount, slot);
    }
    const offset = pushBrush(batch, rect, level, 0);
    batch.data[offset + Offset.sourceSlot] = slot.u + (rect.minX - tileX) * slot.uvPerMeter;
    batch.data[offset + Offset.sourceSlot + 1] = slot.v + (rect.minZ - tileZ) * slot.uvPerMeter;
    batch.data[offset + Offset.sourceSlot + 2] = slot.uvPerMeter;
  }

  function drawMeshes(stamp: MeshStamp): void {
    const sweepLength = Math.sqrt(stamp.sweepX ** 2 + stamp.sweepZ ** 2);
    const stepCount = Math.min(Math.ceil(sweepLength / SWEEP_STEP_LENGTH) || 1, MAX_SWEEP_STEP_COUNT);
    reserveInstances(meshBatch, stepCount);
    while (!capture.addStamp(stamp, slot)) flush();
    const { data } = meshBatch;
    const { min, max } = stamp.bounds;
    const { wallWidth } = deformation;
    for (let step = 0; step < stepCount; step++) {
      const t = step / stepCount;
      stampRect.minX = min.x + stamp.sweepX * t - wallWidth;
      stampRect.minZ = min.z + stamp.sweepZ * t - wallWidth;
      stampRect.maxX = max.x + stamp.sweepX * t + wallWidth;
      stampRect.maxZ = max.z + stamp.sweepZ * t + wallWidth;
      const offset = pushBrush(meshBatch, stampRect, ALL_LEVELS, STAMP_MARGIN);
      data[offset + Offset.captureSlot] = slot.u;
      data[offset + Offset.captureSlot + 1] = slot.v;
      data[offset + Offset.captureSlot + 2] = slot.uvPerMeter;
      data[offset + Offset.captureSlot + 3] = wallWidth;
      data[offset + Offset.sweepParams] = stamp.groundY - origin.y;
      data[offset + Offset.sweepParams + 1] = stamp.sweepY * t;
      data[offset + Offset.sweepParams + 2] = step === 0 ? 0 : -stamp.sweepZ / sweepLength;
      data[offset + Offset.sweepParams + 3] = step === 0 ? 0 : stamp.sweepX / sweepLength;
    }
  }

  function prewarm(): void {
    flush();
    for (const batch of batches) {
      batch.data.fill(0, 0, batch.stride);
      batch.instanceCount = 1;
    }
    extent.value.setScalar(0);
    flush();
    backend.renderPasses(epochShiftPass, target);
    extent.value.setScalar(1);
  }

  const brushRenderer: BrushRenderer = {
    debugTarget: null,
    clearRect,
    drawStamp,
    drawCells,
    drawMeshes,
    flush,
    updateRecoveryTime,
    prewarm,
  };
  return brushRenderer;
}

function expandByScuffs(rect: Rect, { spanX, spanZ }: CapsuleStamp): void {
  const marginX = Math.abs(spanX) * SCUFF_LENGTH_RATIO;
  const marginZ = Math.abs(spanZ) * SCUFF_LENGTH_RATIO;
  rect.minX -= marginX;
  rect.minZ -= marginZ;
  rect.maxX += marginX;
  rect.maxZ += marginZ;
}
