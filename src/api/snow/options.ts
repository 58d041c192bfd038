import { $internal, type World } from 'bitecs';
import { type Material, type Object3D, type Scene, type Texture, Vector3, type WebGLRenderer } from 'three';
import { MAX_SWEEP_DISTANCE } from '../../snow/limits.ts';
import type { Rect } from '../../snow/rect.ts';
import type { SnowSettings } from '../../snow/settings.ts';
import {
  assertKnownKeys,
  assertNonNegative,
  assertPositive,
  type OptionKeys,
  readVector3,
  throwInvalidArgument,
  type Vector3Like,
} from '../../utils/validation.ts';

/** The options of `createSnow`. */
export interface SnowOptions<Renderer = WebGLRenderer, AppWorld extends World = World> {
  /** The renderer that draws `scene`. */
  renderer: Renderer;
  /** The scene to add `snow.object` to. */
  scene: Scene;
  /** The root of the ground's meshes, visible or not. Snow lies on the topmost. They are copied, and never modified. */
  ground: Object3D;
  /** The object around which the snow is most detailed: usually the player or the camera. */
  follow: Object3D;
  /**
   * The bitecs world whose stompers deform the snow, such as `crowd.world`.
   * @defaultValue a new world
   */
  world?: AppWorld;
  /**
   * Selects the default material, and the defaults of `wallAngle`, `drift`, `rim` and `sparkle`.
   * @defaultValue 'snow'
   */
  kind?: 'snow' | 'sand';
  /**
   * The depth of undisturbed snow, in meters.
   * @defaultValue 0.2
   */
  depth?: number;
  /**
   * The time in which a full-depth dent refills, in seconds. With `Infinity`, tracks are permanent.
   * @defaultValue 60
   */
  recoverSeconds?: number;
  /**
   * An image, canvas or `DataTexture` whose red channel scales `depth`; 0 is bare ground. The top of an image is toward
   * -Z. Values are read without color space conversion.
   * @defaultValue null
   */
  heightMap?: Texture | null;
  /**
   * The world rectangle that `heightMap` covers, in meters.
   * @defaultValue the bounds of `ground`
   */
  heightMapArea?: Rect | null;
  /**
   * The surface's material, which is never modified. Texture coordinates are world XZ in meters, and `map` is triplanar.
   * @defaultValue a `MeshStandardMaterial` for `kind`
   */
  material?: Material | null;
  /**
   * The resting angle of a dent's walls, from 10 to 85 degrees. Below 60, new walls slump to it over 0.7 seconds.
   * @defaultValue 75 for snow, 34 for sand
   */
  wallAngle?: number;
  /**
   * The fraction of a full-depth dent that each meter of wind travel refills.
   * @defaultValue 0 for snow, 0.005 for sand
   */
  drift?: number;
  /**
   * The height of the rim around a full-depth dent, as a fraction of `depth`.
   * @defaultValue 0.14 for snow, 0.25 for sand
   */
  rim?: number;
  /**
   * The density of glints, from 0 to 1.
   * @defaultValue 1 for snow, 0.3 for sand
   */
  sparkle?: number;
  /**
   * The wind velocity, in meters per second. It advects spray, snowfall and fog, and drives `drift`.
   * @defaultValue [0, 0, 0]
   */
  wind?: Vector3Like;
  /**
   * Whether steps, stamps and moving stompers emit spray.
   * @defaultValue false
   */
  spray?: boolean;
  /**
   * The density of falling snow, from 0 to 1.
   * @defaultValue 0
   */
  snowfall?: number;
  /**
   * The density of the low, drifting fog, from 0 to 1.
   * @defaultValue 0
   */
  fog?: number;
  /**
   * Scales the resolution and the extent of the displaced surface: 2, 1, 0.5 or 0.25.
   * @defaultValue 1
   */
  detail?: number;
  /**
   * In meters. A stomper that moves farther than this, or than 1,000 m, in one update leaves no trail.
   * @defaultValue 5
   */
  teleportDistance?: number;
}

