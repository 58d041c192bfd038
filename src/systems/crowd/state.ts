import { commitRemovals, type QueryResult, query, removeQuery, type World } from 'bitecs';
import type { Camera } from 'three';
import { getEntityIndexMask } from '../../components/entity-index.ts';
import { type Components, getComponents } from '../../components/index.ts';
import { type ClipEndDispatcher, type ClipEndQueue, createClipEndQueue } from '../../crowd/animation/clip-end-queue.ts';
import type { CrowdHost } from '../../crowd/host.ts';
import type { LodSettings } from '../../crowd/lod/lod-selection.ts';
import { createOutfitTable } from '../../crowd/outfit/outfit-table.ts';
import {
  createPartEntities,
  ensurePartEntities,
  type PartEntities,
  removePartEntities,
} from '../../crowd/outfit/part-entities.ts';
import { type CharacterRegistry, createRegistry } from '../../crowd/registry.ts';
import { type CrowdDebug, type CrowdStats, createStats } from '../../crowd/stats.ts';
import { createWardrobeResources, type WardrobeResources } from '../../crowd/wardrobe-resources.ts';
import { DOUBLE_ZERO } from '../../utils/double-zero.ts';
import type { Wardrobe } from '../../wardrobe/types.ts';
import { createSystemFactory } from '../define-system.ts';

/** The crowd's bitecs queries. The results are live arrays, which are exact after `commitRemovals`. */
export type CrowdQueries = Readonly<Record<keyof ReturnType<typeof getQueryTerms>, QueryResult>>;

const getQueryTerms = ({ Stomper, FollowTarget, BoundSkeleton }: Components, Character: object) => ({
  characters: [Character],
  stompers: [Character, Stomper],
  followers: [Character, FollowTarget],
  boundSkeletons: [Character, BoundSkeleton],
});

/** The frame that the last `selectLod` began. */
export interface Frame {
  index: number;
  /** The camera passed to `selectLod`, or the XR camera that is rendered for it. */
  camera: Camera | null;
  /** In pixels. */
  viewportHeight: number;
  /** The height of the target that the camera last rendered to, divided by `viewportHeight`. */
  renderTargetScale: number;
  /** `registry.spawnCount` when the frame began. */
  spawnCount: number;
}

/** The resources that a crowd's systems share. Not public: its layout may change in any release. */
export interface CrowdState {
  readonly world: World;
  readonly components: Components;
  readonly queries: CrowdQueries;
  readonly registry: CharacterRegistry;
  readonly parts: PartEntities;
  readonly wardrobe: Wardrobe;
  /** Replaced by `syncWardrobe`. */
  resources: WardrobeResources;
  readonly frame: Frame;
  readonly lodSettings: LodSettings;
  readonly clipEnds: ClipEndQueue;
  /** The phase of the cycle in which grounded feet repeat their contacts, in [0, 1). */
  readonly contactCycle: { phase: number };
  readonly host: CrowdHost;
  readonly debug: CrowdDebug;
  readonly stats: CrowdStats;
}

export const defineSystem = createSystemFactory<CrowdState>('Crowd');

export function createCrowdState(
  world: World,
  wardrobe: Wardrobe,
  host: CrowdHost,
  dispatchClipEnd: ClipEndDispatcher,
): CrowdState {
  const entityIndexMask = getEntityIndexMask(world);
  const components = getComponents(world);
  const resources = createWardrobeResources(wardrobe, createOutfitTable());
  const registry = createRegistry(entityIndexMask);
  const queries = Object.entries(getQueryTerms(components, registry.Character)).map(([name, terms]) => [
    name,
    query(world, terms, { commit: false }),
  ]);
  const parts = createPartEntities(world, entityIndexMask);
  ensurePartEntities(parts, components, resources.rules);
  return {
    world,
    components,
    queries: Object.fromEntries(queries),
    registry,
    parts,
    wardrobe,
    resources,
    frame: { index: 0, camera: null, viewportHeight: 1, renderTargetScale: 1, spawnCount: 0 },
    lodSettings: { quality: 1, triangleBudget: Number.POSITIVE_INFINITY, budgetScale: 1 },
    clipEnds: createClipEndQueue(dispatchClipEnd),
    contactCycle: { phase: DOUBLE_ZERO },
    host,
    debug: { level: null, colorByLevel: false, layerOffset: true, hideCovered: true, offsetCamera: null },
    stats: createStats(wardrobe.data.lods),
  };
}

/** Removes the part entities and the queries that `createCrowdState` added to the world. */
export function releaseWorldData({ world, components, registry, parts }: CrowdState): void {
  removePartEntities(parts);
  commitRemovals(world);
  for (const terms of Object.values(getQueryTerms(components, registry.Character))) removeQuery(world, terms);
}
