import type { AnimationClip, Object3D } from 'three';
import { LIMITS } from '../../utils/limits.ts';
import type { TimeSlicer } from '../../utils/time-slicer.ts';
import { throwInvalidArgument } from '../../utils/validation.ts';
import { sumBy } from '../sum-by.ts';
import type { WardrobeSource } from '../types.ts';
import { findParts } from './find-parts.ts';
import { linkClips } from './link-clips.ts';
import { linkScene } from './link-scene.ts';
import { readMeshes } from './meshes.ts';
import { appendParts } from './parts.ts';
import { cloneSourceModel, type SourceModel } from './source-model.ts';

/** Validates any form of source, and returns its scene, if it has one, and its clips. */
export function unpackSource(source: WardrobeSource): { root: Object3D | undefined; clips: readonly AnimationClip[] } {
  const root = (source as Object3D)?.isObject3D ? (source as Object3D) : (source as { scene?: Object3D })?.scene;
  const clips = (source as Object3D)?.animations ?? root?.animations;
  if (!Array.isArray(clips) || (root && !root.isObject3D))
    throwInvalidArgument('source', 'an Object3D, { scene, animations } or { animations }', source);
  for (const [i, clip] of clips.entries())
    if (!Array.isArray(clip?.tracks)) throwInvalidArgument(`source.animations[${i}]`, 'an AnimationClip', clip);
  return { root, clips };
}

function assertWithinLimit(name: keyof typeof LIMITS, count: number): void {
  if (count > LIMITS[name])
    throw new Error(`Parka: a wardrobe supports at most ${LIMITS[name]} ${name}, but this one has ${count}.`);
}

/**
 * Creates a model that contains `baseModel` and `sources`. Everything except geometry is read synchronously, so the
 * application may continue to animate the sources. The new parts have no primitives until `readGeometry` resolves.
 */
export function readSources(
  sources: readonly WardrobeSource[],
  baseModel?: SourceModel,
): { model: SourceModel; readGeometry(slicer: TimeSlicer): Promise<void> } {
  const model = cloneSourceModel(baseModel);
  const unpackedSources = sources
    .map(unpackSource)
    .map((source) => ({ ...source, partNodes: source.root ? findParts(source.root) : [] }));
  assertWithinLimit('parts', model.parts.length + sumBy(unpackedSources, ({ partNodes }) => partNodes.length));
  assertWithinLimit('clips', model.clips.length + sumBy(unpackedSources, ({ clips }) => clips.length));
  for (const [i, { partNodes, clips }] of unpackedSources.entries()) {
    if (!partNodes.length && !clips.length)
      throw new Error(`Parka: source ${i + 1} of ${sources.length} has no mesh and no clip.`);
  }

  const linkedSources = unpackedSources.map(({ root, clips, partNodes }) => {
    if (!root || !partNodes.length) return { root, clips, pendingMeshes: [] };
    const links = linkScene(model.nodes, root, partNodes);
    assertWithinLimit('bones', model.nodes.length);
    return {
      root,
      clips,
      nodeByObject: links.nodeByObject,
      pendingMeshes: appendParts(model.parts, root, partNodes, links),
    };
  });
  const pendingRanges = linkedSources
    .flatMap((source) => source.pendingMeshes)
    .flatMap((mesh) => mesh.materialGroups)
    .flatMap((group) => group.ranges);
  const existingPrimitives = model.parts.flatMap((part) => part.primitives);
  const indexCount =
    sumBy(existingPrimitives, ({ indices }) => indices.length) + sumBy(pendingRanges, ({ count }) => count);
  if (!indexCount) throw new Error('Parka: source has no mesh with visible triangles.');
  assertWithinLimit('triangles', indexCount / 3);
  // Linked last, because a source's clips may animate the nodes of a later source.
  for (const source of linkedSources) linkClips(model, source);

  return {
    model,
    async readGeometry(slicer) {
      for (const { pendingMeshes } of linkedSources) await readMeshes(model, pendingMeshes, slicer);
      assertWithinLimit('bones', model.joints.length);
    },
  };
}