const OPTION_KEYS: OptionKeys<SnowOptions> = {
  renderer: true,
  scene: true,
  ground: true,
  follow: true,
  world: true,
  kind: true,
  depth: true,
  recoverSeconds: true,
  heightMap: true,
  heightMapArea: true,
  material: true,
  wallAngle: true,
  drift: true,
  rim: true,
  sparkle: true,
  wind: true,
  spray: true,
  snowfall: true,
  fog: true,
  detail: true,
  teleportDistance: true,
};
/** Not in the order of `createRect`: V8 would give both one hidden class, and then box the numbers of every `Rect`. */
const RECT_KEYS: OptionKeys<Rect> = { maxX: true, maxZ: true, minX: true, minZ: true };

const DEFAULTS_BY_KIND = {
  snow: { wallAngle: 75, drift: 0, rim: 0.14, sparkle: 1 },
  sand: { wallAngle: 34, drift: 0.005, rim: 0.25, sparkle: 0.3 },
};

export function assertObject3D<T extends Object3D>(name: string, value: T): T {
  return value?.isObject3D ? value : throwInvalidArgument(name, 'an Object3D', value);
}

export function assertInRange(name: string, value: number, min: number, max: number): number {
  const isInRange = typeof value === 'number' && value >= min && value <= max;
  return isInRange ? value : throwInvalidArgument(name, `a number from ${min} to ${max}`, value);
}

export function assertRecoverSeconds(value: number): number {
  const isValid = typeof value === 'number' && value > 0;
  return isValid ? value : throwInvalidArgument('recoverSeconds', 'a number above 0, or Infinity', value);
}

/** Validates `options`, and applies the defaults. */
export function resolveSnowOptions(options: SnowOptions<unknown>): SnowSettings {
  assertKnownKeys('options', options, OPTION_KEYS);
  const kind = options.kind ?? 'snow';
  if (!Object.hasOwn(DEFAULTS_BY_KIND, kind)) throwInvalidArgument('kind', '"snow" or "sand"', kind);
  const defaults = DEFAULTS_BY_KIND[kind];
  const {
    world,
    depth = 0.2,
    recoverSeconds = 60,
    heightMap = null,
    heightMapArea = null,
    material = null,
    wallAngle = defaults.wallAngle,
    drift = defaults.drift,
    rim = defaults.rim,
    sparkle = defaults.sparkle,
    wind = [0, 0, 0],
    snowfall = 0,
    fog = 0,
    detail = 1,
    teleportDistance = 5,
  } = options;

  if (world !== undefined && !($internal in Object(world))) throwInvalidArgument('world', 'a bitecs world', world);
  if (heightMap !== null && !heightMap.isTexture) throwInvalidArgument('heightMap', 'a Texture', heightMap);
  if (material !== null && !material.isMaterial) throwInvalidArgument('material', 'a Material', material);
  if (![2, 1, 0.5, 0.25].includes(detail)) throwInvalidArgument('detail', '2, 1, 0.5 or 0.25', detail);
  if (heightMapArea !== null) {
    assertKnownKeys('heightMapArea', heightMapArea, RECT_KEYS);
    assertPositive('heightMapArea.maxX - heightMapArea.minX', heightMapArea.maxX - heightMapArea.minX);
    assertPositive('heightMapArea.maxZ - heightMapArea.minZ', heightMapArea.maxZ - heightMapArea.minZ);
  }
  const windComponents: number[] = [];
  readVector3('wind', wind, windComponents);

  return {
    scene: assertObject3D('scene', options.scene),
    ground: assertObject3D('ground', options.ground),
    kind,
    depth: assertPositive('depth', depth),
    heightMap,
    heightMapArea,
    material,
    wallAngle: assertInRange('wallAngle', wallAngle, 10, 85),
    drift: assertNonNegative('drift', drift),
    rim: assertInRange('rim', rim, 0, 1),
    sparkle: assertInRange('sparkle', sparkle, 0, 1),
    detail,
    teleportDistance: Math.min(assertPositive('teleportDistance', teleportDistance), MAX_SWEEP_DISTANCE),
    wind: new Vector3().fromArray(windComponents),
    follow: assertObject3D('follow', options.follow),
    recoverSeconds: assertRecoverSeconds(recoverSeconds),
    spray: Boolean(options.spray),
    snowfall: assertInRange('snowfall', snowfall, 0, 1),
    fog: assertInRange('fog', fog, 0, 1),
    debug: false,
  };
}
