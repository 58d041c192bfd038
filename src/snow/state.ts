import { noCommit, observe, onRemove, type QueryResult, query, type World } from 'bitecs';
import type { Object3D } from 'three';
import { type ContactQueue, createContactQueue } from '../components/contacts.ts';
import { getEntityIndexMask } from '../components/entity-index.ts';
import { type Components, getComponents } from '../components/index.ts';
import { type Clipmap, createClipmap } from './deformation/clipmap.ts';
import type { DeformationRenderer } from './deformation/deformation-renderer.ts';
import { createDeformationStore, type DeformationStore } from './deformation/deformation-store.ts';
import { createDiscTrails, type DiscTrails, removeDiscTrail } from './deformation/disc-trails.ts';
import type { MeshSweep } from './deformation/mesh-sweep.ts';
import { createSlumps, type Slumps } from './deformation/slumps.ts';
import { createWeather, type Weather } from './particles/weather.ts';
import type { SnowSettings } from './settings.ts';
import { createSnowStats, type SnowStats } from './stats.ts';
import { cancelStepEvents, createStepQueue, type StepDispatcher, type StepQueue } from './step-events.ts';
import { readTerrain, type Terrain } from './terrain/terrain.ts';

/** The data that the systems write and the renderer reads. It depends on neither an ECS world nor a GPU. */
export interface SnowSimulation {
  readonly settings: SnowSettings;
  readonly terrain: Terrain;
  readonly clipmap: Clipmap;
  readonly deformation: DeformationStore;
  readonly weather: Weather;
}

/** The components and resources of the snow's systems. */
export interface SnowState extends SnowSimulation {
  readonly world: World;
  readonly components: Components;
  /** The entity index of an id is `entity & entityIndexMask`. */
  readonly entityIndexMask: number;
  /** Live results, current after `commitRemovals`. They are retained because each call of `query` allocates. */
  readonly queries: {
    /** `Stomper` and `Transform`. */
    readonly discStompers: QueryResult;
    /** `Stomper` and `StomperMesh`. */
    readonly meshStompers: QueryResult;
  };

  readonly renderer: DeformationRenderer;
  readonly device: { assertDeviceAvailable(): void };
  readonly stats: SnowStats;

  readonly contacts: ContactQueue;
  readonly steps: StepQueue;
  /** Null if walls are steep enough not to slump. */
  readonly slumps: Slumps | null;
  /** Trails and sweeps are not components, because each snow in a world has its own. */
  readonly discTrails: DiscTrails;
  meshSweeps: WeakMap<Object3D, MeshSweep>;
}

/** Walls with a resting angle below this, in degrees, slump to it over time. */
const MAX_SLUMP_ANGLE = 60;

export function createSnowSimulation(settings: SnowSettings): SnowSimulation {
  const terrain = readTerrain(settings);
  return {
    settings,
    terrain,
    clipmap: createClipmap(terrain.ground.center.y),
    deformation: createDeformationStore(settings),
    weather: createWeather(settings.wind),
  };
}

export function createSnowState(
  simulation: SnowSimulation,
  world: World,
  renderer: DeformationRenderer,
  device: SnowState['device'],
  dispatcher: StepDispatcher,
): SnowState {
  const components = getComponents(world);
  const { Stomper, StomperMesh, Transform } = components;
  const contacts = createContactQueue();
  return {
    ...simulation,
    world,
    components,
    entityIndexMask: getEntityIndexMask(world),
    queries: {
      discStompers: query(world, [Stomper, Transform], noCommit),
      meshStompers: query(world, [Stomper, StomperMesh], noCommit),
    },
    renderer,
    device,
    stats: createSnowStats(),
    contacts,
    steps: createStepQueue(dispatcher),
    slumps: simulation.settings.wallAngle < MAX_SLUMP_ANGLE ? createSlumps() : null,
    discTrails: createDiscTrails(),
    meshSweeps: new WeakMap(),
  };
}

/** Subscribes the snow to its world's contacts and removals. Returns the function that unsubscribes it. */
export function subscribeToWorld(state: SnowState): () => void {
  const { world, entityIndexMask, contacts, steps, discTrails } = state;
  const { Animation, Stomper, Transform, contactQueues } = state.components;
  contactQueues.push(contacts);
  const subscriptions = [
    observe(world, onRemove(Stomper, Transform), (entity) => removeDiscTrail(discTrails, entity & entityIndexMask)),
    // A despawned character may keep its entity and its Stomper, but never its Animation.
    observe(world, onRemove(Animation), (entity) => cancelStepEvents(steps, entity, contacts.count)),
  ];
  return () => {
    contactQueues.splice(contactQueues.indexOf(contacts), 1);
    for (const unsubscribe of subscriptions) unsubscribe();
  };
}
