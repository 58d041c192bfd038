import { observe, onAdd, onRemove, type World } from 'bitecs';
import { animationSchema, appearanceSchema, lodStateSchema, outfitSchema, PoseSource } from './character.ts';
import type { ContactQueue } from './contacts.ts';
import { getEntityIndexMask } from './entity-index.ts';
import {
  type BoundSkeletonComponent,
  type FollowTargetComponent,
  type PoseSnapshotComponent,
  releaseOnRemove,
} from './references.ts';
import { createStomperMesh, type StomperMeshComponent, stomperSchema } from './stomper.ts';
import { createStore, growStore, resetEntity, type Store } from './stores.ts';
import { transformSchema } from './transform.ts';

/** The components of one world. Each field is an array, indexed by `rowOf(entity)` times the field's width. */
export interface Components {
  /** Position, rotation and scale in world space. */
  readonly Transform: Store<typeof transformSchema>;
  /** A character's clip playback and cross-fade. */
  readonly Animation: Store<typeof animationSchema>;
  /** A character's parts. */
  readonly Outfit: Store<typeof outfitSchema>;
  /** A character's tints and morph weights. */
  readonly Appearance: Store<typeof appearanceSchema>;
  /** A character's visibility and LOD. */
  readonly LODState: Store<typeof lodStateSchema>;
  /** On a character whose `Transform` is copied from an object. */
  readonly FollowTarget: FollowTargetComponent;
  /** On a character that is posed by the application's skeleton. */
  readonly BoundSkeleton: BoundSkeletonComponent;
  /** On a character that cross-fades from a pose that is in no clip. */
  readonly PoseSnapshot: PoseSnapshotComponent;
  /** On each of `crowd.partEntities`: the part's slot number, and the indices of the parts that it hides. */
  readonly OutfitPart: { slot: number[]; hides: number[][] };
  /** On the same entities: the part's layer. A higher value is farther from the skin. */
  readonly LayerIndex: { value: number[] };
  /** On an entity that deforms snow. */
  readonly Stomper: Store<typeof stomperSchema>;
  /** On a `Stomper` whose meshes deform the snow. */
  readonly StomperMesh: StomperMeshComponent;
  /** One for each snow in the world. Every crowd appends to all of them. @internal */
  readonly contactQueues: ContactQueue[];
  /** Returns an entity's index in every component: its id without the version bits. */
  rowOf(entity: number): number;
  /** For hot loops: `entity & rowMask` equals `rowOf(entity)`. */
  readonly rowMask: number;
}

type ReadonlyComponent<Component> = { readonly [Field in keyof Component]: Readonly<Component[Field]> };

/** A subset of the components. Access to any other, or a write to one that is only in `Read`, is a type error. */
export type ComponentAccess<Read extends keyof Components, Write extends keyof Components = never> = {
  readonly [Name in Read]: ReadonlyComponent<Components[Name]>;
} & Pick<Components, Write>;

const MIN_CAPACITY = 1024;
const GROWTH_FACTOR = 1.3;

const componentsByWorld = new WeakMap<World, Components>();

/**
 * Returns the components of `world`, which are created on first use.
 *
 * The component objects are stable. Their typed arrays are replaced with longer ones when `Transform` or `Stomper` is
 * added to an entity beyond their end, so read an array from its component again after spawning.
 *
 * @example
 * const { Transform, rowOf } = getComponents(world);
 * Transform.position[rowOf(entity) * 3] += speed * dt;
 */
export function getComponents(world: World): Components {
  return componentsByWorld.get(world) ?? componentsByWorld.getOrInsert(world, createComponents(world));
}

function createComponents(world: World): Components {
  const entityIndexMask = getEntityIndexMask(world);
  const getEntityIndex = (entity: number) => entity & entityIndexMask;
  const stores = {
    Transform: createStore(transformSchema),
    Animation: createStore(animationSchema),
    Outfit: createStore(outfitSchema),
    Appearance: createStore(appearanceSchema),
    LODState: createStore(lodStateSchema),
    Stomper: createStore(stomperSchema),
  };

  let capacity = 0;
  const reserveEntity = (entity: number) => {
    if (getEntityIndex(entity) < capacity) return;
    capacity = Math.ceil(Math.max(MIN_CAPACITY, getEntityIndex(entity) * GROWTH_FACTOR + 1));
    for (const store of Object.values(stores)) growStore(store, capacity);
  };
  reserveEntity(0);
  for (const store of [stores.Transform, stores.Stomper]) {
    observe(world, onAdd(store), reserveEntity);
    observe(world, onRemove(store), (entity: number) => resetEntity(store, getEntityIndex(entity)));
  }

  const BoundSkeleton: BoundSkeletonComponent = releaseOnRemove(world, { binding: [] });
  observe(world, onRemove(BoundSkeleton), (entity: number) => {
    const { poseSource } = stores.Animation;
    if (poseSource[getEntityIndex(entity)] === PoseSource.external)
      poseSource[getEntityIndex(entity)] = PoseSource.clips;
  });

  return {
    ...stores,
    FollowTarget: releaseOnRemove(world, { object: [] }),
    BoundSkeleton,
    PoseSnapshot: releaseOnRemove(world, { localTransforms: [] }),
    OutfitPart: { slot: [], hides: [] },
    LayerIndex: { value: [] },
    StomperMesh: createStomperMesh(world, stores.Stomper),
    contactQueues: [],
    rowOf: getEntityIndex,
    rowMask: entityIndexMask,
  };
}
